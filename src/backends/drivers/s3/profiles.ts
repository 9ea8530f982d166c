import { homedir } from "node:os";
import { resolve } from "node:path";
import { loadSharedConfigFiles } from "@smithy/core/config";
import { fail } from "../../../syntax/diagnostic.js";
import { type BackendSettings, invalidSetting } from "../../settings.js";

/** One shared file, as the SDK's providers are told of it. */
interface SharedFile {
  readonly filepath: string;
  readonly configFilepath: string;
}

export interface Profile {
  readonly name: string;
  readonly entries: Readonly<Record<string, string | undefined>>;
  /** The file that an entry came from. */
  readonly origins: Readonly<Record<string, SharedFile | undefined>>;
}

/** The sections of all shared files. A later file wins entry by entry, and credentials files come after the others. */
export interface Profiles {
  readonly all: ReadonlyMap<string, Profile>;
  /** Without entries where it is in no file and need not be. */
  readonly selected: Profile;
}

/** Expands `~` and environment variables. */
export function pathIn(directory: string, path: string, { environment }: BackendSettings): string {
  const expanded = path
    .replace(/^~(?=$|\/)/, () => environment.HOME || homedir())
    .replace(/\$\{(\w+)\}|\$(\w+)/g, (_, braced, bare) => environment[braced ?? bare] ?? "");
  return resolve(directory, expanded);
}

function sharedFiles(settings: BackendSettings, directory: string): SharedFile[] {
  const { AWS_SHARED_CONFIG_FILE, AWS_CONFIG_FILE, AWS_SHARED_CREDENTIALS_FILE } = settings.environment;
  const pathsOf = (name: string, ...fallbacks: (string | undefined)[]): string[] => {
    const listed = settings.texts(name);
    return (listed.length > 0 ? listed : [fallbacks.find(Boolean) ?? ""]).map((path) =>
      pathIn(directory, path, settings),
    );
  };
  const single = settings.text("shared_credentials_file");
  if (single && settings.has("shared_credentials_files")) {
    invalidSetting("shared_credentials_file", "it and shared_credentials_files exclude each other");
  }
  const configurations = pathsOf("shared_config_files", AWS_SHARED_CONFIG_FILE, AWS_CONFIG_FILE, "~/.aws/config");
  const credentials = pathsOf("shared_credentials_files", AWS_SHARED_CREDENTIALS_FILE, single, "~/.aws/credentials");
  return [
    ...configurations.map((configFilepath) => ({ configFilepath, filepath: "" })),
    ...credentials.map((filepath) => ({ filepath, configFilepath: "" })),
  ];
}

export const refuseMissingProfile = (name: string): never =>
  fail("Unknown AWS profile", `No shared configuration or credentials file has the profile ${JSON.stringify(name)}.`);

export async function loadProfiles(settings: BackendSettings, directory: string): Promise<Profiles> {
  const all = new Map<string, Profile>();
  for (const file of sharedFiles(settings, directory)) {
    const { configFile, credentialsFile } = await loadSharedConfigFiles({ ...file, ignoreCache: true });
    for (const [name, entries] of Object.entries({ ...configFile, ...credentialsFile })) {
      const earlier = all.get(name);
      const origins = Object.fromEntries(Object.keys(entries).map((key) => [key, file]));
      all.set(name, {
        name,
        entries: { ...earlier?.entries, ...entries },
        origins: { ...earlier?.origins, ...origins },
      });
    }
  }
  const required = settings.text("profile", "AWS_PROFILE");
  const name = required ?? (settings.environment.AWS_DEFAULT_PROFILE || "default");
  const selected = all.get(name) ?? (required ? refuseMissingProfile(name) : { name, entries: {}, origins: {} });
  return { all, selected };
}

/** The endpoint that the selected profile gives a service. */
export function endpointInProfile({ all, selected: { entries } }: Profiles, service: string): string | undefined {
  return all.get(`services.${entries.services}`)?.entries[`${service}.endpoint_url`] ?? entries.endpoint_url;
}
