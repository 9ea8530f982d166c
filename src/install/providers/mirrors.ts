import { join } from "node:path";
import { fail } from "../../syntax/diagnostic.js";
import { shownUrl } from "../../system/http.js";
import { isDirectory, isFile, namesIn } from "../files.js";
import { JsonDocument } from "../network/document.js";
import type { Registries } from "../network/registries.js";
import { asFolder, isLoopback, parseUrl } from "../network/url.js";
import { aliasesOf, fullName, PLATFORM, type ProviderName, packageDirectory } from "./layout.js";
import type { PackageOffer, ProviderOrigin } from "./origin.js";

/** A folder in the packed layout, the unpacked one, or both. */
export function filesystemMirror(root: string): ProviderOrigin {
  const offersOf = (name: ProviderName, version: string): PackageOffer[] => {
    const directory = packageDirectory(root, name, version);
    const archive = join(root, fullName(name), `terraform-provider-${name.type}_${version}_${PLATFORM}.zip`);
    const unvouched = { name, promisedHashes: [], releaseHashes: [] };
    if (isDirectory(directory)) return [{ ...unvouched, location: { kind: "directory", path: directory } }];
    return isFile(archive) ? [{ ...unvouched, location: { kind: "archive", path: archive } }] : [];
  };
  const versionsOf = (name: ProviderName): string[] =>
    namesIn(join(root, fullName(name)))
      .map((entry) => /_([^_]+)_[^_]+_[^_]+\.zip$/.exec(entry)?.[1] ?? entry)
      .filter((version) => offersOf(name, version).length > 0);
  return {
    title: root,
    versions: async (name) => aliasesOf(name).flatMap(versionsOf),
    offers: async (name, version) => aliasesOf(name).flatMap((alias) => offersOf(alias, version)),
  };
}

export function networkMirror(location: string, registries: Registries): ProviderOrigin {
  const base = asFolder(parseUrl(location));
  if (base.protocol !== "https:" && !isLoopback(base)) {
    fail("Insecure network mirror", `Nothing signs what a mirror serves, so ${shownUrl(base)} must use https.`);
  }
  const credential = registries.credentialFor(base.host, base);
  const find = async (name: ProviderName, file: string): Promise<[ProviderName, JsonDocument] | undefined> => {
    for (const alias of aliasesOf(name)) {
      const reply = await registries.client.get(new URL(`./${fullName(alias)}/${file}`, base), credential);
      if (reply) return [alias, JsonDocument.of(reply)];
    }
    return undefined;
  };
  return {
    title: shownUrl(base),
    versions: async (name) => (await find(name, "index.json"))?.[1].member("versions").keys() ?? [],
    async offers(wanted, version) {
      const [name, release] = (await find(wanted, `${version}.json`)) ?? [];
      const archive = release?.member("archives").member(PLATFORM);
      if (!name || !archive?.present) return [];
      const location = { kind: "download", url: archive.member("url").link(), credential } as const;
      return [{ name, location, promisedHashes: archive.member("hashes").texts(), releaseHashes: [] }];
    },
  };
}
