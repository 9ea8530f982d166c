import type { Configuration } from "../../config/module.js";
import type { Schemas } from "../../plan/object-value.js";
import type { Plan } from "../../plan/plan.js";
import type { Doubt } from "../../state/object.js";
import type { State } from "../../state/state.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import type { ExecutionOptions } from "../api.js";
import type { RunSecrets } from "../modules/run-secrets.js";

/** From the best to the worst. "fail" is a wrong result, and "error" is no result. */
const TEST_STATUSES = ["skip", "pass", "fail", "error"] as const;

export type TestStatus = (typeof TEST_STATUSES)[number];

export const worstOf = (statuses: readonly TestStatus[]): TestStatus =>
  TEST_STATUSES.findLast((status) => statuses.includes(status)) ?? "pass";

export interface TestRunResult {
  readonly name: string;
  readonly status: TestStatus;
  readonly diagnostics: readonly Diagnostic[];
  /** The failures that its `expect_failures` names. These are not among the diagnostics. */
  readonly expected?: readonly Diagnostic[];
  /** How many assertions it has, and those that were false. These are among the diagnostics too. */
  readonly assertions: { readonly count: number; readonly failed: readonly Diagnostic[] };
  /** Absent for a run that was skipped. */
  readonly timing?: { readonly began: number; readonly milliseconds: number };
  /** What it has planned or applied, if it came that far. */
  readonly outcome?: {
    readonly schemas: Schemas;
    readonly secrets: RunSecrets;
    readonly configuration: Configuration;
  } & ({ readonly plan: Plan } | { readonly state: State });
  /** Where the journal has it: the state file, and the id of the journal's run. */
  readonly record?: { readonly statePath: string; readonly run: string };
}

/** What a test has made and not destroyed. */
export interface Leftover {
  readonly file: string;
  /** The last run that applied to the state. */
  readonly run: string;
  readonly statePath: string;
  /** An id that is a secret is left out. */
  readonly objects: readonly { readonly instance: string; readonly deposed?: string; readonly id?: string }[];
  /** As they may be shown. */
  readonly doubts: readonly Doubt[];
}

export interface TestFileResult {
  readonly name: string;
  readonly status: TestStatus;
  /** In the file's order. They have no `outcome`. */
  readonly runs: readonly TestRunResult[];
  /** Those that belong to no run. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface Teardown {
  readonly file: string;
  readonly run: string;
  readonly destroyed: number;
  readonly diagnostics: readonly Diagnostic[];
  readonly left?: Leftover;
}

/** Hears of a test's progress. Parallel runs interleave. */
export interface TestObserver {
  suiteFound(files: readonly { readonly name: string; readonly runs: readonly string[] }[]): void;
  warned(diagnostics: readonly Diagnostic[]): void;
  leftoversFound(leftovers: readonly Leftover[]): void;
  fileBegan(file: string): void;
  runBegan(file: string, run: string): void;
  runEnded(file: string, result: TestRunResult): void;
  fileTearingDown(file: string): void;
  teardownBegan(file: string, run: string): void;
  teardownEnded(teardown: Teardown): void;
  fileEnded(result: TestFileResult): void;
}

export interface TestOptions
  extends Pick<
    ExecutionOptions,
    | "variableArguments"
    | "parallelism"
    | "signal"
    | "forceSignal"
    | "look"
    | "lookTimeoutMilliseconds"
    | "lookAgainMilliseconds"
    | "onLookWait"
    | "answerDoubt"
    | "notes"
  > {
  readonly observer: TestObserver;
  readonly testDirectory?: string;
  /** The files to run. By default all. */
  readonly filters?: readonly string[];
  /** How many runs of a file may overlap, and how many of its states may be destroyed at once. */
  readonly runParallelism?: number;
  /** Where the folder of the tests' states lies. By default in the root module. */
  readonly journalDirectory?: string;
  /** Without it an unknown count is an error, as in Terraform. */
  readonly defer?: boolean;
}
