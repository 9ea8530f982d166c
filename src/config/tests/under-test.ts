import { posix } from "node:path";
import { DiagnosticError, fail } from "../../syntax/diagnostic.js";
import { DiagnosticCollector } from "../diagnostic-collector.js";
import { memoryReader } from "../files.js";
import type { Configuration, ConfigurationSnapshot, Module, ModuleNode, TestSetting, Variable } from "../module.js";
import { formatProviderName, sourceOf } from "../provider-resolution.js";
import { TEST_FILE } from "./names.js";
import type { RunBlock } from "./run-block.js";
import { decodeTestFile, type TestFile } from "./test-file.js";

const incomplete = (what: string): never => fail("Incomplete saved configuration", `${what} is missing from it.`);

const runIn = (file: TestFile, name: string): RunBlock =>
  file.runs.find((run) => run.name === name) ?? incomplete(`The run "${name}"`);

/** The test file and the run that a snapshot was made for. */
export function recordedRun(
  files: ConfigurationSnapshot["files"],
  test: TestSetting,
): { file: TestFile; run: RunBlock } {
  const readFolder = memoryReader(files);
  const source = readFolder(posix.dirname(test.file), TEST_FILE).find(({ name }) => name === test.file);
  const problems = new DiagnosticCollector();
  const file = decodeTestFile(source ?? incomplete(test.file), readFolder, problems);
  if (!file || problems.failed) throw new DiagnosticError(problems.diagnostics);
  return { file, run: runIn(file, test.run) };
}

/** A configuration as one run of a test file sees it: with the file's providers and overrides. */
export function underTest(configuration: Configuration, file: TestFile, test: TestSetting): Configuration {
  const { root, snapshot } = configuration;
  const run = runIn(file, test.run);
  const files = { ...snapshot.files, ...Object.fromEntries(file.sources.map(({ name, text }) => [name, text])) };
  return {
    ...configuration,
    root: copyOf(root, undefined, withProviders(root.module, file, run, test)),
    overrides: [...run.overrides, ...file.overrides],
    snapshot: { ...snapshot, files, test },
  };
}

function withProviders(module: Module, file: TestFile, run: RunBlock, test: TestSetting): Module {
  const providers = new Map(module.providers);
  const requirements = new Map(module.requirements);
  for (const { from, localName, alias, source } of test.providers) {
    const block = file.providers.get(from) ?? incomplete(`The provider ${from}`);
    for (const [name, own] of module.providers)
      if (own.alias === alias && sourceOf(module, own.localName) === source) providers.delete(name);
    providers.set(formatProviderName({ localName, alias }), { ...block, localName, alias });
    if (!requirements.has(localName))
      requirements.set(localName, { source, versions: [], configurationAliases: [], range: block.range });
  }
  const variables = new Map(module.variables);
  for (const { name, ephemeral } of test.carriers) {
    const { range, extent } = run;
    const carrier: Variable = {
      ...{ name, ephemeral, sensitive: false, nullable: true, constant: false },
      ...{ validations: [], range, extent },
    };
    variables.set(name, carrier);
  }
  return { ...module, providers, requirements, variables };
}

/** Each node points at its parent, so a new root module needs new nodes throughout. */
function copyOf(node: ModuleNode, parent: ModuleNode | undefined, module: Module = node.module): ModuleNode {
  const children = new Map<string, ModuleNode>();
  const copy = { ...node, module, parent, children };
  for (const [name, child] of node.children) children.set(name, copyOf(child, copy));
  return copy;
}
