import type { Journal } from "../../../journal/journal.js";
import { blockOf, compareInstances, formatProvider } from "../../config/address-text.js";
import { isUnconfiguredAlias } from "../../config/provider-resolution.js";
import { pruneCovered } from "../../graph/cascade.js";
import { actionsOf, type Declarations, holderOf } from "../../graph/declaration.js";
import type { SoftEdge } from "../../graph/digraph.js";
import { guardedKeepSet } from "../../graph/keep-set.js";
import { deferredBlocks, postponeDeletes } from "../../graph/postponement.js";
import { isFocused, isNamed, selectDeclarations, selectDoomed } from "../../graph/targeting.js";
import { buildWalkGraph, type ProviderUse } from "../../graph/walk-graph.js";
import { isForDelete } from "../../plan/invocation.js";
import type { Plan, PlanSettings, ResourceChange } from "../../plan/plan.js";
import { stateDigest } from "../../state/difference.js";
import { objectKey, type StoredObject } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { type Diagnostic, DiagnosticError, hasErrors, warning } from "../../syntax/diagnostic.js";
import { unmarkDeep } from "../../values/construct.js";
import { compareKeys } from "../../values/text.js";
import { isWhollyKnown } from "../../values/value.js";
import { checkCascadeRules, checkGraph } from "../checking/validation.js";
import { missingProvider } from "../connections/connections.js";
import type { GeneratedBlock } from "../generating/file.js";
import type { Outlook } from "../looking/outlook.js";
import { checkResultsOf } from "../modules/check-results.js";
import { FileReads } from "../modules/file-reads.js";
import { InstanceAllowance } from "../modules/instance-allowance.js";
import { requireVariables } from "../modules/variables.js";
import { neighboursIn } from "../resources/neighbours.js";
import { contextTasks } from "../resources/provider-context.js";
import { byBlock, keysIn, providerOf, shapeForDeletes, valuesIn } from "../resources/stored-objects.js";
import type { Task } from "../scheduling/task.js";
import type { Actors } from "../walk/actors.js";
import type { CommandContext } from "../walk/command-context.js";
import { type DeclarationWork, declarationTasks } from "../walk/declaration-tasks.js";
import { planPolicy } from "../walk/policy.js";
import { providerTask } from "../walk/provider-task.js";
import { Walk } from "../walk/walk.js";
import { checkActionsTakePart, deferCallers, settleInvocations } from "./actions/settlement.js";
import { actionTask } from "./actions/tasks.js";
import { blockTasks, leftoverTasks } from "./block.js";
import { coveredDeletes, reportLosses } from "./containers.js";
import { deleteTask } from "./delete.js";
import { destroyedOutputs } from "./destroyed-outputs.js";
import { Draft, type RoundTerms } from "./draft.js";
import { checkExcludedKeys } from "./exclusions.js";
import { type Pass, withMinimalRefresh } from "./minimal/passes.js";
import { outlooksOf } from "./outlooks.js";
import { outputChange, outputEffects, outputRemoval } from "./outputs.js";
import { applyMoves, checkMovesAgainstKeys } from "./refactoring.js";
import { relevanceOf } from "./relevance.js";
import { checkGuards, checkReads, rollbackNotes } from "./rollback-review.js";
import { checkRoom } from "./room.js";
import { focusOf, workOf } from "./selection.js";
import { unknownSettingsRule } from "./unknown-settings.js";
import { checkUnreadFiles } from "./unread-files.js";

export interface PlannedRound {
  readonly plan: Plan;
  readonly diagnostics: readonly Diagnostic[];
  readonly checkWarnings: readonly Diagnostic[];
  readonly outlooks?: readonly Outlook[];
  readonly generated: readonly GeneratedBlock[];
}

interface RunParts {
  readonly actors: Actors;
  readonly state: State;
  readonly journal: Journal;
}

type Purpose = Pick<RoundTerms, "foreseesRecovery" | "standsAlone">;

const DEBUGGED_REFRESH = warning(
  "Every object was read",
  "-minimal-refresh has no effect in a run that can be paused, since it may plan an object more than once.",
);

/** Plans one round from a state, which it leaves as it is. */
export async function planRound(
  context: CommandContext,
  run: RunParts,
  settings: PlanSettings,
  settled: ReadonlySet<string>,
  purpose: Purpose = {},
): Promise<PlannedRound> {
  const plan = (within: CommandContext, pass?: Pass) => planPass(within, run, settings, settled, purpose, pass);
  // A destroy changes every object that it reads.
  if (!settings.minimalRefresh || settings.mode === "destroy") return plan(context);
  if (!context.options.pause) return withMinimalRefresh(context, run.actors, plan);
  const round = await plan(context);
  return { ...round, diagnostics: [...round.diagnostics, DEBUGGED_REFRESH] };
}

async function planPass(
  context: CommandContext,
  { actors, state: current, journal }: RunParts,
  settings: PlanSettings,
  settled: ReadonlySet<string>,
  { foreseesRecovery, standsAlone }: Purpose,
  pass?: Pass,
): Promise<PlannedRound> {
  const time = context.clock.now();
  const state = current.copy();
  const focus = focusOf(settings);
  const { rollback } = settings;
  const { movedFrom, diagnostics } = applyMoves(context, state, focus, rollback);
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
  const destroying = settings.mode === "destroy";
  const former = destroying
    ? shapeForDeletes(context, selectDoomed([...state.objects.values()], focus), state.objects.values())
    : undefined;
  const walk = new Walk(
    context,
    planPolicy(settings, {
      planTime: time,
      storedValue: valuesIn(context, state),
      storedKeys: keysIn(state),
      former,
      allowance: destroying ? undefined : new InstanceAllowance(state.objects.values()),
    }),
    actors,
  );
  const fileReads = new FileReads({
    configuration: context.configuration,
    planTime: time,
    earlier: rollback && (rollback.reads ?? []),
  });
  if (!destroying) walk.evaluator.functions.watchFiles(fileReads);
  const neighbours = neighboursIn(context, { state: current, journal });
  const draft = new Draft(walk, state, {
    settings,
    focus,
    settled,
    movedFrom,
    neighbours,
    foreseesRecovery,
    standsAlone,
    unread: pass?.unread,
  });
  pass?.onDraft(draft);
  walk.diagnostics.add(diagnostics);
  await (destroying ? walkDestroy(draft) : walkConfiguration(draft));
  walk.diagnostics.add(checkUnreadFiles(draft, current));
  if (!walk.diagnostics.hasErrors) walk.diagnostics.add(checkExcludedKeys(draft, current));
  if (!walk.diagnostics.hasErrors) walk.diagnostics.add(checkRoom(draft.changes.values()));
  const hasFailed = (): boolean => walk.diagnostics.hasErrors || walk.runner.isStopping;
  if (!hasFailed()) deferCallers(draft);
  const { changes, deferred } = hasFailed()
    ? { changes: [...draft.changes.values()], deferred: draft.deferred }
    : await settleDeletes(draft);
  const invocations = settleInvocations(draft, { changes, deferred }, !hasFailed());
  const formerSources = draft.former.handOver({ changes, deferred });
  if (rollback) {
    const refusals = [...checkReads(rollback, [...fileReads.unconfirmed.values()]), ...checkGuards(rollback, changes)];
    walk.diagnostics.add(walk.diagnostics.concealed(refusals));
    if (!hasFailed()) walk.diagnostics.add(rollbackNotes(rollback, changes, draft.drift));
  }
  const heldBack = context.ancestry.below(deferredBlocks(deferred));
  const outputs = draft.outputs
    .filter(({ name }) => !heldBack.has(`output.${name}`))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  // As in Terraform, an output that is known already is stored whatever becomes of the apply.
  const known = destroying ? [] : outputs.filter(({ after }) => isWhollyKnown(after));
  for (const effect of known.flatMap(outputEffects)) state.apply(effect);
  const outcome = { changes: changes.toSorted(byAddress), drift: draft.drift.sort(byAddress), outputs };
  const basis = current.copy();
  const plan: Plan = {
    ...outcome,
    ...invocations,
    ...inputsOf(context),
    id: context.newId(),
    time,
    settings: deferred.length ? handedOn(draft) : settings,
    basis: {
      lineage: basis.lineage,
      serial: basis.serial,
      owed: basis.owed.size ? [...basis.owed.keys()].sort() : undefined,
      // Only a plan that is saved needs it.
      get digest(): string {
        return stateDigest(basis);
      },
    },
    priorState: state,
    formerSources,
    shownDoubts: state.doubts.size ? context.secrets.shownDoubts(state.doubts.values()) : undefined,
    ...fileReads.findings,
    ...relevanceOf(walk, { ...outcome, settings, priorState: state }),
    deferred: deferred.toSorted((a, b) => byAddress(a.change, b.change)),
    checks: checkResultsOf(walk.evaluator),
    errored: hasFailed(),
  };
  const outlooks = foreseesRecovery && !plan.errored ? outlooksOf(draft, plan) : undefined;
  const generated = draft.generated.toSorted((a, b) => compareKeys(a.address, b.address));
  return {
    plan,
    outlooks,
    generated,
    diagnostics: walk.diagnostics.found,
    checkWarnings: walk.diagnostics.checkWarnings,
  };
}

/** The settings of a plan that a later round follows. */
function handedOn({ terms: { settings }, triggered }: Draft): PlanSettings {
  const { rollback } = settings;
  return { ...settings, triggered: [...triggered], ...(rollback && { rollback: { ...rollback, hasMoved: true } }) };
}

const byAddress = (a: ResourceChange, b: ResourceChange): number =>
  compareInstances(a.address, b.address) || (a.deposed ?? "").localeCompare(b.deposed ?? "");

function inputsOf(
  context: CommandContext,
): Pick<Plan, "workspace" | "configuration" | "providerVersions" | "variables" | "ephemeralVariables"> {
  const { workspace, configuration, providers, variables: given } = context;
  const declared = [...configuration.root.module.variables.values()];
  const variables = declared.flatMap(({ name, ephemeral, default: fallback }) => {
    const value = ephemeral ? undefined : (given.get(name)?.value ?? fallback);
    return value ? [[name, unmarkDeep(value)] as const] : [];
  });
  const ephemeralVariables = declared
    .filter(({ name, ephemeral }) => ephemeral && given.has(name))
    .map(({ name }) => name);
  return {
    workspace,
    configuration: configuration.snapshot,
    providerVersions: providers.versions,
    variables: new Map(variables),
    ephemeralVariables,
  };
}

/** The provider that each of these objects needs. It refuses if one has no configuration any more. */
function usesOf({ walk: { context } }: Draft, objects: readonly StoredObject[]): ProviderUse[] {
  return objects.map((object) => {
    const address = providerOf(context, object);
    const provider = formatProvider(address);
    const isConfigured =
      context.declarations.has(provider) && !isUnconfiguredAlias(context.configuration.root, address);
    return isConfigured ? { node: objectKey(object), provider } : missingProvider(provider);
  });
}

async function run(
  draft: Draft,
  declarations: Declarations,
  work: DeclarationWork,
  uses: readonly ProviderUse[],
  others: readonly Task[],
  wanted: readonly SoftEdge[] = [],
): Promise<void> {
  const { walk } = draft;
  const graph = buildWalkGraph(declarations, uses);
  await walk.run({ ...graph, edges: [...graph.edges, ...wanted] }, [
    ...declarationTasks(walk, declarations.values(), work),
    ...others,
  ]);
}

async function walkConfiguration(draft: Draft): Promise<void> {
  const { walk, state, terms } = draft;
  const { context } = walk;
  const stored = byBlock(state.objects.values());
  const orphans = [...stored].flatMap(([block, objects]) => (context.declarations.has(block) ? [] : objects));
  const named = orphans.filter(({ address }) => address.mode === "managed" && isNamed(terms.focus, address));
  const uses = usesOf(draft, named);
  const declarations = selectDeclarations(
    context.declarations,
    context.ancestry,
    terms.focus,
    uses.map(({ provider }) => provider),
  );
  const work: DeclarationWork = {
    resource: (declaration) => blockTasks(draft, declaration, stored.get(declaration.id)),
    provider: (declaration) => [providerTask(walk, declaration, unknownSettingsRule(draft, declaration))],
    action: (declaration) => [actionTask(draft, declaration)],
    isDeferred: ({ id }) => draft.prerequisiteOf(id) !== undefined,
    rootOutput: (output, value) => {
      const planned = outputChange(output, value, state.outputs.get(output.name));
      draft.outputs.push(planned);
      return { planned };
    },
  };
  await run(
    draft,
    declarations,
    work,
    uses,
    orphans.flatMap((object) => leftoverTasks(draft, object)),
    // What waits for a whole module must know whether the plan deletes a block that was removed from it.
    named
      .filter(({ address }) => declarations.has(holderOf(address)))
      .map((object) => ({ before: objectKey(object), after: holderOf(object.address), strength: 0 })),
  );
  walk.diagnostics.add([...checkMovesAgainstKeys(walk), ...checkActionsTakePart(draft, declarations)]);
  for (const address of terms.settings.replace) {
    if (draft.changes.has(address) || draft.waiting.size || terms.settled.size || walk.diagnostics.hasErrors) continue;
    const detail = `The plan has no instance ${address}. If its block has count or for_each, name one instance.`;
    walk.diagnostics.add([warning("Nothing to replace", detail)]);
  }
  if (terms.focus.targets.length) return;
  for (const [name, output] of state.outputs) {
    if (!context.configuration.root.module.outputs.has(name)) draft.outputs.push(outputRemoval(name, output));
  }
}

async function walkDestroy(draft: Draft): Promise<void> {
  const { walk, state, terms } = draft;
  const { context } = walk;
  const doomed = selectDoomed([...state.objects.values()], terms.focus);
  const managed = doomed.filter(({ address }) => address.mode === "managed");
  const doomedByBlock = byBlock(managed);
  const providers = usesOf(draft, managed).map(({ provider }) => provider);
  const callers = [...doomedByBlock.keys()].filter((id) => actionsOf(context.declarations.get(id), "_destroy").length);
  const actions = [
    ...callers.flatMap((id) => actionsOf(context.declarations.get(id), "_destroy")),
    ...[...state.owed.values()].filter(isForDelete).map(({ address }) => blockOf(address)),
  ];
  const declarations = guardedKeepSet(
    context.declarations,
    [...providers, ...callers, ...actions],
    new Set(doomedByBlock.keys()),
  );
  walk.diagnostics.accept([
    ...checkGraph(declarations),
    ...checkCascadeRules(managed.length ? context.configuration.cascadeRules : [], context.schemas),
  ]);
  await requireVariables(context, declarations);
  const sources = {
    objects: byBlock(state.objects.values()),
    readsAgain: terms.settings.refresh,
    onRead: (object: StoredObject): void => state.apply({ kind: "put", object }),
    tasksOf: (block: string): Task[] => doomedByBlock.get(block)?.map((object) => deleteTask(draft, object)) ?? [],
  };
  const others = managed.filter(({ address }) => !declarations.has(blockOf(address)));
  const work: DeclarationWork = {
    resource: (declaration) => contextTasks(walk, declaration, sources),
    provider: (declaration) => [providerTask(walk, declaration)],
    action: (declaration) => [actionTask(draft, declaration)],
  };
  await run(
    draft,
    declarations,
    work,
    usesOf(draft, others),
    others.map((object) => deleteTask(draft, object)),
  );
  if (isFocused(terms.focus)) return;
  for (const [key, { address }] of state.objects) {
    const isLeftOver = address.mode === "data" && !context.declarations.has(blockOf(address));
    if (isLeftOver && terms.settings.refresh) state.apply({ kind: "remove", key });
  }
  draft.outputs.push(...(await destroyedOutputs(draft)));
}

/** Decides which deletes wait for a later round, and which need no call. */
async function settleDeletes(draft: Draft): Promise<Pick<Plan, "changes" | "deferred">> {
  const { walk, state, terms } = draft;
  const { context } = walk;
  const planned = { changes: [...draft.changes.values()], deferred: draft.deferred };
  const waiting = [...draft.waiting].flatMap((key) => state.objects.get(key) ?? []);
  const round =
    waiting.length || planned.deferred.length
      ? postponeDeletes(planned, waiting, state, context.ancestry)
      : { ...planned, diagnostics: [] };
  walk.diagnostics.add(round.diagnostics);
  for (const { change, reason, waitsFor } of round.deferred.slice(planned.deferred.length)) {
    const actor = walk.actors.find(objectKey(change));
    if (actor?.can("DEFER")) actor.send("DEFER", { data: { deferral: reason, waitsFor } });
  }
  const postponed = new Set(round.deferred.map(({ change }) => change.deposed));
  const deleting = round.changes.filter(({ deposeAs }) => !deposeAs || !postponed.has(deposeAs));
  await reportLosses(draft, round.changes);
  const claims = terms.settings.cascade ? await coveredDeletes(draft, deleting) : new Map();
  const changes = pruneCovered(round.changes, claims, (candidates) => {
    const work = workOf(context, { settings: terms.settings, changes: candidates, deferred: round.deferred }, state);
    return buildWalkGraph(work.declarations, [], work);
  });
  return { changes, deferred: round.deferred };
}
