import { BUILT_IN_PROVIDER, OPENTOFU_HOST, type ProviderSource } from "../../config/address.js";
import type { ModuleNode } from "../../config/module.js";
import { requiredProviders } from "../../config/provider-resolution.js";
import { allModules } from "../../config/tree.js";
import type { State } from "../../state/state.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, fail, warning } from "../../syntax/diagnostic.js";
import type { Installation } from "../installation.js";
import { aliasesOf, fullName, providerName, shortName } from "./layout.js";
import { LOCK_FILE, type LockEntry, lockOf, readLockFile, writeLockFile } from "./lock-file.js";
import { type ProviderOptions, selectProvider } from "./select.js";

export interface ProviderNeeds {
  /** With the version constraints of each. */
  readonly required: ReadonlyMap<ProviderSource, readonly string[]>;
  /** The public host that the state or the configuration names a provider under. */
  readonly hosts: ReadonlyMap<ProviderSource, string>;
  /** False where the state was not read, so that a locked provider may be needed without being listed. */
  readonly complete: boolean;
}

export function providerNeeds(root: ModuleNode, state: State | undefined): ProviderNeeds {
  const required = new Map(requiredProviders(root));
  const hosts = new Map<ProviderSource, string>();
  for (const { source, writtenHost } of allModules(root).flatMap(({ module }) => [...module.requirements.values()])) {
    if (writtenHost) hosts.set(source, writtenHost);
  }
  for (const { provider } of [...(state?.objects.values() ?? []), ...(state?.doubts.values() ?? [])]) {
    if (!required.has(provider.source)) required.set(provider.source, []);
  }
  for (const source of state?.openTofuProviders ?? []) hosts.set(source, OPENTOFU_HOST);
  return { required, hosts, complete: state !== undefined };
}

/** Installs the providers, then brings the lock file up to date. If any of them fails, the file stays as it was. */
export async function installProviders(
  needs: ProviderNeeds,
  installation: Installation,
  options: ProviderOptions,
): Promise<void> {
  const { directory, settings, progress } = installation;
  const lockFile = readLockFile(directory);
  const sources = [...needs.required.keys()].filter((source) => source !== BUILT_IN_PROVIDER).sort();
  const needed = new Set(sources.flatMap((source) => aliasesOf(providerName(source)).map(fullName)));
  const locks = new Map([...lockFile.locks].filter(([name]) => needed.has(name) || !needs.complete));
  const problems: Diagnostic[] = [];
  for (const source of sources) {
    const named = providerName(source);
    if (settings.overrides.has(source)) {
      progress.warn(
        warning(`${shortName(named)} was not installed`, "dev_overrides selects a development build of it."),
      );
      continue;
    }
    const preferred = { ...named, host: needs.hosts.get(source) ?? named.host };
    const locked = lockOf(lockFile, named);
    try {
      const lock = await selectProvider(
        locked?.name ?? preferred,
        needs.required.get(source) ?? [],
        locked,
        installation,
        options,
      );
      locks.set(fullName(lock.name), lock);
    } catch (caught) {
      problems.push(...diagnosticsOf(caught));
    }
  }
  if (problems.length > 0) throw new DiagnosticError(problems);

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
