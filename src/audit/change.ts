import type { JournalEvent } from "../../journal/event.js";
import type { History } from "../history/history.js";
import type { RunRecord } from "../history/runs.js";
import { maskEcho } from "../plan/object-value.js";
import type { TransitionFields } from "../records/event-data.js";
import { decodeEvent, type RecordedEvent, readEvents } from "../records/events.js";
import { unpack } from "../values/packed.js";
import type { Value } from "../values/value.js";

/** A change as a transition recorded it. What was sensitive then is a marked null, and what has become so since has a mark. */
export interface RecordedChange extends Partial<TransitionFields> {
  readonly before: Value;
  readonly after: Value;
}

export function changeIn({ journal, masking }: History, stored: JournalEvent): RecordedChange | undefined {
  const event = decodeEvent(stored);
  const { before, after } = event.values ?? {};
  if (!before || !after) return undefined;
  const side = (hash: string): Value => masking.mark(event.address ?? "", unpack(journal.value(hash)), event.seq);
  return { ...event.data, ...maskEcho({ before: side(before), after: side(after) }) };
}

/** The events about an address in a run and in the runs that it resumed, oldest first. */
export function eventsAbout(
  { journal }: History,
  run: RunRecord,
  address: string,
  until = run.lastSeq,
): RecordedEvent[] {
  return [...(run.resumes ?? []), run.id].flatMap((id) => [...readEvents(journal, { run: id, address, until })]);
}

/**
 * A node's change as of a moment of a run: as it was planned, or once its write is announced, as it is carried out.
 * The reason and the forcing attributes are those of the plan either way.
 */
export function changeAt(
  history: History,
  run: RunRecord,
  { node, address }: { readonly node: string; readonly address: string },
  seq: number,
): RecordedChange | undefined {
  const events = eventsAbout(history, run, address, seq).filter((event) => event.node === node);
  const start = events.findLastIndex(({ from }) => from === "pending");
  const [planned, ...later] = events.slice(Math.max(start, 0)).filter(({ values }) => values?.after);
  const change = planned && changeIn(history, later.at(-1) ?? planned);
  return change && { ...planned.data, before: change.before, after: change.after };
}
