import { readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { unlessMissing } from "../../system/files.js";
import { makeOwnFolder } from "../../system/own-files.js";
import { type FileLock, isLocked, lockExclusively } from "./file-lock.js";
import { type LockConflict, type LockInfo, parseLockInfo } from "./lock.js";
import type { LockKeeper } from "./lock-keeper.js";

export const localConflict = (infoPath: string): LockConflict => ({
  holder: parseLockInfo(unlessMissing(() => readFileSync(infoPath, "utf8"))),
  advice: "A local lock ends with its process, so it never needs to be forced.",
});

/** Keeps a second cairn from changing things through one journal file, whatever lock its backend has. */
export class JournalLock {
  /** The lock's id, while it is ours. */
  id: string | undefined;
  readonly #path: string;
  readonly #infoPath: string;
  #held: FileLock | undefined;

  constructor(
    private readonly keeper: LockKeeper,
    journalPath: string,
  ) {
    this.#path = `${journalPath}-lock`;
    this.#infoPath = `${this.#path}.info`;
  }

  holder(): LockConflict | undefined {
    return isLocked(this.#path) ? localConflict(this.#infoPath) : undefined;
  }

  async acquire(info: LockInfo): Promise<LockConflict | undefined> {
    makeOwnFolder(dirname(this.#path));
    this.#held = await lockExclusively(this.keeper, this.#path);
    if (!this.#held) return localConflict(this.#infoPath);
    writeFileSync(this.#infoPath, JSON.stringify(info));
    this.id = info.ID;
    return undefined;
  }

  async release(): Promise<void> {
    await this.#held?.release();
    this.#held = this.id = undefined;
  }
}
