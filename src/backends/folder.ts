import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Shelf } from "../store/storage.js";
import { onDisk } from "../system/faults.js";
import { replaceFile, unlessMissing } from "../system/files.js";
import { makeOwnFolder } from "../system/own-files.js";

/** Private files whose names begin like the journal's. */
export function folderShelf(journalPath: string): Shelf {
  const prefix = `${basename(journalPath)}.`;
  const pathOf = (name: string): string => `${journalPath}.${name}`;
  const read = (name: string): string | undefined => unlessMissing(() => readFileSync(pathOf(name), "utf8"));
  return {
    list: async () =>
      (unlessMissing(() => readdirSync(dirname(journalPath))) ?? [])
        .filter((name) => name.startsWith(prefix))
        .map((name) => name.slice(prefix.length)),
    get: async (name) => onDisk("A file beside the journal cannot be read", () => read(name)),
    put: async (name, text) => replaceFile(pathOf(name), text, 0o600),
    remove: async (name) => rmSync(pathOf(name), { force: true }),
  };
}

/** Tries the journal's folder, then a temporary one. It never replaces an earlier rescue. */
export function rescueState(journalPath: string, text: string): string | undefined {
  for (const folder of [() => makeOwnFolder(dirname(journalPath)), () => mkdtempSync(join(tmpdir(), "cairn-"))]) {
    try {
      const path = join(folder(), "errored.tfstate");
      if (existsSync(path)) continue;
      replaceFile(path, text, 0o600);
      return path;
    } catch {
      // The outcomes are printed in any case.
    }
  }
  return undefined;
}

export const readProviderLock = (directory: string): string | undefined =>
  onDisk("The provider lock file cannot be read", () =>
    unlessMissing(() => readFileSync(join(directory, ".terraform.lock.hcl"), "utf8")),
  );
