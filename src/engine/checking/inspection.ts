import { type InstanceAddress, type InstanceKey, type ModuleAddress, UNKNOWN_KEY } from "../../config/address.js";
import { formatModule, formatResourceName } from "../../config/address-text.js";
import type { Configuration, ModuleNode } from "../../config/module.js";
import { moduleAt } from "../../config/tree.js";
import type { Scope } from "../../eval/scope.js";
import { findCycles } from "../../graph/cycles.js";
import { type Declaration, type Declarations, isResource, type ResourceDeclaration } from "../../graph/declaration.js";
import { buildWalkGraph, doneNodeOf } from "../../graph/walk-graph.js";
import type { ObjectAddress } from "../../state/object.js";
import { diagnosticsOf } from "../../syntax/diagnostic.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import type { EvaluationPolicy } from "../modules/evaluator.js";
import { expandFromKeys, type Repeat } from "../modules/expansion.js";
import { keptValueOf, ModuleInstance } from "../modules/module-instance.js";
import type { RunSecrets } from "../modules/run-secrets.js";
import { blockNode, expandBlock } from "../resources/instance.js";
import { byBlock, expandFromObjects } from "../resources/stored-objects.js";
import { SUCCEEDED, type Task } from "../scheduling/task.js";
import { Actors } from "../walk/actors.js";
import type { CommandContext } from "../walk/command-context.js";
import { declarationTasks } from "../walk/declaration-tasks.js";
import type { WalkFindings } from "../walk/pauses.js";
import { inspectionPolicy } from "../walk/policy.js";
import { Walk } from "../walk/walk.js";

/** The objects that expressions are to see. */
export interface Snapshot extends Pick<EvaluationPolicy, "isUnknowable" | "recordedReads"> {
  readonly objects: Iterable<ObjectAddress>;
  lookUp(address: InstanceAddress): Value | undefined;
  readonly planTime?: number;
  /** Functions such as `uuid` give unknown values, since a new result would not be the one that the run had. */
  readonly pure?: boolean;
  /** Gives the named values that cannot be worked out again. */
  readonly findings?: WalkFindings;
}

export interface Inspection {
  /** The scope of a module instance, or of one resource instance in it, with `each`, `count` and `self`. */
  scopeAt(module: ModuleAddress, instance?: InstanceAddress): Scope;
  /** What the arguments of a module instance's call see: the module above it, with the call's `each` or `count`. */
  callScope(module: ModuleAddress): Scope;
  /** The addresses of a module's instances. One whose keys are unknown has a placeholder. */
  instancesOf(module: ModuleNode): ModuleAddress[];
  /** Repeats `work` until the provider functions that it calls have answered. */
  evaluate<Result>(work: () => Result): Promise<Result>;
}

/** One run's configuration and variables, ready to be evaluated against the objects of any moment. */
export interface Inspector {
  readonly configuration: Configuration;
  readonly declarations: Declarations;
  readonly secrets: RunSecrets;
  inspect(snapshot: Snapshot): Promise<Inspection>;
}

export const inspectorOf = (context: CommandContext): Inspector => ({
  configuration: context.configuration,
  declarations: context.declarations,
  secrets: context.secrets,
  inspect: (snapshot) => inspect(context, snapshot),
});

/** Evaluates every named value against these objects. It configures no provider, and what fails stays unknown. */
export async function inspect(context: CommandContext, snapshot: Snapshot): Promise<Inspection> {
  const { declarations } = context;
  const { planTime, pure = false, findings, isUnknowable, recordedReads } = snapshot;
  const storedValue = (address: InstanceAddress): Value | undefined => snapshot.lookUp(address);
  // The run that is looked at may be stopping, and that must not stop the looking.
  const walk = new Walk(
    { ...context, options: {} },
    inspectionPolicy({ planTime, storedValue, isUnknowable, recordedReads }, pure),
    new Actors(),
  );
  walk.diagnostics.accept(findCycles(declarations));
  const objects = byBlock(snapshot.objects);
  const blockTask = (declaration: ResourceDeclaration): Task =>
    walk.runner.task(blockNode(declaration, doneNodeOf(declaration)), async () => {
      const instances = await expandBlock(walk, declaration).catch((caught: unknown) => void diagnosticsOf(caught));
      const stored = objects.get(declaration.id);
      if (stored && (!instances || instances.some(({ unknownKeys }) => unknownKeys)))
        expandFromObjects(walk, declaration, stored);
      return SUCCEEDED;
    });
  const tasks = [...declarations.values()].filter(canBeReferredTo).flatMap((declaration) =>
    declarationTasks(walk, [declaration], { provider: () => [], resource: (it) => [blockTask(it)] }).map((task) => ({
      ...task,
      run: () => task.run().finally(() => findings && fillIn(walk, declaration, findings)),
    })),
  );
  await walk.run(buildWalkGraph(declarations, []), tasks);
  // A walk that a full heap has stopped would pass off what it did not reach as unknown.
  walk.diagnostics.accept(walk.diagnostics.found.filter(({ isLimit }) => isLimit));
  const instanceAt = (module: ModuleAddress): ModuleInstance => instanceOf(walk, module, objects);
  return {
    evaluate: (work) => walk.evaluator.evaluate(work),
    instancesOf: (module) => walk.evaluator.instancesOf(module).map(({ address }) => address),
    callScope(module) {
      const { parent = walk.evaluator.root, repeat } = instanceAt(module);
      return walk.evaluator.scope(parent, repeat);
    },
    scopeAt(module, instance) {
      const holder = instanceAt(module);
      const expansion = instance && holder.resources.get(formatResourceName(instance))?.expansion;
      const repeat =
        expansion?.repeats.find(({ key }) => key === instance?.key) ?? repeatOf(instance?.key, expansion?.by);
      return walk.evaluator.scope(holder, repeat, instance && snapshot.lookUp(instance));
    },
  };
}

function canBeReferredTo({ kind, module }: Declaration): boolean {
  switch (kind) {
    case "output":
      return module.parent !== undefined;
    case "validation":
    case "check":
      return false;
    case "variable":
    case "local":
    case "resource":
    case "provider":
    case "call":
    case "contents":
      return true;
  }
}

const repeatOf = (key: InstanceKey, by?: Repeat["by"]): Repeat => ({
  by: typeof key === "number" ? "count" : typeof key === "string" ? "for_each" : by,
  key,
});

/** Takes a named value from the run itself, wherever evaluating it again has left something unknown. */
function fillIn(walk: Walk, declaration: Declaration, { root }: WalkFindings): void {
  const kept = keptValueOf(declaration);
  if (!kept) return;
  const { name, table } = kept;
  for (const instance of walk.evaluator.instancesOf(declaration.module)) {
    const own = instance[table].get(name);
    const found = root.find(instance.address)?.[table].get(name);
    if (found && !(own && isWhollyKnown(own))) instance[table].set(name, found);
  }
}

/** Where a call's keys are unknown, the instance of one key has its own objects, and the values that all of them share. */
function instanceOf(
  walk: Walk,
  address: ModuleAddress,
  objects: ReadonlyMap<string, readonly ObjectAddress[]>,
): ModuleInstance {
  const found = walk.evaluator.root.find(address);
  if (found && (!found.unknownKeys || address.some(({ key }) => key === UNKNOWN_KEY))) return found;
  const instance = formerInstance(walk, address, objects);
  for (const [name, value] of found?.variables ?? []) instance.variables.set(name, value);
  for (const [name, value] of found?.locals ?? []) instance.locals.set(name, value);
  return instance;
}

/** A module instance whose key is gone has its objects and no values. One whose call is gone has not even names. */
function formerInstance(
  walk: Walk,
  address: ModuleAddress,
  objects: ReadonlyMap<string, readonly ObjectAddress[]>,
): ModuleInstance {
  const node = moduleAt(
    walk.evaluator.root.node,
    address.map(({ name }) => name),
  );
  if (!node) return walk.evaluator.root;
  const parent = instanceOf(walk, address.slice(0, -1), objects);
  const instance = new ModuleInstance(node, parent, repeatOf(address.at(-1)?.key));
  const name = formatModule(address);
  for (const declaration of walk.context.declarations.values()) {
    if (!isResource(declaration) || declaration.module !== node) continue;
    const { id, resource } = declaration;
    const held = (objects.get(id) ?? []).filter((object) => formatModule(object.address.module) === name);
    const keys = held.map((object) => object.address.key);
    if (keys.length > 0)
      instance.resources.set(formatResourceName(resource), { expansion: expandFromKeys(resource, keys) });
  }
  return instance;
}
