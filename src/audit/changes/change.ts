import type { Interval } from "../../history/outside.js";
import type { RunRecord } from "../../history/runs.js";
import type { AttributeChange } from "../attribute-changes.js";

/** Where a list or a set has changed, `removed` and `added` are the members that only one side has. */
export interface ChangedAttribute extends AttributeChange {
  readonly removed?: readonly string[];
  readonly added?: readonly string[];
}

interface ChangeFacts {
  /** The event that tells of it. Absent for another tool's write that no run has recorded yet. */
  readonly seq?: number;
  /** When it happened, or else when cairn noticed it. */
  readonly time: number;
  readonly address: string;
  readonly action: "create" | "update" | "delete" | "import" | "move" | "forget" | "invoke";
  /** Masked, but not escaped for any medium. */
  readonly attributes: readonly ChangedAttribute[];
  /** For a move: the address that it had. */
  readonly movedFrom?: string;
  /** What else there is to know, such as how a call in doubt was settled. */
  readonly notes: readonly string[];
}

/** "not_made": the call was cut off, and was later found or said to have done nothing. */
export type WriteOutcome = "done" | "failed" | "running" | "in_doubt" | "not_made";

/** A "write" to a real object or the run of an action, or an "edit" of the state alone, that a run of cairn made. */
export interface OwnChange extends ChangeFacts {
  readonly kind: "write" | "edit";
  readonly run: RunRecord;
  /** Unless it is "done", the `attributes` may be only what was asked for. */
  readonly outcome: WriteOutcome;
}

/** What another tool wrote to the state file ("outside"), or what became of a real object ("drift"). It has no author. */
export interface ForeignChange extends ChangeFacts {
  readonly kind: "outside" | "drift";
  readonly between: Interval;
  /** The id of the run that noticed it, which did not cause it. */
  readonly noticedBy?: string;
}

export type Change = OwnChange | ForeignChange;

/** Times are milliseconds since the epoch. A change without an author fits if its interval overlaps them. */
export interface ChangeQuery {
  readonly since?: number;
  readonly until?: number;
  /** An instance, a block or a module, with all that lies under it. */
  readonly address?: string;
  /** A text to look for in the changed paths and values, in any case. Masked values are not searched. */
  readonly match?: string;
  /** Only what this run did or noticed: its id, a unique prefix or "last". */
  readonly run?: string;
  /** Only the changes that this event or an earlier one tells of. */
  readonly throughSeq?: number;
  readonly newestFirst?: boolean;
}
