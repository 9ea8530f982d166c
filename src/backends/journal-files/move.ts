import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { copyJournal, partsOf, reachesEndOf } from "../../../journal/copy.js";
import { connect, type Database, isWritable, readDatabase, readDatabaseAlone } from "../../../journal/database.js";
import { NO_ENCRYPTION } from "../../../journal/encryption.js";
import { Journal } from "../../../journal/journal.js";
import { Tables } from "../../../journal/tables.js";
import { trackedStateAt } from "../../state/history.js";
import { fail } from "../../syntax/diagnostic.js";
import { replaceFile, unlessMissing } from "../../system/files.js";
import { makeOwnFolder } from "../../system/own-files.js";

// Format 1 first kept its files loose in the root module. A move copies each durably before it deletes any, and the
// journal's own copy comes last, so that one which was killed at any point can simply be made again.

const MOVE_PATIENCE_MILLISECONDS = 600_000;

/** A name for a journal that is set apart. The time is the system's, since a clock that stands still would repeat it. */
const apartPath = (path: string): string => `${path}-apart-${Date.now()}`;

/** Renames a journal that cairn no longer follows, and gives its new path. */
export function setApart(path: string): string {
  const apart = apartPath(path);
  // The database goes first: left behind without its log, it would pass for an earlier state of itself.
  for (const part of partsOf(path)) unlessMissing(() => renameSync(part, apart + part.slice(path.length)));
  return apart;
}

/** What follows the journal's name in the name of each file that belongs to it. */
function endingsBeside(path: string, pattern: RegExp): string[] {
  const name = basename(path);
  return (unlessMissing(() => readdirSync(dirname(path))) ?? [])
    .filter((other) => other.startsWith(name))
    .map((other) => other.slice(name.length))
    .filter((ending) => pattern.test(ending));
}

const sideEndings = (path: string): string[] => endingsBeside(path, /^\.(secret|outcomes|lost)-/);

export function copySideFiles(from: string, to: string): void {
  for (const ending of sideEndings(from)) replaceFile(to + ending, readFileSync(from + ending), 0o600);
}

export function removeJournal(path: string): void {
  const others = endingsBeside(path, /^(-lock(\.info)?|-new-\d+)$/);
  for (const ending of [...sideEndings(path), ...others]) rmSync(path + ending, { force: true });
  for (const part of partsOf(path)) rmSync(part, { force: true });
}

export function closing<Result>(database: Database, use: (database: Database) => Result): Result {
  try {
    return use(database);
  } finally {
    database.close();
  }
}

/** Lets one process at a time copy journals into a folder. Otherwise a slow copy could replace one that is in use. */
export function inTurn<Result>(folder: string, work: () => Result): Result {
  const turn = connect(join(makeOwnFolder(folder), "moving"), { timeout: MOVE_PATIENCE_MILLISECONDS });
  return closing(turn, () => {
    turn.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return work();
  });
}

/** An earlier cairn that runs after the move finds no journal, and starts a second one in the old place. */
function keepSecondJournal(loose: Database, from: string, to: string, moved: Database): void {
  // No cairn that left its journal loose could encrypt one, and of the other only hashes are read.
  if (reachesEndOf(new Tables(moved, NO_ENCRYPTION), new Tables(loose, NO_ENCRYPTION))) return;
  const { state, file } = trackedStateAt(new Journal(loose), Number.MAX_SAFE_INTEGER);
  if (state.doubts.size > 0 || file.unexported) {
    fail(
      "There are two journals for this state",
      `An earlier cairn has left an unfinished run in ${from}, and this one keeps its journal in ${to}.\nFinish that run with the earlier cairn. Or move the second file away, and cairn goes on from the first.`,
    );
  }
  copyJournal(loose, apartPath(to));
}

function moveOne(from: string, to: string): void {
  const isRemovable = isWritable(from);
  if (!isRemovable && existsSync(from) && existsSync(to)) return;
  const loose = isRemovable ? readDatabaseAlone(from) : readDatabase(from);
  copySideFiles(from, to);
  if (!loose) return;
  closing(loose, () => {
    const moved = readDatabase(to);
    if (moved) closing(moved, () => keepSecondJournal(loose, from, to, moved));
    else copyJournal(loose, to);
  });
}

/**
 * Takes a loose journal, with all that belongs to it, into an own folder. From a read-only folder it is only copied.
 * `afterCopy` is called while the original is still there. It throws if another process has the journal open.
 */
export function moveJournal(from: string, to: string, afterCopy?: () => void): void {
  if (endingsBeside(from, /^($|-lock$|-wal$|-shm$|-apart-|\.secret-|\.outcomes-)/).length === 0) return;
  inTurn(dirname(to), () => {
    for (const ending of [...endingsBeside(from, /^-apart-\d+$/), ""]) {
      moveOne(from + ending, to + ending);
      if (ending === "") afterCopy?.();
      if (!existsSync(from + ending) || isWritable(from + ending)) removeJournal(from + ending);
    }
  });
}
