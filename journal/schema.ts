import type { Database } from "better-sqlite3";
import { damaged, JournalFault } from "./fault.js";

/** "cair" in ASCII. */
const APPLICATION_ID = 0x63616972;

const APPEND_ONLY_TABLES = ["runs", "subjects", "events", "texts"];

const deleteTriggers = APPEND_ONLY_TABLES.map(
  (table) =>
    `CREATE TRIGGER ${table}_refuse_delete BEFORE DELETE ON ${table}
     BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;`,
).join("\n");

const updateTriggers = APPEND_ONLY_TABLES.map(
  (table) =>
    `CREATE TRIGGER ${table}_refuse_update BEFORE UPDATE ON ${table}
     BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;`,
).join("\n");

/** Step N takes a journal from format N to N + 1. Never change one that has been released. */
const MIGRATIONS: readonly string[] = [
  `PRAGMA application_id = ${APPLICATION_ID};
   CREATE TABLE runs (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, main_line INTEGER NOT NULL, parent TEXT NOT NULL);
   CREATE TABLE subjects (key INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
   CREATE TABLE texts (hash TEXT NOT NULL UNIQUE, text TEXT NOT NULL);
   CREATE TABLE events (
     seq INTEGER PRIMARY KEY, run INTEGER NOT NULL, time INTEGER NOT NULL, name TEXT NOT NULL,
     node INTEGER, address INTEGER, from_state TEXT, to_state TEXT,
     data TEXT, texts TEXT, effects TEXT, hash BLOB NOT NULL);
   CREATE TABLE batches (
     number INTEGER PRIMARY KEY, log TEXT NOT NULL, position INTEGER NOT NULL, count INTEGER NOT NULL, last_seq INTEGER NOT NULL);
   CREATE INDEX events_by_run ON events (run);
   CREATE INDEX events_by_name ON events (name);
   CREATE INDEX events_by_address ON events (address) WHERE address IS NOT NULL;
   CREATE INDEX events_with_effects ON events (seq) WHERE effects IS NOT NULL;
   CREATE VIEW log AS
     SELECT seq, runs.id AS run, strftime('%Y-%m-%dT%H:%M:%fZ', time / 1000.0, 'unixepoch') AS time, name,
       nodes.text AS node, addresses.text AS address, from_state, to_state, data, texts, effects, lower(hex(hash)) AS hash
     FROM events JOIN runs ON runs.key = events.run
       LEFT JOIN subjects AS nodes ON nodes.key = events.node
       LEFT JOIN subjects AS addresses ON addresses.key = events.address;
   ${updateTriggers}
   ${deleteTriggers}`,
  "CREATE TABLE finished_redactions (hash TEXT PRIMARY KEY, notice TEXT);",
  "-- The tables stay as they are. Values may refer to shared lists.",
  "-- The tables stay as they are. Events may be about actions.",
];

/** A journal keeps this format until it needs another, so that a team need not upgrade all at once. */
export const PLAIN_FORMAT = 1;
export const REDACTED_FORMAT = 2;
export const SHARING_FORMAT = 3;
export const ACTION_FORMAT = 4;
export const NEWEST_FORMAT = MIGRATIONS.length;

export const versionOf = (database: Database): number => Number(database.pragma("user_version", { simple: true }));

/** Whether an existing journal needs `migrate`. Throws if it is no journal that this cairn can use. */
export function isOutdated(database: Database): boolean {
  if (database.pragma("application_id", { simple: true }) !== APPLICATION_ID) damaged("it is not a cairn journal");
  const version = versionOf(database);
  if (version > NEWEST_FORMAT) {
    throw new JournalFault("newer", `it has format ${version}, and this cairn knows formats up to ${NEWEST_FORMAT}`);
  }
  return version < PLAIN_FORMAT;
}

export function migrate(database: Database, format = PLAIN_FORMAT): void {
  const steps = database.transaction(() => {
    const version = versionOf(database);
    for (const step of MIGRATIONS.slice(version, format)) database.exec(step);
    database.pragma(`user_version = ${Math.max(version, format)}`);
  });
  steps.immediate();
}

/** Lifts the ban on deletes, for pruning and redacting alone. Call it inside a transaction, so that the triggers are never seen to be missing. */
export function allowingDeletes(database: Database, work: () => void): void {
  for (const table of APPEND_ONLY_TABLES) database.exec(`DROP TRIGGER IF EXISTS ${table}_refuse_delete`);
  work();
  database.exec(deleteTriggers);
}
