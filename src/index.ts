/**
 * The library: what docs/library.md shows, and nothing else. The engine's own interface is wider, because the command
 * line needs more. What is picked from it here is a promise to users, and test/library.test.ts holds it to the page.
 */
import { type DriftItem, driftReport } from "./audit/drift-report.js";
import type * as engine from "./engine/api.js";
import { openProject as openEngineProject } from "./engine/project.js";
import type { DoubtAnswer } from "./engine/recovery/doubts.js";
import type { PausePoint as EnginePausePoint } from "./engine/walk/pauses.js";
import { withVisibleHistory } from "./history/history.js";
import type { Viewing } from "./history/masking/masking.js";
import { type Questions, questionsAbout } from "./library/questions.js";
import type { Plan, PlanSettings } from "./plan/plan.js";
import type { State } from "./state/state.js";

export type { JournalEvent } from "../journal/event.js";
export type { Change } from "./audit/changes/change.js";
export type { DriftItem } from "./audit/drift-report.js";
export type { Explanation, Reason } from "./audit/why/reason.js";
export type { Policy, PolicyAnswer, RedactResult, RunResult, Status } from "./engine/api.js";
export type { Counts } from "./engine/applying/execution.js";
export type { DoubtAnswer } from "./engine/recovery/doubts.js";
export type { RunRecord } from "./history/runs.js";
export type { ChangeFilter, PastValue, ShownRun, StateDifference } from "./library/questions.js";
export { decodePlan, encodePlan } from "./plan/file.js";
export type { Action, DeferredChange, OutputChange, Plan, ResourceChange } from "./plan/plan.js";
export type { Verdict } from "./plan/verdict.js";
export { defineProvider } from "./providers/defined/provider.js";
export type { Batching, Provider, ProviderFactory } from "./providers/provider.js";
export type { RunStatus } from "./records/run-facts.js";
export type { Doubt, StoredObject } from "./state/object.js";
export type { State } from "./state/state.js";
export { type Diagnostic, DiagnosticError } from "./syntax/diagnostic.js";
export { fromNative, toNative } from "./values/native.js";
export type { Value } from "./values/value.js";

export type ProjectOptions = Pick<engine.ProjectOptions, "directory" | "environment" | "providers">;

export type PausePoint = Pick<EnginePausePoint, "kind" | "node" | "address" | "change" | "diagnostics">;

export type OpenRun = Pick<engine.OpenRun, "id" | "state">;

export interface RunOptions
  extends Pick<
    engine.RunOptions,
    | "variables"
    | "notes"
    | "parallelism"
    | "signal"
    | "forceSignal"
    | "look"
    | "lookTimeoutMilliseconds"
    | "lookAgainMilliseconds"
    | "onLookWait"
    | "onActionProgress"
  > {
  /** Holds a node until the promise resolves. */
  readonly pause?: (point: PausePoint) => Promise<void>;
  /** Holds the whole run, before its first node and after its last. */
  readonly pauseRun?: (moment: "start" | "end", run: OpenRun) => Promise<void>;
}

export interface PolicyOptions extends Pick<engine.PolicyOptions, "policies"> {}

export interface PlanOptions
  extends RunOptions,
    PolicyOptions,
    Pick<engine.PlanOptions, "recovery">,
    Partial<
      Pick<
        PlanSettings,
        "mode" | "targets" | "excludes" | "replace" | "invoke" | "refresh" | "minimalRefresh" | "defer" | "cascade"
      >
    > {}

export interface ExecutionOptions extends RunOptions, PolicyOptions, Pick<engine.ExecutionOptions, "answerDoubt"> {
  /** Sees each round's plan, an empty one too, before it is applied. Without it every round is approved. */
  readonly approve?: (plan: Plan) => Promise<boolean>;
}

export interface ApplyOptions extends Omit<PlanOptions, "recovery">, ExecutionOptions {}

export interface ResumeOptions extends ExecutionOptions, Pick<engine.ResumeOptions, "asRecorded" | "changePolicy"> {}

export interface RollbackOptions extends Omit<ApplyOptions, "mode">, Pick<engine.RollbackOptions, "run" | "accept"> {}

export interface RedactOptions extends RunOptions, Pick<engine.RedactOptions, "dryRun" | "approveRedaction"> {}

export interface DriftResult extends engine.RunResult {
  /** Each object that differs from the state, and the addresses of those that could not be read. */
  readonly objects: readonly DriftItem[];
  readonly unread: readonly string[];
}

export interface Project
  extends Questions,
    Pick<engine.Project, "events" | "validate">,
    Pick<engine.ProjectReader, "status" | "state"> {
  plan(options?: PlanOptions): Promise<engine.RunResult>;
  /** Plans and applies, round after round. With `mode: "destroy"` it destroys. */
  apply(options?: ApplyOptions): Promise<engine.RunResult>;
  /** Applies one round that was planned earlier, unless it is stale. If it leaves work, the status is "deferred". */
  applyPlan(plan: Plan, options?: ExecutionOptions): Promise<engine.RunResult>;
  /** With nothing to resume it succeeds, and the result has no `plan`. */
  resume(options?: ResumeOptions): Promise<engine.RunResult>;
  /** Applies the recorded configuration and variables of an earlier apply. What it has to point out comes as warnings. */
  rollback(options?: RollbackOptions): Promise<engine.RunResult>;
  /** Gives up the unfinished run, and erases its secrets. With no such run it succeeds, and the result has no `run`. */
  abandon(options?: RunOptions): Promise<engine.RunResult>;
  /** Reads every object, and records what differs from the state. It changes neither. */
  drift(options?: RunOptions & Viewing): Promise<DriftResult>;
  /** Takes a secret out of all the past, and tells where it remains. */
  redactJournal(secret: string, options?: RedactOptions): Promise<engine.RedactResult>;
  /** An id takes one address, and `"retry"` one or more. With none, `"adopt-found"` is about every create in doubt. */
  resolve(
    addresses: string | readonly string[],
    answer: Exclude<DoubtAnswer, "wait"> | "adopt-found",
    options?: RunOptions,
  ): Promise<engine.RunResult>;
  import(address: string, id: string, options?: RunOptions): Promise<engine.RunResult>;
  /** A journalled run that makes the state what `edit` leaves in its copy. `edit` returns a summary. */
  editState(
    name: string,
    edit: (state: State) => string | Promise<string>,
    options?: RunOptions,
  ): Promise<engine.RunResult>;
}

/** Opens a folder. Nothing is read or started until a method is called, and each call ends all that it started. */
export function openProject(options: ProjectOptions): Project {
  const project = openEngineProject(options);
  return {
    ...questionsAbout(project, options),
    events: project.events,
    validate: project.validate,
    plan: project.plan,
    apply: project.apply,
    applyPlan: project.applyPlan,
    resume: project.resume,
    rollback: project.rollback,
    abandon: project.abandon,
    async drift({ showSensitive, ...runOptions } = {}) {
      const { drift, ...result } = await project.drift(runOptions);
      if (!drift) return { ...result, objects: [], unread: [] };
      const objects = await withVisibleHistory(project, (it) =>
        driftReport(it, result.run ?? "", drift, { showSensitive }),
      );
      return { ...result, objects, unread: drift.unread };
    },
    redactJournal: project.redactJournal,
    resolve: project.resolve,
    import: project.import,
    editState: (name, edit, runOptions) => project.editState(name, (state) => edit(state), runOptions),
    status: project.status,
    state: project.state,
  };
}
