import type { InstanceAddress, ModuleAddress, ProviderAddress, ProviderSource } from "../config/address.js";
import type { ConfigurationSnapshot } from "../config/module.js";
import type { ProviderDeferral } from "../providers/provider.js";
import type { Doubt, ObjectAddress } from "../state/object.js";
import type { CheckResult, State } from "../state/state.js";
import type { Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import type { Invocation } from "./invocation.js";
import type { Provenance } from "./provenance.js";
import type { RollbackTerms } from "./rollback-terms.js";
import type { Verdict } from "./verdict.js";

export type Action =
  "no-op" | "create" | "read" | "update" | "delete" | "delete-create" | "create-delete" | "create-forget" | "forget";

/** The `action_reason` of Terraform's JSON plan, and cairn's own for containers and adopted objects. */
export type ActionReason =
  | "replace_because_tainted"
  | "replace_because_cannot_update"
  | "replace_by_request"
  | "replace_by_triggers"
  | "replace_because_container_replaced"
  | "replace_because_create_cut_off"
  | "update_because_provisioners_pending"
  | "delete_because_no_resource_config"
  | "delete_because_no_module"
  | "delete_because_wrong_repetition"
  | "delete_because_count_index"
  | "delete_because_each_key"
  | "delete_because_no_move_target"
  | "delete_because_container_destroyed"
  | "read_because_config_unknown"
  | "read_because_dependency_pending"
  | "read_because_check_nested";

export interface ResourceChange extends ObjectAddress {
  readonly previousAddress?: InstanceAddress;
  readonly provider: ProviderAddress;
  readonly action: Action;
  readonly reason?: ActionReason;
  /** Both carry their sensitive marks, the schema's included. They are null where there is no object. */
  readonly before: Value;
  readonly after: Value;
  readonly beforeIdentity?: Value;
  readonly afterIdentity?: Value;
  readonly replacePaths?: readonly Path[];
  /** For the replacement of an untainted object: where its configuration, and not only its schema, makes `after` sensitive. */
  readonly configuredSecrets?: readonly Path[];
  readonly importing?: { readonly id?: string; readonly identity?: Value };
  /** The resource block that the plan generated, since the configuration has none. */
  readonly generatedConfig?: string;
  /** What the provider's plan wants passed on: to the delete of "delete" and "delete-create", and to a write's final plan. */
  readonly private?: Uint8Array;
  /** For "create-delete" and "create-forget": the key under which the old object is deposed. */
  readonly deposeAs?: string;
  /** The container whose delete takes the old object away, so that it needs no call: an `objectKey`, or a whole block. */
  readonly container?: string;
  /** With `container`: the other instances of that block which the old object names, and which must go after it. */
  readonly outlivedBy?: readonly string[];
  /**
   * A block that configures the provider, and loses an object. The delete goes through the provider as the plan's
   * `formerSources` configure it, and comes before their own deletes.
   */
  readonly configuredFrom?: string;
}

/** An object that a provider was configured from before the plan. */
export interface FormerSource {
  readonly address: InstanceAddress;
  readonly value: Value;
  /** It is a data source that leaves the state once those deletes are done. */
  readonly isDropped?: boolean;
  /** The provider that has sources of its own, since it is configured from deposed objects. */
  readonly onlyFor?: string;
}

export interface OutputChange {
  readonly name: string;
  readonly action: "no-op" | "create" | "update" | "delete";
  /** Unmarked. */
  readonly before: Value;
  readonly after: Value;
  readonly beforeSensitive: boolean;
  readonly afterSensitive: boolean;
}

export interface RelevantAttribute {
  readonly address: InstanceAddress;
  readonly path: Path;
}

/** The outputs that are not null in one instance of a called module. Its keys are known, so this is plain JSON. */
export interface ModuleOutputs {
  readonly module: ModuleAddress;
  readonly names: readonly string[];
}

export type DeferralReason = ProviderDeferral | "instance_count_unknown" | "deferred_prereq";

export interface DeferredChange {
  readonly reason: DeferralReason;
  /** What it waits for, in a few words: `count = length(sim_thing.pool.items)`, or an address. */
  readonly waitsFor: string;
  /** As far as it can be told. Its address may hold UNKNOWN_KEY. */
  readonly change: ResourceChange;
}

export type PlanMode = "normal" | "destroy" | "refresh-only";

/** What was asked for. Addresses are as typed. Plain JSON. */
export interface PlanSettings {
  readonly mode: PlanMode;
  readonly targets: readonly string[];
  readonly excludes: readonly string[];
  readonly replace: readonly string[];
  /** The action to invoke. The mode is then "refresh-only", and `targets` choose among the action's callers. */
  readonly invoke?: string;
  readonly refresh: boolean;
  /** Read only the objects that the plan would change, and what those need. */
  readonly minimalRefresh?: boolean;
  readonly defer: boolean;
  readonly cascade: boolean;
  /** Handed on from round to round: the instances whose `replace_triggered_by` has fired, each with the cause. */
  readonly triggered?: readonly (readonly [string, string])[];
  /** For a rollback, and handed on likewise. */
  readonly rollback?: RollbackTerms;
}

/** Where a plan's variables came from, so that a resume can tell whether they still would. Plain JSON. */
export interface VariableOrigins {
  /** The `-var-file` arguments, in order. */
  readonly files: readonly string[];
  /** The variables that a file of the checkout or a default gave. */
  readonly folder: readonly string[];
  /** Those that the command itself gave, and so no file or environment decides. */
  readonly typed: readonly string[];
}

/** What a plan found on the disk, which its apply is held to. Plain JSON. */
export interface FileFindings {
  /** A digest of what each call of a file function gave, by a digest of the call. */
  readonly fileReads?: Readonly<Record<string, string>>;
  /** The packed value of each known output that reads a file, in any module, by its address. */
  readonly fileOutputs?: Readonly<Record<string, string>>;
}

/** One round's work. */
export interface Plan extends FileFindings {
  readonly id: string;
  /** Milliseconds since the epoch; also what `plantimestamp()` gives. */
  readonly time: number;
  readonly workspace: string;
  readonly settings: PlanSettings;
  /** The state that it was made from. Against any other it is stale. */
  readonly basis: {
    readonly lineage: string;
    readonly serial: number;
    readonly digest: string;
    /** The nodes of the actions that were owed, sorted. */
    readonly owed?: readonly string[];
  };
  readonly configuration: ConfigurationSnapshot;
  readonly providerVersions: Readonly<Record<ProviderSource, string>>;
  /** Every root variable that has a value and is not ephemeral, unmarked. */
  readonly variables: ReadonlyMap<string, Value>;
  readonly variableOrigins?: VariableOrigins;
  /** For a plan that can be saved. The plan files of earlier releases have none. */
  readonly provenance?: Provenance;
  /** For a plan that can be saved: what policies said of it. */
  readonly verdicts?: readonly Verdict[];
  /** The ephemeral variables that were given, and so must be given again. */
  readonly ephemeralVariables: readonly string[];
  /** The state after upgrades, moves, refreshes, imports and data reads, with its doubts. */
  readonly priorState: State;
  /** Those doubts, without what has become secret since they were recorded. Read them with `shownDoubtsOf`. */
  readonly shownDoubts?: readonly Doubt[];
  /** Sorted by address. Managed objects with no-ops, and data sources that are read while applying. */
  readonly changes: readonly ResourceChange[];
  /** Those of one operation are in the order in which they run. Absent where there is none. */
  readonly invocations?: readonly Invocation[];
  /** Those that need something which is deferred. They are owed once their changes begin. */
  readonly deferredInvocations?: readonly Invocation[];
  /** For the changes that have `configuredFrom`. */
  readonly formerSources?: readonly FormerSource[];
  /** What changed outside: "update", "delete", or a "no-op" that only moved. */
  readonly drift: readonly ResourceChange[];
  /** After a minimal refresh: the addresses of the objects that were taken to be as the state has them, sorted. */
  readonly unread?: readonly string[];
  /** The attributes of drifted objects that the planned changes may have come from. */
  readonly relevantAttributes: readonly RelevantAttribute[];
  /** Terraform counts each of these as a change. The plan files of earlier releases have none. */
  readonly moduleOutputs?: readonly ModuleOutputs[];
  readonly outputs: readonly OutputChange[];
  readonly deferred: readonly DeferredChange[];
  readonly checks: readonly CheckResult[];
  /** Planning failed: this shows how far it got, and cannot be applied. */
  readonly errored: boolean;
}
