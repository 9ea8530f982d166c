import type { TransitionName } from "../../machines/charts.js";
import type { WithheldLiteral } from "../config/withheld-literals.js";
import type { TriggerPlace } from "../plan/invocation.js";
import type { Action, ActionReason, DeferralReason, PlanMode } from "../plan/plan.js";
import type { Revision } from "../plan/provenance.js";
import type { Verdict } from "../plan/verdict.js";
import type { FirstLook, SecondLook } from "../state/looks.js";
import type { InvolvedValue } from "../syntax/involved-value.js";
import type { RunFacts, RunStatus } from "./run-facts.js";

/** What a refresh found that somebody had done outside cairn. */
export type Drift =
  | { readonly kind: "vanished" }
  // Paths such as `tags["owner"]`.
  | { readonly kind: "changed"; readonly paths: readonly string[] };

export type RecordedDiagnostic = {
  readonly summary: string;
  readonly detail?: string;
  readonly file?: string;
  readonly line?: number;
  /** What the expression that failed had read. */
  readonly values?: readonly InvolvedValue[];
};

/** Each field that a transition may carry. A field means the same on every transition that has it. */
export type TransitionFields = {
  /** From "APPLY" and "DESTROY" on, this is the half of a replacement that is at work, and never the replacement. */
  readonly action: Action | "invoke";
  readonly reason: ActionReason;
  /** The attributes that force a replacement, as paths such as `tags["owner"]`. */
  readonly forcedBy: readonly string[];
  readonly drifted: Drift;
  /** The sensitive attributes that differ, which the values "before" and "after" cannot show. */
  readonly changedSecrets: readonly string[];
  /** On a "no-op": the object was refreshed, and not compared with its configuration. */
  readonly onlyRead: boolean;
  /** On a "no-op": the object was compared with its configuration as the state has it, and not refreshed. */
  readonly notRefreshed: boolean;
  /** The address whose change asked for this replacement. */
  readonly triggeredBy: string;
  readonly movedFrom: string;
  readonly imported: boolean;
  /** On a failure of planning: the object had been read by then. */
  readonly refreshed: boolean;
  /** The object whose delete takes this one along. */
  readonly container: string;
  /** The delete goes through the provider as the objects of this block configured it before the round. */
  readonly configuredFrom: string;
  readonly deferral: DeferralReason;
  readonly waitsFor: string;
  /** The object's id, unless that gives away one of its secrets. */
  readonly id: string;
  /** The provisioner's type. */
  readonly provisioner: string;
  readonly errors: readonly RecordedDiagnostic[];
  /** The failure is that of a `check` block or of its own data source. It fails no run, and nothing is skipped for it. */
  readonly onlyWarns: boolean;
  /** What a plan does to a root output. It is apart from `action`, by which objects are counted. */
  readonly outputAction: "create" | "update";
  /** The node that failed or is in doubt. Absent where the run was stopped. */
  readonly blockedBy: string;
  /** The look before a create. `seen` is the number of objects that were there and not in the state. */
  readonly firstLook: Pick<FirstLook, "way" | "error"> & { readonly seen?: number };
  readonly look: SecondLook;
  /** Who or what has settled a doubt about a create: a "look", a "person", or a provider that is "harmless". */
  readonly settledBy: "look" | "person" | "harmless";
  /** The adopted object is to be replaced. */
  readonly tainted: boolean;
  /** The create is made again under the doubt of an earlier attempt, since a rule says that this does no harm. */
  readonly repeated: boolean;
  /** The update brings an adopted object to the plan. */
  readonly finishing: boolean;
  /** Where the caller's `lifecycle` asks for the invocation. */
  readonly trigger: TriggerPlace;
  /** The change that triggers the invocation was made before this plan. */
  readonly owed: boolean;
};

type Always<Field extends keyof TransitionFields> = Pick<TransitionFields, Field>;
type Sometimes<Field extends keyof TransitionFields> = Partial<Pick<TransitionFields, Field>>;
type Nothing = Record<never, never>;

/** What planning found about an object, beside its action. */
export type PlanningNotes = Sometimes<"drifted" | "movedFrom" | "imported" | "changedSecrets">;

/**
 * The data of each transition of the charts in `machines/`. A node's first transition also names its `chart`, unless
 * that is "object". Named values carry little but errors, which is why so little is always there.
 */
export type TransitionData = {
  /** It has an `id` only if the object is about to be refreshed. */
  PLAN: Sometimes<"id">;
  PLANNED: PlanningNotes &
    Sometimes<
      "action" | "reason" | "forcedBy" | "onlyRead" | "notRefreshed" | "triggeredBy" | "id" | "outputAction" | "owed"
    >;
  /** An apply takes up a change that its run did not plan under this node. */
  LOAD: Always<"action"> & Sometimes<"reason" | "forcedBy" | "container" | "owed">;
  DEFER: Sometimes<"deferral" | "waitsFor">;
  NEXT_ROUND: Nothing;

  READ: Sometimes<"action">;
  APPLY: Always<"action"> & Sometimes<"id" | "firstLook" | "repeated" | "finishing">;
  /** The write is done, and provisioners or postconditions are still to come. */
  WRITTEN: Always<"action"> & Sometimes<"id">;
  APPLIED: Sometimes<"action" | "id">;
  /** An import has no `action`. */
  UNCHANGED: Sometimes<"action" | "id">;
  PROVISION: Always<"provisioner">;
  /** It has `errors` under `on_failure = continue`. */
  PROVISIONED: Always<"provisioner"> & Sometimes<"errors">;
  DESTROY: Always<"action"> & Sometimes<"id" | "configuredFrom">;
  DESTROYED: Always<"action"> & Sometimes<"id">;
  COVERED: Always<"action" | "container"> & Sometimes<"id">;
  GONE: Sometimes<"action">;
  FORGET: Nothing;

  FAIL: Always<"errors"> & Sometimes<"action" | "id" | "provisioner" | "onlyWarns" | "refreshed">;
  SKIP: Sometimes<"blockedBy" | "waitsFor">;
  LOST: Sometimes<"action" | "provisioner" | "errors">;
  HOLD: Nothing;
  RECALL: Sometimes<"action">;
  /** A look after a create, whatever it found. It has an `id` if there is just one candidate. */
  FOUND: Sometimes<"id" | "look">;
  ADOPT: Sometimes<"action" | "id" | "settledBy" | "tainted">;
  RETRY: Sometimes<"settledBy">;

  INVOKE: Always<"action"> & Sometimes<"trigger">;
  /** It has `errors` under `on_failure = continue`. */
  INVOKED: Always<"action"> & Sometimes<"errors">;
  /** An action in doubt is taken to have run. */
  CONFIRM: Sometimes<"settledBy">;

  OPEN: Nothing;
  OPENED: Nothing;
  RENEW: Nothing;
  CLOSE: Nothing;
  CLOSED: Nothing;

  CONFIGURE: Nothing;
  CONFIGURED: Nothing;
  STOP: Nothing;
};

export type DeferredWork = {
  /** Each unknown key in it is `[*]`. */
  readonly address: string;
  readonly reason: DeferralReason;
  readonly waitsFor: string;
};

export type WalkPhase = "plan" | "apply" | "recover";

/** How many provider calls run at once. With "auto", each provider configuration has a number of its own, which varies. */
export type Parallelism = number | "auto";

/** The data of each event that belongs to no node. */
export type RunEventData = {
  "run.started": RunFacts;
  "run.inputs": {
    readonly providers: Readonly<Record<string, string>>;
    readonly withheldVariables: readonly string[];
    /** Absent where there is none. */
    readonly withheldLiterals?: readonly WithheldLiteral[];
  };
  /** Files that functions have read since "run.started" change what that said of the commit. */
  "files.compared": Omit<Revision, "commit">;
  "run.finished": {
    readonly status: RunStatus;
    readonly counts: Readonly<Record<string, number>>;
    readonly stateFileBehind?: boolean;
  };
  /** Just before "run.finished": the errors that belong to no node, such as a plan that is refused as a whole. */
  "errors.noted": Always<"errors">;
  /** Every actor but the deferred ones starts afresh. */
  "round.started": { readonly round: number; readonly mode: PlanMode };
  "round.finished": { readonly complete: boolean };
  /** Earlier releases recorded no `parallelism`. */
  "walk.started": { readonly phase: WalkPhase; readonly parallelism?: Parallelism };
  /** Under "auto", a provider configuration gets fewer calls at once than `from`. */
  "parallelism.narrowed": {
    readonly provider: string;
    readonly cause: "slowed" | "throttled" | "failed";
    readonly from: number;
    readonly pauseMilliseconds?: number;
  };
  /** Under "auto", at the end of a walk: the most calls at once, the limit by then, and two counts of calls. */
  "parallelism.reached": {
    readonly provider: string;
    readonly widest: number;
    readonly width: number;
    readonly throttled: number;
    readonly resent: number;
  };
  /** The run is still alive, in a walk, at the question whether to apply, or while a policy judges a plan. */
  "run.waiting": { readonly for: "calls" | "approval" | "policy" };
  "provider.started": { readonly source: string; readonly pid: number; readonly startTime: string };
  /** Its effect adds the command's process to the provisioner's intent. */
  "provisioner.started": Nothing;
  /** Before a saved plan's "plan.approved": what its "PLANNED" would have told. It has an address, and no node. */
  "change.noted": PlanningNotes;
  /** After a plan with a minimal refresh, or before the "plan.approved" of a saved one: so many objects were not read. */
  "refresh.limited": { readonly objects: number };
  /** What one policy said of a round, or of what a resume has left of it. */
  "policy.checked": Verdict;
  /** Its effects bring the state to the plan's prior state. */
  "plan.approved": {
    readonly plan: string;
    readonly time: number;
    readonly round: number;
    readonly saved: boolean;
    readonly operations: number;
    /** Whether `-target` or `-exclude` limited it. Earlier releases recorded neither this, `defaulted` nor "fileReads". */
    readonly focused?: boolean;
    /** The action that `-invoke` named. Such a plan applies no configuration. */
    readonly invoke?: string;
    /** The withheld variables that had their defaults. */
    readonly defaulted?: readonly string[];
  };
  /** Before a plan is carried out: what it leaves for a later round. */
  "work.deferred": { readonly left: readonly DeferredWork[] };
  /** Its effect marks the apply that can be resumed as under way again. */
  "work.resumed": Nothing;
  /** Its effect marks that apply as finished. */
  "work.finished": Nothing;
  /** Its effect marks the unfinished apply, on which these `runs` worked, as given up. */
  "work.abandoned": { readonly runs: readonly string[] };

  /** The refresh of a plan or an apply found an object unlike the state. It has an address, and no node. */
  "drift.seen": Always<"drifted">;
  /** A drift check found an object unlike the state and unlike its last finding. It has an address, and no node. */
  "drift.found": Always<"drifted"> & Sometimes<"changedSecrets">;
  /** A drift check found an object like the state again. It has an address, and no node. */
  "drift.ended": Nothing;
  /** The end of a drift check: it has read every object of the state but those in `unread`. */
  "drift.checked": { readonly objects: number; readonly unread?: readonly string[] };

  /** A command changed the state. A migration adds the `digest` of the state that it copied. */
  "state.edited": { readonly summary: string; readonly digest?: string };
  /** Another tool changed the state file, and the journal follows it. */
  "state.adopted": { readonly lineage: string; readonly serial: number; readonly changes: number };
  /** Another tool changed the state file, and a plan starts from that state, which the journal does not hold. */
  "state.noticed": { readonly lineage: string; readonly serial: number };
  /** Another tool changed the state file, and the journal's state is to replace it. */
  "state.overruled": Nothing;
  "state.exporting": { readonly serial: number };
  /** `replaced` is the hash of the file that the export replaced. */
  "state.exported": { readonly replaced?: string };
  "state.snapshot": Nothing;
  /** Its effects offer the ids that a run left in a side file, because the journal could not take them. */
  "outcomes.found": Nothing;
  /** Objects that only a journal which was set aside knew of. `record` names the side file that listed them. */
  "objects.recalled": { readonly record: string; readonly objects: readonly string[] };
  /** `before` is the time that was asked for, and `head` the last hash of the main line that was dropped. */
  "journal.pruned": { readonly before: number; readonly head: string; readonly runs: number; readonly events: number };
  /** `placeholder` stands where the secret did, in so many `events` and stored `values` of the copy that made it. */
  "journal.redacted": { readonly placeholder: string; readonly events: number; readonly values: number };
};

/** This fails to compile while a chart has an event that `TransitionData` lacks. */
export type EventData = Pick<TransitionData, TransitionName> & RunEventData;

/** The object before and after a real change, packed. What is sensitive in them is a marked null. */
type ChangeSides = "before" | "after";

/** The names of the large values of each event that has any. */
export type EventValueNames = {
  PLANNED: ChangeSides;
  LOAD: ChangeSides;
  APPLY: ChangeSides;
  DESTROY: ChangeSides;
  /** Null, and the arguments. */
  INVOKE: ChangeSides;
  /** The object as the state has it, and as it was read. */
  "drift.found": ChangeSides;
  "drift.seen": ChangeSides;
  /**
   * JSON objects from addresses to paths, absent where empty: the differences that `ignore_changes` or a rule has
   * excused, and those that other objects of the state have accounted for.
   */
  "drift.checked": "leftOut" | "mirrored";
  /**
   * A `ConfigurationSnapshot`; a packed object of the variables that may be kept; the JSON type of each resource type
   * in use, by `type` or `data.type`; and its sensitive attributes, by the same key.
   */
  "run.inputs": "configuration" | "variables" | "types" | "secretAttributes";
  /** Those that were not read, as `PackedAddresses`. */
  "refresh.limited": "addresses";
  /** The plan's `fileReads`, if it has any. */
  "plan.approved": "fileReads";
  /** A `RecordedGraph`. */
  "walk.started": "graph";
  /** The mean milliseconds of each kind of call, by block and by type. */
  "round.finished": "durations";
  /** The fold of all effects before the event. */
  "state.snapshot": "state";
  /** The fold of all effects that were dropped. */
  "journal.pruned": "state";
  /** The `Changes` of journal/redaction.ts. */
  "journal.redacted": "changes";
};

/** The nodes of one walk. Instances that appear only while planning belong to their block, and are not listed. */
export interface RecordedGraph {
  readonly nodes: readonly string[];
  /** For each node, the positions of those that it waits for. */
  readonly waitsFor: readonly (readonly number[])[];
  /** By the id of a repeated module call: the nodes whose edges hold within each of its instances, and not across them. */
  readonly perInstance?: Readonly<Record<string, readonly number[]>>;
  readonly keyed?: readonly KeyedEdge[];
}

/** An edge out of a repeated module call that holds only for some of its instances. Its ends are positions. */
export interface KeyedEdge {
  readonly before: number;
  readonly after: number;
  /** As text. Null stands for the key of the module instance that waits. */
  readonly keys: readonly (string | null)[];
}
