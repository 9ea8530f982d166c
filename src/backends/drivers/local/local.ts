import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { storedStateIn } from "../../../store/encrypted-storage.js";
import { isLockOf } from "../../../store/liveness.js";
import { openStore } from "../../../store/open-store.js";
import type { Storage } from "../../../store/storage.js";
import type { Backend, OpenOptions } from "../../../store/store.js";
import { fail } from "../../../syntax/diagnostic.js";
import { onDisk, onDiskAsync } from "../../../system/faults.js";
import { unlessMissing } from "../../../system/files.js";
import { isOwnFolder } from "../../../system/own-files.js";
import {
  type JournalHost,
  type JournalPlace,
  journalPlace,
  LOCAL_CONSEQUENCE,
  openJournalFile,
  shownPath,
} from "../../journal-files/open.js";
import { localJournalPaths, STATE_FILE_NAME, WORKSPACES_FOLDER } from "../../journal-files/paths.js";
import { sideFilesBeside } from "../../journal-files/side-files.js";
import { openFileStorage } from "../../journal-files/storage.js";
import { JournalLock } from "../../locking/journal-lock.js";
import { describeHolder, type LockConflict, type LockInfo, newLockInfo, waitForLock } from "../../locking/lock.js";
import { LockKeeper } from "../../locking/lock-keeper.js";
import { checkDeletable, checkWorkspaceName, DEFAULT_WORKSPACE, withDefaultFirst } from "../../workspace.js";
import { LocalFile } from "./local-file.js";
import { isStream, StateStream } from "./stream.js";

/** Both are relative to the root module. */
export interface LocalPaths {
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
  /** Keeps other cairns out. It locks a file of its own, since every export replaces the state file. */
  readonly journalLock: JournalLock;

  constructor(host: JournalHost, path: string, access: OpenOptions["access"]) {
    const paths = localJournalPaths(path);
    // SQLite, which locks and opens these, would call a folder an I/O error.
    for (const file of [path, paths.loose, paths.own, `${paths.own}-lock`]) {
      if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
        fail("The state cannot be used", `${file} is a folder, where a file should be.`);
      }
    }
    this.place = journalPlace(host, paths, access, LOCAL_CONSEQUENCE);
    this.file = new LocalFile(this.keeper, path, shownPath(host.directory, path), host.clock);
    this.journalLock = new JournalLock(this.keeper, this.place.path);
  }

  holder(): LockConflict | undefined {
    return this.journalLock.holder() ?? this.file.holder();
  }

  async lock(info: LockInfo): Promise<LockConflict | undefined> {
    const conflict = (await this.journalLock.acquire(info)) ?? (await this.file.lock(info));
    if (conflict) await this.journalLock.release();
    return conflict;
  }
}

function openStorage(host: JournalHost, state: LocalState, options: OpenOptions): Promise<Storage> {
  const { access, operation } = options;
  const { keeper, place, file, journalLock } = state;
  return openFileStorage(host, place, keeper, access, {
    async lock() {
      if (options.lock === false || access === "read") return;
      const attempt = async (): Promise<LockConflict | undefined> =>
        access === "write" ? state.lock(newLockInfo(operation, file.name, host.clock)) : state.holder();
      await waitForLock(file.name, options, host.clock, () => onDiskAsync("The state cannot be locked", attempt));
    },
    async open() {
      onDisk(UNREADABLE, () => file.read(() => journalLock.id === undefined && state.holder() !== undefined));
      const journal = openJournalFile(place, access, host, (run) => isLockOf(run, journalLock.holder()));
      return {
        journal,
        file,
        lockId: journalLock.id,
        surroundings: { journals: [place.path], statePath: file.path },
        sideFiles: sideFilesBeside(place.path),
        close: async () => void journal.tables.database.close(),
      };
    },
    unlock: () => file.unlock(),
  });
}

/** States in files, where Terraform puts them, each with its journal beside it. */
export function localBackend(host: JournalHost, { path, workspaceDirectory }: LocalPaths = {}): Backend {
  const { directory } = host;
  const workspaces = resolve(directory, workspaceDirectory || WORKSPACES_FOLDER);
  const pathOf = (workspace: string): string =>
    workspace === DEFAULT_WORKSPACE
      ? resolve(directory, path || STATE_FILE_NAME)
      : join(workspaces, checkWorkspaceName(workspace), STATE_FILE_NAME);
  const nameOf = (workspace: string): string => shownPath(directory, pathOf(workspace));
  const stateOf = (workspace: string, access: OpenOptions["access"]): LocalState =>
    onDisk(UNREADABLE, () => new LocalState(host, pathOf(workspace), access));
  let stream: StateStream | undefined;
  const streamOf = (workspace: string): StateStream | undefined => {
    if (workspace !== DEFAULT_WORKSPACE || !onDisk(UNREADABLE, () => isStream(pathOf(workspace)))) return undefined;
    stream ??= new StateStream(host, pathOf(workspace));
    return stream;
  };
  return {
    async open(workspace, options) {
      const { access } = options;
      const opening = streamOf(workspace)?.storage(access) ?? openStorage(host, stateOf(workspace, access), options);
      return openStore(await opening, options);
    },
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
      const content =
        (await streamOf(workspace)?.content()) ??
        onDisk(UNREADABLE, () => unlessMissing(() => readFileSync(pathOf(workspace))));
      return storedStateIn(content, nameOf(workspace), host.encryption);
    },
    async forceUnlock(workspace) {
      const state = stateOf(workspace, "read");
      const { file } = state;
      const conflict = onDisk(UNREADABLE, () => state.holder());
      fail(
        "A local state cannot be unlocked by force",
        conflict
          ? `The process that holds the lock on ${file.name} is still running, and the lock ends with it.${describeHolder(conflict.holder)}`
          : `Nobody holds the lock on ${file.name}: a local lock ends with its process.`,
      );
    },
  };
}

/** As with Terraform's `-state`, the named file is the state of whichever workspace is selected. */
export function stateFileBackend(host: JournalHost, path: string): Backend {
  const backend = localBackend(host, { path });
  return {
    ...backend,
    open: (_workspace, options) => backend.open(DEFAULT_WORKSPACE, options),
    readState: () => backend.readState(DEFAULT_WORKSPACE),
  };
}
