import { onDiskAsync } from "../system/faults.js";
import { Client } from "./network/client.js";
import { Registries } from "./network/registries.js";
import type { InstallReporter } from "./progress.js";
import { loadSettings, type Settings } from "./settings/load.js";
import type { Workplace } from "./user-folders.js";

/** What installing modules and installing providers both need. */
export interface Installation extends Workplace {
  readonly settings: Settings;
  readonly registries: Registries;
  readonly progress: InstallReporter;
}

export function withInstallation<T>(
  { directory, dataDirectory, environment }: Workplace,
  progress: InstallReporter,
  work: (installation: Installation) => Promise<T>,
): Promise<T> {
  return onDiskAsync("The installation failed", async () => {
    const settings = loadSettings({ directory, environment });
    for (const diagnostic of settings.warnings) progress.warn(diagnostic);
    const client = new Client(environment);
    const registries = new Registries(client, settings);
    try {
      return await work({ directory, dataDirectory, environment, settings, registries, progress });
    } finally {
      await client.close();
    }
  });
}
