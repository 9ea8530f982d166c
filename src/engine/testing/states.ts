import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { type FileLock, lockExclusively } from "../../backends/locking/file-lock.js";
import { LockKeeper } from "../../backends/locking/lock-keeper.js";
import { fail } from "../../syntax/diagnostic.js";
import { onDisk, onDiskAsync } from "../../system/faults.js";
import { replaceFile, unlessMissing } from "../../system/files.js";
import { makeOwnFolder, ownFolderBeside, TEST_STATES_FOLDER } from "../../system/own-files.js";
import { groupBy } from "../../values/group-by.js";
import type { Host } from "../host.js";

/** Says whose a state is. It is written before the state, and removed after it. */
interface Label {
  /** The command that made it, which holds a lock of this name for as long as it lives. */
  readonly owner: string;
  readonly file: string;
  /** The place of the file's last run that uses it. A file's states are destroyed from the highest down. */
  readonly rank: number;
  /** The ranks of the states whose outputs its runs read. */
  readonly reads: readonly number[];
  /** Its objects are gone, and only its journal is kept, since a run has failed. */
  readonly isRecord?: boolean;
}

/** The state that the runs of one file share under one key. It is a local state like any other, with its journal. */
export interface TestState extends Label {
  readonly id: string;
  readonly path: string;
}

/** Whether the runs of `reader` have read outputs of `state`, so that its objects may need those of that one. */
export const readsFrom = (reader: TestState, state: TestState): boolean =>
  reader.owner === state.owner && reader.file === state.file && reader.reads.includes(state.rank);

const LABEL_FILE = /^(\w+)\.json$/;
const LOCK_FILE = /^(\w+)\.lock$/;
const UNWRITABLE = "The states of tests cannot be kept; -journal-dir=DIR names another place for them";

/** The folder that holds the states of a module's tests, as one command uses it. */
export class TestStates {
  readonly #folder: string;
  readonly #owner: string;
  readonly #keeper = new LockKeeper();
  readonly #locks = new Map<string, FileLock>();

  constructor(
    private readonly host: Host,
    parent = ".",
  ) {
    this.#folder = resolve(host.directory, parent, TEST_STATES_FOLDER);
    this.#owner = host.newId();
  }

  /** Call it before `create`. From then on other commands leave this one's states alone. */
  async begin(): Promise<void> {
    onDisk(UNWRITABLE, () => makeOwnFolder(this.#folder));
    while (!(await this.#lock(this.#owner)));
  }

  create(place: Pick<Label, "file" | "rank" | "reads">): TestState {
    return this.#label(this.host.newId(), { owner: this.#owner, ...place });
  }

  /** Takes over the states whose commands have ended, in the order in which they are to be destroyed. */
  async claimAbandoned(): Promise<{ readonly abandoned: TestState[]; readonly inUse: TestState[] }> {
    const owners = [
      ...this.#list().map(({ owner }) => owner),
      ...this.#names().flatMap((name) => LOCK_FILE.exec(name)?.[1] ?? []),
    ];
    for (const owner of new Set(owners)) if (owner !== this.#owner) await this.#lock(owner);
    // An owner may have finished between the first listing and the lock.
    const states = this.#list().filter(({ owner }) => owner !== this.#owner);
    const newestFirst = [...groupBy(states.toReversed(), ({ owner, file }) => `${owner} ${file}`).values()];
    const ordered = newestFirst.flatMap((group) => group.sort((a, b) => b.rank - a.rank));
    return {
      abandoned: ordered.filter(({ owner }) => this.#locks.has(owner)),
      inUse: ordered.filter(({ owner }) => !this.#locks.has(owner)),
    };
  }

  /** Keeps a state's journal, and nothing else of it. */
  keepAsRecord({ id, path, ...label }: TestState): void {
    onDisk(UNWRITABLE, () => {
      for (const file of [path, `${path}.backup`]) rmSync(file, { force: true });
    });
    this.#label(id, { ...label, isRecord: true });
  }

  remove({ id, path }: TestState): void {
    onDisk(UNWRITABLE, () => {
      const parts = this.#names().filter((name) => name.includes(`${id}.tfstate`));
      const files = parts.map((name) => join(this.#folder, name)).filter((it) => it !== ownFolderBeside(path));
      for (const file of [...files, ownFolderBeside(path), join(this.#folder, `${id}.json`)])
        rmSync(file, { recursive: true, force: true });
    });
  }

  /** Lets go of the states that were claimed, so that another command can clean them up meanwhile. */
  async releaseClaims(): Promise<void> {
    for (const owner of [...this.#locks.keys()]) if (owner !== this.#owner) await this.#unlock(owner);
  }

  async close(): Promise<void> {
    for (const owner of [...this.#locks.keys()]) await this.#unlock(owner);
    await this.#keeper.close();
  }

  #lockPath(owner: string): string {
    return join(this.#folder, `${owner}.lock`);
  }

  async #lock(owner: string): Promise<boolean> {
    const path = this.#lockPath(owner);
    const lock = await onDiskAsync(UNWRITABLE, () => lockExclusively(this.#keeper, path));
    // Whoever lets go of a lock removes its file, and a lock on a file that is gone keeps nobody out.
    if (lock && existsSync(path)) this.#locks.set(owner, lock);
    else await lock?.release();
    return this.#locks.has(owner);
  }

  async #unlock(owner: string): Promise<void> {
    onDisk(UNWRITABLE, () => rmSync(this.#lockPath(owner), { force: true }));
    await this.#locks.get(owner)?.release();
    this.#locks.delete(owner);
  }

  #stateOf(id: string, label: Label): TestState {
    return { ...label, id, path: join(this.#folder, `${id}.tfstate`) };
  }

  #label(id: string, label: Label): TestState {
    onDisk(UNWRITABLE, () => replaceFile(join(this.#folder, `${id}.json`), JSON.stringify(label)));
    return this.#stateOf(id, label);
  }

  #names(): string[] {
    return onDisk(`Cannot read ${this.#folder}`, () => unlessMissing(() => readdirSync(this.#folder)) ?? []).sort();
  }

  /** Oldest first. */
  #list(): TestState[] {
    return this.#names().flatMap((name) => {
      const [, id] = LABEL_FILE.exec(name) ?? [];
      const path = join(this.#folder, name);
      const text = id && onDisk(`Cannot read ${path}`, () => unlessMissing(() => readFileSync(path, "utf8")));
      return id && text !== undefined ? this.#stateOf(id, parseLabel(text, path)) : [];
    });
  }
}

function parseLabel(text: string, path: string): Label {
  try {
    const label: Label = JSON.parse(text);
    if (/^\w+$/.test(label.owner) && typeof label.file === "string" && Array.isArray(label.reads)) return label;
  } catch {
    // It is reported below.
  }
  const state = path.replace(/json$/, "tfstate");
  const detail = `${path} is damaged. "cairn state list -state=${state}" shows what that test has left. Destroy those objects, and remove the file.`;
  return fail("A test's state cannot be read", detail);
}
