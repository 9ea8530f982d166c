// How the kinds of walk differ. No other file asks which kind it is in.
import type { PlanSettings } from "../../plan/plan.js";
import type { WalkPhase } from "../../records/event-data.js";
import type { EvaluationPolicy } from "../modules/evaluator.js";

export interface WalkPolicy extends EvaluationPolicy {
  /** The name under which the journal records the walk. One with none is not recorded, and cannot be paused. */
  readonly recordedAs?: WalkPhase;
  /** What the spans of its nodes call it, where that is not `recordedAs`. A walk with neither has no spans. */
  readonly tracedAs?: "validate";
  /** It runs within another walk, which ends its providers. */
  readonly isInner?: boolean;
  /** No instance of a module waits for another. Without it, a declaration is one task for them all. */
  readonly runsInstancesApart?: boolean;
  /** Under `-parallelism=auto`, its reads set its width. In other walks, only writes do. */
  readonly onlyReads?: boolean;
  /** "checked": providers judge their settings, and are not configured. */
  readonly providers: "configured" | "checked" | "unused";
  /**
   * What an error leaves undone. "dependents": all that depends on the node. "node": the node alone, and its
   * dependents see an unknown value. "instance": only the module instance that it is in.
   */
  readonly errorStops: "dependents" | "node" | "instance";
}

type Sources = Pick<
  EvaluationPolicy,
  "planTime" | "allowance" | "storedValue" | "storedKeys" | "former" | "isUnknowable" | "recordedReads"
>;

const ORDINARY: WalkPolicy = {
  providers: "configured",
  errorStops: "dependents",
  conditions: "error",
  isForAnyInput: false,
  isApplying: false,
  isPure: false,
  isConsole: false,
  hidesMissingInstances: false,
  refusesUnknownKeys: false,
  warnsOfDeprecation: false,
};

/** A destroy checks no conditions. A refresh records things as they are, so a false one only warns there. */
const CONDITIONS_BY_MODE = { normal: "error", destroy: "skipped", "refresh-only": "warning" } as const;

/** What the plan of a round and its apply have in common. */
const roundPolicy = ({ mode, targets }: PlanSettings, sources: Sources): WalkPolicy => ({
  ...ORDINARY,
  ...sources,
  conditions: CONDITIONS_BY_MODE[mode],
  // A destroy evaluates only what configures providers, and its deletes are apart as they are.
  runsInstancesApart: mode !== "destroy",
  storedKeys: mode === "refresh-only" ? sources.storedKeys : undefined,
  hidesMissingInstances: mode === "refresh-only" || targets.length > 0,
});

/** Checks every declaration once, and finds as many mistakes as it can. */
export const VALIDATION_POLICY: WalkPolicy = {
  ...ORDINARY,
  tracedAs: "validate",
  providers: "checked",
  errorStops: "node",
  // A condition may be false for a block that turns out to have no instances.
  conditions: "ignored",
  isForAnyInput: true,
  isPure: true,
};

export const planPolicy = (settings: PlanSettings, sources: Sources): WalkPolicy => ({
  ...roundPolicy(settings, sources),
  recordedAs: "plan",
  onlyReads: true,
  isPure: true,
  refusesUnknownKeys: !settings.defer && settings.mode !== "destroy",
  warnsOfDeprecation: true,
});

export const applyPolicy = (settings: PlanSettings, sources: Sources): WalkPolicy => ({
  ...roundPolicy(settings, sources),
  recordedAs: "apply",
  isApplying: true,
});

/** Configures providers from the stored objects alone, to settle doubts or to import. */
export const recoveryPolicy = (sources: Sources): WalkPolicy => ({
  ...ORDINARY,
  ...sources,
  recordedAs: "recover",
  conditions: "skipped",
});

/** Configures one provider from the objects that existed before the round of the `outer` walk. */
export const formerPolicy = ({ planTime, isApplying }: WalkPolicy, sources: Sources): WalkPolicy => ({
  ...ORDINARY,
  ...sources,
  planTime,
  isApplying,
  isInner: true,
  conditions: "skipped",
});

/** Evaluates what it can for someone who is looking around. The providers may be those of a run that is only paused. */
export const inspectionPolicy = (sources: Sources, isPure: boolean): WalkPolicy => ({
  ...ORDINARY,
  ...sources,
  providers: "unused",
  errorStops: "instance",
  conditions: "skipped",
  isPure,
  isConsole: true,
});
