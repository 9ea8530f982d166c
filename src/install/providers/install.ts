import { reattachedProviders } from "../../providers/plugin/reattachment.js";
import { fail, warning } from "../../syntax/diagnostic.js";
import type { Installation } from "../installation.js";
import { aliasesOf, fullName, providerName, shortName } from "./layout.js";
import { LOCK_FILE, type LockEntry, readLockFile, writeLockFile } from "./lock-file.js";
import { forEachNeeded, type ProviderNeeds } from "./needs.js";
import { type ProviderOptions, selectProvider } from "./select.js";

/** Installs the providers, then brings the lock file up to date. If any of them fails, the file stays as it was. */
export async function installProviders(
  needs: ProviderNeeds,
  installation: Installation,
  options: ProviderOptions,
): Promise<void> {
  const { directory, settings, progress } = installation;
  const lockFile = readLockFile(directory);
  const needed = new Set([...needs.required.keys()].flatMap((source) => aliasesOf(providerName(source)).map(fullName)));
  const locks = new Map([...lockFile.locks].filter(([name]) => needed.has(name) || !needs.complete));
  const reattached = reattachedProviders(installation.environment);
  await forEachNeeded(needs, lockFile, async (provider) => {
    const passOver = (reason: string): void =>
      progress.warn(warning(`${shortName(provider.name)} was not installed`, reason));
    if (reattached.has(provider.source)) return passOver("TF_REATTACH_PROVIDERS names a running process of it.");
    if (settings.overrides.has(provider.source)) return passOver("dev_overrides selects a development build of it.");
    const lock = await selectProvider(provider, installation, options);
    locks.set(fullName(lock.name), lock);
  });

  const changes = changesBetween(lockFile.locks, locks);
  if (changes.length === 0) return;
  const listed = changes.map(({ text }) => `- ${text}`).join("\n");
  if (options.lockMode !== "readonly") {
    writeLockFile(directory, { ...lockFile, locks });
    progress.say(`\nWrote ${LOCK_FILE}. Review these changes and commit them:\n${listed}`);
    return;
  }
  const detail = `-lockfile=readonly kept these changes out of ${LOCK_FILE}. Run "cairn init" without it to make them.\n${listed}`;
  if (changes.some(({ essential }) => essential)) fail("The lock file is out of date", detail);
  progress.warn(warning("The lock file was not updated", detail));
}

/**
 * The changes that call for writing the lock file; new constraints alone do not. Under `-lockfile=readonly` an
 * essential change is an error, and any other a warning.
 */
function changesBetween(
  before: ReadonlyMap<string, LockEntry>,
  after: ReadonlyMap<string, LockEntry>,
): { text: string; essential: boolean }[] {
  const removed = [...before].filter(([key]) => !after.has(key));
  const changed = [...after].flatMap(([key, { name, version, hashes }]) => {
    const [old, title] = [before.get(key), shortName(name)];
    if (!old) return { text: `${title} ${version} added`, essential: true };
    if (old.version !== version) return { text: `${title} changed from ${old.version} to ${version}`, essential: true };
    const grown = hashes.some((hash) => !old.hashes.includes(hash));
    return grown ? { text: `${title} ${version} has more checksums`, essential: false } : [];
  });
  return [
    ...changed,
    ...removed.map(([, { name }]) => ({ text: `${shortName(name)} removed, as nothing needs it`, essential: true })),
  ];
}
