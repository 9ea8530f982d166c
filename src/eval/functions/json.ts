import { stringValue, unknownValue } from "../../values/construct.js";
import { encodeJson, impliedValue } from "../../values/json.js";
import { measureJson } from "../../values/json-measure.js";
import { parseJson } from "../../values/json-text.js";
import { LIMITS } from "../../values/limits.js";
import { requireWithin } from "../../values/meter.js";
import { rangeOf } from "../../values/range.js";
import { boolType, dynamicType, numberType, stringType, type Type, typesEqual } from "../../values/type.js";
import { isContainer, isMapping, isWhollyKnown, membersOf, type Value } from "../../values/value.js";
import { ArgumentError } from "../scope.js";
import { toEncode } from "./members.js";
import { anyValue, define, type FunctionFamily, text } from "./signature.js";

const OPENINGS: Readonly<Partial<Record<Type["kind"], string>>> = {
  string: '"',
  object: "{",
  map: "{",
  tuple: "[",
  list: "[",
  set: "[",
};

/** The encoding of a value that is not wholly known: an unknown string, whose first character may be certain. */
export const unknownEncoding = (value: Value): Value =>
  unknownValue(stringType, { prefix: rangeOf(value).notNull ? OPENINGS[value.type.kind] : undefined });

const jsonEncode = define({
  parameters: [anyValue("val", { allowNull: true, allowUnknown: true, allowDynamic: true })],
  returns: stringType,
  call([value]) {
    if (isWhollyKnown(value)) return stringValue(value.kind === "null" ? "null" : encodeJson(toEncode(value)));
    return unknownEncoding(value);
  },
});

/** The first character of text that is not known yet may already tell its type. */
function announcedType(source: Value): Type {
  const first = source.kind === "unknown" ? source.refinements?.prefix?.trimStart()[0] : undefined;
  if (first === undefined || "{[n".includes(first)) return dynamicType;
  if (first === '"') return stringType;
  if ("tf".includes(first)) return boolType;
  if (/[-.\d]/.test(first)) return numberType;
  throw new ArgumentError(0, "no JSON text starts as this does");
}

const STRUCTURE = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}[\],]/g;

/** A key may be repeated in an object only with values of one type, of which the last counts. The text is valid JSON. */
function checkRepeatedKeys(source: string): void {
  const open: { readonly texts: Map<string, string>; key?: string; start?: number }[] = [];
  const typeOf = (json: string): Type => impliedValue(parseJson(json)).type;
  for (const { 0: token, 1: quoted, 2: colon, index } of source.matchAll(STRUCTURE)) {
    const container = open.at(-1);
    if (token === "{" || token === "[") open.push({ texts: new Map() });
    else if (container && quoted && colon) {
      container.key = JSON.parse(quoted);
      container.start = index + token.length;
    } else if (container && !quoted) {
      if (token !== ",") open.pop();
      if (container.key === undefined) continue;
      const [earlier, later] = [container.texts.get(container.key), source.slice(container.start, index)];
      if (earlier !== undefined && !typesEqual(typeOf(earlier), typeOf(later)))
        throw new ArgumentError(0, "an object repeats a key with a value of another type");
      container.texts.set(container.key, later);
    }
  }
}

function keysIn(value: Value): number {
  if (!isContainer(value)) return 0;
  let keys = isMapping(value) ? value.entries.size : 0;
  for (const member of membersOf(value)) keys += keysIn(member);
  return keys;
}

const jsonDecode = define({
  parameters: [text("str")],
  returns: announcedType,
  mayBeNull: true,
  call([source]) {
    const { extent, keys } = measureJson(source, LIMITS.fileSize);
    requireWithin("fileSize", extent);
    const value = impliedValue(parseJson(source));
    if (keysIn(value) !== keys) checkRepeatedKeys(source);
    return value;
  },
});

export const jsonFunctions: FunctionFamily = { jsondecode: jsonDecode, jsonencode: jsonEncode };
