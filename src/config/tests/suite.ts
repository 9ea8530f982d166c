import { existsSync } from "node:fs";
import { posix, resolve } from "node:path";
import { type Diagnostic, fail } from "../../syntax/diagnostic.js";
import { cleanPath } from "../../system/clean-path.js";
import { withoutLinks } from "../../system/links.js";
import { compareKeys } from "../../values/text.js";
import { DiagnosticCollector } from "../diagnostic-collector.js";
import { diskReader } from "../files.js";
import type { ModuleCall } from "../module.js";
import { parseModuleSource } from "../module-source.js";
import type { CallSite } from "../tree-builder.js";
import { DEFAULT_TEST_DIRECTORY, TEST_FILE } from "./names.js";
import { decodeTestFile, type TestFile } from "./test-file.js";

export interface TestSuite {
  /** In the order of their names. Those that do not parse are left out. */
  readonly files: readonly TestFile[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Reads the test files of the root module and of its test directory. */
export function loadTestSuite(directory: string, testDirectory: string = DEFAULT_TEST_DIRECTORY): TestSuite {
  const folder = cleanPath(testDirectory);
  if (posix.isAbsolute(folder) || folder.split("/")[0] === "..")
    fail("Invalid test directory", "It must lie inside the module's folder. Give -test-directory a path from there.");
  const problems = new DiagnosticCollector();
  const exists = existsSync(resolve(directory, folder));
  if (!exists && folder !== DEFAULT_TEST_DIRECTORY)
    problems.warning("Test directory does not exist", `There is no folder ${folder}, which -test-directory names.`);
  const readFolder = diskReader(directory);
  const files = [...new Set(exists ? [".", folder] : ["."])]
    .flatMap((it) => problems.attempt(() => readFolder(it, TEST_FILE)) ?? [])
    .sort((a, b) => compareKeys(a.name, b.name))
    .flatMap((source) => decodeTestFile(source, readFolder, problems) ?? []);
  return { files, diagnostics: problems.diagnostics };
}

export const keyOfTestFile = ({ name }: TestFile): string =>
  `test.${name.replace(/\.tftest\.hcl$/, "").replaceAll("/", ".")}`;

/** A run's `module` block as a call to install or find. Its key is the one that Terraform gives it in `modules.json`. */
export function siteOfRunModule(directory: string, file: TestFile, call: ModuleCall): CallSite {
  const key = `${keyOfTestFile(file)}.${call.name}`;
  const source = parseModuleSource(call.source, call.sourceRange);
  const localDirectory = source.kind === "local" ? withoutLinks(directory, posix.join(".", source.path)) : undefined;
  return { key, call, localDirectory };
}
