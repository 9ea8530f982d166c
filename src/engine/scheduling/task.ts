import type { Batch, Limit } from "./slots.js";

export interface Task {
  readonly node: string;
  /** For a task that calls a provider, and so takes one of the parallel slots: how long it may take. */
  readonly cost?: number;
  /** The tasks with one limit have slots of their own, in place of those that all others share. */
  readonly limit?: Limit;
  /** Asked once the task is ready: the batch that its call will join. */
  batch?(): Batch | undefined;
  /** Runs even after a failure before it, or a stop. */
  readonly isCleanUp?: boolean;
  run(): Promise<TaskOutcome>;
  /** `blockedBy` is the node that failed. Without it the walk was stopped. */
  skip?(blockedBy?: string): void;
}

/** Nodes with the edges between them. A node with no task is a join: it is done once all that it waits for is. */
export interface TaskGraph {
  readonly nodes: readonly string[];
  /** For each node, the positions of those that it waits for. */
  readonly waitsFor: readonly (readonly number[])[];
  /** By position. */
  readonly tasks: readonly (Task | undefined)[];
  /** For each node, the cost of the longest path that starts there. */
  readonly ranks: readonly number[];
}

export type TaskOutcome =
  | { readonly kind: "succeeded" }
  /** All that depends on the task is skipped. */
  | { readonly kind: "failed" }
  | {
      readonly kind: "grew";
      /** What the task has found itself to consist of. Its dependents wait for these. */
      readonly parts: readonly Task[];
      /** More nodes and edges. They may name the parts, and any node that the walk has already, which keeps its task and rank. */
      readonly additions?: TaskGraph;
    };

export const SUCCEEDED: TaskOutcome = { kind: "succeeded" };

export const FAILED: TaskOutcome = { kind: "failed" };

export const consistsOf = (parts: readonly Task[]): TaskOutcome => ({ kind: "grew", parts });
