import type { NodeState } from "../../../machines/charts.js";

/** The steps that need nothing but the journal. They are taken for every operation before the walk begins. */
export type PreparingStep =
  /** The plan was made by another run, so its change is recorded again. */
  | "load"
  /** A run died in this write, and nobody knows how the write ended. */
  | "declareLost"
  /** A run died in this read, which changed nothing. */
  | "abandon"
  /** An earlier attempt ended badly. The chart remembers whether its write had succeeded. */
  | "retry";

/** The steps that the operation's task takes, once all that it waits for is done. */
export type WorkingStep =
  /** Does the write, the read, the delete or the forgetting. */
  | "carryOut"
  /** Runs the provisioners and postconditions of an object that has been written. */
  | "finish";

export type ApplyStep =
  | { readonly when: "before the walk"; readonly name: PreparingStep }
  | { readonly when: "in its task"; readonly name: WorkingStep }
  | { readonly when: "never" };

const preparing = (name: PreparingStep): ApplyStep => ({ when: "before the walk", name });
const working = (name: WorkingStep): ApplyStep => ({ when: "in its task", name });
const NONE: ApplyStep = { when: "never" };

/** What an apply does next about an operation in each state. A first run and a resume differ only in where they begin. */
export const NEXT_STEP: Readonly<Record<NodeState<"object" | "data">, ApplyStep>> = {
  pending: preparing("load"),
  applying: preparing("declareLost"),
  destroying: preparing("declareLost"),
  provisioning: preparing("declareLost"),
  preparing: preparing("declareLost"),
  reading: preparing("abandon"),
  inDoubt: preparing("retry"),
  failed: preparing("retry"),
  skipped: preparing("retry"),
  planned: working("carryOut"),
  written: working("finish"),
  applied: NONE,
  destroyed: NONE,
  forgotten: NONE,
  // An approved plan has no operation that is still being planned, or that it defers.
  planning: NONE,
  deferred: NONE,
};
