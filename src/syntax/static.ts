import { stringValue } from "../values/construct.js";
import { type Diagnostic, diagnosticsOf, error } from "./diagnostic.js";
import { checkRepeatedKeys } from "./json-body.js";
import { literalAt } from "./literal.js";
import { parseQuotedExpression } from "./parse.js";
import type { Attribute, Body, Expression, Traversal } from "./tree.js";

/** In JSON, a type or a reference is a string that holds native syntax. Throws if the string does not parse. */
export const asNative = (expression: Expression): Expression =>
  expression.kind === "jsonString" ? parseQuotedExpression(expression.text, expression.range) : expression;

export function asTraversal(expression: Expression): Traversal | undefined {
  let native: Expression;
  try {
    native = asNative(expression);
  } catch (caught) {
    diagnosticsOf(caught);
    return undefined;
  }
  if (native.kind === "traversal") return native;
  const { source, steps } = native.kind === "relative" ? native : { source: native, steps: [] };
  // The keywords true, false and null also count as names, as in a reference to the provider called null.
  if (source.kind !== "literal" || (source.value.kind !== "null" && source.value.kind !== "bool")) return undefined;
  const root = source.value.kind === "null" ? "null" : String(source.value.value);
  return { kind: "traversal", root, steps, range: native.range };
}

export function asKeyword(expression: Expression): string | undefined {
  const traversal = asTraversal(expression);
  return traversal?.steps.length === 0 ? traversal.root : undefined;
}

export const asList = (expression: Expression): readonly Expression[] | undefined =>
  expression.kind === "tuple" ? expression.items : undefined;

/** Where only a constant may stand, the strings of the JSON syntax are plain text and not templates. */
export function asConstant(expression: Expression): Expression {
  if (!expression.range.file.name.endsWith(".json")) return expression;
  switch (expression.kind) {
    case "jsonString":
      return literalAt(stringValue(expression.text), expression.range);
    case "tuple":
      return { ...expression, items: expression.items.map(asConstant) };
    case "object": {
      const items = expression.items.map(({ key, value }) => ({ key: asConstant(key), value: asConstant(value) }));
      return { ...expression, items };
    }
    default:
      return expression;
  }
}

/** The content of a body that may hold arguments of any name, but no block. */
export function attributesOf(body: Body, diagnostics: Diagnostic[]): ReadonlyMap<string, Attribute> {
  const content = body.everything();
  diagnostics.push(...content.diagnostics);
  for (const { type, headerRange } of content.blocks) {
    diagnostics.push(error("Unexpected block", `Only arguments are allowed here, as in ${type} = ...`, headerRange));
  }
  if (body.syntax === "json") {
    for (const { expression } of content.attributes.values()) checkRepeatedKeys(expression, diagnostics);
  }
  return content.attributes;
}
