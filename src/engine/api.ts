import type { Observable } from "rxjs";
import type { Clock } from "../../journal/clock.js";
import type { JournalEvent } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import type { InstanceAddress, ModuleAddress, ProviderSource } from "../config/address.js";
import type { Configuration, Variable } from "../config/module.js";
import type { VariableArgument } from "../config/variable-sources.js";
import type { Scope } from "../eval/scope.js";
import type { ApplyStatus } from "../history/status.js";
import type { Plan, PlanSettings, ResourceChange } from "../plan/plan.js";
import type { ProviderFactory } from "../providers/provider.js";
import type { ProviderSchema } from "../providers/schema.js";
import type { RunStatus } from "../records/run-facts.js";
import type { Doubt } from "../state/object.js";
import type { State } from "../state/state.js";
import type { Backend, OpenOptions, Pruned, StateStore } from "../store/store.js";
import type { Diagnostic } from "../syntax/diagnostic.js";
import type { Environment } from "../system/environment.js";
import type { Findings, Inspector } from "./checking/inspection.js";
import type { PruneOptions } from "./commands/prune-journal.js";

export interface ProjectOptions {
  /** The root module. */
  readonly directory: string;
  /** What `path.cwd` gives. By default `directory`. */
  readonly originalDirectory?: string;
  /** By default the process's. */
  readonly environment?: Environment;
  /** By default `TF_WORKSPACE`, or the selected one. */
  readonly workspace?: string;
  /** In-process providers by source address, such as "example/queue". They need no `init`. */
  readonly providers?: Readonly<Record<string, ProviderFactory>>;
  /** The command line, as the journal is to record it. */
  readonly command?: string;
  /** `-var` and `-var-file` for the methods that take none: a module's source may use a variable. */
  readonly variableArguments?: readonly VariableArgument[];
  /** By default the one that `init` set up. */
  readonly backend?: Backend;
  /** Gets the log that plugins write under `TF_LOG`, instead of standard error. */
  readonly onProviderLog?: (text: string) => void;
  readonly clock?: Clock;
  /** Gives a ULID. */
  readonly newId?: () => string;
  /** Gives the commit that a run records. By default git is asked. */
  readonly findCommit?: () => Promise<string | undefined>;
}

/** A node that is about to be planned or to write, or that has just failed. */
export interface PausePoint {
  readonly kind: "plan" | "write" | "failure";
  readonly node: string;
  readonly address?: InstanceAddress;
  /** For a named value: the module instance in which it failed. */
  readonly module?: ModuleAddress;
  /** For a write: as it will be carried out, with the values now known. */
  readonly change?: ResourceChange;
  readonly diagnostics?: readonly Diagnostic[];
  readonly findings: Findings;
  /** Resolves once each other node has ended, is held too, or waits for one that is. */
  standstill(): Promise<void>;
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

export interface VariableOptions {
  /** `-var` and `-var-file`, in order. */
  readonly variableArguments?: readonly VariableArgument[];
  /** Plain values, which win over every other source. */
  readonly variables?: Readonly<Record<string, unknown>>;
  /** Asked for each required variable that has no value. The answer is read like the text of `-var`. */
  readonly askVariable?: (variable: Variable) => Promise<string>;
}

export interface RunOptions
  extends VariableOptions,
    Pick<OpenOptions, "lock" | "lockTimeoutMilliseconds" | "onLockWait" | "keep" | "repair" | "history"> {
  readonly parallelism?: number;
  /** Start nothing new, and let running calls finish. */
  readonly signal?: AbortSignal;
  /** Ask the providers to stop, and give up on them within seconds. */
  readonly forceSignal?: AbortSignal;
  /** The node goes on when this resolves. */
  readonly pause?: (point: PausePoint) => Promise<void>;
  /** Holds the whole run, before its first node and after its last. */
  readonly pauseRun?: (moment: "start" | "end", run: OpenRun) => Promise<void>;
  readonly onProvisionerOutput?: (address: string, provisioner: string, line: string) => void;
}

export interface PlanOptions extends RunOptions, Partial<PlanSettings> {}

export type DoubtAnswer = { readonly adopt: string } | "retry" | "wait";

export type Schemas = ReadonlyMap<ProviderSource, ProviderSchema>;

export interface ExecutionOptions extends RunOptions {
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
  readonly approveResume?: (run: string, remaining: readonly ResourceChange[]) => Promise<boolean>;
}

export type Counts = Readonly<Record<"added" | "changed" | "destroyed" | "imported" | "forgotten", number>>;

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
  readonly counts: Counts;
  /** The last round's plan, with the schemas to show it. */
  readonly plan?: Plan;
  readonly schemas?: Schemas;
}

export interface Status extends ApplyStatus {
  /** Providers and provisioners that have outlived a killed cairn. The next command that takes the lock ends them. */
  readonly orphans: readonly { readonly source: string; readonly pid: number }[];
}

export interface Project {
  readonly workspace: string;
  /** The events of this project's runs, as they are committed. */
  readonly events: Observable<JournalEvent>;
  validate(): Promise<readonly Diagnostic[]>;
  plan(options?: PlanOptions): Promise<RunResult>;
  /** Plans and applies, round after round. With `mode: "destroy"` it destroys. */
  apply(options?: ApplyOptions): Promise<RunResult>;
  /** Applies one round that was planned earlier, unless it is stale. If it leaves work, the status is "deferred". */
  applyPlan(plan: Plan, options?: ExecutionOptions): Promise<RunResult>;
  /** With nothing to resume it succeeds, and the result has no `plan`. It has a `run` only if the state file was behind. */
  resume(options?: ResumeOptions): Promise<RunResult>;
  resolve(address: string, answer: Exclude<DoubtAnswer, "wait">, options?: RunOptions): Promise<RunResult>;
  import(address: string, id: string, options?: RunOptions): Promise<RunResult>;
  /** A journalled run that makes the state what `edit` leaves in its copy. `edit` returns a summary, or throws a DiagnosticError. */
  editState(
    operation: string,
    edit: (state: State, journal: Journal) => string | Promise<string>,
    options?: RunOptions,
  ): Promise<RunResult>;
  /** Drops the runs that were over before this time. */
  pruneJournal(before: number, options?: PruneOptions): Promise<RunResult & { readonly pruned?: Pruned }>;
}

/** Views of a project that make no run. They reject with a DiagnosticError. */
export interface ProjectReader {
  /** Runs `use` with the state and its journal open, taking no lock. */
  reading<Result>(
    use: (store: StateStore) => Result | Promise<Result>,
    options?: Pick<OpenOptions, "history">,
  ): Promise<Result>;
  status(): Promise<Status>;
  state(): Promise<State>;
  backend(): Promise<Backend>;
  configuration(): Promise<Configuration>;
  /** The schemas of these providers; by default of all that the configuration or the state needs. */
  schemas(sources?: Iterable<ProviderSource>): Promise<Schemas>;
  /** Each declaration with those that it refers to. */
  graph(): Promise<ReadonlyMap<string, readonly string[]>>;
  /** Runs `use` with a way to evaluate expressions in the root module, against the current state. */
  evaluating<Result>(
    options: VariableOptions,
    use: (evaluate: <Answer>(work: (scope: Scope) => Answer) => Promise<Answer>) => Promise<Result>,
  ): Promise<Result>;
}
