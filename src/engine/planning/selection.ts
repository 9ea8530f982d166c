import { blockOf, formatInstance, formatProvider, formatTarget, parseTarget } from "../../config/address-text.js";
import { type Declaration, type Declarations, isResource } from "../../graph/declaration.js";
import { reachable } from "../../graph/digraph.js";
import { guardedKeepSet } from "../../graph/keep-set.js";
import { doubtsFinishedBy, dropOf, holdOf, type Operation, operationsOf } from "../../graph/operations.js";
import { deferredBlocks } from "../../graph/postponement.js";
import { type Focus, idleTargets, isFocused, selectDeclarations, selectDoomed } from "../../graph/targeting.js";
import type { WalkOperations } from "../../graph/walk-graph.js";
import type { Plan, PlanSettings } from "../../plan/plan.js";
import type { State } from "../../state/state.js";
import { type Diagnostic, DiagnosticError, error, fail, hasErrors, warning } from "../../syntax/diagnostic.js";
import { didYouMean } from "../../syntax/suggest.js";
import { declarationOf } from "../resources/stored-objects.js";
import type { CommandContext } from "../walk/command-context.js";

export function focusOf({ targets, excludes, invoke }: PlanSettings): Focus {
  if (targets.length && excludes.length) fail("Conflicting options", "Use -target or -exclude, not both.");
  return { targets: [...(invoke ? [invoke] : []), ...targets].map(parseTarget), excludes: excludes.map(parseTarget) };
}

/** Throws if an exclusion names nothing. */
export function focusWarnings(settings: PlanSettings, { declarations }: CommandContext, state: State): Diagnostic[] {
  const focus = focusOf(settings);
  if (!isFocused(focus)) return [];
  if (settings.invoke) {
    if (idleTargets(focus.targets.slice(0, 1), declarations, []).length === 0) return [];
    const advice = didYouMean(settings.invoke, declarations.keys());
    fail("Nothing to invoke", `The configuration declares no ${settings.invoke}.${advice}`);
  }
  const flag = focus.targets.length ? "-target" : "-exclude";
  const instances = [...state.objects.values(), ...state.doubts.values()].map(({ address }) => address);
  const idle = idleTargets([...focus.targets, ...focus.excludes], declarations, instances).map(formatTarget);
  // A misspelt target leaves things undone, but a misspelt exclusion exposes what it was to protect.
  const report = focus.targets.length ? warning : error;
  const mistakes = idle.map((name) =>
    report(
      `${flag}=${name} names nothing`,
      `Neither the configuration nor the state has it.${didYouMean(name, declarations.keys()) || " Correct it, or leave it out."}`,
    ),
  );
  if (hasErrors(mistakes)) throw new DiagnosticError(mistakes);
  return [
    ...mistakes,
    warning(
      "This run covers only part of the configuration",
      `Run it again without ${flag} to see whether anything else is pending.`,
    ),
  ];
}

export interface ApplyWork extends WalkOperations {
  readonly declarations: Declarations;
}

/**
 * What waits for a later round: all that depends on a deferred block, and the named values that nothing else uses.
 * Those may read a file that this round rewrites.
 */
function heldBackBy(
  deferred: Iterable<string>,
  context: CommandContext,
  operations: readonly Operation[],
  actions: readonly string[],
): Set<string> {
  const { ancestry, declarations } = context;
  const blocks = [...deferred];
  if (!blocks.length) return new Set();
  const busy = new Set(operations.map(({ address }) => blockOf(address)));
  const heldBack = new Set([...ancestry.below(blocks), ...blocks.filter((id) => !busy.has(id))]);
  for (const id of actions) heldBack.delete(id);
  const needsOf = (id: string): string[] => declarations.get(id)?.needs.map((need) => need.id) ?? [];
  const feeders = new Set([...reachable(heldBack, needsOf)].filter((id) => isPassedOn(declarations.get(id))));
  const others = [...declarations.keys()].filter((id) => !heldBack.has(id) && !feeders.has(id));
  const needed = reachable(others, needsOf);
  return new Set([...heldBack, ...[...feeders].filter((id) => !needed.has(id))]);
}

/** Whether a declaration is a value that matters only to what refers to it. */
function isPassedOn(declaration: Declaration | undefined): boolean {
  switch (declaration?.kind) {
    case "local":
    case "variable":
      return true;
    case "output":
      return declaration.module.parent !== undefined && !declaration.output.preconditions.length;
    case "resource":
    case "provider":
    case "validation":
    case "check":
    case "call":
    case "contents":
    case undefined:
      return false;
  }
}

/** The declarations and operations that carry out a plan, from this state. */
export function workOf(
  context: CommandContext,
  plan: Pick<Plan, "settings" | "changes" | "deferred" | "formerSources" | "invocations">,
  state: State,
): ApplyWork {
  const { ancestry, declarations } = context;
  const { isolation } = ancestry;
  const focus = focusOf(plan.settings);
  const operations = operationsOf(plan, state, ancestry);
  const providers = new Set(plan.changes.map(({ provider }) => formatProvider(provider)));
  const invocations = (plan.invocations ?? []).map((invocation) => ({
    invocation,
    needs: declarationOf(context, invocation.address)?.calls?.needs ?? [],
    uses: ancestry.resourcesAbove(blockOf(invocation.address)),
  }));
  for (const { provider } of plan.invocations ?? []) providers.add(formatProvider(provider));
  const actions = invocations.map(({ invocation }) => blockOf(invocation.address));
  const finished = doubtsFinishedBy(operations, state);
  for (const [key, doubt] of plan.settings.mode === "refresh-only" ? [] : state.doubts) {
    if (!finished.has(key)) operations.push(holdOf(doubt));
  }
  if (plan.settings.mode === "destroy") {
    const data = selectDoomed([...state.objects.values()], focus).filter(({ address }) => address.mode === "data");
    const evaluated = actions.filter((_, index) => invocations[index]?.invocation.hasWriteOnly);
    const kept = guardedKeepSet(declarations, [...providers, ...evaluated]);
    return {
      declarations: kept,
      operations: [...operations, ...data.map(dropOf)],
      invocations,
      isolation,
      destroying: true,
    };
  }
  for (const { address, isDropped } of plan.formerSources ?? []) {
    const data = isDropped ? state.objects.get(formatInstance(address)) : undefined;
    if (data) operations.push(dropOf(data));
  }
  const heldBack = heldBackBy(deferredBlocks(plan.deferred), context, operations, actions);
  const selected = [...selectDeclarations(declarations, ancestry, focus, providers)];
  const vacant = new Set(selected.filter(([, it]) => isResource(it, "managed")).map(([id]) => id));
  for (const { address, action } of plan.changes)
    if (action !== "delete" && action !== "forget") vacant.delete(blockOf(address));
  return {
    declarations: new Map(selected.filter(([id]) => !heldBack.has(id))),
    operations,
    invocations,
    isolation,
    vacant,
  };
}
