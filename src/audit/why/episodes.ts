import type { NodeState } from "../../../machines/charts.js";
import { hasTag } from "../../../machines/charts.js";
import type { History } from "../../history/history.js";
import type { TransitionFields } from "../../records/event-data.js";
import {
  type EventName,
  isTransition,
  lastEvent,
  type RecordedEvent,
  readEvents,
  type Transition,
} from "../../records/events.js";
import { isDoubtNode, withoutDoubt } from "../../records/node-id.js";

/** One piece of work on an address: from its plan to its outcome, through any runs that resumed or resolved it. */
export interface Episode {
  readonly address: string;
  /** Oldest first. */
  readonly events: readonly RecordedEvent[];
  /** The event that tells how far it came. */
  readonly outcome: RecordedEvent;
  /** The event that recorded the change, with its values. */
  readonly plan?: Transition;
  /** All that planning found. */
  readonly facts: Partial<TransitionFields>;
  /** A provider was asked to change the object, or it entered or left the state. */
  readonly isAttempt: boolean;
  /** Nothing has been recorded of the address since. */
  readonly isLatest: boolean;
  /** The node that deletes a replaced object, where the episode is told for that alone. */
  readonly oldHalf?: string;
}

/**
 * The nodes of one episode may end differently, as the halves of a replacement can. The episode's outcome is then
 * that of the node whose state is the gravest.
 */
const GRAVITY: Readonly<Partial<Record<NodeState, number>>> = {
  inDoubt: 11,
  applying: 10,
  invoking: 10,
  destroying: 9,
  provisioning: 8,
  preparing: 7,
  failed: 6,
  skipped: 5,
  deferred: 4,
  reading: 3,
  written: 2,
  planned: 1,
};

/** The transitions by which an object enters or leaves the state, or is found to be right, without a call. */
const WITHOUT_CALL = new Set<EventName>(["UNCHANGED", "ADOPT", "COVERED", "GONE", "FORGET"]);

/** The delete of a half-made object, under the node of its doubt, is a part of the create that was planned. */
const plansChange = (event: RecordedEvent): event is Transition =>
  event.to === "planned" &&
  !isDoubtNode(event.node) &&
  event.values?.after !== undefined &&
  event.data.reason !== "read_because_check_nested";

/** Whether an episode can begin with this event. */
function opens(event: RecordedEvent): boolean {
  const { from, to, data } = event;
  const wasUnplanned = from === "pending" || from === "planning" || from === "reading";
  const endsUnplanned = wasUnplanned && (hasTag(to, "failed") || to === "deferred" || to === "forgotten");
  const hasFinding = Boolean(data.movedFrom ?? data.imported);
  return endsUnplanned || hasFinding || plansChange(event);
}

/** Whether an event shows that its run had something to do with the address. */
const isNotable = (event: RecordedEvent): boolean =>
  opens(event) || [event.from, event.to].some((state) => hasTag(state, "open") || hasTag(state, "failed"));

const isAttempt = (event: RecordedEvent): boolean => hasTag(event.to, "inFlight") || WITHOUT_CALL.has(event.name);

/** A node ends in the state "planned" too when its plan finds nothing to do, and then no work is left undone. */
export const plansNothing = ({ name, data }: RecordedEvent): boolean => name === "PLANNED" && data.action === "no-op";

function outcomeOf(events: readonly RecordedEvent[], last: RecordedEvent): RecordedEvent {
  const ends = new Map<string, Transition>();
  for (const event of events) {
    if (event.run === last.run && isTransition(event)) ends.set(withoutDoubt(event.node), event);
  }
  const gravityOf = ({ to }: Transition): number => GRAVITY[to] ?? 0;
  const telling = [...ends.values()].filter((event) => !plansNothing(event));
  const [gravest] = telling.toSorted((a, b) => gravityOf(b) - gravityOf(a));
  if (gravest && gravityOf(gravest) > 0) return gravest;
  return plansNothing(last) ? (telling.at(-1) ?? last) : last;
}

function episodeOf(address: string, events: readonly RecordedEvent[], last: RecordedEvent, isLatest: boolean): Episode {
  const plans = events.filter(plansChange);
  const own = plans.filter(({ node }) => node === address);
  const plan = own.at(-1) ?? plans.at(-1);
  const findings = events.filter(({ name }) => name === "PLANNED" || name === "change.noted");
  // Findings add up over the episode, while the action and its reason are those of the plan alone.
  const facts = Object.assign(
    {},
    ...findings.map(({ data }) => data),
    { action: undefined, reason: undefined },
    plan?.data,
  );
  return {
    address,
    events,
    plan,
    facts,
    isLatest,
    outcome: outcomeOf(events, last),
    isAttempt: events.some(isAttempt),
  };
}

/** The events about an address, a run at a time and the latest run first. */
function* byRun({ journal }: History, address: string, until: number): Iterable<RecordedEvent[]> {
  let group: RecordedEvent[] = [];
  for (const event of readEvents(journal, { address, until, descending: true })) {
    if (!isTransition(event) && event.name !== "change.noted") continue;
    if (group[0] && group[0].run !== event.run) {
      yield group.reverse();
      group = [];
    }
    group.push(event);
  }
  if (group[0]) yield group.reverse();
}

/** Those that ended after a `seq`, the latest first. Runs that found nothing to do are passed over. */
export function* episodesOf(history: History, address: string, until: number, after = 0): Iterable<Episode> {
  let events: RecordedEvent[] = [];
  let isLatest = true;
  for (const group of byRun(history, address, until)) {
    const last = events.at(-1) ?? group.at(-1);
    if (!last) continue;
    if (last.seq <= after) return;
    if (events.length === 0 && !group.some(isNotable)) isLatest = false;
    // A plan made between a run and its resume has no part in either.
    else if (events.length === 0 || history.journal.run(group[0]?.run ?? "")?.mainLine) {
      events = [...group, ...events];
      if (!group.some(opens)) continue;
      yield episodeOf(address, events, last, isLatest);
      [events, isLatest] = [[], false];
    }
  }
  // Events that are left over belong to an episode whose beginning has been pruned.
  const last = events.at(-1);
  if (last) yield episodeOf(address, events, last, isLatest);
}

/** An episode as one of its nodes went through it. The halves of a replacement can end differently. */
export function halfOf(episode: Episode, node: string): Episode {
  const outcome = episode.events.findLast((event) => event.node !== undefined && withoutDoubt(event.node) === node);
  const isOld = node !== episode.address && outcome !== undefined;
  return isOld ? { ...episode, outcome, oldHalf: node } : episode;
}

/** The episodes of the same address that came before one, the latest first. */
export function* episodesBefore(history: History, { address, events: [first] }: Episode): Iterable<Episode> {
  for (const earlier of episodesOf(history, address, (first?.seq ?? 0) - 1)) yield { ...earlier, isLatest: false };
}

/** The last write before an episode. */
export function attemptBefore(history: History, episode: Episode): Episode | undefined {
  for (const earlier of episodesBefore(history, episode)) if (earlier.isAttempt) return earlier;
  return undefined;
}

/** The approval of a plan that took this object out of the state with no node of its own, as a move does. */
export function lastDeparture({ journal }: History, address: string, until: number): RecordedEvent | undefined {
  const seen = lastEvent(journal, { address, until, mainLine: true });
  for (const event of readEvents(journal, { name: "plan.approved", after: seen?.seq, until, withEffects: true })) {
    const removes = event.effects?.some(({ kind, key }) => kind === "remove" && key === address);
    if (removes && event.run !== seen?.run) return event;
  }
  return undefined;
}
