import { mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { type PluginOptions, pluginFactory } from "../../src/providers/plugin/factory.js";
import { endProcess, type ProcessIdentity } from "../../src/providers/plugin/process-identity.js";

const SCRIPTS = { sim: "test/kit/sim/provider.mjs", mock: "test/providers/fixtures/mock-plugin.mjs" };

/** Makes a launcher as large as a binary whose schema is cached. The shell never reads as far as the hole. */
export const enlarge = (executable: string): void => truncateSync(executable, 64 * 2 ** 20);

/** A plugin installed in a scratch folder. Its processes end with the test. */
export function installPlugin(name: keyof typeof SCRIPTS, traits = "") {
  const directory = mkdtempSync(join(tmpdir(), "cairn-plugin-"));
  const executable = join(directory, "plugin");
  const callsFile = join(directory, "calls");
  writeFileSync(executable, `#!/bin/sh\nexec "${process.execPath}" "${resolve(SCRIPTS[name])}"\n`, { mode: 0o755 });
  const started: ProcessIdentity[] = [];
  onTestFinished(async () => {
    await Promise.all(started.map(endProcess));
    rmSync(directory, { recursive: true, force: true });
  });
  const options = {
    source: `registry.terraform.io/hashicorp/${name}`,
    version: "1.0.0",
    executable,
    directory,
    environment: { SIM_DIR: join(directory, "cloud"), MOCK: traits, MOCK_CALLS: callsFile, TF_DISABLE_PLUGIN_TLS: "1" },
    cacheDirectory: join(directory, "cache"),
    onStart: (identity: ProcessIdentity) => started.push(identity),
  };
  return {
    options,
    started,
    factory: (more: Partial<PluginOptions> = {}) =>
      pluginFactory({ ...options, ...more, environment: { ...options.environment, ...more.environment } }),
    calls: () => readFileSync(callsFile, "utf8").trim().split("\n"),
    socketFolder: () => readFileSync(`${callsFile}.folder`, "utf8"),
  };
}
