import { hasErrors } from "../../syntax/diagnostic.js";
import { installedModuleFinder } from "../installed-modules.js";
import { finishWalk, type RootValues, walkConfiguration, walkRunModule } from "../load.js";
import type { Configuration } from "../module.js";
import { type LoadResult, type ModuleWalk, withoutRepeats } from "../tree-builder.js";
import type { RunBlock } from "./run-block.js";
import { loadTestSuite, siteOfRunModule } from "./suite.js";
import type { TestFile } from "./test-file.js";

export interface SuiteOptions {
  readonly variables?: RootValues;
  readonly readsQueries?: boolean;
  readonly testDirectory?: string;
  /** Lets the root module have what only a called or tested one may, such as an ephemeral output. */
  readonly isTested?: boolean;
}

/** With an error in a test file or in a run's module, there is no `configuration` either. */
export interface LoadedWithTests extends LoadResult {
  readonly files: readonly TestFile[];
  /** The module of each run that names one. */
  readonly runModules: ReadonlyMap<RunBlock, Configuration>;
}

/** Walks the configuration, and then the module of each run in its test files. */
export function* walkWithTests(
  directory: string,
  { variables, testDirectory, isTested, readsQueries }: SuiteOptions,
): ModuleWalk<LoadedWithTests> {
  const { files, diagnostics: ofFiles } = loadTestSuite(directory, testDirectory);
  const main = yield* walkConfiguration(directory, { variables, isTested, readsQueries });
  const found = [...main.diagnostics, ...ofFiles];
  const runModules = new Map<RunBlock, Configuration>();
  for (const file of files) {
    for (const run of file.runs) {
      if (!run.module) continue;
      const loaded = yield* walkRunModule(directory, siteOfRunModule(directory, file, run.module), variables);
      found.push(...loaded.diagnostics);
      if (loaded.configuration) runModules.set(run, loaded.configuration);
    }
  }
  const diagnostics = withoutRepeats(found);
  return { configuration: hasErrors(diagnostics) ? undefined : main.configuration, diagnostics, files, runModules };
}

export const loadWithTests = (
  directory: string,
  options: SuiteOptions & { readonly dataDirectory: string },
): LoadedWithTests =>
  finishWalk(walkWithTests(directory, options), installedModuleFinder(directory, options.dataDirectory));
