import { stringLiteral } from "../../syntax/escapes.js";
import { isIdentifier } from "../../syntax/identifier.js";
import { encodeJson, impliedValue } from "../../values/json.js";
import { parseJson } from "../../values/json-text.js";
import { formatNumber } from "../../values/number.js";
import { isMapping, isSequence, type Value } from "../../values/value.js";

/** Bytes that are not UTF-8 have no spelling in a configuration. */
export const textLiteral = (text: string): string => stringLiteral(text.replace(/\p{Cs}/gu, "\ufffd"));

/** A bare `for` would begin a for expression. */
export const keyLiteral = (key: string): string => (isIdentifier(key) && key !== "for" ? key : textLiteral(key));

/** An expression that gives this known value. It is not laid out yet. */
export function literal(value: Value): string {
  if (isSequence(value)) return `[${value.items.map(literal).join(", ")}]`;
  if (isMapping(value)) {
    const lines = Array.from(value.entries, ([key, member]) => `${keyLiteral(key)} = ${literal(member)}\n`);
    return lines.length > 0 ? `{\n${lines.join("")}}` : "{}";
  }
  if (value.kind === "string") return textLiteral(value.value);
  if (value.kind === "number") return formatNumber(value.value);
  return value.kind === "bool" ? String(value.value) : "null";
}

/** The same for a whole argument, where a JSON document reads better as a call that gives exactly its text. */
export function argumentLiteral(value: Value): string {
  const document = value.kind === "string" ? documentIn(value.value) : undefined;
  return document ? `jsonencode(${literal(document)})` : literal(value);
}

function documentIn(text: string): Value | undefined {
  if (!/^[[{]/.test(text)) return undefined;
  try {
    const document = impliedValue(parseJson(text));
    return encodeJson(document) === text ? document : undefined;
  } catch {
    return undefined;
  }
}
