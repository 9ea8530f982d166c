import type { Observable } from "rxjs";
import type { Clock } from "../../journal/clock.js";
import type { Encryption } from "../../journal/encryption.js";
import type { JournalEvent, RunSummary } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import type { ProviderSource } from "../config/address.js";
import type { Configuration } from "../config/module.js";
import type { VariableArgument } from "../config/variable-sources.js";
import type { Scope } from "../eval/scope.js";
import type { ApplyStatus } from "../history/status.js";
import type { Invocation } from "../plan/invocation.js";
import type { Schemas } from "../plan/object-value.js";
import type { Plan, PlanSettings, ResourceChange } from "../plan/plan.js";
import type { Verdict } from "../plan/verdict.js";
import type { ProviderFactory } from "../providers/provider.js";
import type { RunStatus } from "../records/run-facts.js";
import type { Doubt } from "../state/object.js";
import type { State } from "../state/state.js";
import type { Backend, OpenOptions, Pruned, StateStore } from "../store/store.js";
import type { Diagnostic } from "../syntax/diagnostic.js";
import type { Environment } from "../system/environment.js";
import type { Counts } from "./applying/execution.js";
import type { Inspector } from "./checking/inspection.js";
import type { Interceptor } from "./connections/connections.js";
import type { DriftCheck } from "./drift/findings.js";
import type { GeneratedBlock } from "./generating/file.js";
import type { Outlook } from "./looking/outlook.js";
import type { VariableOptions } from "./modules/variables.js";
import type { ListOptions } from "./querying/walk.js";
import type { DoubtAnswer } from "./recovery/doubts.js";
import type { Orphan } from "./recovery/orphans.js";
import type { SecretOccurrence } from "./redacting/findings.js";
import type { SecretPlace } from "./redacting/remains.js";
import type { Destination } from "./rollback/destination.js";
import type { WalkOptions } from "./walk/command-context.js";

export interface ProjectOptions {
  /** The root module. */
  readonly directory: string;
  /** For an import: the root module's folder as a path from `directory`, where the state and all else stay. */
  readonly rootFolder?: string;
  /** The configuration includes the query files, as it always does for `query`. */
  readonly readsQueries?: boolean;
  /** What `path.cwd` gives. By default `directory`. */
  readonly originalDirectory?: string;
  /** By default the process's. */
  readonly environment?: Environment;
  /** By default `TF_WORKSPACE`, or the selected one. */
  readonly workspace?: string;
  /** In-process providers by source address, such as "example/queue". They need no `init`. */
  readonly providers?: Readonly<Record<string, ProviderFactory>>;
  /** Comes between some resource instances and their real providers, so that faults can be injected. */
  readonly intercept?: Interceptor;
  /** The command line, as the journal is to record it. */
  readonly command?: string;
  /** `-var` and `-var-file` for the methods that take none: a module's source may use a variable. */
  readonly variableArguments?: readonly VariableArgument[];
  /** By default the one that `init` set up. */
  readonly backend?: Backend;
  /** Gets the log that plugins write under `TF_LOG`, instead of standard error. */
  readonly onProviderLog?: (text: string) => void;
  readonly clock?: Clock;
  /** What the backend that `init` set up stores passes through this. By default nothing is encrypted. */
  readonly encryption?: Encryption;
  /** Gives a ULID. */
  readonly newId?: () => string;
  /** Gives the commit that a run records. By default git is asked, which also tells whether the files are dirty. */
  readonly findCommit?: () => Promise<string | undefined>;
}

/** A run that has begun and has not ended, seen from inside. */
export interface OpenRun {
  readonly id: string;
  readonly journal: Journal;
  /** It changes with each recorded effect. */
  readonly state: State;
  readonly inspector: Inspector;
  /** Resolves once the journal can be asked for all that has happened. */
  durable(): Promise<void>;
}

export interface RunOptions
  extends WalkOptions,
    Pick<OpenOptions, "lock" | "lockTimeoutMilliseconds" | "onLockWait" | "keep" | "repair" | "history"> {
  /** Recorded with the run, such as a ticket or an approver. They win over those of a saved plan. */
  readonly notes?: Readonly<Record<string, string>>;
  /** Holds the whole run, before its first node and after its last. */
  readonly pauseRun?: (moment: "start" | "end", run: OpenRun) => Promise<void>;
}

export interface PolicyAnswer {
  readonly allowed: boolean;
  /** What it has to say. It is masked and cut short before it is shown or recorded. */
  readonly output?: string;
  /** For a policy that runs a command. */
  readonly exitStatus?: number;
  /** Why it could not judge the plan, which is then not allowed. */
  readonly failure?: string;
}

/** Judges the text that `show -json` would print for a plan, secrets and all. One that throws allows nothing. */
export type Policy = (
  planJson: string,
  setting: { readonly round: number; readonly signal?: AbortSignal },
) => PolicyAnswer | Promise<PolicyAnswer>;

export interface PolicyOptions {
  /** By the names that the journal records. All must allow a round before it is approved. */
  readonly policies?: Readonly<Record<string, Policy>>;
  /** The policies' own credentials, to be masked in their names and their output. */
  readonly policySecrets?: readonly string[];
  readonly onVerdict?: (verdict: Verdict) => void;
}

export interface PlanOptions extends RunOptions, PolicyOptions, Partial<PlanSettings> {
  /** Asks for the result's `recovery`. */
  readonly recovery?: boolean;
  /** Generates a resource block for each `import` block that has none: see the result's `generated`. */
  readonly generateConfig?: boolean;
}

export interface QueryOptions extends WalkOptions, ListOptions {}

export interface ExecutionOptions extends RunOptions, PolicyOptions {
  /** Sees each round's plan before the policies do. */
  readonly presentPlan?: (plan: Plan, round: number, schemas: Schemas) => Promise<void>;
  /** Sees each round's plan, an empty one too, before it is applied. Without it every round is approved. */
  readonly approve?: (plan: Plan, round: number, schemas: Schemas, warnings: readonly Diagnostic[]) => Promise<boolean>;
  /** Asked about each doubt that cairn cannot settle alone. Without it they wait. */
  readonly answerDoubt?: (doubt: Doubt) => Promise<DoubtAnswer>;
}

export interface ApplyOptions extends ExecutionOptions, Partial<PlanSettings> {}

/** What a resume is about to do: the approved plan's changes that are not done yet. */
export interface ResumeOptions extends ExecutionOptions {
  /** Goes on even where the files or the variables are no longer those that were approved. */
  readonly asRecorded?: boolean;
  /** Goes on even where `policies` lacks one that the run was under. */
  readonly changePolicy?: boolean;
  /** Sees what is left before the policies do. */
  readonly presentResume?: (
    run: string,
    remaining: readonly ResourceChange[],
    invocations: readonly Invocation[],
  ) => void;
  readonly approveResume?: (run: string, remaining: readonly ResourceChange[]) => Promise<boolean>;
}

/** What a rollback may take as it is today, although it is not known to be as it was. */
export const ACCEPTABLE = ["files", "modules", "providers"] as const;

export interface RollbackOptions extends ExecutionOptions, Partial<Omit<PlanSettings, "mode" | "rollback">> {
  /** An id or a unique prefix. By default the last successful apply before the latest change. */
  readonly run?: string;
  readonly accept?: readonly (typeof ACCEPTABLE)[number][];
  /** Is told where the rollback goes, before anything is asked for or planned. */
  readonly onDestination?: (destination: Destination) => void;
}

export interface AbandonOptions extends RunOptions {
  /** Sees what the run has left undone. Without it the run is given up unasked. */
  readonly approveAbandon?: (status: ApplyStatus) => Promise<boolean>;
}

export type Resolution =
  | Exclude<DoubtAnswer, "wait">
  | "adopt-found"
  /** Settles what cairn can settle alone, and asks about the rest. */
  | { readonly ask: (doubt: Doubt) => Promise<DoubtAnswer> };

export interface PruneOptions extends RunOptions {
  /** A new file that is to keep the journal as it is before the pruning. */
  readonly archive?: string;
  /** Sees the runs that would go, if there are any. Without it they go unasked. */
  readonly approvePruning?: (runs: readonly RunSummary[], journal: Journal) => Promise<boolean>;
}

export interface RedactOptions extends RunOptions {
  /** Only looks, and takes no lock. */
  readonly dryRun?: boolean;
  /** Sees the events that hold the secret, if any do. Without it they are redacted unasked. */
  readonly approveRedaction?: (occurrences: readonly SecretOccurrence[]) => Promise<boolean>;
}

export interface RedactionReport {
  /** The events that the secret has been taken out of, or would be in a dry run, and what stands in its place. */
  readonly occurrences: readonly SecretOccurrence[];
  readonly placeholder: string;
  readonly remains: readonly SecretPlace[];
}

export interface RedactResult extends RunResult {
  /** Absent where it failed or was not approved. */
  readonly redaction?: RedactionReport;
}

/** No method rejects for a user's mistake or a provider's failure: those are in `diagnostics`. */
export interface RunResult {
  readonly status: RunStatus;
  readonly diagnostics: readonly Diagnostic[];
  /** These three are absent where it failed before a run began. */
  readonly run?: string;
  /** Also absent where the journal could not record how the run ended. */
  readonly head?: string;
  /** With the doubts that still wait. */
  readonly state?: State;
  /** Those doubts as they may be shown. */
  readonly doubts: readonly Doubt[];
  readonly counts: Counts;
  /** What its policies have said, in order. */
  readonly verdicts: readonly Verdict[];
  /** The last round's plan, with the schemas to show it. */
  readonly plan?: Plan;
  readonly schemas?: Schemas;
  /** For each create of a plan that was asked for it: who would settle it after a kill. */
  readonly recovery?: readonly Outlook[];
  /** For a plan that was asked for them, by address. They include those that the provider has refused. */
  readonly generated?: readonly GeneratedBlock[];
}

export interface DriftResult extends RunResult {
  /** Absent where it failed before it read anything. The run has also failed if an object could not be read. */
  readonly drift?: DriftCheck;
}

export interface Status extends ApplyStatus {
  /** Providers and provisioners that have outlived a killed cairn. The next command that takes the lock ends them. */
  readonly orphans: readonly Orphan[];
}

export interface ValidateOptions {
  /** With false, test files and the modules that they run are not checked. */
  readonly tests?: boolean;
  /** By default `tests`. */
  readonly testDirectory?: string;
}

export interface Project {
  readonly workspace: string;
  /** The events of this project's runs, as they are committed. */
  readonly events: Observable<JournalEvent>;
  validate(options?: ValidateOptions): Promise<readonly Diagnostic[]>;
  plan(options?: PlanOptions): Promise<RunResult>;
  /** Plans and applies, round after round. With `mode: "destroy"` it destroys. */
  apply(options?: ApplyOptions): Promise<RunResult>;
  /** Applies one round that was planned earlier, unless it is stale. If it leaves work, the status is "deferred". */
  applyPlan(plan: Plan, options?: ExecutionOptions): Promise<RunResult>;
  /** With nothing to resume it succeeds, and the result has no `plan`. It has a `run` only if the state file was behind. */
  resume(options?: ResumeOptions): Promise<RunResult>;
  /** Applies the recorded configuration and variables of an earlier apply. What it has to point out comes as warnings. */
  rollback(options?: RollbackOptions): Promise<RunResult>;
  /** Gives up the unfinished run, and erases its secrets. With no such run it succeeds, and the result has no `run`. */
  abandon(options?: AbandonOptions): Promise<RunResult>;
  /** An id takes one address, and `"retry"` and `"ran"` one or more. With none, the other answers are about every doubt. */
  resolve(addresses: string | readonly string[], answer: Resolution, options?: RunOptions): Promise<RunResult>;
  import(address: string, id: string, options?: RunOptions): Promise<RunResult>;
  /** Makes the lists of the query files, and gives them to `onList`. It makes no run, and takes no lock. */
  query(options?: QueryOptions): Promise<RunResult>;
  /** Reads every object, and records what differs from the state. It changes neither. */
  drift(options?: RunOptions): Promise<DriftResult>;
  /** A journalled run that makes the state what `edit` leaves in its copy. `edit` returns a summary, or throws a DiagnosticError. */
  editState(
    operation: string,
    edit: (state: State, journal: Journal) => string | Promise<string>,
    options?: RunOptions,
  ): Promise<RunResult>;
  /** Drops the runs that were over before this time. */
  pruneJournal(before: number, options?: PruneOptions): Promise<RunResult & { readonly pruned?: Pruned }>;
  /** Takes a secret out of all the past, and tells where it remains. It also finishes a redaction that was killed. */
  redactJournal(secret: string, options?: RedactOptions): Promise<RedactResult>;
}

/** Views of a project that make no run. They reject with a DiagnosticError. */
export interface ProjectReader {
  /** Runs `use` with the state and its journal open, taking no lock. */
  reading<Result>(
    use: (store: StateStore) => Result | Promise<Result>,
    options?: Pick<OpenOptions, "history"> & {
      /** Whether to refuse where the shared journal cannot be seen. By default that goes with `history`. */
      readonly isAboutRuns?: boolean;
    },
  ): Promise<Result>;
  status(): Promise<Status>;
  state(): Promise<State>;
  backend(): Promise<Backend>;
  configuration(): Promise<Configuration>;
  /** The schemas of these providers; by default of all that the configuration or the state needs. */
  schemas(sources?: Iterable<ProviderSource>): Promise<Schemas>;
  /** Each declaration with those that it refers to. */
  graph(configuration: Configuration): Promise<ReadonlyMap<string, readonly string[]>>;
  /** Runs `use` with a way to evaluate expressions against the current state: in the root module, or in the instance `scope`. */
  evaluating<Result>(
    options: VariableOptions & { readonly scope?: string },
    use: (evaluate: <Answer>(work: (scope: Scope) => Answer) => Promise<Answer>) => Promise<Result>,
  ): Promise<Result>;
}
