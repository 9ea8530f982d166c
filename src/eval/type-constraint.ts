import { fail } from "../syntax/diagnostic.js";
import { isIdentifier } from "../syntax/identifier.js";
import { textOf } from "../syntax/source.js";
import { asKeyword, asNative } from "../syntax/static.js";
import { didYouMean } from "../syntax/suggest.js";
import type { CallExpression, Expression } from "../syntax/tree.js";
import { convert } from "../values/convert.js";
import { boolType, dynamicType, numberType, objectType, stringType, type Type, tupleType } from "../values/type.js";
import type { Value } from "../values/value.js";
import { applyDefaults, type Defaults } from "./defaults.js";
import { evaluateAs } from "./evaluate.js";
import { constantScope } from "./scope.js";

export interface TypeConstraint {
  readonly type: Type;
  /** Absent if no optional attribute has a default. */
  readonly defaults?: Defaults;
}

/** Fills in defaults, then converts. Throws a ValueError. */
export function applyConstraint(value: Value, { type, defaults }: TypeConstraint): Value {
  return convert(defaults ? applyDefaults(value, defaults) : value, type);
}

const KEYWORDS: ReadonlyMap<string, Type> = new Map([
  ["string", stringType],
  ["number", numberType],
  ["bool", boolType],
  ["any", dynamicType],
]);

const EXAMPLES: ReadonlyMap<string, string> = new Map([
  ["list", "list(string)"],
  ["set", "set(string)"],
  ["map", "map(string)"],
  ["tuple", "tuple([string, number])"],
  ["object", "object({ name = string })"],
]);

function refuse(detail: string, { range }: Expression): never {
  return fail("Invalid type constraint", detail, range);
}

function refuseName(name: string, expression: Expression): never {
  const example = EXAMPLES.get(name);
  if (example) refuse(`The type ${name} takes one argument that says what it holds, as in ${example}.`, expression);
  if (KEYWORDS.has(name)) refuse(`The type ${name} takes no arguments. Write it without parentheses.`, expression);
  if (name === "optional") refuse("Only the attributes of an object type can be optional.", expression);
  return refuse(
    `There is no type named "${name}".${didYouMean(name, [...KEYWORDS.keys(), ...EXAMPLES.keys()])}`,
    expression,
  );
}

/** Reads the `type` of a variable. Throws a DiagnosticError. */
export function readTypeConstraint(written: Expression): TypeConstraint {
  const expression = asNative(written);
  const keyword = asKeyword(expression);
  // A bare `list` or `map` is the form of Terraform 0.11. It is still allowed, but not inside another type.
  if (keyword === "list" || keyword === "map") return { type: { kind: keyword, element: dynamicType } };
  return read(expression);
}

function read(expression: Expression): TypeConstraint {
  const keyword = asKeyword(expression);
  if (keyword !== undefined) return { type: KEYWORDS.get(keyword) ?? refuseName(keyword, expression) };
  if (expression.kind !== "call") {
    const quoted = expression.kind === "literal" && expression.value.kind === "string";
    refuse(
      `A type is a keyword such as string, or a constructor such as list(string)${quoted ? ", without quotes" : ""}.`,
      expression,
    );
  }
  const { name } = expression;
  const argument = expression.arguments.length === 1 ? expression.arguments[0] : undefined;
  if (argument && (name === "list" || name === "set" || name === "map")) {
    const { type, defaults } = read(argument);
    return { type: { kind: name, element: type }, defaults: defaults && { element: defaults } };
  }
  if (name === "tuple" && argument?.kind === "tuple") return readTuple(argument.items);
  if (name === "object" && argument?.kind === "object") return readObject(argument);
  return refuseName(name, expression);
}

function readTuple(items: readonly Expression[]): TypeConstraint {
  const elements = items.map(read);
  const members = new Map<number, Defaults>();
  for (const [index, { defaults }] of elements.entries()) if (defaults) members.set(index, defaults);
  return { type: tupleType(elements.map(({ type }) => type)), defaults: members.size > 0 ? { members } : undefined };
}

function readObject({ items }: Extract<Expression, { kind: "object" }>): TypeConstraint {
  const attributes = new Map<string, Type>();
  const optional = new Set<string>();
  const values = new Map<string, Value>();
  const members = new Map<string, Defaults>();
  for (const { key, value } of items) {
    if (key.kind !== "literal" || key.value.kind !== "string" || !isIdentifier(textOf(key.range))) {
      refuse("The attributes of an object type must be plain names, without quotes.", key);
    }
    const name = key.value.value;
    if (attributes.has(name)) refuse(`The attribute "${name}" is declared twice. Remove one of the two.`, key);
    const isOptional = value.kind === "call" && value.name === "optional";
    const [typeExpression, fallback] = isOptional ? optionalArguments(value) : [value];
    const { type, defaults } = read(typeExpression);
    attributes.set(name, type);
    if (isOptional) optional.add(name);
    if (defaults) members.set(name, defaults);
    if (fallback) values.set(name, evaluateAs(fallback, constantScope(), type, `the default of "${name}"`));
  }
  return {
    type: objectType(attributes, optional.size > 0 ? optional : undefined),
    defaults: values.size > 0 || members.size > 0 ? { values, members } : undefined,
  };
}

function optionalArguments(call: CallExpression): readonly [type: Expression, fallback?: Expression] {
  const [type, fallback, extra] = call.arguments;
  if (!type || extra) refuse('optional takes a type and perhaps a default, as in optional(string, "none").', call);
  return [type, fallback];
}
