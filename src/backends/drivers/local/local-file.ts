import { closeSync, existsSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Clock } from "../../../../journal/clock.js";
import { syncFolder, writeSynced } from "../../../../journal/durable-file.js";
import { sha256, sha256OfPieces } from "../../../../journal/row.js";
import { CHANGED_MEANWHILE, type StateFile } from "../../../store/storage.js";
import { putInPlace, readPieces, replaceFile, unlessMissing } from "../../../system/files.js";
import { lockInfoBeside, makeOwnFolder, ownFolderBeside } from "../../../system/own-files.js";
import { followLinks } from "../../journal-files/paths.js";
import { type FileLock, guardFile, isLocked } from "../../locking/file-lock.js";
import { localConflict } from "../../locking/journal-lock.js";
import type { LockConflict, LockInfo } from "../../locking/lock.js";
import type { LockKeeper } from "../../locking/lock-keeper.js";

/** Where a state is written before it is renamed. A kill may leave it there, so it is in the folder that git ignores. */
const draftBeside = (statePath: string, suffix: string): string =>
  join(makeOwnFolder(ownFolderBeside(statePath)), basename(statePath) + suffix);

/** How long a replaced file stays unmarked, so that a reader which opened it just before can finish. */
const REPLACED_GRACE_MILLISECONDS = 200;

/** A state file on this machine, with the lock that keeps Terraform away from it. */
export class LocalFile implements StateFile {
  content: Buffer | undefined;
  readAt = 0;
  readonly #realPath: string;
  readonly #infoPath: string;
  #guard: FileLock | undefined;
  /** The locks on files that exports have replaced, each with what cancels its timer. Releasing one marks its file, for a Terraform that waits on it. */
  readonly #replaced = new Map<FileLock, () => void>();
  /** Whether an empty file stands in for a missing one, only so that it can be locked. */
  #isPlaceholder = false;
  /** The hash of what this run last wrote. */
  #written: string | undefined;

  constructor(
    private readonly keeper: LockKeeper,
    readonly path: string,
    readonly name: string,
    private readonly clock: Clock,
  ) {
    this.#realPath = followLinks(path);
    this.#infoPath = lockInfoBeside(path);
  }

  holder(): LockConflict | undefined {
    return isLocked(this.#realPath) ? localConflict(this.#infoPath) : undefined;
  }

  async lock(info: LockInfo): Promise<LockConflict | undefined> {
    const isMissing = !existsSync(this.#realPath);
    if (isMissing) closeSync(openSync(this.#realPath, "a"));
    this.#guard = await guardFile(this.keeper, this.#realPath);
    if (!this.#guard) return localConflict(this.#infoPath);
    this.#isPlaceholder = isMissing && statSync(this.#realPath).size === 0;
    writeFileSync(this.#infoPath, JSON.stringify(info));
    return undefined;
  }

  async unlock(): Promise<void> {
    try {
      if (this.#isPlaceholder && this.#current()?.length === 0) rmSync(this.#realPath);
      if (this.#guard) rmSync(this.#infoPath, { force: true });
    } catch {
      // A folder that has become read-only keeps these, and they hold no lock.
    }
    await Promise.all([
      ...[...this.#replaced.keys()].map((guard) => this.#releaseReplaced(guard)),
      this.#guard?.release(),
    ]);
    this.#guard = undefined;
    this.#isPlaceholder = false;
  }

  /** Whoever holds the lock on a missing file has put an empty one there, so `isHeldByAnother` tells that from damage. */
  read(isHeldByAnother: () => boolean): void {
    this.readAt = this.clock.now();
    this.content = this.#current();
    if (this.content?.length === 0 && (this.#isPlaceholder || isHeldByAnother())) this.content = undefined;
  }

  async write(pieces: Iterable<string>): Promise<void> {
    const existing = unlessMissing(() => statSync(this.#realPath));
    const mode = existing && existing.mode & 0o777;
    // The lock's holder reuses the draft that a kill has left. Any other run must not write into the holder's.
    const draft = draftBeside(this.#realPath, this.#guard ? ".partial" : `.partial-${process.pid}`);
    let guard: FileLock | undefined;
    let hash: string;
    try {
      writeSynced(draft, pieces, mode);
      hash = sha256OfPieces(readPieces(draft));
      // A lock belongs to the file and not to its name, so the new file is locked before it takes the name.
      guard = this.#guard && !this.keeper.loss ? await guardFile(this.keeper, draft) : undefined;
      this.#refuseIfChanged();
      if (this.#written === undefined && this.content?.length) {
        replaceFile(`${this.path}.backup`, this.content, mode, draftBeside(this.path, ".backup.partial"));
      }
      if (putInPlace(draft, this.#realPath, pieces) === "overwritten") {
        await guard?.release();
        guard = undefined;
      }
    } catch (caught) {
      await guard?.release();
      rmSync(draft, { force: true });
      throw caught;
    }
    this.#written = hash;
    this.#isPlaceholder = false;
    if (guard && this.#guard) {
      const old = this.#guard;
      this.#replaced.set(
        old,
        this.clock.after(REPLACED_GRACE_MILLISECONDS, () => this.#releaseReplaced(old), { isBackground: true }),
      );
      this.#guard = guard;
    }
    syncFolder(dirname(this.#realPath));
  }

  #releaseReplaced(guard: FileLock): Promise<void> {
    this.#replaced.get(guard)?.();
    this.#replaced.delete(guard);
    return guard.release();
  }

  #current(): Buffer | undefined {
    return unlessMissing(() => readFileSync(this.#realPath));
  }

  /** Locks are only advice: an editor, or a run with `-lock=false`, writes all the same. */
  #refuseIfChanged(): void {
    const current = unlessMissing(() => sha256OfPieces(readPieces(this.#realPath)));
    if (current === undefined || current === sha256("")) return;
    if (current !== (this.#written ?? sha256(this.content ?? ""))) throw new Error(CHANGED_MEANWHILE);
  }
}
