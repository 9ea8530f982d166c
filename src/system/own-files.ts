import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { replaceFile, unlessMissing } from "./files.js";

/** It makes git pass over the whole folder, itself included, and tells such a folder from a user's of the same name. */
const IGNORE_FILE = ".gitignore";
const IGNORE_TEXT = "# cairn's journal holds secrets.\n*\n";

/** A journal, or a file that belongs to one, which has not been moved into an own folder yet. */
const LOOSE_JOURNAL_FILE = /\.tfstate(\.[0-9a-f]{12})?\.journal($|[.-])/;

/** For what belongs to a local state. Patterns such as `terraform.tfstate*` that leave out the state match it too. */
export const ownFolderBeside = (statePath: string): string => `${statePath}.cairn`;

export const ownFolderIn = (dataDirectory: string): string => join(dataDirectory, "cairn");

/** Where Terraform says who holds the lock on a local state. */
export const lockInfoBeside = (statePath: string): string =>
  join(dirname(statePath), `.${basename(statePath)}.lock.info`);

export const isOwnFolder = (path: string): boolean =>
  /(^|\.)cairn$/.test(basename(path)) &&
  unlessMissing(() => readFileSync(join(path, IGNORE_FILE), "utf8")) === IGNORE_TEXT;

/** Call it before anything is put into the folder. */
export function makeOwnFolder(path: string): string {
  const temporary = join(path, `${IGNORE_FILE}.${process.pid}`);
  if (!isOwnFolder(path)) replaceFile(join(path, IGNORE_FILE), IGNORE_TEXT, undefined, temporary);
  return path;
}

const realPathOf = (path: string): string => unlessMissing(() => realpathSync.native(path)) ?? path;

/** The lock's record and the empty stand-in for a missing state are there during an apply, and not during its plan. */
function isPartOfLock(path: string): boolean {
  const [, stateName] = /^\.(.+)\.lock\.info$/.exec(basename(path)) ?? [];
  const state = stateName === undefined ? path : join(dirname(path), stateName);
  if (!existsSync(ownFolderBeside(realPathOf(state)))) return false;
  return stateName !== undefined || statSync(path, { throwIfNoEntry: false })?.size === 0;
}

/** Whether a file is one that cairn keeps for itself, or a link to one. */
export function isOwnFile(path: string): boolean {
  const real = realPathOf(path);
  return isOwnFolder(dirname(real)) || LOOSE_JOURNAL_FILE.test(basename(real)) || isPartOfLock(path);
}
