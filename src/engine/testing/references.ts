// What the runs of a test file read, as far as their text tells.
import type { Module, ProviderBlock } from "../../config/module.js";
import type { TestReference } from "../../config/tests/names.js";
import type { RunBlock } from "../../config/tests/run-block.js";
import type { TestFile } from "../../config/tests/test-file.js";
import { traversalsIn } from "../../eval/references.js";
import { reachable } from "../../graph/digraph.js";
import { bodyTraversals } from "../../providers/body-references.js";
import type { Traversal } from "../../syntax/tree.js";

/** Passes over what is no reference to a variable or a run. Evaluating reports that. */
const referencesAmong = (traversals: readonly Traversal[]): TestReference[] =>
  traversals.flatMap(({ root, steps: [step] }) =>
    (root === "var" || root === "run") && step?.kind === "attribute" ? { kind: root, name: step.name } : [],
  );

const namesOf = (references: readonly TestReference[], wanted: TestReference["kind"]): string[] =>
  references.flatMap(({ kind, name }) => (kind === wanted ? name : []));

export const referencesOfProvider = ({ body }: ProviderBlock): TestReference[] => referencesAmong(bodyTraversals(body));

const referencesOfAssertions = ({ assertions }: RunBlock): TestReference[] =>
  referencesAmong(assertions.flatMap(({ condition, message }) => [condition, message].flatMap(traversalsIn)));

export const isReadByAssertion = (run: RunBlock, variable: string): boolean =>
  namesOf(referencesOfAssertions(run), "var").includes(variable);

/** The runs that these references lead to, directly or through the file's variables. */
export function runsBehind(file: TestFile, references: readonly TestReference[]): string[] {
  const inVariable = (name: string): TestReference[] => {
    const expression = file.variables.get(name)?.expression;
    return expression ? referencesAmong(traversalsIn(expression)) : [];
  };
  const variables = reachable(namesOf(references, "var"), (name) => namesOf(inVariable(name), "var"));
  return [...new Set(namesOf([...references, ...[...variables].flatMap(inVariable)], "run"))];
}

/** All that a run takes from its file: for its module, for its own expressions, and for these providers. */
export function readByRun(run: RunBlock, module: Module, providers: readonly ProviderBlock[]): TestReference[] {
  const inherited = [...module.variables.keys()].filter((name) => !run.variables.has(name));
  return [
    ...inherited.map((name): TestReference => ({ kind: "var", name })),
    ...referencesAmong([...run.variables.values()].flatMap(({ expression }) => traversalsIn(expression))),
    ...referencesOfAssertions(run).filter(({ kind, name }) => kind === "run" || !run.variables.has(name)),
    ...providers.flatMap(referencesOfProvider),
  ];
}
