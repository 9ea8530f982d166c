import { BUILT_IN_PROVIDER, OPENTOFU_HOST, type ProviderSource } from "../../config/address.js";
import type { Configuration, ModuleNode } from "../../config/module.js";
import { requiredProviders } from "../../config/provider-resolution.js";
import { allModules } from "../../config/tree.js";
import type { State } from "../../state/state.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf } from "../../syntax/diagnostic.js";
import { type ProviderName, providerName } from "./layout.js";
import { type LockEntry, type LockFile, lockOf } from "./lock-file.js";

export interface ProviderNeeds {
  /** With the version constraints of each. */
  readonly required: ReadonlyMap<ProviderSource, readonly string[]>;
  /** The public host that the state or the configuration names a provider under. */
  readonly hosts: ReadonlyMap<ProviderSource, string>;
  /** False where the state was not read, so that a locked provider may be needed without being listed. */
  readonly complete: boolean;
}

/** `ofTests` are the modules that the runs of test files name. */
export function providerNeeds(
  root: ModuleNode,
  state: State | undefined,
  ofTests: Iterable<Configuration> = [],
): ProviderNeeds {
  const roots = [root, ...Array.from(ofTests, (it) => it.root)];
  const required = requiredProviders(...roots);
  const hosts = new Map<ProviderSource, string>();
  for (const { source, writtenHost } of roots
    .flatMap(allModules)
    .flatMap(({ module }) => [...module.requirements.values()])) {
    if (writtenHost) hosts.set(source, writtenHost);
  }
  for (const { provider } of [...(state?.objects.values() ?? []), ...(state?.doubts.values() ?? [])]) {
    if (!required.has(provider.source)) required.set(provider.source, []);
  }
  for (const source of state?.openTofuProviders ?? []) hosts.set(source, OPENTOFU_HOST);
  return { required, hosts, complete: state !== undefined };
}

export interface NeededProvider {
  readonly source: ProviderSource;
  /** Under the host that the lock file has for it, or is to have. */
  readonly name: ProviderName;
  readonly constraints: readonly string[];
  readonly locked?: LockEntry;
}

/** Works on each provider but the built-in one. It goes on after a failure, and reports all of them at the end. */
export async function forEachNeeded(
  { required, hosts }: ProviderNeeds,
  lockFile: Pick<LockFile, "locks">,
  work: (provider: NeededProvider) => Promise<void>,
): Promise<void> {
  const problems: Diagnostic[] = [];
  for (const source of [...required.keys()].filter((it) => it !== BUILT_IN_PROVIDER).sort()) {
    const named = providerName(source);
    const locked = lockOf(lockFile, named);
    const name = locked?.name ?? { ...named, host: hosts.get(source) ?? named.host };
    try {
      await work({ source, name, constraints: required.get(source) ?? [], locked });
    } catch (caught) {
      problems.push(...diagnosticsOf(caught));
    }
  }
  if (problems.length > 0) throw new DiagnosticError(problems);
}
