import { channel } from "node:diagnostics_channel";
import type { Database } from "better-sqlite3";
import { codeOf } from "./fault.js";

export const BUSY_TIMEOUT_MILLISECONDS = 60_000;
/** Another cairn holds the database for one commit at a time, so a longer wait is worth a word. */
const QUIET_MILLISECONDS = 2000;

export const JOURNAL_WAIT_CHANNEL = "cairn:journal-wait";

export interface JournalWait {
  readonly path: string;
  readonly limitSeconds: number;
}

export const isBusy = (caught: unknown): boolean => codeOf(caught).startsWith("SQLITE_BUSY");

/** Does work that needs a lock on the database, and announces a long wait for it. The wait blocks the whole thread. */
export function announcingWait<Result>(database: Database, work: () => Result): Result {
  // This runs for every commit, and `exec` leaves no statement for the collector.
  database.exec(`PRAGMA busy_timeout = ${QUIET_MILLISECONDS}`);
  try {
    return work();
  } catch (caught) {
    if (!isBusy(caught)) throw caught;
  } finally {
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MILLISECONDS}`);
  }
  const wait: JournalWait = { path: database.name, limitSeconds: BUSY_TIMEOUT_MILLISECONDS / 1000 };
  channel(JOURNAL_WAIT_CHANNEL).publish(wait);
  return work();
}
