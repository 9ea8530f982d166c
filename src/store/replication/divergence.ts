import { isBatchOf, lastMark, marksFromEnd } from "../../../journal/batch.js";
import type { RunSummary } from "../../../journal/event.js";
import type { Journal } from "../../../journal/journal.js";
import { factsOfRun } from "../../records/run-facts.js";
import { effectsOf, reachesBackTo, stateAt } from "../../state/history.js";
import { groupBy } from "../../values/group-by.js";
import { lostRecordOf } from "../lost-objects.js";
import { describeOutcome, outcomesIn, outcomesName, type WriteOutcome } from "../outcomes.js";
import { listed } from "../reconcile.js";
import type { LogOrigin, SharedLog } from "./shared-log.js";

/** What a diverged copy knows, and the shared journal does not. */
export interface Divergence {
  /** The side files that carry it over, by name, as they are to be stored. */
  readonly records: ReadonlyMap<string, string>;
  /** The same, as lines of a warning. */
  readonly lines: readonly string[];
}

/** The last `seq` that the shared log is seen to have too. */
async function lastCommonSeq({ tables }: Journal, log: SharedLog, origin?: LogOrigin): Promise<number | undefined> {
  const marks = [...marksFromEnd(tables)].filter(({ count }) => count > 0);
  if (marks.length === 0) return 0;
  if (marks[0]?.log !== origin?.log) return undefined;
  const numbers = await log.numbers();
  const available = new Set(numbers);
  const byNumber = new Map(marks.filter(({ number }) => available.has(number)).map((mark) => [mark.number, mark]));
  for await (const group of log.fetch([...byNumber.keys()])) {
    for (const [number, batch] of group) {
      const mark = byNumber.get(number);
      if (mark && isBatchOf(tables, mark, batch)) return mark.lastSeq;
    }
  }
  // What has been pruned cannot be compared. A log that was set back before its first run has nothing in common.
  const pruned = marks.find(({ number }) => number < (numbers[0] ?? 0));
  return pruned?.lastSeq ?? (marks.at(-1)?.position === 0 ? 0 : undefined);
}

function outcomesAfter(journal: Journal, after: number): WriteOutcome[] {
  const state = stateAt(journal, after);
  return [...journal.events({ after, withEffects: true })].flatMap((event) => {
    const effects = effectsOf(journal, event);
    const outcomes = outcomesIn(state, effects).map((outcome) => outcome());
    for (const effect of effects) state.apply(effect);
    return outcomes;
  });
}

function describeRun(run: RunSummary): string {
  const { operation, user } = factsOfRun(run);
  return `${run.id}: ${operation} by ${user}`;
}

export async function divergenceOf(copy: Journal, log: SharedLog, origin: LogOrigin | undefined): Promise<Divergence> {
  const sent = lastMark(copy.tables)?.lastSeq ?? 0;
  const common = await lastCommonSeq(copy, log, origin);
  // A copy that was pruned, or that skipped to a snapshot, has no state from before its first event.
  const parted = common !== undefined && reachesBackTo(copy, common) ? common : undefined;
  const outcomes = outcomesAfter(copy, parted ?? sent);
  const records = new Map<string, string>();
  const keep = (name: string, record: unknown): void => {
    records.set(name, copy.encryption.sideFiles.encrypt(JSON.stringify(record)));
  };
  for (const [run, ofRun] of groupBy(outcomes, ({ run }) => run)) keep(outcomesName(run), ofRun);
  const lost = lostRecordOf(copy, parted, sent);
  if (lost) keep(lost.name, lost);
  const runs = copy.runs().filter(({ mainLine, firstSeq }) => mainLine && firstSeq > (parted ?? 0));
  const lines = [
    ...(runs.length > 0 ? ["Only the copy has these runs:", listed(runs.map(describeRun))] : []),
    ...(outcomes.length > 0 ? ["Only the copy has these outcomes:"] : []),
    ...outcomes.map((outcome) => `  ${describeOutcome(outcome)}`),
  ];
  return { records, lines };
}
