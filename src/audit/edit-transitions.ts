import type { History } from "../history/history.js";
import { type Interval, outsideInterval } from "../history/outside.js";
import type { RecordedEvent } from "../records/events.js";
import { addressOfNode, parseNode } from "../records/node-id.js";
import type { StoredObject } from "../state/object.js";
import { compareAddresses, liesWithin } from "./addresses.js";
import { editsIn } from "./changes/edits.js";
import { Search } from "./changes/search.js";
import { isObjectEffect, objectIn, objectsAt } from "./changes/versions.js";

export const EDIT_EVENTS = ["state.edited", "state.adopted"] as const;

type Edit = RecordedEvent<(typeof EDIT_EVENTS)[number]>;

/** How the state holds an object. */
type Standing = "absent" | "stored" | "tainted";

/**
 * What an edit of the state did to one object. The journal has one event for the whole edit, so these are worked out
 * from its effects, and share its `seq`.
 */
export interface EditTransition extends Pick<Edit, "seq" | "run" | "time" | "name"> {
  readonly node: string;
  readonly address: string;
  readonly from: Standing;
  readonly to: Standing;
  readonly data: { readonly movedFrom?: string; readonly movedTo?: string };
  /** For another tool's write: when it happened. `run` and `time` are then only those of its discovery. */
  readonly between?: Interval;
}

export const isEdit = (event: RecordedEvent): event is Edit => EDIT_EVENTS.some((name) => name === event.name);

const standingOf = (object: StoredObject | undefined): Standing =>
  object ? (object.tainted ? "tainted" : "stored") : "absent";

/** The keys of the objects that an edit touches at or under an address. */
export const keysTouchedBy = ({ effects = [] }: Edit, within?: string): string[] =>
  effects
    .filter(isObjectEffect)
    .flatMap(({ key = "" }) => (within === undefined || liesWithin(key, within) ? key : []));

/** Where each object that an edit has moved came from. */
function movesBy(history: History, edit: Edit, within?: string): Map<string, string> {
  const has = (wanted: string): boolean => edit.effects?.some(({ kind }) => kind === wanted) ?? false;
  const changes = has("put") && has("remove") ? [...editsIn(new Search(history, {}, { within }), edit)] : [];
  return new Map(changes.flatMap(({ address, movedFrom }) => (movedFrom ? [[address, movedFrom]] : [])));
}

export function editTransitions(history: History, edit: Edit, within?: string): EditTransition[] {
  const { seq, run, time, name, effects = [] } = edit;
  const keys = [...new Set(keysTouchedBy(edit, within))].sort(compareAddresses);
  if (keys.length === 0) return [];
  const results = new Map(effects.filter(isObjectEffect).map((effect) => [effect.key, effect]));
  const resultOf = (key: string): StoredObject | undefined => {
    const effect = results.get(key);
    return effect && objectIn(history, edit, effect);
  };
  const earlier = objectsAt(history, seq - 1, keys);
  const sources = movesBy(history, edit, within);
  const destinations = new Map([...sources].map(([destination, source]) => [source, destination]));
  const between = name === "state.adopted" ? outsideInterval(history.journal, seq, time, run) : undefined;
  return keys.map((node) => ({
    seq,
    run,
    time,
    name,
    node,
    address: addressOfNode(parseNode(node)),
    from: standingOf(earlier.get(node)),
    to: standingOf(resultOf(node)),
    data: { movedFrom: sources.get(node), movedTo: destinations.get(node) },
    between,
  }));
}
