import { filter, interval, map, type Observable, skip, takeUntil } from "rxjs";
import type { JournalEvent } from "../../journal/event.js";
import type { EventFilter } from "../../journal/journal.js";
import { spelled } from "./addresses.js";
import type { History } from "./history.js";

export type Transition = JournalEvent & Required<Pick<JournalEvent, "node" | "address" | "from" | "to">>;

export const isTransition = (event: JournalEvent): event is Transition => event.node !== undefined;

export interface TransitionQuery {
  /** An id, a unique prefix or "last". */
  readonly run?: string;
  /** An instance, a block, a module or a named value, with all that lies under it. */
  readonly address?: string;
  /** Milliseconds since the epoch. */
  readonly since?: number;
}

export function filterFor(history: History, { run, address, since }: TransitionQuery): EventFilter {
  return {
    since,
    run: run === undefined ? undefined : history.run(run).id,
    within: address === undefined ? undefined : spelled(history, address),
  };
}

/** Oldest first, read as they are asked for. */
export function* transitions({ journal, secrecy }: History, wanted: EventFilter = {}): Iterable<Transition> {
  for (const event of journal.events(wanted)) if (isTransition(event)) yield secrecy.maskEvent(event);
}

const LIVENESS_MILLISECONDS = 250;

/** What any process commits from `after` on. Where one run is followed, it completes once that run is over. */
export function laterTransitions(history: History, wanted: EventFilter, after: number): Observable<Transition> {
  const { run } = wanted;
  const isOver = (): boolean => run !== undefined && history.run(run).status !== "running";
  // One more turn lets the last events arrive.
  const end = interval(LIVENESS_MILLISECONDS).pipe(filter(isOver), skip(1));
  const masked = (transition: Transition): Transition => {
    history.secrecy.catchUp();
    return history.secrecy.maskEvent(transition);
  };
  return history.journal.follow({ ...wanted, after }).pipe(filter(isTransition), map(masked), takeUntil(end));
}
