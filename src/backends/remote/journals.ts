import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../../journal/row.js";
import { warning } from "../../syntax/diagnostic.js";
import type { Environment } from "../../system/environment.js";
import { onDisk } from "../../system/faults.js";
import { folderShelf, readProviderLock, rescueState } from "../folder.js";
import { type JournalPlace, LOCAL_CONSEQUENCE, openJournalFile } from "../journal-file.js";
import type { StateFile, Storage } from "../storage.js";
import type { OpenOptions } from "../store.js";
import type { Site } from "./service.js";
import { SharedLog } from "./shared-log.js";
import { TravellingJournal } from "./travelling.js";

/** Where a project keeps its files on this machine. */
export interface Folders {
  /** The root module. */
  readonly directory: string;
  readonly dataDirectory: string;
  readonly environment: Environment;
}

type ReadState = () => Promise<StateFile>;

const DIGEST_CHARACTERS = 12;

function journalPlace(directory: string, { location, objects }: Site): JournalPlace {
  const name = `terraform.tfstate.${sha256(location).slice(0, DIGEST_CHARACTERS)}.journal`;
  const consequence = objects
    ? "cairn then fetches the shared journal again, and only what a failed run could not send stays in the old one."
    : LOCAL_CONSEQUENCE;
  return { path: join(directory, name), name, consequence };
}

type JournalParts = Pick<Storage, "journal" | "file" | "shelf" | "replica" | "warnings" | "close">;

async function localJournal(place: JournalPlace, readState: ReadState, { access }: OpenOptions): Promise<JournalParts> {
  const file = await readState();
  const journal = openJournalFile(place, access);
  const notice = warning(
    "The journal stays on this machine",
    `This backend holds the state alone, so an interrupted run can be resumed only in this folder, from ${place.name}.`,
  );
  return {
    journal,
    file,
    shelf: folderShelf(place.path),
    warnings: access === "write" ? [notice] : [],
    close: async () => void journal.tables.database.close(),
  };
}

async function sharedJournal(
  place: JournalPlace,
  readState: ReadState,
  log: SharedLog,
  options: OpenOptions,
): Promise<JournalParts> {
  const travelling = new TravellingJournal(place, log, options);
  try {
    // A writer reads the state behind its fence. A reader reads it first, so that the journal knows of that export.
    const early = options.access === "write" ? undefined : await readState();
    await travelling.synchronise();
    const { journal, sender, warnings } = travelling;
    const file = early ?? (await readState());
    return { journal, file, warnings, shelf: log.shelf, replica: sender, close: () => travelling.close() };
  } catch (caught) {
    await travelling.close();
    throw caught;
  }
}

const logOf = ({ objects, name }: Site): SharedLog | undefined =>
  objects && new SharedLog(objects, `the journal beside ${name}`);

/** Opens the journal that belongs to a remote state. The caller has dealt with the lock. */
export async function storageAt(
  { directory }: Folders,
  site: Site,
  options: OpenOptions,
  readState: ReadState,
): Promise<Storage> {
  const providerLock = readProviderLock(directory);
  const place = journalPlace(directory, site);
  const log = logOf(site);
  const parts = await (log ? sharedJournal(place, readState, log, options) : localJournal(place, readState, options));
  return {
    ...parts,
    providerLock,
    journalName: place.name,
    newLineage: randomUUID,
    rescue: (text) => rescueState(directory, text),
  };
}

export async function eraseJournal({ directory }: Folders, site: Site): Promise<void> {
  await logOf(site)?.erase();
  onDisk("The workspace's journal cannot be removed", () => {
    for (const part of ["", "-wal", "-shm"]) rmSync(journalPlace(directory, site).path + part, { force: true });
  });
}
