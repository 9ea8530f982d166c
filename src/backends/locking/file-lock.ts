import { closeSync, existsSync, fstatSync, openSync, writeSync } from "node:fs";
import { connect } from "../../../journal/database.js";
import { codeOf } from "../../../journal/fault.js";
import type { LockClaim, LockKeeper } from "./lock-keeper.js";

// Node has no call for file locks, but SQLite's are the system's own: they die with their process, and they
// conflict with the one that Terraform takes on a state file.

export interface FileLock {
  release(): Promise<void>;
}

/** How long taking a lock waits. `isLocked` in another process holds it for a moment, and that is no conflict. */
const PATIENCE_MILLISECONDS = 25;
const JOURNAL_PATIENCE_MILLISECONDS = 60_000;

const BUSY = "SQLITE_BUSY";
/** SQLite locks a file before it finds out that this is no database, and keeps the lock. */
const NOT_A_DATABASE = "SQLITE_NOTADB";

/** Keeps exclusive locks off any file, without writing to it. */
const sharedClaim = (path: string): LockClaim => ({
  path,
  options: { readonly: true, timeout: 0 },
  sql: "PRAGMA locking_mode = EXCLUSIVE; PRAGMA schema_version",
});

/** Undefined if somebody else's lock is in the way. */
async function take(keeper: LockKeeper, claim: LockClaim): Promise<FileLock | undefined> {
  const { answer, release } = await keeper.connect(claim);
  if (answer.code === undefined || answer.code === NOT_A_DATABASE) return { release };
  await release();
  if (answer.code === BUSY) return undefined;
  throw Object.assign(new Error(answer.message), { code: answer.code, path: claim.path });
}

/** Locks a file, which it creates empty if need be. Undefined if anybody else has a lock on it. */
export const lockExclusively = (keeper: LockKeeper, path: string): Promise<FileLock | undefined> =>
  take(keeper, {
    path,
    options: { timeout: PATIENCE_MILLISECONDS },
    sql: "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE",
  });

/**
 * Shows other processes that a journal is in use: one that took itself for the only user would delete the log.
 * Release it before closing the journal, which folds the log in only if nobody else has it open.
 */
export const keepInUse = (keeper: LockKeeper, path: string): Promise<FileLock | undefined> =>
  take(keeper, {
    path,
    options: { readonly: true, timeout: JOURNAL_PATIENCE_MILLISECONDS },
    sql: "PRAGMA schema_version",
  });

export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const { options, sql } = sharedClaim(path);
  const database = connect(path, options);
  try {
    database.exec(sql);
    return false;
  } catch (caught) {
    if (codeOf(caught) !== BUSY && codeOf(caught) !== NOT_A_DATABASE) throw caught;
    return codeOf(caught) === BUSY;
  } finally {
    database.close();
  }
}

const REPLACED_NOTE = "\nThis file was replaced while you waited for its lock. Run the command again.\n";

function openPreferringWrites(path: string): number {
  try {
    return openSync(path, "r+");
  } catch {
    return openSync(path, "r");
  }
}

/** Keeps Terraform off one state file. Undefined if Terraform holds it. */
export async function guardFile(keeper: LockKeeper, path: string): Promise<FileLock | undefined> {
  const lock = await take(keeper, sharedClaim(path));
  if (!lock) return undefined;
  const descriptor = openPreferringWrites(path);
  return {
    release() {
      try {
        // A Terraform that waits for the lock keeps the file that it first opened. It must not plan from that one.
        const { nlink, size } = fstatSync(descriptor);
        if (nlink === 0) writeSync(descriptor, REPLACED_NOTE, size);
      } catch {
        // Terraform cannot be waiting on a file that may not be written.
      }
      closeSync(descriptor);
      return lock.release();
    },
  };
}
