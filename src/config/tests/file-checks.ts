import { type Diagnostic, warning } from "../../syntax/diagnostic.js";
import { formatResourceName, formatTarget } from "../address-text.js";
import { DiagnosticCollector } from "../diagnostic-collector.js";
import type { Configuration, ModuleNode, Override } from "../module.js";
import { moduleAt } from "../tree.js";
import { declaredProviderName } from "./provider-choice.js";
import type { RunBlock } from "./run-block.js";
import type { TestFile } from "./test-file.js";

function isDeclared(root: ModuleNode, { target: { module, resource } }: Override): boolean {
  const path = module.map(({ name }) => name);
  const node = moduleAt(root, path);
  return node !== undefined && (!resource || node.module.resources.has(formatResourceName(resource)));
}

/** A warning for each override whose target none of these has. Keys are not checked, since they depend on variables. */
export const strayOverrides = (overrides: readonly Override[], among: readonly Configuration[]): Diagnostic[] =>
  overrides
    .filter((override) => !among.some(({ root }) => isDeclared(root, override)))
    .map(({ target, targetRange }) =>
      warning(
        "Invalid override target",
        `The configuration under test has no ${formatTarget(target)}. Correct the address, or remove the override.`,
        targetRange,
      ),
    );

/** The overrides that hold for all of a file's runs: its own, and those of its mock providers. */
export const sharedOverrides = ({ overrides, providers }: TestFile): Override[] => [
  ...overrides,
  ...[...providers.values()].flatMap(({ mock }) => mock?.overrides ?? []),
];

/** The mistakes in a test file that show without running it. */
export function checkTestFile(
  file: TestFile,
  main: Configuration,
  runModules: ReadonlyMap<RunBlock, Configuration>,
): Diagnostic[] {
  const problems = new DiagnosticCollector();
  problems.add(strayOverrides(sharedOverrides(file), [main, ...file.runs.flatMap((run) => runModules.get(run) ?? [])]));
  for (const run of file.runs) {
    problems.add(strayOverrides(run.overrides, [runModules.get(run) ?? main]));
    for (const { inParent } of run.providers) problems.attempt(() => declaredProviderName(file, inParent));
  }
  return problems.diagnostics;
}
