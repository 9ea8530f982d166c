import { evaluate, evaluateAs } from "../eval/evaluate.js";
import type { Scope } from "../eval/scope.js";
import { constantScope } from "../eval/scope.js";
import { fail } from "../syntax/diagnostic.js";
import { asConstant } from "../syntax/static.js";
import type { Expression } from "../syntax/tree.js";
import { boolType, stringType } from "../values/type.js";
import type { Value } from "../values/value.js";

const NO_NAMES: Scope = constantScope();

/** The value of an expression that must be constant. A reference or a function call throws a DiagnosticError. */
export const constantValue = (expression: Expression): Value => evaluate(asConstant(expression), NO_NAMES);

export function constantString(expression: Expression, name: string): string {
  const value = evaluateAs(asConstant(expression), NO_NAMES, stringType, `"${name}"`);
  if (value.kind === "string") return value.value;
  return fail(`Invalid value for "${name}"`, "A string is needed here, not null.", expression.range);
}

export function constantBool(expression: Expression, name: string): boolean {
  const value = evaluateAs(asConstant(expression), NO_NAMES, boolType, `"${name}"`);
  if (value.kind === "bool") return value.value;
  return fail(`Invalid value for "${name}"`, "Either true or false is needed here, not null.", expression.range);
}
