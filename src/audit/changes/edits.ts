import { formatInstance, formatProvider, typeNameOf } from "../../config/address-text.js";
import { outsideInterval } from "../../history/outside.js";
import type { RecordedEvent } from "../../records/events.js";
import { tryParseNode } from "../../records/node-id.js";
import { objectKey, type StoredObject } from "../../state/object.js";
import type { OutsideWrite } from "../../store/store.js";
import { addToGroup } from "../../values/group-by.js";
import { compareAddresses } from "../addresses.js";
import { realChanges } from "./attributes.js";
import type { Change, ForeignChange } from "./change.js";
import type { Search } from "./search.js";
import { isObjectEffect, objectIn, objectsAt } from "./versions.js";

/** What an edit makes of each key that it touches. Nothing is left of one that it removes. */
type Results = ReadonlyMap<string, StoredObject | undefined>;

type Difference = Pick<Change, "address" | "action" | "attributes" | "movedFrom" | "notes">;

export const TAINTED = "now tainted";

export function isManagedKey(key: string): boolean {
  const id = tryParseNode(key);
  return id?.kind === "object" && id.address.mode === "managed";
}

function notesOn(before: StoredObject | undefined, after: StoredObject | undefined): string[] {
  const provider = after && formatProvider(after.provider);
  return [
    (before ?? after)?.deposed !== undefined && "the old object of a replacement",
    after && after.tainted !== (before?.tainted ?? false) && (after.tainted ? TAINTED : "no longer tainted"),
    before && provider && provider !== formatProvider(before.provider) && `now managed by ${provider}`,
  ].filter((note) => typeof note === "string");
}

/** The old key of each object that has left one address and come to another unchanged. The journal has no such pairs. */
function movesIn(results: Results, earlier: ReadonlyMap<string, StoredObject>): Map<string, string> {
  const contentOf = ({ address, attributes }: StoredObject): string => `${typeNameOf(address)} ${attributes}`;
  const departed = new Map<string, string[]>();
  for (const [key, old] of earlier) {
    if (results.get(key)?.attributes !== old.attributes) addToGroup(departed, contentOf(old), key);
  }
  const moves = new Map<string, string>();
  for (const [key, object] of results) {
    const source = object && departed.get(contentOf(object))?.shift();
    if (source !== undefined) moves.set(key, source);
  }
  return moves;
}

/** How an edit after `seq` changes the objects that are sought. A rewrite of bookkeeping alone is no change. */
function* differences(search: Search, seq: number, results: Results): Iterable<Difference> {
  const { history, viewing } = search;
  const earlier = objectsAt(history, seq, results.keys());
  const moves = movesIn(results, earlier);
  const sources = new Set(moves.values());
  for (const key of [...results.keys()].sort(compareAddresses)) {
    const movedFrom = moves.get(key);
    const [old, now] = [earlier.get(movedFrom ?? key), results.get(key)];
    const object = now ?? old;
    const isSought = search.covers(key) || (movedFrom !== undefined && search.covers(movedFrom));
    if (!object || !isSought || (!now && sources.has(key))) continue;
    const [before, after] = [old, now].map((side) => side && history.masking.markObject(side, seq + 1));
    const attributes = realChanges(before, after, viewing);
    const notes = notesOn(old, now);
    const action = movedFrom ? "move" : !now ? "delete" : old ? "update" : "create";
    if (action !== "update" || attributes.length + notes.length > 0)
      yield { address: formatInstance(object.address), action, attributes, movedFrom, notes };
  }
}

function resultsOf(search: Search, event: RecordedEvent): Results {
  const touching = event.effects?.filter(isObjectEffect) ?? [];
  if (!touching.some(({ key = "" }) => search.covers(key))) return new Map();
  const managed = touching.filter(({ key = "" }) => isManagedKey(key));
  return new Map(managed.map((effect) => [effect.key ?? "", objectIn(search.history, event, effect)]));
}

/** What a command such as `state rm` did. */
export function* editsIn(search: Search, event: RecordedEvent): Iterable<Change> {
  const { seq, time } = event;
  if (!search.overlaps(time, time)) return;
  for (const difference of differences(search, seq - 1, resultsOf(search, event))) {
    const action = difference.action === "delete" ? "forget" : difference.action;
    yield { ...difference, kind: "edit", action, seq, time, outcome: "done", run: search.run(event.run) };
  }
}

function* outsideChanges(
  search: Search,
  seq: number,
  results: Results,
  facts: Pick<ForeignChange, "seq" | "time" | "between" | "noticedBy">,
): Iterable<ForeignChange> {
  for (const difference of differences(search, seq, results)) yield { ...difference, ...facts, kind: "outside" };
}

/** What another tool wrote to the state file, as a run has recorded it. */
export function adoptedChangesIn(search: Search, event: RecordedEvent): Iterable<ForeignChange> {
  const { seq, time, run } = event;
  const between = outsideInterval(search.history.journal, seq, time, run);
  if (!search.overlaps(between.from, time)) return [];
  return outsideChanges(search, seq - 1, resultsOf(search, event), { seq, time, between, noticedBy: run });
}

/** What another tool has written to the state file since the last run. */
export function unrecordedChanges(search: Search, { effects, seq, time }: OutsideWrite): Iterable<ForeignChange> {
  const between = outsideInterval(search.history.journal, seq, time);
  if (!search.overlaps(between.from, time)) return [];
  const results = effects.flatMap((effect): [string, StoredObject | undefined][] => {
    if (effect.kind === "put") return [[objectKey(effect.object), effect.object]];
    return effect.kind === "remove" ? [[effect.key, undefined]] : [];
  });
  return outsideChanges(search, seq, new Map(results.filter(([key]) => isManagedKey(key))), { time, between });
}
