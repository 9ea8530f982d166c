// Deciding between the journal and the state file, which Terraform, an editor or a restored backup may have changed.
// The journal knows the hash of the file that it last wrote or adopted, and of each export that may have replaced it.
//
// Invariant: neither the journal's unexported changes nor a state that another tool wrote is ever dropped, unless the
// user says so with -keep or runs a restore. Deciding writes nothing: the result is a `Finding`, which the next
// writing run records before all else. Without -keep or a restore:
//
//   The file is                        The journal has nothing unexported      It has unexported changes
//   the known one                      nothing, but see `lacksChanges`         nothing to do: the run exports
//   an export that was announced       confirm it                              confirm it
//   missing                            adopt, and warn of what vanished        overrule: export again
//   empty                              refuse, if there were objects           overrule: export again
//   another state                      adopt it                                refuse, if the two differ
//   damaged                            refuse                                  refuse

import type { NewEvent } from "../../journal/event.js";
import { sha256, sha256OfPieces } from "../../journal/row.js";
import { readEvents, runEvent } from "../records/events.js";
import { differences } from "../state/difference.js";
import { stateFilePieces } from "../state/file-writer.js";
import { followsWrite, objectKey, storedIdOf } from "../state/object.js";
import { discharged, type Effect, State } from "../state/state.js";
import type { TrackedEffect, TrackedState } from "../state/tracked-state.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, fail, warning } from "../syntax/diagnostic.js";
import { isEmptyFile, stateIn } from "./encrypted-storage.js";
import type { StateFile, Storage } from "./storage.js";
import type { OpenOptions } from "./store.js";

/** Something that opening a store found out, for the next main-line run to record. */
export interface Finding {
  readonly event: NewEvent;
  readonly effects: readonly TrackedEffect[];
  readonly warning?: Diagnostic;
}

const LISTED_AT_MOST = 10;

export const listed = (items: readonly string[]): string =>
  [
    ...items.slice(0, LISTED_AT_MOST),
    ...(items.length > LISTED_AT_MOST ? [`and ${items.length - LISTED_AT_MOST} more`] : []),
  ]
    .map((item) => `  ${item}`)
    .join("\n");

/** The export with this hash has reached the file. */
export const confirmation = (tracked: TrackedState, hash: string): Finding => ({
  event: runEvent("state.exported", { replaced: tracked.file.known }),
  effects: [{ kind: "confirm", hash }],
});

/** The file is to be replaced by the journal's state, under a serial that is higher than either side's. */
function overruling({ state }: TrackedState, hash: string, theirs?: State): Finding {
  const serial = Math.max(state.serial, theirs?.lineage === state.lineage ? theirs.serial : 0);
  return {
    event: runEvent("state.overruled", {}),
    effects: [
      { kind: "identify", lineage: state.lineage, serial },
      { kind: "overrule", hash },
    ],
  };
}

function vanishingWarning(ours: State, theirs: State, name: string): Diagnostic | undefined {
  const vanished = [...ours.objects].filter(
    ([key, { address }]) => address.mode === "managed" && !theirs.objects.has(key),
  );
  if (vanished.length === 0) return undefined;
  const isUnrelated = theirs.lineage !== "" && theirs.lineage !== ours.lineage;
  const advice = isUnrelated
    ? 'It has another lineage now, so "cairn state restore" will not replace it until it is moved away.'
    : 'If that was not meant, "cairn state restore" brings back the last state that cairn wrote.';
  return warning(
    "Objects have vanished from the state",
    `${name} was changed or removed outside cairn, and no longer holds:\n${listed(vanished.map(([key]) => key))}\n${advice}`,
  );
}

/** What was owed for an object is not owed for another that has taken its place, whose own create has run its actions. */
function lapsedActions(ours: State, theirs: State): Effect[] {
  return [...ours.owed.values()].flatMap((owed) => {
    const caller = owed.occasion && objectKey(owed.occasion.caller);
    const [old, now] = caller === undefined ? [] : [ours.objects.get(caller), theirs.objects.get(caller)];
    const isReplaced = old && now && JSON.stringify(storedIdOf(old)) !== JSON.stringify(storedIdOf(now));
    return isReplaced && owed.occasion && followsWrite(owed.occasion) ? discharged(owed) : [];
  });
}

/** The journal follows the file. An unfinished apply was planned from another state, so it can no longer be resumed. */
function adoption({ state }: TrackedState, hash: string, theirs: State, changes: Effect[], name: string): Finding {
  const supersedes = changes.some(({ kind }) => kind !== "checks");
  return {
    event: runEvent("state.adopted", { lineage: theirs.lineage, serial: theirs.serial, changes: changes.length }),
    effects: [
      ...changes,
      ...lapsedActions(state, theirs),
      ...(supersedes ? [{ kind: "supersede" } as const] : []),
      { kind: "identify", lineage: theirs.lineage, serial: theirs.serial },
      { kind: "adopt", hash },
    ],
    warning: vanishingWarning(state, theirs, name),
  };
}

function describeChange(ours: State, change: Effect): string {
  if (change.kind === "remove") return `${change.key}: only in the journal`;
  if (change.kind === "output") return `output.${change.name}: differs`;
  if (change.kind !== "put") return "the results of checks differ";
  const key = objectKey(change.object);
  return `${key}: ${ours.objects.has(key) ? "differs" : "only in the file"}`;
}

function refuseConflict(ours: State, theirs: State, changes: readonly Effect[], name: string): never {
  const side = ({ objects, serial, lineage }: State): string =>
    `${objects.size} ${objects.size === 1 ? "object" : "objects"}, serial ${serial}, lineage ${lineage || "none"}`;
  fail(
    "The state file and the journal have both changed",
    `The journal holds changes that were never exported, and ${name} was changed outside cairn meanwhile.
  The file:    ${side(theirs)}
  The journal: ${side(ours)}
Where they differ:
${listed(changes.map((change) => describeChange(ours, change)))}
Nothing has been changed. Run the command again with -keep=file to go on from the file, or with -keep=journal to replace the file. What only the other side holds is then no longer managed.`,
  );
}

function refuseEmptied(name: string): never {
  fail(
    "The state file is empty",
    `${name} has been emptied, but the journal shows that it held objects. Run "cairn state restore" to bring back the last state that cairn wrote, or add -keep=file to start from nothing.`,
  );
}

/** Undefined where there is no state in the file, or it is damaged and may be replaced. */
function readTheirs(file: StateFile, ours: State, isReplaceable: boolean): State | undefined {
  try {
    return stateIn(file.content, file.name);
  } catch (caught) {
    const diagnostics = diagnosticsOf(caught);
    const canRestore = ours.lineage !== "" || ours.objects.size > 0;
    if (canRestore && isReplaceable) return undefined;
    const advice = canRestore
      ? 'Repair it, or run "cairn state restore" to bring back the last state that cairn wrote.'
      : "Repair it, or put a backup in its place.";
    throw new DiagnosticError(
      diagnostics.map((item) => ({ ...item, detail: `${item.detail}\nIt has been left as it is. ${advice}` })),
    );
  }
}

/** A reader takes no lock, so an export may have replaced the file since it was read. */
function wasReplacedMeanwhile({ journal, file }: Storage, hash: string): boolean {
  for (const event of readEvents(journal, { name: "state.exported", descending: true })) {
    if (event.time <= file.readAt) break;
    if (event.data.replaced === hash) return true;
  }
  return false;
}

const hashOf = ({ content }: StateFile): string => (content && !isEmptyFile(content) ? sha256(content) : "");

/**
 * Whether the file is the one that the journal takes for complete, and is not. That is what two runs that overlap
 * can leave, since each exports only what it knows.
 */
export function lacksChanges({ state, file: standing }: TrackedState, file: StateFile): boolean {
  if (standing.unexported || standing.known === "" || standing.known !== hashOf(file)) return false;
  if (sha256OfPieces(stateFilePieces(state)) === standing.known) return false;
  const exported = Object.assign(new State(), stateIn(file.content, file.name), { doubts: state.doubts });
  return differences(state, exported).length > 0;
}

/** Undefined where the journal has nothing to record. Throws where the user must choose. */
export function reconcile(tracked: TrackedState, storage: Storage, options: OpenOptions): Finding | undefined {
  const { file } = storage;
  const { state } = tracked;
  const hash = hashOf(file);
  if (hash === tracked.file.known) {
    return options.access === "write" && lacksChanges(tracked, file) ? overruling(tracked, hash) : undefined;
  }
  if (tracked.file.announced.includes(hash)) return confirmation(tracked, hash);
  if (options.access !== "write" && wasReplacedMeanwhile(storage, hash)) return undefined;

  const { keep } = options;
  const { unexported } = tracked.file;
  const isRestoring = options.repair === "restore";
  const parsed = readTheirs(file, state, isRestoring || keep === "journal");
  if (keep === "journal" && (!parsed || unexported)) return overruling(tracked, hash, parsed);
  if (!parsed && keep !== "file") {
    if (unexported) return overruling(tracked, hash);
    // People delete a state on purpose, but one that is there and empty is what a full disk or a kill leaves.
    const wasEmptied = file.content !== undefined && state.objects.size > 0;
    if (wasEmptied && !isRestoring) refuseEmptied(file.name);
  }
  const theirs = parsed ?? new State();
  // A state file has no place for doubts, so it says nothing against them.
  theirs.doubts = state.doubts;
  const changes = differences(state, theirs);
  if (unexported && changes.length > 0 && keep !== "file") refuseConflict(state, theirs, changes, file.name);
  const adopted = adoption(tracked, hash, theirs, changes, file.name);
  // The warning advises a restore, which would be out of place during one.
  return isRestoring ? { ...adopted, warning: undefined } : adopted;
}
