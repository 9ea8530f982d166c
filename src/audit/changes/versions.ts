import type { RecordedEffect } from "../../../journal/event.js";
import type { History } from "../../history/history.js";
import { lastEvent, type RecordedEvent, readEvents } from "../../records/events.js";
import { readEffect } from "../../state/history.js";
import type { StoredObject } from "../../state/object.js";
import type { Value } from "../../values/value.js";

/** The events that have no address, and can change any object or output of the state. */
export const STATE_WIDE_EVENTS = ["plan.approved", "state.edited", "state.adopted"] as const;

export const isObjectEffect = ({ kind }: Pick<RecordedEffect, "kind">): boolean => kind === "put" || kind === "remove";

/** The object that an effect stores. A removal stores none. */
export function objectIn(
  { journal }: History,
  event: RecordedEvent,
  recorded: RecordedEffect,
): StoredObject | undefined {
  const effect = recorded.value === undefined ? undefined : readEffect(journal, event, recorded);
  return effect?.kind === "put" ? effect.object : undefined;
}

/** What an event does to the object under a key, if anything. */
export const effectOn = ({ effects }: RecordedEvent, key: string): RecordedEffect | undefined =>
  effects?.findLast((effect) => effect.key === key && isObjectEffect(effect));

/** The object that an event stores under a key, as a marked value. */
export function storedBy(history: History, event: RecordedEvent, key: string): Value | undefined {
  const effect = effectOn(event, key);
  const object = effect && objectIn(history, event, effect);
  return object && history.masking.markObject(object, event.seq);
}

/** Some objects of the state after `seq`. It decodes the whole state only for those that no recent event has touched. */
export function objectsAt(history: History, seq: number, keys: Iterable<string>): Map<string, StoredObject> {
  const { journal } = history;
  const wanted = new Set(keys);
  const found = new Map<string, StoredObject>();
  const after = lastEvent(journal, { name: "state.snapshot", until: seq })?.seq;
  for (const event of readEvents(journal, { after, until: seq, withEffects: true, descending: true })) {
    if (wanted.size === 0) break;
    for (const effect of event.effects?.toReversed() ?? []) {
      const { key = "" } = effect;
      const object = isObjectEffect(effect) && wanted.delete(key) && objectIn(history, event, effect);
      if (object) found.set(key, object);
    }
  }
  const older = wanted.size > 0 ? history.stateAt(seq).objects : undefined;
  for (const key of wanted) {
    const object = older?.get(key);
    if (object) found.set(key, object);
  }
  return found;
}

/** One object of the state just before an event, as a marked value. */
export function storedBefore(history: History, { seq }: RecordedEvent, key: string): Value | undefined {
  const object = objectsAt(history, seq - 1, [key]).get(key);
  return object && history.masking.markObject(object, seq);
}

/** The last time between two events that a command or another tool changed this object in the state. */
export function lastEdit({ journal }: History, key: string, after: number, until: number): RecordedEvent | undefined {
  let latest: RecordedEvent | undefined;
  for (const name of ["state.edited", "state.adopted"] as const) {
    for (const event of readEvents(journal, { name, after: latest?.seq ?? after, until, descending: true })) {
      if (!effectOn(event, key)) continue;
      latest = event;
      break;
    }
  }
  return latest;
}
