// What a variable or an output makes of the value that it is given. A walk and the audit's lazy scope both use these.

import type { Output, Variable } from "../../config/module.js";
import { isTestFile } from "../../config/tests/names.js";
import type { GivenValue } from "../../config/variable-sources.js";
import { applyConstraint, type TypeConstraint } from "../../eval/type-constraint.js";
import { type Diagnostic, DiagnosticError, error, fail } from "../../syntax/diagnostic.js";
import { requireStorable, withinLimits } from "../../syntax/refusal.js";
import type { Range } from "../../syntax/source.js";
import { unknownValue } from "../../values/construct.js";
import { withMarks } from "../../values/marks.js";
import { describeProblem, ValueError } from "../../values/path.js";
import { deepMarks, EPHEMERAL, SENSITIVE, type Value } from "../../values/value.js";
import { shownExtentOf } from "../../values/walk.js";

export const declaredMarks = ({ sensitive, ephemeral }: Variable | Output): number =>
  (sensitive ? SENSITIVE : 0) | (ephemeral ? EPHEMERAL : 0);

/** Wrappers read the variable's name out of the first sentence, which is Terraform's. */
export const noValueFor = ({ name, range }: Variable): Diagnostic =>
  error(
    "No value for required variable",
    `The root module input variable "${name}" is not set, and has no default value. Give var.${name} a value with -var, a .tfvars file or TF_VAR_${name}.`,
    range,
  );

function constrain(
  value: Value,
  constraint: TypeConstraint | undefined,
  what: string,
  isSecret: boolean,
  range: Range,
): Value {
  try {
    return constraint
      ? withinLimits(
          () => applyConstraint(value, constraint),
          () => range,
        )
      : value;
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    const problem = isSecret ? "The reason is not shown, since the value is secret" : describeProblem(caught);
    return fail(`Invalid value for ${what}`, `It does not fit the declared type: ${problem}.`, range);
  }
}

/** A variable's value: the given one or its default, with its type and its marks. It throws a DiagnosticError. */
export function variableValue(
  variable: Variable,
  given: Pick<GivenValue, "value" | "range"> | undefined,
  isRoot: boolean,
): Value {
  const marks = declaredMarks(variable);
  // Pointing at a secret's place in a .tfvars file would show the secret in the snippet. A test file's snippet masks it.
  const isShown = !(marks && isRoot) || (given?.range && isTestFile(given.range.file));
  const range = (isShown ? given?.range : undefined) ?? variable.range;
  const what = `var.${variable.name}`;
  if (!given || (given.value.kind === "null" && !variable.nullable)) {
    if (variable.default) return withMarks(variable.default, marks);
    if (given) fail(`Invalid value for ${what}`, "It is null, but the variable has nullable = false.", range);
    throw new DiagnosticError([noValueFor(variable)]);
  }
  const givenMarks = deepMarks(given.value);
  if (givenMarks & EPHEMERAL && !variable.ephemeral) {
    const detail = "The value is ephemeral. To accept it, declare the variable with ephemeral = true.";
    fail(`Invalid value for ${what}`, detail, range);
  }
  return withMarks(constrain(given.value, variable.constraint, what, Boolean(marks || givenMarks), range), marks);
}

/** What is known of a variable whatever it is given: its type and its marks. */
export const anyValueOf = (variable: Variable): Value =>
  withMarks(constrain(unknownValue(), variable.constraint, "", false, variable.range), declaredMarks(variable));

/** An output's value: that of its expression, with its type and its marks. It throws a DiagnosticError. */
export function outputValue(output: Output, found: Value, isRoot: boolean): Value {
  const marks = deepMarks(found);
  const what = `output "${output.name}"`;
  const value = constrain(found, output.constraint, what, Boolean(marks || output.sensitive), output.expression.range);
  if (marks & EPHEMERAL && !output.ephemeral) {
    const advice = isRoot
      ? "The root module's outputs are stored, so leave that value out"
      : "Declare it with ephemeral = true";
    fail(`Ephemeral value in ${what}`, `${advice}, or use ephemeralasnull().`, output.expression.range);
  }
  const extent = shownExtentOf(value);
  if (isRoot) requireStorable(extent, extent, output.expression.range);
  if (marks & SENSITIVE && !output.sensitive && isRoot) {
    const detail = "If it is meant to be exported, declare it with sensitive = true.";
    fail(`Sensitive value in ${what}`, detail, output.range);
  }
  return withMarks(value, declaredMarks(output));
}
