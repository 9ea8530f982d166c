import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { replaceFile, unlessMissing } from "./files.js";

/** Each of cairn's own folders has this file. It hides the folder from git, and tells it from a user's of that name. */
const IGNORE_FILE = ".gitignore";
const IGNORE_TEXT = "# cairn's journal holds secrets.\n*\n";

/** A journal, or a file that belongs to one, which has not been moved into an own folder yet. */
const LOOSE_JOURNAL_FILE = /\.tfstate(\.[0-9a-f]{12})?\.journal($|[.-])/;

/** The folder of a local state's journal. Ignore patterns such as `terraform.tfstate*` match it too. */
export const ownFolderBeside = (statePath: string): string => `${statePath}.cairn`;

/** Holds the states of a module's tests. It lies outside the data folder, which people delete without a thought. */
export const TEST_STATES_FOLDER = ".tftest.cairn";

export const isTestState = (statePath: string): boolean => basename(dirname(statePath)) === TEST_STATES_FOLDER;

export const ownFolderIn = (dataDirectory: string): string => join(dataDirectory, "cairn");

/** Where Terraform says who holds the lock on a local state. */
export const lockInfoBeside = (statePath: string): string =>
  join(dirname(statePath), `.${basename(statePath)}.lock.info`);

export const isOwnFolder = (path: string): boolean =>
  /(^|\.)cairn$/.test(basename(path)) &&
  unlessMissing(() => readFileSync(join(path, IGNORE_FILE), "utf8")) === IGNORE_TEXT;

/** Creates one of cairn's own folders. Call it before writing there, so that git never sees a secret. */
export function makeOwnFolder(path: string): string {
  const temporary = join(path, `${IGNORE_FILE}.${process.pid}`);
  if (!isOwnFolder(path)) replaceFile(join(path, IGNORE_FILE), IGNORE_TEXT, undefined, temporary);
  return path;
}

const realPathOf = (path: string): string => unlessMissing(() => realpathSync.native(path)) ?? path;

/**
 * Whether a file exists only while a local state is locked: the lock's record, or the empty stand-in for a missing
 * state. Such files are there during an apply, but were not during its plan.
 */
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
