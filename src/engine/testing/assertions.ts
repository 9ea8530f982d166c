import type { Condition } from "../../config/module.js";
import { resolveProvider } from "../../config/provider-resolution.js";
import { parseTestReference } from "../../config/reference.js";
import type { RunBlock } from "../../config/tests/run-block.js";
import type { GivenValue } from "../../config/variable-sources.js";
import { evaluate } from "../../eval/evaluate.js";
import { errorAbout } from "../../eval/involved-values.js";
import { traversalsIn } from "../../eval/references.js";
import type { Scope } from "../../eval/scope.js";
import { NeedCollector } from "../../graph/references.js";
import { type Diagnostic, diagnosticsOf, error, fail } from "../../syntax/diagnostic.js";
import type { InvolvedValue } from "../../syntax/involved-value.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { Traversal } from "../../syntax/tree.js";
import { objectValue, unknownValue } from "../../values/construct.js";
import { displayValue } from "../../values/display.js";
import { withMarks } from "../../values/marks.js";
import { isContainer, SENSITIVE, type Value } from "../../values/value.js";
import { judge } from "../modules/checks.js";
import type { Evaluator } from "../modules/evaluator.js";
import type { TestValues } from "./values.js";

/** An output that the walk did not reach is unknown. */
export const outputsOf = ({ root }: Evaluator): Value =>
  objectValue([...root.node.module.outputs.keys()].map((name) => [name, root.outputs.get(name) ?? unknownValue()]));

/** All that the module sees, with its outputs, and with the variables and the earlier runs of the file. */
export function assertionScope(
  evaluator: Evaluator,
  values: TestValues,
  undeclared: ReadonlyMap<string, GivenValue>,
): Scope {
  const { root } = evaluator;
  const { module } = root.node;
  const inner = evaluator.scope(root);
  const fromTest = (traversal: Traversal): Value => {
    const reference = parseTestReference(traversal);
    const { kind, name } = reference;
    if (kind === "var" && module.variables.has(name)) return root.variables.get(name) ?? unknownValue();
    const { value, isSecret } = (kind === "var" && undeclared.get(name)) || values.read(reference, traversal.range);
    return isSecret ? withMarks(value, SENSITIVE) : value;
  };
  const output = ({ steps: [step], range }: Traversal): Value => {
    const name = step?.kind === "attribute" ? step.name : fail("Invalid reference", "Write output.NAME.", range);
    if (module.outputs.has(name)) return root.outputs.get(name) ?? unknownValue();
    const detail = `The module declares no output "${name}".${didYouMean(name, module.outputs.keys())}`;
    return fail("Reference to undeclared output", detail, range);
  };
  return {
    resolve(traversal) {
      if (traversal.root === "var" || traversal.root === "run") return { value: fromTest(traversal), consumed: 1 };
      if (traversal.root === "output") return { value: output(traversal), consumed: 1 };
      if (traversal.root !== "ephemeral") return inner.resolve(traversal);
      const detail = "It is closed by the time that the assertions are checked. Give it a postcondition instead.";
      return fail("Assertion on an ephemeral resource", detail, traversal.range);
    },
    // The walk's own functions would hold a file to what the plan found in it, and know no time in a plan.
    findFunction: (call) => (call.name.startsWith("provider::") ? inner : values.scope).findFunction(call),
  };
}

const ROOTS_OF_THE_TEST = ["var", "run", "output"];

/** The references that can never be right. Left to evaluation, `!can(aws_eip.misspelt)` would hold. */
function wrongReferencesIn({ condition, message }: Condition, evaluator: Evaluator, scope: Scope): Diagnostic[] {
  return [condition, message].flatMap(traversalsIn).flatMap((traversal) => {
    try {
      scope.resolve(traversal);
    } catch (caught) {
      return diagnosticsOf(caught);
    }
    if (ROOTS_OF_THE_TEST.includes(traversal.root)) return [];
    const collector = new NeedCollector(
      (module, resource) => evaluator.schemaOf(resolveProvider(module, resource.provider), resource).block,
    );
    collector.add(evaluator.root.node, "value", [traversal]);
    return collector.diagnostics;
  });
}

/** The two sides of a failed `==`, where the values that it read do not tell them. */
function comparedIn({ condition }: Condition, scope: Scope): InvolvedValue[] {
  if (condition.kind !== "binary" || condition.operator !== "==") return [];
  const [left, right] = [evaluate(condition.left, scope), evaluate(condition.right, scope)];
  const isPlain = ({ kind }: typeof condition.left): boolean => kind === "traversal" || kind === "literal";
  if (!isContainer(left) && !isContainer(right) && isPlain(condition.left) && isPlain(condition.right)) return [];
  const statement = (value: Value): string => `is ${displayValue(value).replace(/\n\s*/g, " ")}`;
  return [
    { traversal: "the left side", statement: statement(left), isExtra: true },
    { traversal: "the right side", statement: statement(right), isExtra: true },
  ];
}

export interface AssertionResults {
  /** Those that are false. */
  readonly failed: readonly Diagnostic[];
  /** Those that cannot be decided. */
  readonly errors: readonly Diagnostic[];
}

const UNKNOWN_AFTER = {
  plan: "It needs a value that a plan does not know. Let the run apply, or give the value in an override with override_during = plan.",
  apply: "It needs a value that the run has not worked out, since a target or an expected failure left it out.",
};

export function checkAssertions(
  { assertions, command }: RunBlock,
  evaluator: Evaluator,
  scope: Scope,
): AssertionResults {
  const failed: Diagnostic[] = [];
  const errors: Diagnostic[] = [];
  for (const assertion of assertions) {
    const wrong = wrongReferencesIn(assertion, evaluator, scope);
    errors.push(...wrong);
    if (wrong.length > 0) continue;
    const { status, diagnostics } = judge([assertion], scope, "Test assertion failed");
    if (status === "fail")
      failed.push(
        ...diagnostics.map((it) => ({ ...it, values: [...(it.values ?? []), ...comparedIn(assertion, scope)] })),
      );
    else if (status === "unknown")
      errors.push(errorAbout(assertion.condition, scope, "Unknown condition value", UNKNOWN_AFTER[command], "unknown"));
    else errors.push(...diagnostics);
  }
  return { failed, errors };
}

/** As in Terraform, a check block that a plan cannot decide fails a run that goes no further. */
export function undecidedChecks(evaluator: Evaluator): Diagnostic[] {
  const detail = "A plan cannot tell whether it holds. Let the run apply, or name the check in expect_failures.";
  return [...evaluator.inputs.declarations.values()].flatMap((declaration) => {
    if (declaration.kind !== "check" || !evaluator.checks.isUndecided(declaration.id)) return [];
    const { id, module, check } = declaration;
    const isUnknown = (assertion: Condition): boolean =>
      evaluator.instancesOf(module).some((it) => judge([assertion], evaluator.scope(it), "").status === "unknown");
    const range = check.assertions.find(isUnknown)?.condition.range ?? check.range;
    return { ...error(`Check "${check.name}" is known only after apply`, detail, range), failedCondition: id };
  });
}
