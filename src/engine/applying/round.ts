import { blockOf, formatProvider } from "../../config/address-text.js";
import { type Declarations, isResource, type ResourceDeclaration } from "../../graph/declaration.js";
import type { InvocationWork } from "../../graph/invocation-order.js";
import { usedDirectly } from "../../graph/keep-set.js";
import { type Operation, providerCalledBy } from "../../graph/operations.js";
import { isPlanned } from "../../graph/targeting.js";
import { buildWalkGraph, doneNodeOf, expandNodeOf } from "../../graph/walk-graph.js";
import type { Plan } from "../../plan/plan.js";
import { runEvent } from "../../records/events.js";
import { objectKey } from "../../state/object.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import { isWhollyKnown } from "../../values/value.js";
import { checkResultsOf } from "../modules/check-results.js";
import { hasConditions } from "../modules/checks.js";
import { FileReads } from "../modules/file-reads.js";
import { outputChange, outputEffects } from "../planning/outputs.js";
import { focusOf, workOf } from "../planning/selection.js";
import { dropKeyIfAbsent } from "../recovery/doubt-jobs.js";
import { ephemeralTasks } from "../resources/ephemeral.js";
import { blockNode, expandBlock, type Instance } from "../resources/instance.js";
import { byBlock, expandFromObjects, keysIn, shapeForDeletes, valuesIn } from "../resources/stored-objects.js";
import { SUCCEEDED, type Task } from "../scheduling/task.js";
import type { CommandContext } from "../walk/command-context.js";
import { type DeclarationWork, declarationTasks } from "../walk/declaration-tasks.js";
import { applyPolicy } from "../walk/policy.js";
import { providerTask } from "../walk/provider-task.js";
import { divisible, type Share } from "../walk/shares.js";
import { Walk } from "../walk/walk.js";
import { type ActiveRun, Execution } from "./execution.js";
import { Invoker, isInvoked } from "./invocation.js";
import { isFinished, OperationTasks } from "./operation.js";
import { withPlannedChecks } from "./planned-checks.js";

export interface AppliedRound {
  /** Every operation is done, and nothing failed. */
  readonly complete: boolean;
  readonly diagnostics: readonly Diagnostic[];
  readonly checkWarnings: readonly Diagnostic[];
}

/** Carries out the operations of an approved plan that are not done yet. A resume is this again, with rebuilt actors. */
export async function applyRound(context: CommandContext, run: ActiveRun, plan: Plan): Promise<AppliedRound> {
  const { log, actors, state, durations } = run;
  const destroying = plan.settings.mode === "destroy";
  const existing = [...state.objects.values(), ...plan.drift, ...plan.changes];
  const former = destroying ? shapeForDeletes(context, plan.changes, existing) : undefined;
  const sources = { planTime: plan.time, storedValue: valuesIn(context, state), storedKeys: keysIn(state), former };
  const walk = new Walk(context, applyPolicy(plan.settings, sources), actors);
  const fileReads = new FileReads({ configuration: context.configuration, planTime: plan.time, planned: plan });
  // A destroy reads files only to configure its providers.
  if (!destroying) walk.evaluator.functions.watchFiles(fileReads);
  const execution = new Execution(walk, plan, run);
  const { declarations, operations: all, invocations: planned = [], isolation, vacant } = workOf(context, plan, state);
  const operations = all
    .filter((it) => it.kind !== "hold" || !dropKeyIfAbsent(run, state.doubts.get(objectKey(it))))
    .filter((operation) => !isFinished(actors, operation));
  const instances = new Map<string, Instance>();
  const tasks = new OperationTasks(execution, operations, instances);
  const operationTasks = operations.map((operation) => tasks.prepare(operation));
  const invokers = planned
    .filter(({ invocation }) => !isInvoked(actors, invocation))
    .map(({ invocation }) => new Invoker(execution, invocation, instances));
  for (const invoker of invokers) invoker.prepare();
  const invocations = planned.filter(({ invocation }) => !isInvoked(actors, invocation));
  // A finished operation stays in the graph while its actions are not, since others are ordered against them all.
  const triggering = new Set(invocations.map(({ invocation }) => invocation.trigger?.operation));
  const ordered = [...operations, ...all.filter((it) => triggering.has(it.node) && isFinished(actors, it))];

  const active = activeDeclarations(declarations, operations, invocations, destroying);
  const blockTask = destroying ? storedBlocks(execution) : expandedBlocks(execution, ordered, instances);
  const work: DeclarationWork = {
    provider: (declaration) => (active.has(declaration.id) ? [providerTask(walk, declaration)] : []),
    resource: (declaration) => {
      if (declaration.resource.mode !== "ephemeral") return [blockTask(declaration)];
      return active.has(declaration.id) ? ephemeralTasks(walk, declaration) : [];
    },
    rootOutput: (output, value) => ({
      effects: outputEffects(outputChange(output, value, state.outputs.get(output.name))),
    }),
  };
  await walk.run(
    buildWalkGraph(declarations, [], { operations: ordered, invocations, isolation, destroying, vacant }),
    [
      ...declarationTasks(walk, declarations.values(), work),
      ...operationTasks,
      ...invokers.map((invoker) => invoker.task(tasks.heldKeys)),
      ...tasks.closingTasks,
    ],
  );
  const isDone =
    operations.every((operation) => operation.kind === "read" || isFinished(actors, operation)) &&
    invocations.every(({ invocation }) => isInvoked(actors, invocation));
  const complete = isDone && !walk.diagnostics.hasErrors && !walk.runner.isStopping;
  const isUnopened = (id: string): boolean => isResource(declarations.get(id), "ephemeral") && !active.has(id);
  const checks = withPlannedChecks(checkResultsOf(walk.evaluator), plan.checks, isUnopened);
  log.record(runEvent("round.finished", { complete }, durations.recordable()), [{ kind: "checks", checks }]);
  return { complete, diagnostics: walk.diagnostics.found, checkWarnings: walk.diagnostics.checkWarnings };
}

/** Only the providers and ephemeral resources that something still has a use for are started. */
function activeDeclarations(
  declarations: Declarations,
  operations: readonly Operation[],
  invocations: readonly InvocationWork[],
  destroying: boolean,
): Set<string> {
  const calling = operations.filter((operation) => providerCalledBy(operation) === "current");
  const evaluated = new Set(calling.filter(({ kind }) => kind !== "delete").map(({ address }) => blockOf(address)));
  const needed = [...declarations.values()].flatMap((declaration) => {
    const isEphemeralOutput =
      declaration.kind === "output" && declaration.output.ephemeral && !declaration.module.parent;
    if (evaluated.has(declaration.id) || (isEphemeralOutput && !destroying)) return declaration.needs;
    const isChecked = !destroying && hasConditions(declaration) && !isResource(declaration, "ephemeral");
    return isChecked ? declaration.needs.filter(({ kind }) => kind === "condition") : [];
  });
  const forActions = invocations.flatMap(({ invocation: { provider, hasWriteOnly, configuration }, needs }) => {
    if (!hasWriteOnly && isWhollyKnown(configuration)) return formatProvider(provider);
    return needs.map(({ id }) => id);
  });
  return usedDirectly(declarations, [
    ...calling.map(({ provider }) => provider),
    ...needed.map(({ id }) => id),
    ...forActions,
  ]);
}

/** In a destroy an object stays visible as it was planned, for as long as a provider may need it. */
function storedBlocks({ walk, plan, state }: Execution): (declaration: ResourceDeclaration) => Task {
  const doomed = [...plan.drift, ...plan.changes].filter(({ deposed }) => !deposed);
  for (const change of doomed) walk.evaluator.values.set(objectKey(change), change.before);
  const objects = byBlock([...state.objects.values(), ...doomed]);
  return (declaration) =>
    walk.runner.task(blockNode(declaration, doneNodeOf(declaration)), async () => {
      expandFromObjects(walk, declaration, objects.get(declaration.id));
      return SUCCEEDED;
    });
}

/** Finds a block's instances again, and checks the conditions of those that have no operation. */
function expandedBlocks(
  { walk, plan }: Execution,
  operations: readonly Operation[],
  instances: Map<string, Instance>,
): (declaration: ResourceDeclaration) => Task {
  const writes = operations.filter(({ kind }) => kind === "write" || kind === "read");
  const changing = byBlock(writes);
  const nodes = new Set(writes.map(({ node }) => node));
  const deferred = byBlock(plan.deferred.map(({ change }) => change));
  const focus = focusOf(plan.settings);
  return (declaration) => {
    const { id } = declaration;
    const node = changing.has(id) ? expandNodeOf(declaration) : doneNodeOf(declaration);
    const isChecked = hasConditions(declaration) && !deferred.has(id);
    const taskFor = (share: Share): Task =>
      walk.runner.task(blockNode(declaration, node, share), async () => {
        for (const instance of await expandBlock(walk, declaration, share)) {
          if (nodes.has(instance.key)) instances.set(instance.key, instance);
          else if (isChecked && isPlanned(focus, declaration, instance.address)) {
            const value = walk.policy.storedValue?.(instance.address);
            if (value) await instance.checkPreconditions().then(() => instance.checkPostconditions(value));
          }
        }
        return SUCCEEDED;
      });
    return divisible(taskFor);
  };
}
