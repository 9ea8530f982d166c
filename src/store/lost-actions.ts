import type { Journal } from "../../journal/journal.js";
import { effectsOf } from "../state/history.js";
import { type CallSubject, type Doubt, objectKey } from "../state/object.js";
import { type Effect, owing, type State } from "../state/state.js";

/** What a copy knew of actions, after it parted from the shared journal. */
export interface LostActions {
  /** The intent of each invocation that has reached its provider. */
  readonly called: readonly Doubt[];
  /** What the copy came to owe, and still owes. That includes those of `called` which it has no outcome of. */
  readonly owed: readonly CallSubject[];
}

/** The copy's state when it parted, when it last sent a batch, and at its end. */
interface Moments {
  readonly before?: State;
  readonly whenSent: State;
  readonly after: State;
}

/** A provider is called only once the intent is in the shared log, so what lies beyond `sent` has begun nothing. */
export function lostActionsOf(
  copy: Journal,
  { parted, sent }: { readonly parted?: number; readonly sent: number },
  { before, whenSent, after }: Moments,
): LostActions | undefined {
  const intents = parted === undefined ? [...whenSent.doubts.values()] : doubtsOpened(copy, parted, sent);
  const called = new Map(intents.filter(({ action }) => action === "invoke").map((it) => [objectKey(it), it]));
  const isNews = (key: string): boolean => whenSent.owed.has(key) && (called.has(key) || !before?.owed.has(key));
  const owed = [...after.owed].flatMap(([key, invocation]) => (isNews(key) ? invocation : []));
  return called.size + owed.length > 0 ? { called: [...called.values()], owed } : undefined;
}

function doubtsOpened(copy: Journal, after: number, last: number): Doubt[] {
  const effects = [...copy.events({ after, withEffects: true })].flatMap((it) =>
    it.seq > last ? [] : effectsOf(copy, it),
  );
  return effects.flatMap((effect) => (effect.kind === "doubt" ? effect.doubt : []));
}

/**
 * Owes again what the copy owed, and puts in doubt each invocation that has begun and that would otherwise run again.
 * `unmanaged` are the addresses at which the state has another object than the copy had.
 */
export function recallActions(
  state: State,
  { called, owed }: LostActions,
  unmanaged: ReadonlySet<string>,
): { readonly effects: Effect[]; readonly lines: string[] } {
  const kept = owed.filter(({ occasion }) => !occasion || !unmanaged.has(objectKey(occasion.caller)));
  const isOwed = new Set([...state.owed.keys(), ...kept.map(objectKey)]);
  const doubted = new Set(called.filter((it) => isOwed.has(objectKey(it)) && !state.doubts.has(objectKey(it))));
  const begun = new Set(called.map(objectKey));
  return {
    effects: [...kept.map(owing), ...[...doubted].map((doubt): Effect => ({ kind: "doubt", doubt }))],
    lines: [
      ...called.map((it) => `${objectKey(it)}, invoked${doubted.has(it) ? ": now in doubt" : ""}`),
      ...kept.flatMap((it) => (begun.has(objectKey(it)) ? [] : `${objectKey(it)}, not invoked: now owed`)),
    ],
  };
}
