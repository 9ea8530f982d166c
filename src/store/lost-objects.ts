import type { Journal } from "../../journal/journal.js";
import { sha256 } from "../../journal/row.js";
import { readEvents, runEvent } from "../records/events.js";
import { stateAt } from "../state/history.js";
import { type Doubt, objectKey, type StoredObject, storedIdOf } from "../state/object.js";
import { shownIdOf } from "../state/object-secrets.js";
import type { Effect, State } from "../state/state.js";
import { warning } from "../syntax/diagnostic.js";
import { type LostActions, lostActionsOf, recallActions } from "./lost-actions.js";
import type { Finding } from "./reconcile.js";

// A restored backup takes runs out of the shared journal, but not their objects out of the cloud. A copy that knew
// of them is set aside, never merged. What it made is carried over as doubts, so that nothing is created twice.

export const LOST_PREFIX = "lost-";

/** An object that a copy knew of, or may have made, after it parted from the shared journal. */
interface LostObject {
  readonly doubt: Doubt;
  /** Absent where the copy itself was in doubt. */
  readonly fingerprint?: string;
  /** The fingerprint of the object that was at its address when the copy parted from the shared journal. */
  readonly replaces?: string;
}

/** One copy's lost objects. They wait in a side file until a run has recorded them, so that no kill can lose them. */
export interface LostRecord {
  readonly name: string;
  readonly objects: readonly LostObject[];
  readonly actions?: LostActions;
  /** The copy's lineage and serial, where it has no history in common with the shared journal. */
  readonly unrelated?: Pick<State, "lineage" | "serial">;
}

/** Tells one real object from another, without holding its id, which may be a secret. */
function fingerprintOf(object: StoredObject): string {
  const { address, attributes, identity } = object;
  return sha256(JSON.stringify([address.type, storedIdOf(object) ?? identity?.json ?? attributes]));
}

const managedIn = ({ objects }: State): StoredObject[] =>
  [...objects.values()].filter(({ address }) => address.mode === "managed");

/** `parted` is the last `seq` that the two have in common, if any; `sent` is the last that left this machine. */
export function lostRecordOf(copy: Journal, parted: number | undefined, sent: number): LostRecord | undefined {
  const last = copy.last({ mainLine: true });
  if (!last) return undefined;
  const before = parted === undefined ? undefined : stateAt(copy, parted);
  const after = stateAt(copy, last.seq);
  const known = new Set(before && managedIn(before).map(fingerprintOf));
  const replacedAt = (key: string): string | undefined => {
    const object = before?.objects.get(key);
    return object && fingerprintOf(object);
  };
  // If the shared journal has a create's intent too, that create is in doubt there already, or has been resolved.
  const isShared = (key: string): boolean => before?.doubts.get(key)?.action === "create";
  const made = managedIn(after).flatMap((object): LostObject[] => {
    const [key, fingerprint] = [objectKey(object), fingerprintOf(object)];
    if (known.has(fingerprint) || isShared(key)) return [];
    const { address, deposed, provider, dependencies, createBeforeDestroy, sensitivePaths } = object;
    const subject = { address, deposed, provider, dependencies, createBeforeDestroy, sensitivePaths };
    const doubt: Doubt = { ...subject, action: "create", run: last.run, time: last.time, foundId: shownIdOf(object) };
    return [{ doubt, fingerprint, replaces: replacedAt(key) }];
  });
  // A provider is called only once the intent is in the shared log, so an unsent intent has created nothing.
  const whenSent = stateAt(copy, sent);
  const called = whenSent.doubts;
  const doubted = [...after.doubts].flatMap(([key, doubt]): LostObject[] =>
    doubt.action === "create" && called.has(key) && !isShared(key) ? [{ doubt, replaces: replacedAt(key) }] : [],
  );
  const objects = [...made, ...doubted];
  const unrelated = before ? undefined : { lineage: after.lineage, serial: after.serial };
  const actions = lostActionsOf(copy, { parted, sent }, { before, whenSent, after });
  const name = LOST_PREFIX + copy.tables.hashAt(last.seq);
  return objects.length > 0 || actions ? { name, objects, actions, unrelated } : undefined;
}

export const isRecalled = (journal: Journal, name: string): boolean =>
  [...readEvents(journal, { name: "objects.recalled" })].some(({ data }) => data.record === name);

/** Puts in doubt each lost object that the state lacks and has room for, and names those for which it has none. */
export function recall(state: State, { name, objects, actions, unrelated }: LostRecord): Finding {
  // Only a state that was set back has forgotten these objects. Any other may lack them because they were destroyed.
  const isSetBack = !unrelated || (unrelated.lineage === state.lineage && unrelated.serial > state.serial);
  const present = new Set(managedIn(state).map(fingerprintOf));
  const effects: Effect[] = [];
  const lines: string[] = [];
  const unmanaged = new Set<string>();
  for (const { doubt, fingerprint, replaces } of objects) {
    if (fingerprint !== undefined && present.has(fingerprint)) continue;
    const key = objectKey(doubt);
    const current = state.objects.get(key);
    const isFree = !state.doubts.has(key) && !doubt.deposed && (!current || fingerprintOf(current) === replaces);
    const deposeAs = current && (doubt.deposeAs ?? name.slice(-8));
    if (isSetBack && isFree) effects.push({ kind: "doubt", doubt: { ...doubt, deposeAs } });
    else unmanaged.add(key);
    const certainty = fingerprint ? "created" : "perhaps created";
    const what = doubt.foundId ? `id ${doubt.foundId}` : certainty;
    lines.push(`${key}, ${what}: ${isSetBack && isFree ? "now in doubt" : "nothing manages it, if it still exists"}`);
  }
  const ofActions = actions && isSetBack ? recallActions(state, actions, unmanaged) : { effects: [], lines: [] };
  const all = [...lines, ...ofActions.lines];
  const detail = [
    "The shared journal was restored or replaced, and only one machine's copy knew of these:",
    ...all.map((line) => `  ${line}`),
    lines.length > 0
      ? '"cairn resolve -adopt=ID ADDRESS" takes in an object that is in doubt. Import or delete the others.'
      : '"cairn status" shows how to settle what is in doubt.',
  ];
  const summary = `The state has lost track of some ${lines.length > 0 ? "objects" : "actions"}`;
  // A resume of the restored run would repeat even the actions that have ended.
  const supersedes = effects.length + ofActions.lines.length > 0;
  return {
    event: runEvent("objects.recalled", { record: name, objects: all }),
    effects: supersedes ? [...effects, ...ofActions.effects, { kind: "supersede" }] : [],
    warning: all.length > 0 ? warning(summary, detail.join("\n")) : undefined,
  };
}
