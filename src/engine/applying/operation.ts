import { formatInstance } from "../../config/address-text.js";
import type { Operation } from "../../graph/operations.js";
import { objectKey } from "../../state/object.js";
import { diagnosticsOf, fail } from "../../syntax/diagnostic.js";
import { isWhollyKnown } from "../../values/value.js";
import { doubtActor, reading } from "../recovery/doubts.js";
import { forcingPaths } from "../resources/change-facts.js";
import { readData } from "../resources/data-read.js";
import type { Instance } from "../resources/instance.js";
import { provisionersOf } from "../resources/provisioners.js";
import { accessTo } from "../resources/stored-objects.js";
import { idOf, packChange } from "../resources/stored-values.js";
import type { Task } from "../scheduling/scheduler.js";
import type { Actors, NodeActor } from "../walk/actors.js";
import { recordable } from "../walk/walk.js";
import { applyDelete } from "./delete.js";
import type { Execution } from "./execution.js";
import { Write } from "./write.js";

export const isFinished = (actor: NodeActor | undefined): boolean =>
  ["applied", "destroyed", "forgotten"].includes(actor?.state ?? "");

/** Brings an operation's actor to where it can start: from a plan made elsewhere, or from an attempt that ended badly. */
export function readyActor(actors: Actors, { node, address, change, kind }: Operation, isHeld: boolean): void {
  if (!change) return;
  const actor = actors.at(node, kind === "read" ? "data" : "object", formatInstance(address));
  if (actor.state === "planned") return;
  if (actor.state === "pending") {
    const { action, reason, container } = change;
    actor.send("LOAD", {
      data: { action, reason, forcedBy: forcingPaths(change), container },
      values: packChange(change),
    });
  }
  if (actor.can("LOST")) actor.send("LOST");
  else if (actor.state === "reading") actor.send("SKIP");
  if (actor.can("RETRY") && !(isHeld && actor.state === "inDoubt")) actor.send("RETRY");
  actor.rest();
}

/** Tells whether an operation is about an object whose doubt waits for an answer. */
export function heldAmong(operations: readonly Operation[]): (operation: Operation) => boolean {
  const keys = new Set(operations.filter(({ kind }) => kind === "hold").map(objectKey));
  return (operation) =>
    keys.size > 0 && (keys.has(objectKey(operation)) || keys.has(objectKey(operation.change ?? operation)));
}

/** `instances` fills as blocks are expanded. */
export function operationTask(
  execution: Execution,
  operation: Operation,
  instances: ReadonlyMap<string, Instance>,
  { cost, held }: { readonly cost: number; readonly held: boolean },
): Task {
  const { walk, tally } = execution;
  const { node, kind, address, change } = operation;
  if (kind === "hold") return { node, run: async () => false };
  const effects = [{ kind: "remove", key: objectKey(operation) } as const];
  if (!change) {
    const forget = async (): Promise<boolean> => {
      walk.settings.actors.at(node, "data", formatInstance(address)).send("FORGET", { effects });
      return true;
    };
    return { node, run: forget };
  }
  const access = accessTo(walk, change);
  const needsNoCall = kind === "forget" || (kind === "delete" && change.container !== undefined);
  const subject = {
    ...access.subject(node),
    cost: needsNoCall ? undefined : cost,
  };
  const task = walk.task(subject, async (actor) => {
    if (held) {
      if (actor.can("HOLD")) actor.send("HOLD");
      return false;
    }
    const doubt = execution.state.doubts.get(objectKey(operation));
    if (doubt) await reading(execution.state, doubt).run(access, doubtActor(walk.settings.actors, doubt));
    if (kind === "delete") return applyDelete(execution, access, operation, change, actor);
    if (kind === "forget") {
      actor.send("FORGET", { effects });
      tally.forgotten++;
      return true;
    }
    const instance =
      instances.get(node) ??
      fail("The change no longer fits the approved plan", `Its block has no instance ${node} any more. Plan again.`);
    return kind === "read"
      ? applyRead(execution, instance, actor)
      : new Write(execution, instance, change, actor).run();
  });
  // Provisioners run one to a slot, and so their objects do.
  if (kind === "read" || provisionersOf(access, kind === "delete" ? "destroy" : "create").length) return task;
  return { ...task, batch: () => walk.connections.get(operation.provider)?.batcherOf(address.type) };
}

async function applyRead(execution: Execution, instance: Instance, actor: NodeActor): Promise<boolean> {
  await instance.checkPreconditions();
  const configuration = await instance.configuration();
  if (!isWhollyKnown(configuration))
    fail("Arguments are still unknown", `${instance.key} refers to something that this run left out.`);
  actor.send("READ", { data: { action: "read" } });
  const result = await readData(instance, configuration);
  if (!("object" in result))
    return fail("Provider deferred a read too late", "It may defer only while planning. Plan again.");
  instance.publish(result.value);
  const data = { action: "read", id: idOf(result.value) } as const;
  const effects = [execution.put(result.object, result.value)];
  // What was read is stored even if a postcondition rejects it.
  await instance.checkPostconditions(result.value).catch((caught: unknown) => {
    actor.send("FAIL", { data: { ...data, errors: recordable(diagnosticsOf(caught)) }, effects });
    throw caught;
  });
  actor.send("APPLIED", { data, effects });
  return true;
}
