import { type Clock, systemClock } from "../../../../journal/clock.js";
import { type Database, memoryDatabase } from "../../../../journal/database.js";
import { type Encryption, NO_ENCRYPTION } from "../../../../journal/encryption.js";
import { Journal } from "../../../../journal/journal.js";
import type { Row } from "../../../../journal/row.js";
import { storedStateIn } from "../../../store/encrypted-storage.js";
import { openStore } from "../../../store/open-store.js";
import { CHANGED_MEANWHILE, type Storage } from "../../../store/storage.js";
import type { Backend } from "../../../store/store.js";
import { fail } from "../../../syntax/diagnostic.js";
import { waitForLock } from "../../locking/lock.js";
import { checkDeletable, checkWorkspaceName, DEFAULT_WORKSPACE, withDefaultFirst } from "../../workspace.js";

/** Something that is about to become durable. */
export type MemoryWrite =
  | { readonly kind: "commit"; readonly events: readonly Pick<Row, "run" | "name" | "node" | "from" | "to">[] }
  | { readonly kind: "export" | "side file" };

export interface MemoryOptions {
  readonly clock?: Clock;
  readonly encryption?: Encryption;
  /** Throwing here fails that one write, as a full disk would. Calling `crash` here loses it. */
  readonly beforeWrite?: (write: MemoryWrite) => void;
}

export interface MemoryBackend extends Backend {
  /** The exported state files by workspace. Change one to play another tool. */
  readonly files: Map<string, string>;
  /** As if the process were killed: the open stores can write nothing more, and their locks are free. */
  crash(): void;
}

interface Workspace {
  readonly database: Database;
  readonly sideFiles: Map<string, string>;
  holder?: object;
}

/** The store and journal of every other backend, over memory alone. */
export function memoryBackend(options: MemoryOptions = {}): MemoryBackend {
  const { clock = systemClock, encryption = NO_ENCRYPTION, beforeWrite } = options;
  const workspaces = new Map<string, Workspace>();
  const files = new Map<string, string>();
  let crashes = 0;
  let lineages = 0;

  const workspaceOf = (name: string): Workspace => {
    const workspace = workspaces.get(checkWorkspaceName(name)) ?? { database: memoryDatabase(), sideFiles: new Map() };
    workspaces.set(name, workspace);
    return workspace;
  };
  const contentOf = (name: string): Buffer | undefined => {
    const text = files.get(name);
    return text === undefined ? undefined : Buffer.from(text);
  };

  function storageOf(name: string, holder: object): Storage {
    const workspace = workspaceOf(name);
    const { database, sideFiles } = workspace;
    const life = crashes;
    const admit = (write: MemoryWrite): void => {
      if (life === crashes) beforeWrite?.(write);
      if (life !== crashes) throw new Error("the process has crashed");
    };
    const write = async (kind: "export" | "side file", change: () => unknown): Promise<void> => {
      admit({ kind });
      change();
    };
    let expected = files.get(name);
    const replaceFile = (text: string): void => {
      const current = files.get(name);
      if (current && current !== expected) throw new Error(CHANGED_MEANWHILE);
      files.set(name, text);
      expected = text;
    };
    return {
      journal: new Journal(database, {
        clock,
        encryption,
        beforeCommit: (events) => admit({ kind: "commit", events }),
      }),
      journalName: "the journal in memory",
      file: {
        name: "the state in memory",
        content: contentOf(name),
        readAt: clock.now(),
        write: (pieces) => write("export", () => replaceFile([...pieces].join(""))),
      },
      sideFiles: {
        list: async () => [...sideFiles.keys()],
        get: async (key) => sideFiles.get(key),
        put: (key, text) => write("side file", () => sideFiles.set(key, text)),
        remove: (key) => write("side file", () => sideFiles.delete(key)),
      },
      newLineage: () => `lineage-${++lineages}`,
      rescue: () => undefined,
      async close() {
        if (workspace.holder === holder) workspace.holder = undefined;
      },
    };
  }

  return {
    files,
    crash() {
      crashes++;
      for (const workspace of workspaces.values()) workspace.holder = undefined;
    },
    async open(name, opening) {
      const workspace = workspaceOf(name);
      const holder = {};
      if (opening.access !== "read" && opening.lock !== false) {
        await waitForLock("the state in memory", opening, clock, () => {
          if (workspace.holder) return { holder: {}, advice: "It ends when its store is closed." };
          if (opening.access === "write") workspace.holder = holder;
          return undefined;
        });
      }
      return openStore(storageOf(name, holder), opening);
    },
    listWorkspaces: async () => withDefaultFirst([DEFAULT_WORKSPACE, ...workspaces.keys()]),
    async createWorkspace(name) {
      workspaceOf(name);
    },
    async deleteWorkspace(name) {
      checkDeletable(name);
      workspaces.delete(name);
      files.delete(name);
    },
    readState: async (name) => storedStateIn(contentOf(name), "the state in memory", encryption),
    forceUnlock: async () => fail("A state in memory cannot be unlocked by force"),
  };
}
