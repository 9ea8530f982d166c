export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

export interface NewEvent {
  readonly name: string;
  /** These three are present on a node's transition, and absent on an event of the run itself. */
  readonly node?: string;
  readonly from?: string;
  readonly to?: string;
  /** What the node is about. Several nodes may share one; it is indexed. */
  readonly address?: string;
  /** Small facts, kept in the event's row. */
  readonly data?: Facts;
  /** Large texts by name. Each is stored once, by its hash. */
  readonly values?: Readonly<Record<string, string>>;
}

export interface JournalEvent extends Omit<NewEvent, "values"> {
  /** The event's place in this journal. Order events by it, and never by `time`: clocks go back. */
  readonly seq: number;
  readonly run: string;
  /** Milliseconds since the epoch. */
  readonly time: number;
  /** The hash of each large text. */
  readonly values?: Readonly<Record<string, string>>;
  readonly effects?: readonly RecordedEffect[];
}

/** What an event does to whatever is folded from the journal. Only its writer knows what the kinds mean. */
export interface NewEffect {
  readonly kind: string;
  readonly key?: string;
  /** Stored once, by its hash. */
  readonly text?: string;
}

export interface RecordedEffect extends Omit<NewEffect, "text"> {
  /** The hash of the text. */
  readonly value?: string;
}

export type Facts = { readonly [key: string]: Json | undefined };

export const RUN_STARTED = "run.started";
export const RUN_FINISHED = "run.finished";
/** The checkpoint of a pruning. Its `head` is the last main-line hash that was dropped, from which the chain goes on. */
export const JOURNAL_PRUNED = "journal.pruned";
/** It vouches for each earlier row that it changes. journal/redaction.ts says how. */
export const JOURNAL_REDACTED = "journal.redacted";

/**
 * An event has a value of this name if its other values refer to lists that they do not hold themselves. A cairn that
 * knows no such lists would misread those values, so the event raises the format of whatever holds it.
 */
export const SHARED_LISTS = "lists";

export interface RunSummary {
  readonly id: string;
  readonly facts: Facts;
  readonly started: number;
  /** These three are absent while the run is unfinished. */
  readonly ended?: number;
  readonly status?: string;
  readonly counts?: Readonly<Record<string, number>>;
  /** Whether the run ended with changes that it could not export. */
  readonly stateFileBehind?: boolean;
  /** The hash of its last event. */
  readonly head: string;
  readonly firstSeq: number;
  readonly lastSeq: number;
  /** True for a run that may change the state. A plan hangs off the main line, and nothing is chained to it. */
  readonly mainLine: boolean;
  /** The main line's head when the run began. Empty where there was none. */
  readonly parent: string;
}
