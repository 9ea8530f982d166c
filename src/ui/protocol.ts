// What the server sends to the page. Both sides compile this file, so it imports nothing.

export interface RunRow {
  readonly id: string;
  readonly operation: string;
  readonly command: string;
  readonly user: string;
  readonly host: string;
  readonly commit?: string;
  readonly started: number;
  readonly ended?: number;
  /** "unfinished" is for a run with no lock on another machine, which may still be at work. */
  readonly status: string;
  readonly stateFileBehind?: boolean;
  readonly counts: Readonly<Record<string, number>>;
  readonly lastSeq: number;
}

export interface PageSetting {
  readonly directory: string;
  readonly workspace: string;
  readonly showsSensitive: boolean;
}

/** The list of runs. A page that already has the current revision gets null instead. */
export interface Overview extends PageSetting {
  readonly revision: number;
  /** Newest first. */
  readonly runs: readonly RunRow[];
}

/** A "join" only passes an order on, and is never drawn. */
export type BlockKind = "resource" | "data" | "ephemeral" | "provider" | "value" | "join";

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

/** One transition. */
export interface NodeStep {
  readonly seq: number;
  readonly time: number;
  /** A position in `GraphShape.nodes`. */
  readonly node: number;
  /** A state of its chart, "unchanged", or "expanded" for a placeholder whose keys have become known. */
  readonly state: string;
  /** Present where the node's action becomes known. */
  readonly action?: string;
}

export interface Phase {
  readonly name: string;
  readonly start: number;
  readonly end: number;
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
  /** What an edit of the state did, since it has no nodes. */
  readonly summary?: string;
  readonly lastSeq: number;
}

export interface NodeError {
  readonly summary: string;
  readonly detail?: string;
  readonly place?: string;
}

export interface TransitionRow {
  readonly seq: number;
  readonly time: number;
  readonly event: string;
  readonly from: string;
  readonly to: string;
  /** What it tells of a look, or of how a doubt was settled. */
  readonly remark?: string;
}

/** A side is absent where the attribute does not exist or is null. */
export interface ChangeRow {
  readonly path: string;
  readonly before?: string;
  readonly after?: string;
  readonly forcesReplacement: boolean;
}

export interface Reason {
  readonly text: string;
  readonly notes?: readonly string[];
  readonly source?: {
    readonly file: string;
    readonly lines: readonly { readonly number: number; readonly text: string; readonly edit?: "removed" | "added" }[];
  };
  readonly because: readonly Reason[];
}

export interface StoredAttribute {
  readonly path: string;
  readonly text: string;
}

/** A node as of one seq. */
export interface NodeDetail {
  /** All of its transitions in this run, those after the seq too. */
  readonly transitions: readonly TransitionRow[];
  readonly changes: readonly ChangeRow[];
  readonly errors: readonly NodeError[];
  readonly why: readonly Reason[];
  /** Where this run has nothing to tell: what last happened to it. */
  readonly earlier: readonly Reason[];
  /** Its object, as the state held it. */
  readonly stored: readonly StoredAttribute[];
}

export interface StateEntry {
  readonly address: string;
  readonly summary: string;
  /** How it differs from the start of the run. */
  readonly action?: "create" | "update";
}
