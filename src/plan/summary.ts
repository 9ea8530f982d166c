import type { Doubt } from "../state/object.js";
import { givesAway } from "../values/secret-texts.js";
import type { Plan, PlanSettings, ResourceChange } from "./plan.js";

export interface ChangeCounts {
  /** A replacement counts as one add, and one remove or forget. */
  readonly add: number;
  readonly change: number;
  readonly remove: number;
  readonly import: number;
  readonly forget: number;
  readonly move: number;
  readonly defer: number;
}

/** Whether it is a replacement that deletes the old object. */
export const deletesOldObject = ({ action }: { readonly action?: unknown }): boolean =>
  action === "delete-create" || action === "create-delete";

export const deletesObject = (change: { readonly action?: unknown }): boolean =>
  change.action === "delete" || deletesOldObject(change);

export const isReplacement = (change: { readonly action?: unknown }): boolean =>
  deletesOldObject(change) || change.action === "create-forget";

/** Whether applying the change would touch its object or its place in the state. A check's read does neither. */
export const hasEffect = (change: ResourceChange): boolean =>
  (change.action !== "no-op" && change.reason !== "read_because_check_nested") ||
  change.importing !== undefined ||
  change.previousAddress !== undefined;

/** The changes and drift that JSON output shows. As in Terraform, a destroy that refreshed shows no moves or drift. */
export function reportedChanges({ settings, changes, drift }: Plan): Pick<Plan, "changes" | "drift"> {
  if (settings.mode !== "destroy" || !settings.refresh) return { changes, drift };
  return { changes: changes.map((change) => ({ ...change, previousAddress: undefined })), drift: [] };
}

export function countChanges(plan: Plan): ChangeCounts {
  const count = (test: (change: ResourceChange) => unknown): number => plan.changes.filter(test).length;
  return {
    add: count((change) => change.action === "create" || isReplacement(change)),
    change: count((change) => change.action === "update"),
    remove: count((change) => change.action === "delete" || deletesOldObject(change)),
    import: count((change) => change.importing),
    forget: count((change) => change.action === "forget" || change.action === "create-forget"),
    move: count((change) => change.previousAddress),
    defer: plan.deferred.length,
  };
}

/** What follows the counts of a plan, where it invokes actions. */
export const invocationSummary = ({ invocations }: Plan): string =>
  invocations ? ` Actions: ${invocations.length} to invoke.` : "";

/** Whether applying a plan can only record what it has read, and so leaves nothing to resume. */
export const onlyRecords = ({ mode, invoke }: PlanSettings): boolean => mode === "refresh-only" && invoke === undefined;

/** Whether there is anything to approve in this round. What is deferred belongs to a later one. */
export function hasChanges(plan: Plan): boolean {
  return (
    plan.changes.some(hasEffect) ||
    plan.invocations !== undefined ||
    plan.outputs.some(({ action }) => action !== "no-op") ||
    (plan.settings.mode === "refresh-only" && plan.drift.length > 0)
  );
}

/** Whether applying the plan may not be the end: a later round or a person still has something to do. */
export const leavesWork = ({ deferred, priorState }: Plan): boolean => deferred.length + priorState.doubts.size > 0;

/** Whether Terraform would call the plan not empty. For that, a data source in a check block is enough. */
export const isApplyable = (plan: Plan): boolean =>
  !plan.errored && (hasChanges(plan) || plan.changes.some(({ action }) => action === "read"));

/** The id that an object is imported by, unless it is one of that object's secrets or holds one. */
export function shownImportId({ importing, before, after }: ResourceChange): string | undefined {
  const id = importing?.id;
  return id === undefined || givesAway(id, before, after) ? undefined : id;
}

/** A plan's doubts as they may be shown. One that an earlier release saved has them only in its prior state. */
export const shownDoubtsOf = ({ shownDoubts, priorState }: Plan): readonly Doubt[] =>
  shownDoubts ?? [...priorState.doubts.values()];
