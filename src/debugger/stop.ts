import type { JournalEvent } from "../../journal/event.js";
import type { InstanceAddress } from "../config/address.js";
import type { PausePoint } from "../engine/walk/pauses.js";

/** What a session pauses before: writes, or in a run that only plans, the planning of each instance. */
export type StepKind = "write" | "plan";

/** A place in a run where a session can stand. */
export interface Stop {
  /** At "write" and "plan" that is yet to happen. At the others it has. Only `goto` leads to an "event". */
  readonly kind: StepKind | "failure" | "start" | "end" | "event";
  readonly node?: string;
  readonly address?: InstanceAddress;
  /** Absent at the present of a live run. */
  readonly event?: JournalEvent;
  /** Present where a live run holds a node. */
  readonly point?: PausePoint;
}

/** Orders the stops of a run. One that stands before an event lies between that `seq` and the one before. */
export function positionOfStop({ kind, event }: Stop): number {
  if (!event) return Number.POSITIVE_INFINITY;
  return kind === "write" || kind === "plan" ? event.seq - 0.5 : event.seq;
}
