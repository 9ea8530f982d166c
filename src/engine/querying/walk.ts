import { blockOf } from "../../config/address-text.js";
import { isResource, type ResourceDeclaration } from "../../graph/declaration.js";
import { withNeeds } from "../../graph/targeting.js";
import { buildWalkGraph, doneNodeOf } from "../../graph/walk-graph.js";
import type { PlanSettings } from "../../plan/plan.js";
import type { StateStore } from "../../store/store.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import { blockTasks } from "../planning/block.js";
import { Draft } from "../planning/draft.js";
import { applyMoves } from "../planning/refactoring.js";
import { focusOf } from "../planning/selection.js";
import { blockNode, expandBlock, type Instance } from "../resources/instance.js";
import { neighboursIn } from "../resources/neighbours.js";
import { byBlock, valuesIn } from "../resources/stored-objects.js";
import { consistsOf, SUCCEEDED, type Task } from "../scheduling/task.js";
import { Actors } from "../walk/actors.js";
import type { CommandContext } from "../walk/command-context.js";
import { declarationTasks } from "../walk/declaration-tasks.js";
import { planPolicy } from "../walk/policy.js";
import { providerTask } from "../walk/provider-task.js";
import { Walk } from "../walk/walk.js";
import { listObjects, listValueOf, termsOf } from "./list.js";
import {
  BlockNames,
  type FinishedList,
  type FoundObject,
  foundObject,
  type StartedList,
  startedList,
} from "./results.js";

export interface ListOptions {
  /** Gives each object a resource block and an import block. */
  readonly generateConfig?: boolean;
  readonly onListStart?: (list: StartedList) => void;
  readonly onList?: (list: FinishedList) => void;
}

/** No later round follows a query, so nothing can be deferred. */
const SETTINGS: PlanSettings = {
  mode: "normal",
  targets: [],
  excludes: [],
  replace: [],
  refresh: true,
  defer: false,
  cascade: true,
};

async function makeList(instance: Instance, stem: string, names: BlockNames, options: ListOptions): Promise<void> {
  const { generateConfig = false } = options;
  const { address } = instance;
  const terms = await termsOf(instance);
  options.onListStart?.(startedList(instance, terms));
  const listed = await listObjects(instance, { ...terms, includesObjects: terms.includesObjects || generateConfig });
  instance.publish(listValueOf(instance, terms, listed));
  const objects: FoundObject[] = [];
  for (const [index, object] of listed.entries()) {
    const name = generateConfig ? names.take(address.type, `${stem}_${index}`) : undefined;
    objects.push(await foundObject(instance, object, name));
  }
  options.onList?.({ address, objects });
}

function listTask(walk: Walk, declaration: ResourceDeclaration, names: BlockNames, options: ListOptions): Task {
  const { name } = declaration.resource;
  const instanceTask = (instance: Instance, position: number): Task =>
    walk.runner.task(instance.taskNode("data", instance.key), async (actor) => {
      actor.send("PLAN");
      actor.send("READ");
      await makeList(instance, instance.repeat.by ? `${name}_${position}` : name, names, options);
      actor.send("APPLIED", { data: {} });
      return SUCCEEDED;
    });
  return walk.runner.task(blockNode(declaration, doneNodeOf(declaration)), async () =>
    consistsOf((await expandBlock(walk, declaration)).map(instanceTask)),
  );
}

/** Makes every list. What the lists and their providers refer to is planned, and that plan is dropped. */
export async function walkLists(
  context: CommandContext,
  store: StateStore,
  options: ListOptions,
): Promise<readonly Diagnostic[]> {
  const state = store.state.copy();
  const focus = focusOf(SETTINGS);
  const policy = planPolicy(SETTINGS, { planTime: context.clock.now(), storedValue: valuesIn(context, state) });
  const walk = new Walk(context, { ...policy, recordedAs: undefined }, new Actors());
  const { movedFrom, diagnostics } = applyMoves(context, state, focus, undefined);
  walk.diagnostics.accept(diagnostics);
  const neighbours = neighboursIn(context, store);
  const draft = new Draft(walk, state, { settings: SETTINGS, focus, settled: new Set(), movedFrom, neighbours });
  const all = [...context.declarations.values()];
  const lists = all.filter((it) => isResource(it, "list")).map(({ id }) => id);
  const needed = withNeeds(context.declarations, lists);
  const declarations = new Map(all.filter(({ id }) => needed.has(id)).map((it) => [it.id, it]));
  const stored = byBlock(state.objects.values());
  const imported = context.configuration.root.module.imports.map(({ to }) =>
    blockOf({ ...to, module: [], key: undefined }),
  );
  const names = new BlockNames(new Set([...context.declarations.keys(), ...stored.keys(), ...imported]));
  const tasks = declarationTasks(walk, declarations.values(), {
    provider: (declaration) => [providerTask(walk, declaration)],
    resource: (declaration) =>
      declaration.resource.mode === "list"
        ? [listTask(walk, declaration, names, options)]
        : blockTasks(draft, declaration, stored.get(declaration.id)),
  });
  await walk.run(buildWalkGraph(declarations, []), tasks);
  return walk.diagnostics.found;
}
