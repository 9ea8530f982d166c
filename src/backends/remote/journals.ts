import { randomUUID } from "node:crypto";
import { JournalFault } from "../../../journal/fault.js";
import { isLockOf } from "../../store/liveness.js";
import { SharedLog } from "../../store/replication/shared-log.js";
import { TravellingJournal } from "../../store/replication/travelling.js";
import type { StateFile, Storage } from "../../store/storage.js";
import type { OpenOptions } from "../../store/store.js";
import { type Diagnostic, warning } from "../../syntax/diagnostic.js";
import { isSystemFault, messageOf, onDisk, onDiskAsync } from "../../system/faults.js";
import { type FileLock, keepInUse } from "../file-lock.js";
import { folderShelf, readProviderLock, rescueState } from "../folder.js";
import { type JournalPlace, journalPlace, LOCAL_CONSEQUENCE, openJournalFile } from "../journal-file.js";
import { JournalLock } from "../journal-lock.js";
import { removeJournal } from "../journal-move.js";
import { type Folders, remoteJournalPaths } from "../journal-places.js";
import { newLockInfo, type Refusal, waitForLock } from "../lock.js";
import { LockKeeper } from "../lock-keeper.js";
import { renewSpare, restoreFromSpare, SpareJournal, sparePath } from "../spare-journal.js";
import type { Site } from "./service.js";

export type { Folders };

type ReadState = () => Promise<StateFile>;

type JournalParts = Pick<Storage, "journal" | "file" | "shelf" | "replica" | "warnings" | "lost" | "lockId" | "close">;

const SHARED_CONSEQUENCE =
  "cairn then fetches the shared journal again, and only what a failed run could not send stays in the old one.";

/** For a store that holds the state alone. */
async function unsharedJournal(
  place: JournalPlace,
  spare: string,
  lock: JournalLock,
  readState: ReadState,
  { access }: OpenOptions,
): Promise<JournalParts> {
  const file = await readState();
  const warnings: Diagnostic[] = [];
  let hasSpare = !place.isLoose;
  const withSpare = <Result>(use: () => Result): Result | undefined => {
    try {
      return hasSpare ? use() : undefined;
    } catch (caught) {
      if (!isSystemFault(caught) && !(caught instanceof JournalFault)) throw caught;
      const detail = `${spare}: ${messageOf(caught)}.\nSo deleting the data folder would delete the only copy, ${place.name}. XDG_STATE_HOME can name another folder for the spare.`;
      warnings.push(warning("The journal has no spare copy", detail));
      hasSpare = false;
      return undefined;
    }
  };
  const noteApart = (apart: string | undefined): void => {
    if (!apart) return;
    const detail = `${place.name} and its spare have gone different ways, and cairn goes on from the later one.\nThe other may know of unfinished calls: "cairn log -journal=${apart}" reads it.`;
    warnings.push(warning("A journal was set aside", detail));
  };
  noteApart(withSpare(() => restoreFromSpare(place.path, spare)));
  const journal = openJournalFile(place, access, (run) => isLockOf(run, lock.holder()));
  if (access === "write") noteApart(withSpare(() => renewSpare(journal.tables, place.path, spare)));
  const replica = access === "write" ? withSpare(() => new SpareJournal(journal, place.path, spare)) : undefined;
  const notice = warning(
    "The journal stays on this machine",
    `This backend holds the state alone, so an interrupted run can be resumed only in this folder, from ${place.name}.`,
  );
  return {
    journal,
    file,
    replica,
    warnings: access === "write" ? [notice, ...warnings] : warnings,
    shelf: replica?.shelf ?? folderShelf(place.path),
    lockId: lock.id,
    async close() {
      replica?.close();
      journal.tables.database.close();
    },
  };
}

async function sharedJournal(
  travelling: TravellingJournal,
  site: Site,
  readState: ReadState,
  { access }: OpenOptions,
): Promise<JournalParts> {
  try {
    // A writer reads the state behind its fence. A reader reads it first, so that the journal knows of that export.
    const early = access === "write" ? undefined : await readState();
    await travelling.synchronise();
    const { journal, sender: replica, warnings, shelf } = travelling;
    const file = early ?? (await readState());
    return { journal, file, warnings, shelf, replica, lockId: site.lock.id, close: () => travelling.close() };
  } catch (caught) {
    await travelling.close();
    throw caught;
  }
}

const logOf = ({ objects, name }: Site): SharedLog | undefined =>
  objects && new SharedLog(objects, `the journal beside ${name}`);

/** Opens the journal that belongs to a remote state. The caller has dealt with the store's own lock. */
export async function storageAt(
  folders: Folders,
  site: Site,
  options: OpenOptions,
  readState: ReadState,
): Promise<Storage> {
  const { directory, environment } = folders;
  const { access } = options;
  const providerLock = readProviderLock(directory);
  const log = logOf(site);
  const paths = remoteJournalPaths(folders, site.location);
  const place = journalPlace(directory, paths, access, log ? SHARED_CONSEQUENCE : LOCAL_CONSEQUENCE);
  const keeper = new LockKeeper();
  const lock = new JournalLock(keeper, place.path);
  let parts: JournalParts | undefined;
  let inUse: FileLock | undefined;
  const close = async (): Promise<void> => {
    await inUse?.release();
    await parts?.close();
    await keeper.close();
  };
  try {
    if (access === "write" && options.lock !== false) {
      const acquire = (): Promise<Refusal | undefined> => lock.acquire(newLockInfo(options.operation, site.name));
      await waitForLock(place.name, options, () => onDiskAsync("The journal cannot be opened", acquire));
    }
    parts = await (log
      ? sharedJournal(new TravellingJournal(place, log, site.lock, options), site, readState, options)
      : unsharedJournal(place, sparePath(directory, place.path, environment), lock, readState, options));
    if (access === "write") inUse = await keepInUse(keeper, place.path);
    return {
      ...parts,
      providerLock,
      journalName: place.name,
      newLineage: randomUUID,
      rescue: (text) => rescueState(place.path, text),
      lost: () => keeper.loss,
      close,
    };
  } catch (caught) {
    await close();
    throw caught;
  }
}

export async function eraseJournal(folders: Folders, site: Site): Promise<void> {
  await logOf(site)?.erase();
  onDisk("The workspace's journal cannot be removed", () =>
    removeJournal(remoteJournalPaths(folders, site.location).own),
  );
}
