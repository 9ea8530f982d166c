import {
  appendBatch,
  fillInBatch,
  firstSeqFrom,
  isBatchOf,
  lastMark,
  marksFromEnd,
  skippedBatches,
  unsentFollowOn,
} from "../../../journal/batch.js";
import { JOURNAL_PRUNED } from "../../../journal/event.js";
import type { Journal } from "../../../journal/journal.js";
import { dropBefore } from "../../../journal/prune.js";
import type { LogOrigin, SharedLog } from "./shared-log.js";

/** Whether the log still has this copy's latest batches. A restored one lacks them, or has others under their numbers. */
async function hasLatestBatches({ tables }: Journal, log: SharedLog): Promise<boolean> {
  // An empty batch says little, so the comparison goes back to one that ends in a hash.
  for (const mark of marksFromEnd(tables)) {
    const batch = await log.batch(mark.number);
    if (!batch) return ((await log.numbers())[0] ?? 0) > mark.number;
    if (!isBatchOf(tables, mark, batch)) return false;
    if (mark.count > 0) break;
  }
  return true;
}

/** Appends what the log has gained, by way of its latest snapshot if that is shorter. False if that does not fit. */
export async function fetchNewBatches({ tables }: Journal, log: SharedLog, origin: LogOrigin): Promise<boolean> {
  const mark = lastMark(tables);
  if (mark && mark.log !== origin.log) return false;
  const held = mark?.number ?? 0;
  // Events that are in no batch yet may be in the very next one, so that one cannot be skipped.
  const [unsent] = tables.rows({ after: mark?.lastSeq, mainLine: true, limit: 1 });
  const first = unsent ? held + 1 : Math.max(held + 1, origin.start);
  const numbers = await log.numbers(first - 1);
  if (unsent && numbers[0] !== first && origin.start > held + 1) return false;
  if (origin.start > Math.max(held, 1) && numbers.length === 0) log.damaged(`batch ${origin.start} is missing`);
  const gap = numbers.findIndex((number, index) => number !== first + index);
  if (gap >= 0) log.damaged(`batch ${first + gap} is missing`);
  for await (const group of log.fetch(numbers)) {
    const [misfit] =
      tables.transaction(() => group.find(([number, batch]) => !appendBatch(tables, number, origin.log, batch))) ?? [];
    if (misfit === undefined) continue;
    // With nothing of this copy's own in the way, it is the log that contradicts itself.
    if (!mark && !unsent) log.damaged(`batch ${misfit} does not follow the one before it`);
    return false;
  }
  return unsentFollowOn(tables);
}

/**
 * Brings the local journal up to the end of the shared log, so that its main line is a beginning of the log's, or
 * the log's with unsent events after it. False if it is neither: then no more is taken in, and the two must not be joined.
 */
export async function catchUp(journal: Journal, log: SharedLog, origin: LogOrigin | undefined): Promise<boolean> {
  const mark = lastMark(journal.tables);
  if (!origin || (mark && mark.log !== origin.log)) return !mark;
  return (await hasLatestBatches(journal, log)) && fetchNewBatches(journal, log, origin);
}

/** Makes the local history the shared one: fetches what catching up has skipped, and drops what has been pruned. */
export async function fillInHistory(journal: Journal, log: SharedLog): Promise<void> {
  const { tables } = journal;
  const numbers = await log.numbers();
  const available = new Set(numbers);
  for await (const group of log.fetch(skippedBatches(tables).filter((number) => available.has(number)))) {
    tables.transaction(() => {
      for (const [number, batch] of group) fillInBatch(tables, number, batch);
    });
  }
  const [oldest = 1] = numbers;
  const seq = oldest > 1 ? firstSeqFrom(tables, oldest) : undefined;
  if (seq === undefined || !journal.last({ until: seq - 1, mainLine: true })) return;
  // Batches that went without a checkpoint were lost and not pruned, and then this copy is worth keeping.
  const head = journal.run(journal.last({ until: seq })?.run ?? "")?.parent;
  const checkpoints = [...journal.events({ name: JOURNAL_PRUNED })];
  if (checkpoints.some(({ data }) => data?.head === head)) dropBefore(journal, seq);
}
