import type { Action, ActionReason, DeferralReason, PlanMode } from "../plan/plan.js";

/** The `data` of "run.started". */
export type RunFacts = {
  /** "plan", "apply", "destroy", "resume", "resolve", "import", or the name of an edit such as "state mv". */
  readonly operation: string;
  /** Without the values of `-var` and `-backend-config`, and the id of an import. */
  readonly command: string;
  readonly user: string;
  readonly host: string;
  readonly directory: string;
  readonly workspace: string;
  readonly commit?: string;
  readonly pid: number;
  readonly processStart?: string;
  readonly chartVersion: number;
  /** The runs whose actors this one rebuilt before its first transition, oldest first. */
  readonly resumes?: readonly string[];
};

export type DeferredWork = {
  /** Each unknown key in it is `[*]`. */
  readonly address: string;
  readonly reason: DeferralReason;
  readonly waitsFor: string;
};

/** The `data` of the other events that belong to no node. Large `values` are named in the comments. */
export type RunEventData = {
  /**
   * Values: "configuration" (a ConfigurationSnapshot), "variables" (a packed object of those that may be kept),
   * "types" (the JSON type of each resource type in use, by `type` or `data.type`) and "secretAttributes" (by the same key).
   */
  "run.inputs": { readonly providers: Readonly<Record<string, string>>; readonly withheldVariables: readonly string[] };
  /** Every actor but the deferred ones starts afresh. */
  "round.started": { readonly round: number; readonly mode: PlanMode };
  /** Value: "graph" (a RecordedGraph). */
  "walk.started": { readonly phase: "plan" | "apply" | "recover" };
  "provider.started": { readonly source: string; readonly pid: number; readonly startTime: string };
  /** Its effect adds the command's process to the provisioner's intent. */
  "provisioner.started": undefined;
  /** Its effects bring the state to the plan's prior state. */
  "plan.approved": {
    readonly plan: string;
    readonly time: number;
    readonly round: number;
    readonly saved: boolean;
    readonly operations: number;
  };
  /** Before a saved plan's "plan.approved": what its "PLANNED" would have told. It has an address, and no node. */
  "change.noted": Pick<TransitionData, "drifted" | "movedFrom" | "imported" | "changedSecrets">;
  /** Value: "durations" (the mean milliseconds of each kind of call, by block and by type). */
  "round.finished": { readonly complete: boolean };
  /** Before a plan is carried out: what it leaves for a later round. */
  "work.deferred": { readonly left: readonly DeferredWork[] };
  /** The effects of these two open the undertaking again, and close it. */
  "work.resumed": undefined;
  "work.finished": undefined;
  "state.edited": { readonly summary: string };
};

/** The nodes of one walk. Instances that appear only while planning belong to their block, and are not listed. */
export interface RecordedGraph {
  readonly nodes: readonly string[];
  /** For each node, the positions of those that it waits for. */
  readonly waitsFor: readonly (readonly number[])[];
}

export type RecordedDiagnostic = {
  readonly summary: string;
  readonly detail?: string;
  readonly file?: string;
  readonly line?: number;
};

/**
 * The `data` of a node's transition; each event has only what concerns it. "PLANNED", "LOAD", "APPLY" and "DESTROY"
 * of a real change also have the packed values "before" and "after", in which what is sensitive is a marked null.
 */
export type TransitionData = {
  /** On a node's first transition, unless it is "object": the chart in `machines/` that it follows. */
  readonly chart?: string;
  /** On "APPLY", "DESTROY" and what follows them this is the half at work: never a replacement. */
  readonly action?: Action;
  readonly reason?: ActionReason;
  /** Paths such as `tags["owner"]`. */
  readonly forcedBy?: readonly string[];
  /** The attributes that were changed outside; the empty path where the object vanished. */
  readonly drifted?: readonly string[];
  /** The sensitive attributes that differ, which "before" and "after" cannot show. */
  readonly changedSecrets?: readonly string[];
  /** On the "no-op" of an object that was refreshed, and not compared with its configuration. */
  readonly onlyRead?: boolean;
  readonly triggeredBy?: string;
  readonly movedFrom?: string;
  readonly imported?: boolean;
  readonly container?: string;
  readonly deferral?: DeferralReason;
  readonly waitsFor?: string;
  /** The object's id, unless it gives away a secret of the object's. On "PLAN" it is there only if the object is about to be refreshed. */
  readonly id?: string;
  readonly provisioner?: string;
  readonly errors?: readonly RecordedDiagnostic[];
  /** On "SKIP": the node that failed or is in doubt. Absent where the run was stopped. */
  readonly blockedBy?: string;
};
