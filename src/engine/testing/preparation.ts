import type { Configuration, ProviderBlock, TestSetting } from "../../config/module.js";
import { parseTestReference } from "../../config/reference.js";
import { carrierOf } from "../../config/tests/names.js";
import { chooseProviders } from "../../config/tests/provider-choice.js";
import type { RunBlock } from "../../config/tests/run-block.js";
import type { TestFile } from "../../config/tests/test-file.js";
import { underTest } from "../../config/tests/under-test.js";
import type { GivenValue } from "../../config/variable-sources.js";
import { bodyTraversals } from "../../providers/body-references.js";
import { type Diagnostic, diagnosticsOf, warning } from "../../syntax/diagnostic.js";
import { didYouMean } from "../../syntax/suggest.js";
import { deepMarks, EPHEMERAL } from "../../values/value.js";
import type { CommandInputs } from "../run/command.js";
import type { OrderedRun } from "./order.js";
import { isReadByAssertion, readByRun, referencesOfProvider, runsBehind } from "./references.js";
import { FileMistake, type TestValues } from "./values.js";

/** A run block with all that can be known of it before any run. */
export interface LoadedRun extends RunBlock, OrderedRun {
  /** That of its module, as yet without the test's providers. */
  readonly configuration: Configuration;
  readonly passed: TestSetting["providers"];
  /** Mistakes in its `providers` argument. They count when its turn comes. */
  readonly mistakes: readonly Diagnostic[];
}

export const passedBlocks = (file: TestFile, passed: TestSetting["providers"]): ProviderBlock[] =>
  passed.flatMap(({ from }) => file.providers.get(from) ?? []);

export function loadRun(file: TestFile, run: RunBlock, configuration: Configuration, main: Configuration): LoadedRun {
  const { root } = configuration;
  const notEarlier = file.runs.slice(file.runs.indexOf(run)).map(({ name }) => name);
  const comesLater = (block: ProviderBlock): boolean =>
    runsBehind(file, referencesOfProvider(block)).some((name) => notEarlier.includes(name));
  try {
    const passed = chooseProviders({ file, run, root, main: main.root.module, comesLater });
    const reads = runsBehind(file, readByRun(run, root.module, passedBlocks(file, passed)));
    return { ...run, configuration, passed, reads, mistakes: [] };
  } catch (caught) {
    return { ...run, configuration, passed: [], reads: [], mistakes: diagnosticsOf(caught) };
  }
}

/** For each variable that carries a value of the file to these provider blocks, the way to that value. */
export function carriersOf(values: TestValues, blocks: readonly ProviderBlock[]): Map<string, () => GivenValue> {
  return new Map(
    blocks
      .flatMap(({ body }) => bodyTraversals(body))
      .map((traversal) => {
        const reference = parseTestReference(traversal);
        return [carrierOf(reference), () => values.read(reference, traversal.range)];
      }),
  );
}

export interface RunInputs extends CommandInputs {
  /** The run's variables that its module does not declare. Only its assertions see them. */
  readonly undeclared: ReadonlyMap<string, GivenValue>;
  readonly warnings: readonly Diagnostic[];
}

function carriedValues(values: TestValues, run: LoadedRun): Map<string, GivenValue> {
  try {
    return new Map(
      [...carriersOf(values, passedBlocks(values.file, run.passed))].map(([name, read]) => [name, read()]),
    );
  } catch (caught) {
    throw new FileMistake(diagnosticsOf(caught));
  }
}

/** What a run plans from, now that its turn has come. It throws a DiagnosticError. */
export function inputsOfRun(values: TestValues, run: LoadedRun): RunInputs {
  const { file } = values;
  const { module } = run.configuration.root;
  // A mistake in these is the file's, which could not be told once an expression of the run had met it.
  for (const { kind, name } of readByRun(run, module, []))
    if (kind === "var" && (file.variables.has(name) || file.declared.has(name))) values.variable(name);
  const carried = carriedValues(values, run);
  const given = [...values.ofRun(run, module)];
  const carriers = [...carried].map(([name, { value }]) => ({ name, ephemeral: (deepMarks(value) & EPHEMERAL) !== 0 }));
  const test = { file: file.name, run: run.name, providers: run.passed, carriers };
  const unused = [...run.variables.values()].filter(
    ({ name }) => !module.variables.has(name) && !isReadByAssertion(run, name),
  );
  return {
    configuration: underTest(run.configuration, file, test),
    variables: new Map([...given.filter(([name]) => module.variables.has(name)), ...carried]),
    undeclared: new Map(given.filter(([name]) => !module.variables.has(name))),
    warnings: unused.map(({ name, nameRange }) => {
      const detail = `The module that this run runs declares no variable "${name}".${didYouMean(name, module.variables.keys())}`;
      return warning("Value for an undeclared variable", detail, nameRange);
    }),
  };
}
