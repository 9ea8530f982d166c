import type { History } from "../../history/history.js";
import type { Viewing } from "../../history/masking/masking.js";
import { type EventName, type EventQuery, type RecordedEvent, readEvents } from "../../records/events.js";
import { fail } from "../../syntax/diagnostic.js";
import { mergeSorted } from "../../values/merge-sorted.js";
import { failUnknown, namesValue, spelled } from "../addresses.js";
import { isKnownAddress } from "../transitions.js";
import { approvedChangesIn } from "./approvals.js";
import type { Change, ChangeQuery } from "./change.js";
import { recordedDrift } from "./drift.js";
import { adoptedChangesIn, editsIn, unrecordedChanges } from "./edits.js";
import { invocationIn } from "./invocations.js";
import { Search } from "./search.js";
import { stretchesToRead } from "./stretches.js";
import { STATE_WIDE_EVENTS } from "./versions.js";
import { callFreeChangeIn, writeIn } from "./writes.js";

const FINDINGS = ["drift.seen", "drift.found", "drift.ended"] as const;
const CALL_FREE = ["COVERED", "FORGET", "UNCHANGED"] as const;

const inOrder = (span: Span, streams: readonly Iterable<RecordedEvent>[]): Iterable<RecordedEvent> =>
  mergeSorted(streams, ({ seq }) => (span.descending ? -seq : seq));

function* callsIn(search: Search, span: Span): Iterable<RecordedEvent> {
  for (const { addresses, ...stretch } of stretchesToRead(search, span)) {
    const named = (name: EventName): Iterable<RecordedEvent> =>
      readEvents(search.history.journal, { ...span, ...stretch, name, noLaterThan: search.terms.until });
    for (const event of inOrder(span, [named("APPLY"), named("DESTROY")])) {
      if (addresses?.has(event.address ?? "") ?? true) yield event;
    }
  }
}

function changesIn(search: Search, event: RecordedEvent): Iterable<Change> {
  switch (event.name) {
    case "APPLY":
    case "DESTROY":
      return writeIn(search, event);
    case "INVOKE":
      return invocationIn(search, event);
    case "COVERED":
    case "FORGET":
    case "UNCHANGED":
      return callFreeChangeIn(search, event);
    case "drift.seen":
    case "drift.found":
    case "drift.ended": {
      const drift = search.overlaps(undefined, event.time) && recordedDrift(search, event);
      return drift ? [drift] : [];
    }
    case "plan.approved":
      return approvedChangesIn(search, event);
    case "state.edited":
      return editsIn(search, event);
    case "state.adopted":
      return adoptedChangesIn(search, event);
    default:
      return [];
  }
}

/** A part of the journal. Unless it has an end or is one run, what no run has recorded yet belongs to it. */
export type Span = Pick<EventQuery, "run" | "address" | "within" | "after" | "until" | "descending">;

const isNews = (search: Search, change: Change): boolean =>
  change.kind !== "drift" || (change.attributes.length > 0 && search.overlaps(change.between.from, change.between.to));

/** The changes in a part of the journal, read as they are asked for. Without `transitions`, no node's work is among them. */
export function* changesWithin(search: Search, span: Span, { transitions = true } = {}): Iterable<Change> {
  const { history } = search;
  // The index of addresses knows no names, so a kind of event that has never occurred would cost a pass over it.
  const named = (name: EventName, more?: EventQuery): Iterable<RecordedEvent> =>
    history.journal.last({ name }) ? readEvents(history.journal, { ...span, name, ...more }) : [];
  const streams = [
    ...FINDINGS.map((name) => named(name)),
    ...(transitions
      ? [callsIn(search, span), named("INVOKE"), ...CALL_FREE.map((name) => named(name, { withEffects: true }))]
      : []),
    ...STATE_WIDE_EVENTS.map((name) => named(name, { address: undefined, within: undefined, withEffects: true })),
  ];
  const unrecorded = (): Iterable<Change> => {
    const write = span.until === undefined && span.run === undefined ? history.outsideWrite() : undefined;
    return write ? unrecordedChanges(search, write) : [];
  };
  if (span.descending) yield* unrecorded();
  for (const event of inOrder(span, streams)) {
    for (const change of changesIn(search, event)) if (isNews(search, change)) yield change;
  }
  if (!span.descending) yield* unrecorded();
}

function objectsNamedBy(history: History, text: string): string {
  const address = spelled(history.journal, text);
  if (namesValue(address)) fail(`${address} is no object`, `"cairn why -all ${address}" tells each of its values.`);
  return address;
}

/** The `seq` before the first run that was still at work at a time. */
function seqBefore({ journal }: History, since: number): number {
  const [first] = readEvents(journal, { since, limit: 1 });
  return first ? (journal.run(first.run)?.firstSeq ?? first.seq) - 1 : (journal.last()?.seq ?? 0);
}

/** Each write, edit of the state, write of another tool and drift. The oldest comes first unless the query says otherwise. */
export function* changes(history: History, query: ChangeQuery = {}, viewing: Viewing = {}): Iterable<Change> {
  const { since, until, newestFirst } = query;
  if (since !== undefined && until !== undefined && until < since)
    fail("The time span is empty", "Its end lies before its start. Exchange -since and -until.");
  const within = query.address === undefined ? undefined : objectsNamedBy(history, query.address);
  const run = query.run === undefined ? undefined : history.run(query.run).id;
  const search = new Search(history, viewing, { ...query, within });
  const after = since === undefined ? 0 : seqBefore(history, since);
  let isFound = false;
  for (const change of changesWithin(search, {
    run,
    within,
    after,
    until: query.throughSeq,
    descending: newestFirst,
  })) {
    isFound = true;
    if (search.fits(change)) yield change;
  }
  if (!isFound && within !== undefined && !isKnownAddress(history, within)) failUnknown(history.journal, within);
}
