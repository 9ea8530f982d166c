import { checkUnusedBackend } from "../../backends/registry.js";
import type { Configuration } from "../../config/module.js";
import { checkTestFile } from "../../config/tests/file-checks.js";
import { loadWithTests } from "../../config/tests/with-tests.js";
import { withoutRepeats } from "../../config/tree-builder.js";
import { type Diagnostic, diagnosticsOf } from "../../syntax/diagnostic.js";
import type { ValidateOptions } from "../api.js";
import { validate } from "../checking/validation.js";
import { gatherVariables } from "../modules/variables.js";
import type { ProjectFolder, Warn } from "../run/project-folder.js";

export async function validateFolder(folder: ProjectFolder, options: ValidateOptions = {}): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  const warn: Warn = (found) => void diagnostics.push(...found);
  try {
    const { configuration, ofTests } =
      options.tests === false
        ? { configuration: folder.configuration(folder.options, warn), ofTests: [] }
        : loadAndCheckTests(folder, options, warn);
    if (!configuration) return diagnostics;
    checkUnusedBackend(configuration.root.module.backend);
    warn(gatherVariables(folder.host, configuration.root.module, folder.options).diagnostics);
    const check = (it: Configuration): Promise<readonly Diagnostic[]> =>
      folder.withContext({ configuration: it, variables: new Map(), options: {}, warn }, validate);
    warn(await check(configuration));
    if (ofTests.length === 0) return diagnostics;
    for (const other of ofTests) warn(await check(other));
    // A run's module often calls the module under test.
    return withoutRepeats(diagnostics);
  } catch (caught) {
    return [...diagnostics, ...diagnosticsOf(caught)];
  }
}

/** `ofTests` are the modules that runs name, each once. */
function loadAndCheckTests(
  folder: ProjectFolder,
  { testDirectory }: ValidateOptions,
  warn: Warn,
): { configuration?: Configuration; ofTests: readonly Configuration[] } {
  const { directory, dataDirectory } = folder.host;
  const options = {
    dataDirectory,
    testDirectory,
    variables: folder.rootValues(),
    readsQueries: folder.options.readsQueries,
  };
  const { configuration, diagnostics, files, runModules } = loadWithTests(directory, options);
  warn(diagnostics);
  if (!configuration) return { ofTests: [] };
  for (const file of files) warn(checkTestFile(file, configuration, runModules));
  const byFolder = new Map([...runModules.values()].map((it) => [it.root.module.directory, it]));
  byFolder.delete(configuration.root.module.directory);
  return { configuration, ofTests: [...byFolder.values()] };
}
