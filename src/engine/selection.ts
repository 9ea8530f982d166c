import { blockOf, formatProvider, formatTarget, parseTarget } from "../config/address-text.js";
import { type Declarations, isResource } from "../graph/declaration.js";
import { guardedKeepSet } from "../graph/keep-set.js";
import { doubtsFinishedBy, dropOf, holdOf, type Operation, operationsOf } from "../graph/operations.js";
import { deferredBlocks } from "../graph/postponement.js";
import { type Focus, idleTargets, isFocused, selectDeclarations, selectDoomed } from "../graph/targeting.js";
import type { Work } from "../graph/walk-graph.js";
import type { Plan, PlanSettings } from "../plan/plan.js";
import type { State } from "../state/state.js";
import { type Diagnostic, DiagnosticError, error, fail, hasErrors, warning } from "../syntax/diagnostic.js";
import { didYouMean } from "../syntax/suggest.js";
import type { Session } from "./session.js";

export function focusOf({ targets, excludes }: PlanSettings): Focus {
  if (targets.length && excludes.length) fail("Conflicting options", "Use -target or -exclude, not both.");
  return { targets: targets.map(parseTarget), excludes: excludes.map(parseTarget) };
}

/** Throws if an exclusion names nothing. */
export function focusWarnings(settings: PlanSettings, { declarations }: Session, state: State): Diagnostic[] {
  const focus = focusOf(settings);
  if (!isFocused(focus)) return [];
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

export interface ApplyWork extends Work {
  readonly declarations: Declarations;
  readonly operations: readonly Operation[];
}

/** The declarations and operations that carry out a plan, from this state. */
export function workOf(
  session: Session,
  plan: Pick<Plan, "settings" | "changes" | "deferred">,
  state: State,
): ApplyWork {
  const { ancestry, declarations } = session;
  const focus = focusOf(plan.settings);
  const operations = operationsOf(plan, state, ancestry);
  const providers = new Set(plan.changes.map(({ provider }) => formatProvider(provider)));
  const finished = doubtsFinishedBy(operations, state);
  for (const [key, doubt] of plan.settings.mode === "refresh-only" ? [] : state.doubts) {
    if (!finished.has(key)) operations.push(holdOf(doubt));
  }
  if (plan.settings.mode === "destroy") {
    const data = selectDoomed([...state.objects.values()], focus).filter(({ address }) => address.mode === "data");
    const kept = guardedKeepSet(declarations, providers);
    return { declarations: kept, operations: [...operations, ...data.map(dropOf)], destroying: true };
  }
  const heldBack = ancestry.below(deferredBlocks(plan.deferred));
  const selected = [...selectDeclarations(declarations, ancestry, focus, providers)];
  const vacant = new Set(selected.filter(([, it]) => isResource(it, "managed")).map(([id]) => id));
  for (const { address, action } of plan.changes) if (action !== "delete") vacant.delete(blockOf(address));
  return { declarations: new Map(selected.filter(([id]) => !heldBack.has(id))), operations, vacant };
}
