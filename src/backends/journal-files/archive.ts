import { existsSync, lstatSync } from "node:fs";
import { resolve } from "node:path";
import { copyJournal } from "../../../journal/copy.js";
import type { Journal } from "../../../journal/journal.js";
import { formatStateFile } from "../../state/file-writer.js";
import { stateAt } from "../../state/history.js";
import { openStore } from "../../store/open-store.js";
import type { Storage } from "../../store/storage.js";
import type { Backend } from "../../store/store.js";
import { fail } from "../../syntax/diagnostic.js";
import { onDisk } from "../../system/faults.js";
import { DEFAULT_WORKSPACE } from "../workspace.js";
import { type JournalHost, openJournalFile } from "./open.js";

export function refuseTakenArchive(path: string): void {
  if (onDisk("The archive cannot be written", () => lstatSync(path, { throwIfNoEntry: false }))) {
    fail("The archive exists already", `${path} may be all that is left of earlier runs. Choose another name.`);
  }
}

/** Copies the whole journal, the runs that stay included: one may hold the checkpoint that the oldest verifies by. */
export function writeArchive(journal: Journal, path: string): void {
  refuseTakenArchive(path);
  onDisk("The archive cannot be written", () => copyJournal(journal.tables.database, path));
}

/** For reading a journal file that has no state file, such as an archive or a copy that was set aside. */
export function archiveBackend(host: JournalHost, name: string): Backend {
  const path = resolve(host.directory, name);
  const refuse = (): never => fail("An archive cannot be changed");
  const open: Backend["open"] = async (_workspace, options) => {
    if (options.access !== "read") refuse();
    if (!existsSync(path)) fail("There is no such journal", `${name} does not exist.`);
    const journal = openJournalFile({ path, name, consequence: "", isLoose: true }, "read", host);
    const storage: Storage = {
      journal,
      journalName: name,
      file: {
        name,
        readAt: 0,
        get content() {
          const text = formatStateFile(stateAt(journal, Number.MAX_SAFE_INTEGER));
          return Buffer.from(host.encryption.state.encrypt(text));
        },
        write: refuse,
      },
      sideFiles: { list: async () => [], get: async () => undefined, put: refuse, remove: refuse },
      newLineage: refuse,
      rescue: refuse,
      close: async () => void journal.tables.database.close(),
    };
    return openStore(storage, options);
  };
  return {
    open,
    listWorkspaces: async () => [DEFAULT_WORKSPACE],
    readState: async () => undefined,
    createWorkspace: async () => refuse(),
    deleteWorkspace: async () => refuse(),
    forceUnlock: async () => refuse(),
  };
}
