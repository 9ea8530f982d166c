import { join, resolve } from "node:path";
import { TERRAFORM_HOST } from "../../config/address.js";
import { fail } from "../../syntax/diagnostic.js";
import { isDirectory } from "../files.js";
import type { Installation } from "../installation.js";
import type { InstallationMethod } from "../settings/load.js";
import { homeDirectory, settingsDirectory, type WorkingFolders } from "../user-folders.js";
import { aliasesOf, fullName, type ProviderName } from "./layout.js";
import { filesystemMirror, networkMirror } from "./mirrors.js";
import type { ProviderOrigin } from "./origin.js";
import { RegistryOrigin } from "./registry.js";

/** Where one provider may come from, in order of preference. */
export function originsOf(
  name: ProviderName,
  installation: Installation,
  pluginDirectories: readonly string[],
): ProviderOrigin[] {
  const { directory, settings } = installation;
  if (pluginDirectories.length > 0) {
    const missing = pluginDirectories.find((path) => !isDirectory(resolve(directory, path)));
    if (missing !== undefined) fail("Invalid -plugin-dir", `There is no folder ${missing}.`);
    return pluginDirectories.map((path) => filesystemMirror(resolve(directory, path)));
  }
  if (settings.methods) {
    return settings.methods.filter((method) => serves(method, name)).map((method) => originOf(method, installation));
  }
  const holding = impliedMirrors(installation).filter((root) =>
    aliasesOf(name).some((alias) => isDirectory(join(root, fullName(alias)))),
  );
  return holding.length > 0
    ? holding.map(filesystemMirror)
    : [new RegistryOrigin(installation.registries, installation.progress)];
}

function originOf({ kind, location }: InstallationMethod, { registries, progress }: Installation): ProviderOrigin {
  if (kind === "direct") return new RegistryOrigin(registries, progress);
  return kind === "filesystem_mirror" ? filesystemMirror(location) : networkMirror(location, registries);
}

function serves({ include, exclude }: InstallationMethod, name: ProviderName): boolean {
  const matches = (pattern: string): boolean => {
    const parts = [TERRAFORM_HOST, ...pattern.toLowerCase().split("/")].slice(-3);
    return aliasesOf(name).some(({ host, namespace, type }) =>
      [host, namespace, type].every((part, index) => parts[index] === "*" || parts[index] === part),
    );
  };
  return (include.length === 0 || include.some(matches)) && !exclude.some(matches);
}

function impliedMirrors({ directory, environment }: WorkingFolders): string[] {
  const home = homeDirectory(environment);
  const shared = [
    environment.XDG_DATA_HOME || join(home, ".local", "share"),
    ...(environment.XDG_DATA_DIRS || "/usr/local/share:/usr/share").split(":"),
  ];
  return [
    join(directory, "terraform.d"),
    settingsDirectory(environment),
    join(home, "Library", "Application Support", "io.terraform"),
    ...shared.flatMap((folder) => [join(folder, "terraform"), join(folder, "opentofu")]),
  ].map((folder) => join(folder, "plugins"));
}
