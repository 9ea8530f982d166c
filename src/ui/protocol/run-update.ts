// What the server tells the page of a run's graph and its progress. Both sides compile this folder, so it imports nothing else.
import type { NodeError } from "./node-detail.js";

/** A "join" only passes an order on, and is never drawn. */
export type BlockKind = "resource" | "data" | "ephemeral" | "action" | "provider" | "value" | "join";

/** A declaration, for all of its instances at once. */
export interface GraphBlock {
  readonly name: string;
  /** The names of the module calls that lead to it. */
  readonly module: readonly string[];
  readonly kind: BlockKind;
  readonly title: string;
  readonly type: string;
  /** Positions in `GraphShape.blocks`. */
  readonly waitsFor: readonly number[];
}

export interface GraphNode {
  readonly name: string;
  /** What tells it from the other nodes of its block. */
  readonly title: string;
  readonly block: number;
  /** Its state when the run began. */
  readonly initial: string;
  /** In a resume: what an earlier run planned for it. */
  readonly action?: string;
}

/** While a run goes on, blocks and nodes are only added, so positions last. */
export interface GraphShape {
  readonly blocks: readonly GraphBlock[];
  /** The blocks' positions, each after those that it waits for. */
  readonly order: readonly number[];
  readonly nodes: readonly GraphNode[];
}

/** One transition, or a change of the state that needs none. */
export interface NodeStep {
  readonly seq: number;
  readonly time: number;
  /** A position in `GraphShape.nodes`. */
  readonly node: number;
  /** A state of its chart, or one of those that `shownState` and `RunFeed` tell apart from them. */
  readonly state: string;
  /** Present where the node's action becomes known. */
  readonly action?: string;
}

export interface Stretch {
  readonly start: number;
  /** Absent while it lasts, and where a kill has cut it off. */
  readonly end?: number;
}

/** A call on the critical path. */
export interface CriticalCall extends Stretch {
  readonly node: number;
  /** The time for which it could have started, had a slot been free. */
  readonly queued?: Required<Stretch>;
}

export interface Phase extends Required<Stretch> {
  readonly name: string;
  /** The number of its slots, if the run recorded that. */
  readonly parallelism?: number | "auto";
  /** Under "auto": the width that each provider reached, and why it narrowed. */
  readonly paceNotes?: readonly string[];
  /** First to last. None where the phase had little part in the run's time. */
  readonly criticalCalls: readonly CriticalCall[];
  /** How long its plan waited for policies or a person. */
  readonly approval?: Stretch;
}

/** A run, for a page that already has it up to some seq. */
export interface RunUpdate {
  /** Absent if the shape has not changed since that seq. */
  readonly shape?: GraphShape;
  /** Only the steps after that seq. */
  readonly steps: readonly NodeStep[];
  readonly phases: readonly Phase[];
  /** Nodes, first to last. */
  readonly criticalPath: readonly number[];
  /** What an edit of the state did. */
  readonly summary?: string;
  /** Those that belong to no node. */
  readonly errors?: readonly NodeError[];
  /** What its policies said, a sentence each. */
  readonly verdicts?: readonly string[];
  /** The last time at which the run is known to have worked or waited. */
  readonly lastTime?: number;
  readonly lastSeq: number;
}
