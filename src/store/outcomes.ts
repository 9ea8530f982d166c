import { runEvent } from "../records/events.js";
import { type Doubt, objectKey } from "../state/object.js";
import { shownIdOf } from "../state/object-secrets.js";
import type { Effect, State } from "../state/state.js";
import type { Finding } from "./reconcile.js";
import type { SideFiles } from "./storage.js";

/** How a write ended. A run that can no longer reach the journal leaves these in a side file for its successor. */
export interface WriteOutcome {
  readonly key: string;
  /** The run whose intent it answers. */
  readonly run: string;
  readonly result: "created" | "written" | "deleted" | "provisioned" | "ended" | "failed";
  readonly id?: string;
}

export const OUTCOMES_PREFIX = "outcomes-";

export const outcomesName = (run: string): string => OUTCOMES_PREFIX + run;

function outcomeOf(key: string, { run, action }: Doubt, effect: Effect): WriteOutcome {
  if (effect.kind === "put") {
    return { key, run, result: action === "create" ? "created" : "written", id: shownIdOf(effect.object) };
  }
  if (effect.kind === "remove") return { key, run, result: "deleted" };
  if (action === "invoke") return { key, run, result: "ended" };
  return { key, run, result: action === "provision" ? "provisioned" : "failed" };
}

/** The doubts of `state` that one event's effects answer. Each outcome is built only when called for, since that parses the object. */
export function outcomesIn(state: State, effects: readonly Effect[]): (() => WriteOutcome)[] {
  if (effects.length === 0 || state.doubts.size === 0) return [];
  const results = new Map<string, Effect>();
  for (const effect of effects) {
    if (effect.kind === "put") results.set(objectKey(effect.object), effect);
    else if (effect.kind === "remove" || (effect.kind === "settle" && !results.has(effect.key))) {
      results.set(effect.key, effect);
    }
  }
  return [...results].flatMap(([key, effect]) => {
    const doubt = state.doubts.get(key);
    if (!doubt) return [];
    return (): WriteOutcome => outcomeOf(key, doubt, effect);
  });
}

const RESULT_WORDS: Partial<Record<WriteOutcome["result"], string>> = {
  failed: "failed, or was never started",
  ended: "the action has ended, or was never started",
  provisioned: "its provisioner is no longer running",
};

export const describeOutcome = ({ key, result, id }: WriteOutcome): string =>
  `${key}: ${RESULT_WORDS[result] ?? result}${id === undefined ? "" : `, id ${id}`}`;

export const saveOutcomes = (sideFiles: SideFiles, run: string, outcomes: readonly WriteOutcome[]): Promise<void> =>
  sideFiles.put(outcomesName(run), JSON.stringify(outcomes));

/** The files of outcomes that no doubt can use any more. */
export function spentOutcomes(names: readonly string[], state: State): string[] {
  const doubting = new Set([...state.doubts.values()].map(({ run }) => outcomesName(run)));
  return names.filter((name) => name.startsWith(OUTCOMES_PREFIX) && !doubting.has(name));
}

/** Gives each doubted create the id that its own run saw. */
export function offerOutcomes(state: State, outcomes: readonly WriteOutcome[]): Finding | undefined {
  const effects = outcomes.flatMap(({ key, run, result, id }): Effect[] => {
    const doubt = state.doubts.get(key);
    if (result !== "created" || id === undefined || doubt?.run !== run || doubt.action !== "create") return [];
    // A replacement that failed puts the old object back, and that one is not on offer.
    const current = state.objects.get(key);
    if (doubt.foundId === id || (current && shownIdOf(current) === id)) return [];
    return [{ kind: "doubt", doubt: { ...doubt, foundId: id } }];
  });
  return effects.length > 0 ? { event: runEvent("outcomes.found", {}), effects } : undefined;
}
