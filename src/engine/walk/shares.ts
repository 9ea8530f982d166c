import type { ModuleNode } from "../../config/module.js";
import type { Evaluator } from "../modules/evaluator.js";
import type { ModuleInstance } from "../modules/module-instance.js";
import type { Task } from "../scheduling/task.js";

/** The part of a declaration's work that one task does. */
export interface Share {
  /** The module instances that it works in. Without them, it works in all. */
  readonly instances?: readonly ModuleInstance[];
  /** No other share is left, so this one speaks for the declaration: it records the outcome, or the skip. */
  readonly isLast: boolean;
}

export const WHOLE: Share = { isLast: true };

/** A declaration's task, which a walk may divide among the instances of its module. */
export interface DivisibleTask extends Task {
  taskFor(share: Share): Task;
}

export const divisible = (taskFor: DivisibleTask["taskFor"]): DivisibleTask => ({ ...taskFor(WHOLE), taskFor });

export const isDivisible = (task: Task): task is DivisibleTask => "taskFor" in task;

export const instancesIn = (share: Share, evaluator: Evaluator, module: ModuleNode): readonly ModuleInstance[] =>
  share.instances ?? evaluator.instancesOf(module);
