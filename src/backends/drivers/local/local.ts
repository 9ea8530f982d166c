import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Journal } from "../../../../journal/journal.js";
import { isLockOf } from "../../../store/liveness.js";
import { openStore } from "../../../store/open-store.js";
import { stateIn } from "../../../store/reconcile.js";
import type { Storage } from "../../../store/storage.js";
import type { Backend, OpenOptions } from "../../../store/store.js";
import { fail } from "../../../syntax/diagnostic.js";
import { onDisk, onDiskAsync } from "../../../system/faults.js";
import { unlessMissing } from "../../../system/files.js";
import { isOwnFolder } from "../../../system/own-files.js";
import { type FileLock, keepInUse } from "../../file-lock.js";
import { folderShelf, readProviderLock, rescueState } from "../../folder.js";
import { type JournalPlace, journalPlace, LOCAL_CONSEQUENCE, openJournalFile, shownPath } from "../../journal-file.js";
import { JournalLock } from "../../journal-lock.js";
import { localJournalPaths, STATE_FILE_NAME, WORKSPACES_FOLDER } from "../../journal-places.js";
import { describeHolder, newLockInfo, type Refusal, waitForLock } from "../../lock.js";
import { LockKeeper } from "../../lock-keeper.js";
import { checkDeletable, checkWorkspaceName, DEFAULT_WORKSPACE, withDefaultFirst } from "../../workspace.js";
import { LocalFile } from "./local-file.js";

export interface LocalOptions {
  /** The root module. The other two are relative to it. */
  readonly directory: string;
  /** The default workspace's state file. */
  readonly path?: string;
  readonly workspaceDirectory?: string;
}

const UNREADABLE = "The state cannot be read";

/** One state file with its journal's place and the locks on both. */
class LocalState {
  readonly keeper = new LockKeeper();
  readonly place: JournalPlace;
  readonly file: LocalFile;
  /** Excludes cairn. It is on a file of its own, since every export replaces the state file. */
  readonly journalLock: JournalLock;

  constructor(directory: string, path: string, access: OpenOptions["access"]) {
    const paths = localJournalPaths(path);
    // SQLite, which locks and opens these, would call a folder an I/O error.
    for (const file of [path, paths.loose, paths.own, `${paths.own}-lock`]) {
      if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
        fail("The state cannot be used", `${file} is a folder, where a file should be.`);
      }
    }
    this.place = journalPlace(directory, paths, access, LOCAL_CONSEQUENCE);
    this.file = new LocalFile(this.keeper, path, shownPath(directory, path));
    this.journalLock = new JournalLock(this.keeper, this.place.path);
  }

  holder(): Refusal | undefined {
    return this.journalLock.holder() ?? this.file.holder();
  }

  async lock(operation: string): Promise<Refusal | undefined> {
    const info = newLockInfo(operation, this.file.name);
    const refusal = (await this.journalLock.acquire(info)) ?? (await this.file.lock(info));
    if (refusal) await this.journalLock.release();
    return refusal;
  }

  async unlock(): Promise<void> {
    await this.file.unlock();
    await this.keeper.close();
  }
}

async function openStorage(directory: string, state: LocalState, options: OpenOptions): Promise<Storage> {
  const { access, lock = true, operation } = options;
  const { keeper, place, file, journalLock } = state;
  let journal: Journal | undefined;
  let inUse: FileLock | undefined;
  const close = async (): Promise<void> => {
    await inUse?.release();
    journal?.tables.database.close();
    await state.unlock();
  };
  try {
    if (lock && access !== "read") {
      const attempt = async (): Promise<Refusal | undefined> =>
        access === "write" ? state.lock(operation) : state.holder();
      await waitForLock(file.name, options, () => onDiskAsync("The state cannot be locked", attempt));
    }
    onDisk(UNREADABLE, () => file.read(() => journalLock.id === undefined && state.holder() !== undefined));
    const providerLock = readProviderLock(directory);
    journal = openJournalFile(place, access, (run) => isLockOf(run, journalLock.holder()));
    if (access === "write") inUse = await keepInUse(keeper, place.path);
    return {
      journal,
      journalName: place.name,
      file,
      providerLock,
      lockId: journalLock.id,
      shelf: folderShelf(place.path),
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

/** States in files, where Terraform puts them, each with its journal beside it. */
export function localBackend({ directory, path, workspaceDirectory }: LocalOptions): Backend {
  const workspaces = resolve(directory, workspaceDirectory || WORKSPACES_FOLDER);
  const pathOf = (workspace: string): string =>
    workspace === DEFAULT_WORKSPACE
      ? resolve(directory, path || STATE_FILE_NAME)
      : join(workspaces, checkWorkspaceName(workspace), STATE_FILE_NAME);
  const nameOf = (workspace: string): string => shownPath(directory, pathOf(workspace));
  const stateOf = (workspace: string, access: OpenOptions["access"]): LocalState =>
    onDisk(UNREADABLE, () => new LocalState(directory, pathOf(workspace), access));
  return {
    open: async (workspace, options) =>
      openStore(await openStorage(directory, stateOf(workspace, options.access), options), options),
    async listWorkspaces() {
      const names = onDisk("The workspaces cannot be listed", () =>
        (unlessMissing(() => readdirSync(workspaces, { withFileTypes: true })) ?? [])
          .filter((entry) => entry.isDirectory() && !isOwnFolder(join(workspaces, entry.name)))
          .map((entry) => entry.name),
      );
      return withDefaultFirst(names);
    },
    async createWorkspace(name) {
      onDisk("The workspace cannot be created", () => mkdirSync(dirname(pathOf(name)), { recursive: true }));
    },
    async deleteWorkspace(name) {
      checkDeletable(name);
      onDisk("The workspace cannot be deleted", () => rmSync(dirname(pathOf(name)), { recursive: true, force: true }));
    },
    async readState(workspace) {
      const content = onDisk(UNREADABLE, () => unlessMissing(() => readFileSync(pathOf(workspace))));
      return stateIn(content, nameOf(workspace));
    },
    async forceUnlock(workspace) {
      const state = stateOf(workspace, "read");
      const { file } = state;
      const refusal = onDisk(UNREADABLE, () => state.holder());
      fail(
        "A local state cannot be unlocked by force",
        refusal
          ? `The process that holds the lock on ${file.name} is still running, and the lock ends with it.${describeHolder(refusal.holder)}`
          : `Nobody holds the lock on ${file.name}: a local lock ends with its process.`,
      );
    },
  };
}
