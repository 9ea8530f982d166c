import type { ResourceDeclaration } from "../../graph/declaration.js";
import { doneNodeOf } from "../../graph/walk-graph.js";
import type { StoredObject } from "../../state/object.js";
import { isWhollyKnown } from "../../values/value.js";
import type { Task } from "../scheduling/scheduler.js";
import type { Walk } from "../walk/walk.js";
import { readData } from "./data-read.js";
import { ephemeralTasks } from "./ephemeral.js";
import { blockSubject, expandBlock, type Instance } from "./instance.js";
import { expandFromObjects } from "./stored-objects.js";

export interface ContextSources {
  /** By block. */
  readonly objects: ReadonlyMap<string, readonly Pick<StoredObject, "address" | "deposed">[]>;
  /** Whether a data source is read again although the state has it. */
  readonly readsAgain: boolean;
  /** Gets each data source that was read. */
  readonly onRead?: (object: StoredObject) => void;
  /** More work that a managed block's value waits for. */
  readonly tasksOf?: (block: string) => readonly Task[];
}

/** The tasks of a block that is in a walk only because a provider is configured from it. */
export function contextTasks(walk: Walk, declaration: ResourceDeclaration, sources: ContextSources): Task[] {
  const { id, resource } = declaration;
  if (resource.mode === "ephemeral") return ephemeralTasks(walk, declaration);
  const objects = sources.objects.get(id);
  const read = (instance: Instance): Task =>
    walk.task(instance.subject(instance.key), async (actor) => {
      const configuration = await instance.configuration();
      // What its arguments came from is gone, and so the stored result is the best that there is.
      if (instance.unknownKeys || !isWhollyKnown(configuration)) return true;
      const isFresh = actor.can("PLAN");
      if (isFresh) for (const event of ["PLAN", "READ"]) actor.send(event);
      const reading = await readData(instance, configuration);
      if ("object" in reading) {
        instance.publish(reading.value);
        sources.onRead?.(reading.object);
      }
      if (isFresh) actor.send("APPLIED");
      return true;
    });
  const task = walk.task(blockSubject(declaration, doneNodeOf(declaration)), async () => {
    if (resource.mode === "data" && (sources.readsAgain || !objects)) {
      const instances = await expandBlock(walk, declaration);
      if (!instances.some(({ unknownKeys }) => unknownKeys)) return instances.map(read);
    }
    expandFromObjects(walk, declaration, objects);
    return sources.tasksOf?.(id) ?? [];
  });
  return [task];
}
