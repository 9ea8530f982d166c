import type { JournalEvent } from "../../../journal/event.js";
import { dataOf, type History } from "../../history/history.js";
import type { TransitionFields } from "../../records/event-data.js";

/** One piece of work on an address: from its plan to its outcome, through any runs that resumed or resolved it. */
export interface Episode {
  readonly address: string;
  /** Oldest first. */
  readonly events: readonly JournalEvent[];
  /** The event that tells how far it came. */
  readonly outcome: JournalEvent;
  /** The event that recorded the change, with its values. */
  readonly plan?: JournalEvent;
  /** All that planning found. */
  readonly facts: Partial<TransitionFields>;
  /** A provider was asked to change the object, or it entered or left the state. */
  readonly isAttempt: boolean;
  /** Nothing has been recorded of the address since. */
  readonly isLatest: boolean;
}

export const IN_FLIGHT: readonly unknown[] = ["applying", "destroying", "provisioning", "preparing"];

/** The worse a state, the more it tells of an episode whose nodes ended differently. */
const BY_GRAVITY = ["inDoubt", ...IN_FLIGHT, "failed", "skipped", "deferred", "reading", "written", "planned"];

const plansChange = (event: JournalEvent): boolean =>
  event.to === "planned" && event.values?.after !== undefined && dataOf(event).reason !== "read_because_check_nested";

/** Whether an episode can begin with it. */
function opens(event: JournalEvent): boolean {
  const { drifted, movedFrom, imported } = dataOf(event);
  const endsPlanning = ["pending", "planning", "reading"].includes(event.from ?? "");
  const isSetback = endsPlanning && ["failed", "skipped", "deferred", "forgotten"].includes(event.to ?? "");
  return isSetback || plansChange(event) || Boolean(drifted ?? movedFrom ?? imported);
}

const isNotable = (event: JournalEvent): boolean =>
  opens(event) ||
  [event.from, event.to].some(
    (state) => state === "inDoubt" || state === "failed" || state === "skipped" || IN_FLIGHT.includes(state),
  );

const isAttempt = (event: JournalEvent): boolean =>
  IN_FLIGHT.includes(event.to) || ["UNCHANGED", "ADOPT", "COVERED", "GONE", "FORGET"].includes(event.name);

/** A node ends in the state "planned" too when its plan finds nothing to do, and then no work is left undone. */
export const plansNothing = (event: JournalEvent): boolean =>
  event.name === "PLANNED" && dataOf(event).action === "no-op";

function outcomeOf(events: readonly JournalEvent[], last: JournalEvent): JournalEvent {
  const byNode = new Map<string | undefined, JournalEvent>();
  for (const event of events) {
    if (event.run === last.run && event.node) byNode.set(event.node.replace(/ \(doubt\)$/, ""), event);
  }
  const ends = [...byNode.values()].filter((event) => !plansNothing(event));
  const gravest = BY_GRAVITY.map((state) => ends.find(({ to }) => to === state)).find(Boolean);
  return gravest ?? (plansNothing(last) ? ends.at(-1) : undefined) ?? last;
}

function episodeOf(address: string, events: readonly JournalEvent[], last: JournalEvent, isLatest: boolean): Episode {
  const plans = events.filter(plansChange);
  const own = plans.filter(({ node }) => node === address);
  const plan = own.at(-1) ?? plans.at(-1);
  const findings = events.filter(({ name }) => name === "PLANNED" || name === "change.noted");
  const facts = Object.assign({}, ...findings.map(dataOf), { action: undefined, reason: undefined }, plan?.data);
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
function* byRun({ journal }: History, address: string, until: number): Iterable<JournalEvent[]> {
  let group: JournalEvent[] = [];
  for (const event of journal.events({ address, until, descending: true })) {
    if (group[0] && group[0].run !== event.run) {
      yield group.reverse();
      group = [];
    }
    group.push(event);
  }
  if (group[0]) yield group.reverse();
}

/** The latest first. Runs that found nothing to do are passed over. */
export function* episodesOf(history: History, address: string, until: number): Iterable<Episode> {
  let events: JournalEvent[] = [];
  let isLatest = true;
  for (const group of byRun(history, address, until)) {
    const last = events.at(-1) ?? group.at(-1);
    if (!last) continue;
    if (events.length === 0 && !group.some(isNotable)) isLatest = false;
    // A plan made between a run and its resume has no part in either.
    else if (events.length === 0 || history.journal.run(group[0]?.run ?? "")?.mainLine) {
      events = [...group, ...events];
      if (!group.some(opens)) continue;
      yield episodeOf(address, events, last, isLatest);
      [events, isLatest] = [[], false];
    }
  }
  // Its beginning has been pruned.
  const last = events.at(-1);
  if (last) yield episodeOf(address, events, last, isLatest);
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

const touches = ({ effects }: JournalEvent, address: string): boolean =>
  effects?.some(({ kind, key }) => key === address && (kind === "put" || kind === "remove")) ?? false;

/** The last time between two events that a command or another tool changed this object in the state. */
export function lastEdit(
  { journal }: History,
  address: string,
  after: number,
  until: number,
): JournalEvent | undefined {
  let latest: JournalEvent | undefined;
  for (const name of ["state.edited", "state.adopted"]) {
    for (const event of journal.events({ name, after: latest?.seq ?? after, until, descending: true })) {
      if (!touches(event, address)) continue;
      latest = event;
      break;
    }
  }
  return latest;
}

/** The approval of a plan that took this object out of the state with no node of its own, as a move does. */
export function lastDeparture({ journal }: History, address: string, until: number): JournalEvent | undefined {
  const seen = journal.last({ address, until, mainLine: true });
  for (const event of journal.events({ name: "plan.approved", after: seen?.seq, until, withEffects: true })) {
    const removes = event.effects?.some(({ kind, key }) => kind === "remove" && key === address);
    if (removes && event.run !== seen?.run) return event;
  }
  return undefined;
}
