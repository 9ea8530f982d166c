import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { type Database, LOG_MODE_BYTES } from "./database.js";
import { syncFolder, writeSynced } from "./durable-file.js";
import { referencesOf } from "./row.js";
import type { Tables } from "./tables.js";

/** SQLite's files for one database, the database itself first. */
export const partsOf = (path: string): string[] => [path, `${path}-wal`, `${path}-shm`];

/** Writes a whole journal to a file that is not there yet. The file appears complete or not at all. */
export function copyJournal(database: Database, path: string): void {
  const temporary = `${path}-new-${process.pid}`;
  try {
    // SQLite fills an empty file, and keeps its mode.
    writeSynced(temporary, "", 0o600);
    database.prepare("VACUUM INTO ?").run(temporary);
    const descriptor = openSync(temporary, "r+");
    try {
      // A copy comes out without a write-ahead log, and two processes that both turned it on would lock each other out.
      writeSync(descriptor, Buffer.from([2, 2]), 0, 2, LOG_MODE_BYTES[0]);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    // SQLite would replay the log of a journal that has been removed into the new one.
    if (!existsSync(path)) rmSync(`${path}-wal`, { force: true });
    renameSync(temporary, path);
    syncFolder(dirname(path));
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Whether `whole` has the event at which `part` ends. Each hash covers those before it on its line. */
export function reachesEndOf(whole: Tables, part: Tables): boolean {
  const seq = part.lastSeq();
  return whole.hashAt(seq) === part.hashAt(seq);
}

/** Appends to a copy the events that it lacks. Call it inside a transaction of the copy's. */
export function extendCopy(copy: Tables, original: Tables): void {
  for (const row of original.rows({ after: copy.lastSeq() })) {
    const link = original.run(row.run);
    if (link) copy.insertRun(row.run, link);
    for (const hash of referencesOf(row)) copy.insertText(hash, original.text(hash));
    copy.insertRow(row.seq, row, row.hash.toString("hex"));
  }
}
