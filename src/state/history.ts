import { JOURNAL_PRUNED, type JournalEvent, type RecordedEffect, SHARED_LISTS } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import { fail } from "../syntax/diagnostic.js";
import { decodeEffect } from "./effect-codec.js";
import { type EventPlace, listsAt } from "./run-lists.js";
import type { Effect, State } from "./state.js";
import { type TrackedEffect, TrackedState } from "./tracked-state.js";

// This layer lies below src/records, which says what every event means. The fold needs only these two by name.
const STATE_SNAPSHOT = "state.snapshot";
const STATE_EXPORTING = "state.exporting";

/** One of an event's effects, with what it stores. */
export function readEffect(journal: Journal, event: EventPlace, { kind, key, value }: RecordedEffect): TrackedEffect {
  try {
    return decodeEffect({ kind, key, text: value && journal.value(value) }, listsAt(journal, event));
  } catch (caught) {
    throw journal.explain(caught);
  }
}

const trackedEffectsOf = (journal: Journal, event: JournalEvent): TrackedEffect[] =>
  (event.effects ?? []).map((effect) => readEffect(journal, event, effect));

export const isStateEffect = (effect: TrackedEffect): effect is Effect => !("hash" in effect);

export const effectsOf = (journal: Journal, event: JournalEvent): Effect[] =>
  trackedEffectsOf(journal, event).filter(isStateEffect);

/** A place from which the journal can be folded. */
interface Base {
  /** The state is as it was after this event. */
  readonly seq: number;
  /** The hashes of the encoded state. Absent at the very beginning, where the state is empty. */
  readonly values?: JournalEvent["values"];
}

/** The latest place, at or before `seq`, from which the journal can be folded. */
function baseFor(journal: Journal, seq: number): Base | undefined {
  const snapshot = journal.last({ name: STATE_SNAPSHOT, until: seq });
  const bases: Base[] = snapshot ? [{ seq: snapshot.seq, values: snapshot.values }] : [];
  for (const checkpoint of journal.events({ name: JOURNAL_PRUNED })) {
    const successor = journal.tables.runs().find((run) => run.parent === checkpoint.data?.head);
    if (successor) bases.push({ seq: successor.firstSeq - 1, values: checkpoint.values });
  }
  const [first] = journal.events({ limit: 1 });
  if (!first || journal.run(first.run)?.parent === "") bases.push({ seq: 0 });
  const [latest] = bases.filter((base) => base.seq <= seq).sort((a, b) => b.seq - a.seq);
  return latest;
}

export const reachesBackTo = (journal: Journal, seq: number): boolean => baseFor(journal, seq) !== undefined;

export function trackedStateAt(journal: Journal, seq: number): TrackedState {
  const base =
    baseFor(journal, seq) ??
    fail("That part of the history is gone", `The journal no longer reaches back to seq ${seq}.`);
  const [state, lists] = [base.values?.state, base.values?.[SHARED_LISTS]].map((hash) => hash && journal.value(hash));
  const tracked = state ? TrackedState.decode(state, lists) : new TrackedState();
  for (const event of journal.events({ after: base.seq, until: seq, withEffects: true })) {
    for (const effect of trackedEffectsOf(journal, event)) tracked.apply(effect);
  }
  return tracked;
}

/** The state as it was after this event. */
export const stateAt = (journal: Journal, seq: number): State => trackedStateAt(journal, seq).state;

/** Where `stateAt` gives the last state that cairn wrote, lineage included, whatever was adopted since. */
export function lastWrittenSeq(journal: Journal): number | undefined {
  const written = journal.last({ name: STATE_EXPORTING });
  if (written) return written.seq;
  // Pruning may have dropped the last export, and left its state in the checkpoint.
  const [first] = journal.events({ limit: 1 });
  return first && journal.last({ name: JOURNAL_PRUNED }) ? first.seq : undefined;
}
