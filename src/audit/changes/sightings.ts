import type { History } from "../../history/history.js";
import { type RecordedEvent, readEvents } from "../../records/events.js";
import { isDeposedNode, parseNode } from "../../records/node-id.js";
import { overlap } from "../paths.js";
import { effectOn, lastEdit, objectsAt, STATE_WIDE_EVENTS } from "./versions.js";

/** The last time that cairn had word of a real object. */
export interface Sighting {
  readonly seq: number;
  /** It was so at this time or later. */
  readonly time: number;
  /** The finding that tells how it was, if that was not as the state had it. */
  readonly finding?: RecordedEvent;
  /** A call of cairn's own that did not end well, and may have changed it since. */
  readonly intent?: RecordedEvent;
  /** The provider has answered that call with an error. */
  readonly hasFailed?: boolean;
}

/** A reading that found something, and so ends the search for earlier ones. */
export interface Reading {
  readonly address: string;
  readonly event: RecordedEvent;
  /** What differed. The empty path stands for the whole object. */
  readonly paths: readonly string[];
  /** When it began, if that was long before its event, as for a saved plan. */
  readonly time?: number;
}

/** Whether a check has passed over a difference at one of the paths. */
function hasPassedOver({ journal }: History, hash: string | undefined, { address, paths }: Reading): boolean {
  const passedOver: Record<string, string[]> = hash ? JSON.parse(journal.value(hash)) : {};
  return passedOver[address]?.some((it) => paths.some((own) => overlap(it, own))) ?? false;
}

/** The start of the last drift check that would have told of this drift. One before an edit compared with another state. */
function lastCheck(history: History, reading: Reading): (Sighting & { readonly end: number }) | undefined {
  const { journal } = history;
  const { address, event, time = Infinity } = reading;
  const until = event.seq;
  const after = lastEdit(history, address, 0, until)?.seq;
  for (const check of readEvents(journal, { name: "drift.checked", after, until, descending: true })) {
    const { data, values } = check;
    if (check.time > time || data.unread?.includes(address) || hasPassedOver(history, values?.leftOut, reading))
      continue;
    // What only mirrored other objects then can be drift now, if those have left the state.
    const hasStateMoved = (): boolean =>
      STATE_WIDE_EVENTS.some((name) => journal.last({ name, after: check.seq, until }));
    if (hasPassedOver(history, values?.mirrored, reading) && hasStateMoved()) continue;
    const run = journal.run(check.run);
    return run && { seq: run.firstSeq, time: run.started, end: check.seq };
  }
  return undefined;
}

/** An update that needed no call has not read its object, and neither has a provisioner. */
function storesReading({ name, data, effects }: RecordedEvent): boolean {
  const isReading = name === "UNCHANGED" ? data.action === undefined : name !== "FAIL" && name !== "PROVISIONED";
  return isReading && Boolean(effects?.some(({ kind }) => kind === "put"));
}

/** A minimal refresh records its transitions only once its plan stands, which is after its reads. */
function earliestRead(journal: History["journal"], { run, seq, time }: RecordedEvent): number {
  const isMinimal = journal.last({ run, name: "refresh.limited", after: seq });
  return (isMinimal && journal.last({ run, name: "walk.started", until: seq })?.time) ?? time;
}

/** `check` is the `seq` of a drift check, which knows better than the plans before it. */
function lastOwnSighting({ journal }: History, reading: Reading, check: number): Sighting | undefined {
  const { address, event: own, time: began = Infinity } = reading;
  let [isUndrifted, hasFailed] = [false, false];
  for (const event of readEvents(journal, { address, until: own.seq - 1, descending: true })) {
    const { name, seq, time, data } = event;
    // The old object of a replacement shares its address with the new one.
    if (event.node !== undefined && event.node !== address && isDeposedNode(parseNode(event.node))) continue;
    if (effectOn(event, address)?.kind === "remove") return undefined;
    hasFailed ||= name === "FAIL";
    if (name === "APPLY" || name === "DESTROY") return { seq, time, intent: event, hasFailed };
    if (name === "drift.found") return { seq, time: journal.run(event.run)?.started ?? time, finding: event };
    if (name === "drift.ended") return { seq, time: journal.run(event.run)?.started ?? time };
    if (storesReading(event)) return { seq, time };
    // The end of a finding is news to the checks, whatever a plan has seen meanwhile.
    if (seq < check || time > began || own.name === "drift.ended") continue;
    if (name === "drift.seen") return { seq, time: journal.run(event.run)?.started ?? time, finding: event };
    if (event.node !== address) continue;
    // A node's "PLAN" has an id only if a refresh follows.
    if (name === "PLAN" && isUndrifted && data.id !== undefined) return { seq, time: earliestRead(journal, event) };
    isUndrifted = name === "PLANNED" && data.drifted === undefined;
  }
  return undefined;
}

/** What was known of a real object before a reading found it changed. */
export function sightingBefore(history: History, reading: Reading): Sighting | undefined {
  const check = lastCheck(history, reading);
  const own = lastOwnSighting(history, reading, check?.seq ?? 0);
  // An object may have been moved to its address since the check.
  if (!own) return check && objectsAt(history, check.end, [reading.address]).size > 0 ? check : undefined;
  if (!check || own.seq > check.seq) return own;
  // A check records a finding only once, so an earlier one still held then.
  return { ...own, time: check.time };
}
