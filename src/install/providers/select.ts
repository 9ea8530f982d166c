import { OPENTOFU_HOST, TERRAFORM_HOST } from "../../config/address.js";
import { formatConstraints } from "../../config/version.js";
import { type Diagnostic, fail, warning } from "../../syntax/diagnostic.js";
import { isDirectory } from "../files.js";
import type { Installation } from "../installation.js";
import { allowsLocked, allowsProvider, isVersion, newestVersion } from "../versions.js";
import { rememberedHash } from "./hashes.js";
import { executableIn, installedRoot, PLATFORM, type ProviderName, packageDirectory, shortName } from "./layout.js";
import { LOCK_FILE, type LockEntry } from "./lock-file.js";
import { filesystemMirror } from "./mirrors.js";
import type { PackageOffer, ProviderOrigin } from "./origin.js";
import { installPackage, type WantedPackage } from "./package.js";
import { originsOf } from "./routing.js";

export interface ProviderOptions {
  readonly pluginDirectories: readonly string[];
  readonly upgrade: boolean;
  /** "extend" lets a registry's signed build of a locked version join the builds that the lock file knows. */
  readonly lockMode?: "readonly" | "extend";
}

/** Installs one provider, and gives its entry for the lock file. */
export async function selectProvider(
  name: ProviderName,
  constraints: readonly string[],
  locked: LockEntry | undefined,
  installation: Installation,
  options: ProviderOptions,
): Promise<LockEntry> {
  const origins = originsOf(name, installation, options.pluginDirectories);
  const version =
    locked && !options.upgrade ? keptVersion(locked, constraints) : await newest(name, constraints, origins);
  const wanted = { name, version, allowedHashes: locked?.version === version ? locked.hashes : [] };
  let found: readonly string[] = [];
  if (!(await isInstalled(wanted, installation))) {
    found = (await fromCache(wanted, installation)) ?? (await fromOrigins(wanted, origins, installation, options));
  }
  const hashes = [...new Set([...wanted.allowedHashes, ...found])];
  return { name, version, constraints: formatConstraints(constraints), hashes };
}

function keptVersion({ name, version }: LockEntry, constraints: readonly string[]): string {
  if (allowsLocked(constraints, version)) return version;
  return fail(
    `The locked version of ${shortName(name)} no longer fits`,
    `${LOCK_FILE} selects ${version}, but the configuration asks for "${formatConstraints(constraints)}". Run "cairn init -upgrade" to select another.`,
  );
}

const searched = (origins: readonly ProviderOrigin[]): string =>
  origins.length > 0
    ? `cairn looked in ${origins.map(({ title }) => title).join(" and ")}.`
    : "No method in the CLI configuration's provider_installation block includes it.";

async function newest(
  name: ProviderName,
  constraints: readonly string[],
  origins: readonly ProviderOrigin[],
): Promise<string> {
  const versions: string[] = [];
  for (const origin of origins) versions.push(...(await origin.versions(name)).filter(isVersion));
  const chosen = newestVersion(versions, (version) => allowsProvider(constraints, version));
  if (chosen) return chosen;
  const latest = newestVersion(versions, () => true);
  if (!latest) {
    const implied = ` A provider that a module does not list in required_providers is taken to be hashicorp/${name.type}.`;
    fail(
      `Provider ${shortName(name)} was not found`,
      searched(origins) + (name.namespace === "hashicorp" ? implied : ""),
    );
  }
  return fail(
    `No version of ${shortName(name)} fits`,
    `The configuration asks for "${formatConstraints(constraints) || "any release"}", and the newest is ${latest}. ${searched(origins)}`,
  );
}

async function isInstalled(
  { name, version, allowedHashes }: WantedPackage,
  installation: Installation,
): Promise<boolean> {
  const directory = packageDirectory(installedRoot(installation.dataDirectory), name, version);
  if (allowedHashes.length === 0 || !executableIn(directory, name.type)) return false;
  if (!allowedHashes.includes(await rememberedHash(directory, installation.environment))) return false;
  installation.progress.say(`- ${shortName(name)} ${version} is already installed`);
  return true;
}

/** Installs from the plugin cache. Nothing signs the cache, so it serves only packages that the lock file knows. */
async function fromCache(wanted: WantedPackage, installation: Installation): Promise<string[] | undefined> {
  const { pluginCache, cacheMayBreakLockFile } = installation.settings;
  if (!pluginCache || !isDirectory(pluginCache)) return undefined;
  if (wanted.allowedHashes.length === 0 && !cacheMayBreakLockFile) return undefined;
  for (const offer of await filesystemMirror(pluginCache).offers(wanted.name, wanted.version)) {
    const hash = await installPackage(offer, wanted, installation);
    if (!hash) continue;
    installation.progress.say(`- Installed ${shortName(wanted.name)} ${wanted.version} from the plugin cache`);
    return [hash];
  }
  return undefined;
}

async function fromOrigins(
  wanted: WantedPackage,
  origins: readonly ProviderOrigin[],
  installation: Installation,
  { lockMode }: ProviderOptions,
): Promise<string[]> {
  const title = `${shortName(wanted.name)} ${wanted.version}`;
  let rejected: PackageOffer | undefined;
  for (const origin of origins) {
    for (const offer of await origin.offers(wanted.name, wanted.version)) {
      const extending = lockMode === "extend" && offer.signer !== undefined;
      const hash = await installPackage(offer, extending ? { ...wanted, allowedHashes: [] } : wanted, installation);
      rejected ??= offer;
      if (!hash) continue;
      const from = offer.releaseHashes.length > 0 ? offer.name.host : origin.title;
      installation.progress.say(
        `- Installed ${title} from ${from} (${offer.signer ? `signed by key ${offer.signer}` : "unsigned"})`,
      );
      if (wanted.allowedHashes.length === 0 && isOtherBuild(offer, wanted))
        installation.progress.warn(otherBuildWarning(wanted));
      return [hash, ...offer.releaseHashes];
    }
  }
  if (!rejected) fail(`Provider ${title} is not available for ${PLATFORM}`, searched(origins));
  return fail(`${title} does not match the lock file`, mismatchAdvice(rejected, wanted));
}

/** OpenTofu compiles HashiCorp's providers itself. For all others both registries point to the publisher's files. */
const isOtherBuild = (offer: PackageOffer, { name }: WantedPackage): boolean =>
  name.namespace === "hashicorp" && name.host === TERRAFORM_HOST && offer.name.host === OPENTOFU_HOST;

const otherBuildWarning = ({ name }: WantedPackage): Diagnostic =>
  warning(
    `The lock file has the checksums of OpenTofu's build of ${shortName(name)}`,
    `Terraform accepts it in this folder, but elsewhere downloads HashiCorp's build. If your team uses both tools, run "terraform providers lock" to add those checksums too.`,
  );

function mismatchAdvice(offer: PackageOffer, wanted: WantedPackage): string {
  const opening = `The package has none of the checksums in ${LOCK_FILE}, so it was not installed and the file is unchanged.`;
  if (!isOtherBuild(offer, wanted)) {
    return `${opening} Either the package was altered, or the entry was made on another platform or from another build. If you trust it, run "cairn init -lockfile=extend" with a registry that signs it, or remove the entry and run "cairn init".`;
  }
  return [
    `${opening} cairn got OpenTofu's build, and Terraform records HashiCorp's, which has other checksums. You can:`,
    '- run "terraform init" here once: cairn uses what it installs;',
    '- offer HashiCorp\'s build in a mirror ("terraform providers mirror"), the plugin cache or -plugin-dir;',
    '- run "cairn init -lockfile=extend" to add the signed checksums of OpenTofu\'s build, and commit the change.',
  ].join("\n");
}
