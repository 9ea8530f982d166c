import { existsSync } from "node:fs";
import { posix, resolve } from "node:path";
import { DiagnosticCollector } from "../../config/diagnostic-collector.js";
import { loadConfiguration, loadRunModule } from "../../config/load.js";
import type { Configuration, Module } from "../../config/module.js";
import { loadTestSuite, siteOfRunModule } from "../../config/tests/suite.js";
import type { TestFile } from "../../config/tests/test-file.js";
import { withoutRepeats } from "../../config/tree-builder.js";
import { type Assignment, assignmentsInOrder } from "../../config/variable-sources.js";
import { builtInFunctions } from "../../eval/functions/library.js";
import type { FunctionDefinition } from "../../eval/scope.js";
import { DiagnosticError } from "../../syntax/diagnostic.js";
import { didYouMean } from "../../syntax/suggest.js";
import { folderAsEntered } from "../../system/links.js";
import type { Value } from "../../values/value.js";
import type { Host } from "../host.js";
import { type LoadedRun, loadRun } from "./preparation.js";
import type { TestOptions } from "./results.js";
import { TestValues } from "./values.js";

export interface LoadedFile {
  readonly values: TestValues;
  readonly runs: readonly LoadedRun[];
}

export function testFunctions({ directory, environment, clock }: Host): ReadonlyMap<string, FunctionDefinition> {
  const place = { directory, directoryAsEntered: folderAsEntered(directory, environment), home: environment.HOME };
  return builtInFunctions({ ...place, now: () => clock.now(), planTime: clock.now(), pure: false });
}

/** The values from outside that a test file gets. One in the test directory also gets that folder's variable files. */
export function outsideValues(
  { directory, environment }: Host,
  { variableArguments = [] }: TestOptions,
  file: string,
  declared: Module["variables"],
  problems: DiagnosticCollector,
): Map<string, Assignment> {
  const folder = posix.dirname(file);
  // By the time of a cleanup, the folder may be gone.
  const testFolder = folder !== "." && existsSync(resolve(directory, folder)) ? folder : undefined;
  const sources = { directory, environment, arguments: variableArguments, declared };
  const assignments = assignmentsInOrder({ ...sources, testFolder }, problems);
  return new Map(assignments.map((assignment) => [assignment.name, assignment]));
}

/** Whether `-filter` chooses a file. With no filter, all are chosen. */
export const isFiltered = (filters: readonly string[] | undefined, file: string): boolean =>
  !filters?.length || filters.some((filter) => posix.normalize(filter) === file);

function chosenFiles(
  files: readonly TestFile[],
  filters: readonly string[],
  problems: DiagnosticCollector,
): readonly TestFile[] {
  const names = files.map(({ name }) => name);
  for (const name of filters.filter((it) => !names.includes(posix.normalize(it))))
    problems.warning(
      "Unknown test file",
      `-filter names ${name}, which is none of the test files.${didYouMean(name, names)}`,
    );
  return files.filter(({ name }) => isFiltered(filters, name));
}

/** Reads all that the chosen test files need, so that a mistake in any is found before the first object is made. */
export function loadFiles(host: Host, options: TestOptions): { chosen: LoadedFile[]; others: string[] } {
  const { directory, dataDirectory } = host;
  const problems = new DiagnosticCollector();
  const loaded = ({ configuration, diagnostics }: ReturnType<typeof loadConfiguration>): Configuration | undefined => {
    problems.add(diagnostics);
    return configuration;
  };
  const variables = (root: Module): Map<string, Value> => {
    const outside = outsideValues(host, options, ".", root.variables, new DiagnosticCollector());
    const given = [...outside].flatMap(([name, assignment]): [string, Value][] => {
      const variable = root.variables.get(name);
      return variable ? [[name, assignment.read(variable)]] : [];
    });
    return new Map(given);
  };
  const suite = loadTestSuite(directory, options.testDirectory);
  problems.add(suite.diagnostics);
  const main = loaded(loadConfiguration(directory, { dataDirectory, variables, isTested: true }));
  const files = chosenFiles(suite.files, options.filters ?? [], problems);
  const functions = testFunctions(host);
  const load = (file: TestFile, tested: Configuration): LoadedFile => {
    const declared = new Map([...tested.root.module.variables, ...file.declared]);
    const runs = file.runs.flatMap((run) => {
      const site = run.module && siteOfRunModule(directory, file, run.module);
      const configuration = site ? loaded(loadRunModule(directory, site, { dataDirectory, variables })) : tested;
      return configuration ? loadRun(file, run, configuration, tested) : [];
    });
    return {
      values: new TestValues(file, outsideValues(host, options, file.name, declared, problems), functions),
      runs,
    };
  };
  const chosen = main ? files.map((file) => load(file, main)) : [];
  const diagnostics = withoutRepeats(problems.diagnostics);
  if (problems.failed) throw new DiagnosticError(diagnostics);
  options.observer.warned(diagnostics);
  return { chosen, others: suite.files.filter((file) => !files.includes(file)).map(({ name }) => name) };
}
