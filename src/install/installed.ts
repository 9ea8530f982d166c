import { BUILT_IN_PROVIDER, type ProviderSource } from "../config/address.js";
import { formatConstraints } from "../config/version.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, fail, warning } from "../syntax/diagnostic.js";
import { onDiskAsync } from "../system/faults.js";
import { accepts, rememberedHash } from "./providers/hashes.js";
import {
  aliasesOf,
  executableIn,
  fullName,
  installedRoot,
  type ProviderName,
  packageDirectory,
  providerName,
  shortName,
} from "./providers/layout.js";
import { LOCK_FILE, type LockEntry, type LockFile, lockOf, readLockFile } from "./providers/lock-file.js";
import { loadSettings } from "./settings/load.js";
import type { WorkingFolders } from "./user-folders.js";
import { allowsLocked } from "./versions.js";

export interface InstalledProvider {
  readonly version: string;
  readonly executable: string;
  /** The host that the lock file names it under. */
  readonly host: string;
  /** The provider comes from `dev_overrides`, so it has no version and no checksum to verify. */
  readonly overridden: boolean;
}

/** Finds each provider that `init` installed, and checks it against the lock file. The built-in one is left out. */
export async function installedProviders(
  options: WorkingFolders & { readonly required: ReadonlyMap<ProviderSource, readonly string[]> },
): Promise<Map<ProviderSource, InstalledProvider>> {
  const installed = new Map<ProviderSource, InstalledProvider>();
  const required = [...options.required].filter(([source]) => source !== BUILT_IN_PROVIDER);
  if (required.length === 0) return installed;
  const problems: Diagnostic[] = [];
  await onDiskAsync("The installed providers cannot be read", async () => {
    const { overrides } = loadSettings(options);
    const lockFile = readLockFile(options.directory);
    for (const [source, constraints] of required) {
      const name = providerName(source);
      const override = overrides.get(source);
      try {
        installed.set(
          source,
          override ? overridden(name, override, lockFile) : await locked(name, constraints, lockFile, options),
        );
      } catch (caught) {
        problems.push(...diagnosticsOf(caught));
      }
    }
  });
  if (problems.length > 0) throw new DiagnosticError(problems);
  return installed;
}

export function overrideWarnings(installed: ReadonlyMap<ProviderSource, InstalledProvider>): Diagnostic[] {
  return [...installed]
    .filter(([, provider]) => provider.overridden)
    .map(([source, { executable }]) =>
      warning(
        `Using a development build of ${shortName(providerName(source))}`,
        `dev_overrides selects ${executable}. Released versions may be unable to read the state that it writes.`,
      ),
    );
}

function overridden(name: ProviderName, directory: string, lockFile: LockFile): InstalledProvider {
  const executable =
    executableIn(directory, name.type) ??
    fail(
      `No development build of ${shortName(name)}`,
      `dev_overrides names ${directory}, which has no file called terraform-provider-${name.type}.`,
    );
  return { version: "0.0.0", executable, host: (lockOf(lockFile, name)?.name ?? name).host, overridden: true };
}

async function locked(
  name: ProviderName,
  constraints: readonly string[],
  lockFile: LockFile,
  { dataDirectory, environment }: WorkingFolders,
): Promise<InstalledProvider> {
  const title = shortName(name);
  const entries = aliasesOf(name).flatMap((alias) => lockFile.locks.get(fullName(alias)) ?? []);
  const folderOf = (lock: LockEntry): string => packageDirectory(installedRoot(dataDirectory), lock.name, lock.version);
  const lock =
    entries.find((entry) => executableIn(folderOf(entry), name.type)) ??
    entries[0] ??
    fail(`Provider ${title} is not installed`, `Run "cairn init": ${LOCK_FILE} selects no version of it.`);
  if (!allowsLocked(constraints, lock.version)) {
    fail(
      `The locked version of ${title} no longer fits`,
      `${LOCK_FILE} selects ${lock.version}, but the configuration asks for "${formatConstraints(constraints)}". Run "cairn init -upgrade".`,
    );
  }
  const executable =
    executableIn(folderOf(lock), name.type) ??
    fail(
      `Provider ${title} is not installed`,
      `Run "cairn init": version ${lock.version} is not in ${installedRoot(dataDirectory)}.`,
    );
  if (lock.hashes.length > 0 && !accepts(lock.hashes, await rememberedHash(folderOf(lock), environment))) {
    fail(
      `The installed ${title} does not match the lock file`,
      `The package in ${folderOf(lock)} has none of the checksums in ${LOCK_FILE}, so it was not started. Run "cairn init" to install it again.`,
    );
  }
  return { version: lock.version, executable, host: lock.name.host, overridden: false };
}
