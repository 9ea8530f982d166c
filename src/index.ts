export type { JournalEvent } from "../journal/event.js";
export { type History, withHistory } from "./audit/history.js";
export type { RunRecord } from "./audit/runs.js";
export type { Explanation, Reason } from "./audit/why/reason.js";
export { why } from "./audit/why/why.js";
export { formatInstance } from "./config/address-text.js";
export type {
  ApplyOptions,
  Counts,
  DoubtAnswer,
  ExecutionOptions,
  OpenRun,
  PausePoint,
  PlanOptions,
  Project,
  ProjectOptions,
  ProjectReader,
  ResumeOptions,
  RunOptions,
  RunResult,
  Status,
} from "./engine/api.js";
export { openProject } from "./engine/project.js";
export { decodePlan, encodePlan } from "./plan/file.js";
export type { Action, DeferredChange, OutputChange, Plan, ResourceChange } from "./plan/plan.js";
export { defineProvider } from "./providers/define.js";
export type { Batching, Provider, ProviderFactory } from "./providers/provider.js";
export type { Doubt, StoredObject } from "./state/object.js";
export type { State } from "./state/state.js";
export type { RunStatus } from "./store/store.js";
export { type Diagnostic, DiagnosticError } from "./syntax/diagnostic.js";
export { fromNative, toNative } from "./values/native.js";
export type { Value } from "./values/value.js";
