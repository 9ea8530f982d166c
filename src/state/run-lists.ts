import { JOURNAL_REDACTED, type JournalEvent, SHARED_LISTS } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import { ListReader } from "./shared-lists.js";

/** An audit goes back and forth between a few runs, and the lists of all would not fit in memory. */
const RUNS_KEPT = 4;

interface RunLists {
  readonly reader: ListReader;
  /** The last event that has been read. */
  seq: number;
}

export type EventPlace = Pick<JournalEvent, "run" | "seq" | "values">;

const NO_LISTS = new ListReader();
const kept = new WeakMap<Journal, Map<string, RunLists>>();

/** The lists that an event's effects refer to. It, and the earlier events of its run, each add to their table. */
export function listsAt(journal: Journal, { run, seq, values }: EventPlace): ListReader {
  if (values?.[SHARED_LISTS] === undefined) return NO_LISTS;
  const runs = kept.get(journal) ?? new Map<string, RunLists>();
  kept.set(journal, runs);
  // A redaction may cut a name that was read before it.
  const key = `${run} ${journal.last({ name: JOURNAL_REDACTED })?.seq}`;
  const lists = runs.get(key) ?? { reader: new ListReader(), seq: 0 };
  runs.delete(key);
  runs.set(key, lists);
  for (const old of [...runs.keys()].slice(0, -RUNS_KEPT)) runs.delete(old);
  if (lists.seq >= seq) return lists.reader;
  for (const event of journal.events({ run, after: lists.seq, withEffects: true })) {
    const addition = event.values?.[SHARED_LISTS];
    if (addition) lists.reader.add(journal.value(addition));
    lists.seq = event.seq;
  }
  return lists.reader;
}
