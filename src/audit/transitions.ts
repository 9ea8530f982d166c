import { filter, interval, map, type Observable, skip, takeUntil } from "rxjs";
import type { History } from "../history/history.js";
import { decodeEvent, type EventQuery, isTransition, readEvents, type Transition } from "../records/events.js";
import { spelled } from "./addresses.js";

export interface TransitionQuery {
  /** An id, a unique prefix or "last". */
  readonly run?: string;
  /** An instance, a block, a module or a named value, with all that lies under it. */
  readonly address?: string;
  /** Milliseconds since the epoch. */
  readonly since?: number;
}

export function filterFor(history: History, { run, address, since }: TransitionQuery): EventQuery {
  return {
    since,
    run: run === undefined ? undefined : history.run(run).id,
    within: address === undefined ? undefined : spelled(history.journal, address),
  };
}

/** Oldest first, read as they are asked for. */
export function* transitions({ journal, masking }: History, wanted: EventQuery = {}): Iterable<Transition> {
  for (const event of readEvents(journal, wanted)) if (isTransition(event)) yield masking.maskEvent(event);
}

const LIVENESS_MILLISECONDS = 250;

/** What any process commits from `after` on. Where one run is followed, it completes once that run is over. */
export function laterTransitions(history: History, wanted: EventQuery, after: number): Observable<Transition> {
  const { run } = wanted;
  const isOver = (): boolean => run !== undefined && history.run(run).status !== "running";
  // One more turn lets the last events arrive.
  const end = interval(LIVENESS_MILLISECONDS).pipe(filter(isOver), skip(1));
  const masked = (transition: Transition): Transition => {
    history.masking.catchUp();
    return history.masking.maskEvent(transition);
  };
  return history.journal
    .follow({ ...wanted, after })
    .pipe(map(decodeEvent), filter(isTransition), map(masked), takeUntil(end));
}
