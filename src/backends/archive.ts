import { existsSync, lstatSync } from "node:fs";
import { copyJournal } from "../../journal/copy.js";
import type { Journal } from "../../journal/journal.js";
import { formatStateFile } from "../state/file.js";
import { stateAt } from "../state/history.js";
import { openStore } from "../store/open-store.js";
import type { Storage } from "../store/storage.js";
import type { Backend } from "../store/store.js";
import { fail } from "../syntax/diagnostic.js";
import { onDisk } from "../system/faults.js";
import { memoryBackend } from "./drivers/memory/memory.js";
import { openJournalFile } from "./journal-file.js";

export function refuseTakenArchive(path: string): void {
  if (onDisk("The archive cannot be written", () => lstatSync(path, { throwIfNoEntry: false }))) {
    fail("The archive exists already", `${path} may be all that is left of earlier runs. Choose another name.`);
  }
}

/** It holds the runs that stay too: one of them may have the checkpoint without which the oldest does not verify. */
export function writeArchive(journal: Journal, path: string): void {
  refuseTakenArchive(path);
  onDisk("The archive cannot be written", () => copyJournal(journal.tables.database, path));
}

/** For reading a journal file that has no state file, such as an archive or a copy that was set aside. */
export function archiveBackend(path: string, name: string): Backend {
  const refuse = (): never => fail("An archive cannot be changed");
  const open: Backend["open"] = async (_workspace, options) => {
    if (options.access !== "read") refuse();
    if (!existsSync(path)) fail("There is no such journal", `${name} does not exist.`);
    const journal = openJournalFile({ path, name, consequence: "", isLoose: true }, "read");
    const storage: Storage = {
      journal,
      journalName: name,
      file: {
        name,
        readAt: 0,
        get content() {
          return Buffer.from(formatStateFile(stateAt(journal, Number.MAX_SAFE_INTEGER)));
        },
        write: refuse,
      },
      shelf: { list: async () => [], get: async () => undefined, put: refuse, remove: refuse },
      newLineage: refuse,
      rescue: refuse,
      close: async () => void journal.tables.database.close(),
    };
    return openStore(storage, options);
  };
  return { ...memoryBackend(), open };
}
