import { realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { ModuleRecord } from "../../config/installed-modules.js";
import type { ModuleCall } from "../../config/module.js";
import {
  formatModuleSource,
  parseModuleSource,
  type RegistrySource,
  type RemoteSource,
  sourceMatches,
} from "../../config/module-source.js";
import { type LoadedWithTests, type SuiteOptions, walkWithTests } from "../../config/tests/with-tests.js";
import type { CallSite } from "../../config/tree-builder.js";
import { allowsModule } from "../../config/version.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, fail } from "../../syntax/diagnostic.js";
import { isIdentifier } from "../../syntax/identifier.js";
import { isDirectory, isWithin } from "../files.js";
import type { Installation } from "../installation.js";
import { withoutSecrets } from "../network/url.js";
import { Downloads } from "./downloads.js";
import { modulesRoot, readManifest, writeManifest } from "./manifest.js";

/** Installs every module that the root module or a test calls, directly or not, and loads them on the way. */
export async function installModules(
  installation: Installation,
  { upgrade, ...options }: SuiteOptions & { readonly upgrade: boolean },
): Promise<LoadedWithTests> {
  const installer = new ModuleInstaller(installation, upgrade);
  const walk = walkWithTests(installation.directory, { ...options, isTested: true });
  let step = walk.next();
  while (!step.done) {
    const site = step.value;
    step = await installer.install(site).then(
      (directory) => walk.next(directory),
      (caught) => walk.throw(new DiagnosticError(diagnosticsOf(caught).map((problem) => atModuleCall(problem, site)))),
    );
  }
  installer.finish({ complete: step.value.configuration !== undefined });
  return step.value;
}

/** Points a problem at its module block's header. The `source` line is not shown, since it may hold a password. */
const atModuleCall = (problem: Diagnostic, { key, call }: CallSite): Diagnostic => ({
  ...problem,
  summary: `Module ${key}: ${problem.summary}`,
  range: call.range,
});

/** The key of a run's module holds the name of its test file, which need not be an identifier. */
const TEST_KEY = /^test\.[^/\\]+$/;

class ModuleInstaller {
  private readonly records: Map<string, ModuleRecord>;
  /** For each call that was reached, the downloaded package that its module is in, if any. */
  private readonly packages = new Map<string, string | undefined>();
  private readonly downloads: Downloads;

  constructor(
    private readonly installation: Installation,
    private readonly upgrade: boolean,
  ) {
    this.records = readManifest(installation.dataDirectory);
    this.downloads = new Downloads(installation);
  }

  /** Gives the module's folder, from the root module. */
  async install({ key, call, localDirectory = "" }: CallSite): Promise<string> {
    const source = parseModuleSource(call.source);
    if (source.kind !== "local") return this.download(key, source, call);
    const within = this.packages.get(key.split(".").slice(0, -1).join("."));
    if (within && !liesInPackage(within, resolve(this.installation.directory, localDirectory))) {
      fail("The path leaves its package", `"${source.path}" leads out of the downloaded package that holds this call.`);
    }
    this.packages.set(key, within);
    this.records.set(key, { Key: key, Source: source.path, Dir: localDirectory });
    return localDirectory;
  }

  /**
   * Writes the manifest. Records of unreached calls are dropped only if errors did not cut the walk short. Those of
   * tests stay, since they may be another test directory's.
   */
  finish({ complete }: { complete: boolean }): void {
    const current = [...this.records].filter(([key]) => !complete || this.packages.has(key) || TEST_KEY.test(key));
    writeManifest(this.installation.dataDirectory, new Map(current));
  }

  private async download(key: string, source: RegistrySource | RemoteSource, call: ModuleCall): Promise<string> {
    const { directory: root, dataDirectory, progress } = this.installation;
    // The key names a folder that is about to be replaced, and a downloaded module may have chosen it.
    if (!key.split(".").every(isIdentifier) && !TEST_KEY.test(key))
      fail("Invalid name", "A module's name must be an identifier.");
    const packageRoot = join(modulesRoot(dataDirectory), key);
    this.packages.set(key, packageRoot);
    const record = this.records.get(key);
    if (record && !this.upgrade && fits(record, call) && isDirectory(resolve(root, record.Dir))) return record.Dir;

    progress.say(`- Fetching module ${key} from ${withoutSecrets(call.source)}`);
    const placed = await this.downloads.place(source, call.version, packageRoot, () => this.forget(key));
    const directory = isWithin(root, placed.directory) ? relative(root, placed.directory) : placed.directory;
    this.records.set(key, { Key: key, Source: formatModuleSource(source), Version: placed.version, Dir: directory });
    progress.say(`- Installed module ${key}${placed.version ? ` ${placed.version}` : ""} in ${directory}`);
    return directory;
  }

  /**
   * Drops a module and the modules that it calls from the manifest. This comes before its package is replaced, so that
   * a crash never leaves a manifest that describes the old package.
   */
  private forget(key: string): void {
    for (const other of this.records.keys()) if (`${other}.`.startsWith(`${key}.`)) this.records.delete(other);
    writeManifest(this.installation.dataDirectory, this.records);
  }
}

const fits = ({ Source, Version = "" }: ModuleRecord, call: ModuleCall): boolean =>
  sourceMatches(Source, call.source) && (!call.version || allowsModule(call.version, Version));

/** A module's folder comes with its links followed, if it exists. The package may lie behind a link too. */
const liesInPackage = (root: string, folder: string): boolean =>
  isWithin(root, folder) || isWithin(realpathSync(root), folder);
