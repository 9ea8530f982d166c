import { randomUUID } from "node:crypto";
import { formatStateFile } from "../../state/file.js";
import { State } from "../../state/state.js";
import { openStore } from "../../store/open-store.js";
import { stateIn } from "../../store/reconcile.js";
import type { Storage } from "../../store/storage.js";
import type { Backend, OpenOptions } from "../../store/store.js";
import { DiagnosticError, diagnosticsOf, error, fail } from "../../syntax/diagnostic.js";
import { newLockInfo, waitForLock } from "../lock.js";
import { checkDeletable, checkWorkspaceName, withDefaultFirst } from "../workspace.js";
import { eraseJournal, type Folders, storageAt } from "./journals.js";
import type { Service, Site } from "./service.js";
import { readVouchedState, stateFileOf } from "./state-file.js";

function lossOf({ lock, name }: Site): DiagnosticError | undefined {
  const detail = `The lock on ${name} is gone: ${lock.loss}. Nothing new was started after that. Run "cairn status".`;
  return lock.loss === undefined ? undefined : new DiagnosticError([error("The lock has been lost", detail)]);
}

async function openStorage(
  folders: Folders,
  service: Service,
  workspace: string,
  options: OpenOptions,
): Promise<Storage> {
  let site: Site | undefined;
  // A lock that cannot be released lapses, or is named by the next run that meets it.
  const disconnect = async (): Promise<void> => {
    await site?.lock.release().catch(diagnosticsOf);
    await service.close();
  };
  try {
    const opened = await service.site(checkWorkspaceName(workspace));
    site = opened;
    if (options.lock !== false && options.access !== "read") {
      const info = newLockInfo(options.operation, opened.name);
      const attempt = options.access === "write" ? () => opened.lock.acquire(info) : () => opened.lock.holder();
      await waitForLock(opened.name, options, attempt);
    }
    const warnings = (options.access === "write" && (await opened.prepare?.())) || [];
    const storage = await storageAt(folders, opened, options, () => stateFileOf(opened, options));
    return {
      ...storage,
      warnings: [...warnings, ...(storage.warnings ?? [])],
      lost: () => lossOf(opened) ?? storage.lost?.(),
      close: () => storage.close().finally(disconnect),
    };
  } catch (caught) {
    await disconnect();
    throw caught;
  }
}

/** States in a remote store. Each use makes its own connection, so that none keeps the process alive. */
export function remoteBackend(folders: Folders, connect: () => Promise<Service>): Backend {
  async function connected<Result>(use: (service: Service) => Promise<Result>): Promise<Result> {
    const service = await connect();
    try {
      return await use(service);
    } finally {
      await service.close();
    }
  }
  const atSite = <Result>(workspace: string, use: (site: Site) => Promise<Result>): Promise<Result> =>
    connected(async (service) => use(await service.site(checkWorkspaceName(workspace))));

  return {
    open: async (workspace, options) =>
      openStore(await openStorage(folders, await connect(), workspace, options), options),
    listWorkspaces: () => connected(async (service) => withDefaultFirst(await service.workspaces())),
    createWorkspace: (name) =>
      atSite(name, async (site) => {
        const empty = Object.assign(new State(), { lineage: randomUUID(), serial: 1 });
        if ((await site.write(formatStateFile(empty), undefined)) === undefined) {
          fail("The workspace exists already", `There is a state at ${site.name}.`);
        }
      }),
    deleteWorkspace: (name) =>
      atSite(name, async (site) => {
        checkDeletable(name);
        await eraseJournal(folders, site);
        await site.remove();
      }),
    readState: (workspace) =>
      atSite(workspace, async (site) => stateIn((await readVouchedState(site))?.content, site.name)),
    forceUnlock: (workspace, id) => atSite(workspace, (site) => site.lock.force(id)),
  };
}
