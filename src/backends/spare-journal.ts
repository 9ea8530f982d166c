import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { copyJournal, extendCopy, reachesEndOf } from "../../journal/copy.js";
import { openDatabase, readDatabase } from "../../journal/database.js";
import { Journal } from "../../journal/journal.js";
import { dropBefore } from "../../journal/prune.js";
import { sha256 } from "../../journal/row.js";
import { Tables } from "../../journal/tables.js";
import type { Environment } from "../system/environment.js";
import { makeOwnFolder } from "../system/own-files.js";
import { folderShelf } from "./folder.js";
import { closing, copySideFiles, removeJournal, setApart } from "./journal-move.js";
import type { Replica, Shelf } from "./storage.js";

// Where the store has no room for a journal, the one in the data folder would be the only one, and people delete that
// folder freely. The home folder alone would not do either: a container that mounts the checkout starts with a new one.

const DIGEST_CHARACTERS = 12;

export function sparePath(directory: string, journalPath: string, environment: Environment): string {
  const state = environment.XDG_STATE_HOME || join(environment.HOME || homedir(), ".local", "state");
  const checkout = sha256(realpathSync(directory)).slice(0, DIGEST_CHARACTERS);
  return join(state, "cairn", `${checkout}.${basename(journalPath)}`);
}

function copyWithSideFiles(from: Tables, fromPath: string, to: string): void {
  makeOwnFolder(dirname(to));
  copySideFiles(fromPath, to);
  copyJournal(from.database, to);
}

function reading<Result>(path: string, use: (tables: Tables) => Result): Result | undefined {
  const database = readDatabase(path);
  return database && closing(database, () => use(new Tables(database)));
}

/** Whether `whole` holds every change of the state that `part` does. */
function hasMainLineOf(whole: Tables, part: Tables): boolean {
  const [last] = part.rows({ mainLine: true, descending: true, limit: 1 });
  return !last || whole.hashAt(last.seq) === part.hashAt(last.seq);
}

/** Brings back a journal that is gone. The lock's holder may also replace one that a cache has set back. */
export function restoreFromSpare(path: string, spare: string, hasLock: boolean): void {
  if (existsSync(path) && !hasLock) return;
  reading(spare, (theirs) => {
    const isBehind = reading(path, (ours) => hasMainLineOf(theirs, ours) && !hasMainLineOf(ours, theirs));
    if (isBehind) setApart(path);
    if (isBehind !== false) copyWithSideFiles(theirs, spare, path);
  });
}

/** Makes the spare one that the journal's later events can be appended to. */
export function renewSpare(ours: Tables, path: string, spare: string): void {
  if (reading(spare, (theirs) => reachesEndOf(ours, theirs))) return;
  if (reading(spare, (theirs) => !hasMainLineOf(ours, theirs))) setApart(spare);
  removeJournal(spare);
  copyWithSideFiles(ours, path, spare);
}

export const makeSpare = (path: string, spare: string): void => reading(path, (ours) => renewSpare(ours, path, spare));

/** A second journal on this machine, which gets each event before a barrier passes. */
export class SpareJournal implements Replica {
  readonly wantsSnapshot = false;
  /** It writes to both, and reads beside the first. */
  readonly shelf: Shelf;
  readonly #spare: Journal;

  constructor(
    private readonly journal: Journal,
    path: string,
    spare: string,
  ) {
    renewSpare(journal.tables, path, spare);
    this.#spare = new Journal(openDatabase(spare, true));
    const [first, second] = [folderShelf(path), folderShelf(spare)];
    this.shelf = {
      ...first,
      put: (name, text) => first.put(name, text).then(() => second.put(name, text)),
      remove: (name) => second.remove(name).then(() => first.remove(name)),
    };
  }

  async send(): Promise<void> {
    const { tables } = this.#spare;
    tables.transaction(() => extendCopy(tables, this.journal.tables));
  }

  /** A spare is always copied whole, so it needs no starting point. */
  async startAt(): Promise<void> {}

  async dropBefore(seq: number): Promise<void> {
    dropBefore(this.#spare, seq);
  }

  close(): void {
    this.#spare.tables.database.close();
  }
}
