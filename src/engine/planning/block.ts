import { blockOf, formatModule } from "../../config/address-text.js";
import type { ResourceDeclaration } from "../../graph/declaration.js";
import { isNamed, isPlanned } from "../../graph/targeting.js";
import { doneNodeOf } from "../../graph/walk-graph.js";
import type { ImportKey } from "../../providers/provider.js";
import { objectKey, type StoredObject } from "../../state/object.js";
import { fail } from "../../syntax/diagnostic.js";
import { groupBy } from "../../values/group-by.js";
import { ephemeralTasks } from "../resources/ephemeral.js";
import { blockNode, expandBlock, type Instance } from "../resources/instance.js";
import { accessTo } from "../resources/stored-objects.js";
import { consistsOf, SUCCEEDED, type Task, type TaskOutcome } from "../scheduling/task.js";
import type { NodeActor } from "../walk/actors.js";
import { divisible, type Share, WHOLE } from "../walk/shares.js";
import { deleteTask, hasUnknownKeys, refreshTask } from "./delete.js";
import type { Deferral, Draft } from "./draft.js";
import { type BlockImports, importsFor, UnknownImportInput } from "./imports.js";
import { deferralBy, type Prior, providerDeferral } from "./prior.js";
import { looksAcrossInstances, planRead } from "./read.js";
import { noteTrigger } from "./triggers.js";
import { keysDeferral, planPlaceholder, planWrite } from "./write.js";

/** The tasks that plan a block in a run that is no destroy. `stored` are its objects. */
export function blockTasks(
  draft: Draft,
  declaration: ResourceDeclaration,
  stored: readonly StoredObject[] = [],
): Task[] {
  const { walk, terms } = draft;
  const { resource } = declaration;
  if (resource.mode === "ephemeral") return openingTasks(draft, declaration);
  const blockers = resource.mode === "data" ? walk.context.ancestry.readBlockers(declaration) : undefined;
  const storedIn = sharesOf(stored);
  const work = async (share: Share): Promise<TaskOutcome> => {
    const declared = await expandBlock(walk, declaration, share);
    const keys = new Set(declared.map(({ key }) => key));
    const imports = terms.settings.mode === "normal" ? await checkedImports(draft, declaration, declared) : undefined;
    const planned = declared.filter(
      ({ address, key, unknownKeys }) =>
        !terms.settled.has(key) && (unknownKeys ? draft.mayDefer : isPlanned(terms.focus, declaration, address)),
    );
    return consistsOf([
      ...planned.flatMap((instance) => instanceTasks(draft, instance, blockers, imports)),
      ...storedIn(share)
        .filter((object) => !keys.has(objectKey(object)))
        .flatMap((object) => leftoverTasks(draft, object)),
    ]);
  };
  const taskFor = (share: Share): Task =>
    walk.runner.task(blockNode(declaration, doneNodeOf(declaration), share), () => work(share));
  // An import block is held against all instances at once.
  const isWhole = declaration.imports.length > 0 || (blockers && looksAcrossInstances(draft, declaration, blockers));
  return [isWhole ? taskFor(WHOLE) : divisible(taskFor)];
}

/** Hands each share the objects in its module instances, and the last also those whose module instance is gone. */
function sharesOf(stored: readonly StoredObject[]): (share: Share) => readonly StoredObject[] {
  let left: Map<string, StoredObject[]> | undefined;
  return ({ instances, isLast }) => {
    if (!instances) return stored;
    const byModule = left ?? groupBy(stored, ({ address }) => formatModule(address.module));
    left = byModule;
    if (isLast) return [...byModule.values()].flat();
    return instances.flatMap(({ address }) => {
      const objects = byModule.get(formatModule(address)) ?? [];
      byModule.delete(formatModule(address));
      return objects;
    });
  };
}

function instanceTasks(
  draft: Draft,
  instance: Instance,
  blockers?: ReadonlySet<string>,
  imports?: BlockImports,
): Task[] {
  const { walk, terms, state } = draft;
  const stored = state.objects.get(instance.key);
  if (terms.settings.mode === "refresh-only" && !blockers) {
    const check = async ({ reading }: Prior): Promise<void> => {
      await instance.checkPreconditions();
      if (reading) await instance.checkPostconditions(reading.value);
    };
    return stored ? [refreshTask(draft, instance, stored, check)] : [];
  }
  const task = <Chart extends "object" | "data">(
    chart: Chart,
    plan: (actor: NodeActor<Chart>) => Promise<void>,
  ): Task =>
    walk.runner.task(instance.taskNode(chart, instance.key), async (actor) => {
      const deferral = keysDeferral(instance);
      await (deferral ? planPlaceholder(draft, instance, actor, deferral) : plan(actor));
      return SUCCEEDED;
    });
  if (blockers) return [task("data", (actor) => planRead(draft, instance, actor, blockers))];
  const write = async (actor: NodeActor<"object">): Promise<void> => {
    // The import block of a recorded configuration may name an object that has been deleted since.
    const isDeleted = terms.settings.rollback?.departures[instance.key] === "deleted";
    const source = imports && !stored && !isDeleted ? await importSource(draft, instance, imports) : undefined;
    return planWrite(draft, instance, actor, source);
  };
  return [task("object", write)];
}

/** What an instance with no object is imported by. While that is unknown it waits, since a create could be a duplicate. */
async function importSource(
  draft: Draft,
  instance: Instance,
  { requests, unknown }: BlockImports,
): Promise<ImportKey | Deferral | undefined> {
  const request = requests.get(instance.key);
  if (!request) return unknown && importDeferral(draft, instance.declaration, unknown);
  return draft.walk.evaluator.evaluate(request.key).catch((caught: unknown) => {
    if (caught instanceof UnknownImportInput) return importDeferral(draft, instance.declaration, caught);
    throw caught;
  });
}

/** Throws unless a later round may know the value. */
function importDeferral(draft: Draft, { id }: ResourceDeclaration, unknown: UnknownImportInput): Deferral {
  if (!draft.mayDefer || draft.pendingAbove(id) === undefined) throw unknown;
  return { reason: "resource_config_unknown", waitsFor: `the ${unknown.what} of its import block` };
}

/** What becomes of a stored object that no instance of the configuration stands for. */
export function leftoverTasks(draft: Draft, object: StoredObject): Task[] {
  const { walk, terms, state } = draft;
  const key = objectKey(object);
  const isWaiting = !object.deposed && hasUnknownKeys(walk, object);
  if (isWaiting) draft.waiting.add(key);
  else if (!object.deposed) draft.former.noteDropped(object, draft.createsFirst(blockOf(object.address)));
  if (!isNamed(terms.focus, object.address)) return [];
  if (object.address.mode === "managed") {
    const access = accessTo(walk, object);
    if (terms.settings.mode === "refresh-only") return [refreshTask(draft, access, object)];
    if (!isWaiting) return [deleteTask(draft, object)];
    return [refreshTask(draft, access, object, () => noteTrigger(draft, access))];
  }
  if (!isWaiting) state.apply({ kind: "remove", key });
  return [];
}

async function checkedImports(
  draft: Draft,
  declaration: ResourceDeclaration,
  declared: readonly Instance[],
): Promise<BlockImports | undefined> {
  const { walk } = draft;
  if (!declaration.imports.length || draft.prerequisiteOf(declaration.id)) return undefined;
  const imports = await walk.evaluator.evaluate(() => importsFor(walk, declaration));
  const keys = new Set(declared.map(({ key }) => key));
  if (imports.unknown) importDeferral(draft, declaration, imports.unknown);
  for (const [name, request] of imports.requests) {
    if (!keys.has(name) && !hasUnknownKeys(walk, request))
      fail("Import has no resource instance", `The configuration declares no ${name}. Check its key.`, request.range);
  }
  return imports;
}

function openingTasks(draft: Draft, declaration: ResourceDeclaration): Task[] {
  const { unread } = draft.terms;
  const tasks = ephemeralTasks(draft.walk, declaration, (instance, actor, reason) => {
    const own = keysDeferral(instance) ?? deferralBy(instance, reason) ?? providerDeferral(instance);
    const deferral = draft.mayDefer
      ? (own ?? draft.prerequisiteOf(declaration.id, instance.address.module))
      : undefined;
    const { address, providerAddress: provider, nothing } = instance;
    if (deferral) draft.defer(actor, { address, provider, action: "read", before: nothing, after: nothing }, deferral);
    return deferral !== undefined;
  });
  return tasks.map((task) => (unread && task.isCleanUp ? unread.postponed(task) : task));
}
