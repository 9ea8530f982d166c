import { nullValue, objectValue, tupleValue } from "./construct.js";
import { type DataFormat, decodeData, primitiveValue, requireShallow } from "./decode.js";
import { type DataWriter, encodeData } from "./encode.js";
import {
  isJsonObject,
  type JsonData,
  numberToJson,
  parseJson,
  quoteJson,
  quoteJsonExactly,
  stringifyJson,
  withoutRawBytes,
} from "./json-text.js";
import { ValueError } from "./path.js";
import { replaceRawBytes } from "./raw-bytes.js";
import { compareKeys, normaliseText } from "./text.js";
import { isCollectionType, perType, type Type } from "./type.js";
import { typeFromJson, typeToJson } from "./type-text.js";
import type { Value } from "./value.js";

/** The thousands of rows in a table share a few types. */
function writeElements(elements: readonly Type[]): string {
  const texts = new Map<Type, string>();
  for (const element of elements) if (!texts.has(element)) texts.set(element, writeType(element));
  return elements.map((element) => texts.get(element)).join(",");
}

function writeType(type: Type): string {
  if (type.kind === "tuple") return `["tuple",[${writeElements(type.elements)}]]`;
  if (type.kind !== "object")
    return isCollectionType(type) ? `["${type.kind}",${writeType(type.element)}]` : `"${type.kind}"`;
  const attributes = [...type.attributes].sort((a, b) => compareKeys(a[0], b[0]));
  return `["object",{${attributes.map(([name, member]) => `${quoteJson(name)}:${writeType(member)}`).join(",")}}]`;
}

/** A type as JSON text. It is written directly, which is faster than stringifying `typeToJson` for every value. */
export const typeJsonText = perType(writeType);

function refuseUnknown(): never {
  throw new ValueError("JSON cannot hold a value that is not known yet");
}

const dataWriter: DataWriter<JsonData> = {
  plain: (content) => content,
  number: numberToJson,
  unknown: refuseUnknown,
  sequence: (items) => items,
  mapping: (entries) => Object.fromEntries(entries),
  typed: (type, value) => ({ value, type: typeToJson(type) }),
};

const textWriter: DataWriter<string> = {
  plain: (content) => (typeof content === "string" ? quoteJsonExactly(content) : String(content)),
  number: (number) => stringifyJson(number),
  unknown: refuseUnknown,
  sequence: (items) => `[${items.join(",")}]`,
  mapping(entries) {
    let text = "";
    for (const [key, member] of entries) text += `${text && ","}${quoteJsonExactly(key)}:${member}`;
    return `{${text}}`;
  },
  typed: (type, value) => `{"value":${value},"type":${typeJsonText(type)}}`,
};

/** Where `type` is dynamic, the value is wrapped as `{value, type}`. Marks are left out; an unknown is refused. */
export const toJsonData = (value: Value, type: Type = value.type): JsonData => encodeData(value, type, dataWriter);

/** For cairn's own storage: `decodeJson` gives back even the bytes that are not UTF-8. */
export const encodeJsonExactly = (value: Value, type: Type): string => encodeData(value, type, textWriter);

export const encodeJson = (value: Value, type: Type = value.type): string =>
  withoutRawBytes(encodeJsonExactly(value, type));

const jsonFormat: DataFormat = {
  mapping(data) {
    if (!isJsonObject(data)) return undefined;
    const entries = new Map<string, unknown>();
    for (const key of Object.keys(data)) entries.set(normaliseText(key), data[key]);
    return entries;
  },
  typed(data) {
    if (!isJsonObject(data) || data.type === undefined || data.value === undefined) {
      throw new ValueError('a value of any type must be written as an object with "value" and "type"');
    }
    return [typeFromJson(data.type), data.value];
  },
};

export const fromJsonData = (data: JsonData, type: Type): Value => decodeData(data, type, jsonFormat);

export const decodeJson = (text: string, type: Type): Value => fromJsonData(parseJson(text), type);

/** The value of untyped JSON, in which arrays are tuples. The JSON comes from outside, so it can hold no raw bytes. */
export const impliedValue = (data: JsonData): Value => implied(data, 0);

function implied(data: JsonData, depth: number): Value {
  requireShallow(depth);
  if (Array.isArray(data)) return tupleValue(data.map((item) => implied(item, depth + 1)));
  if (isJsonObject(data))
    return objectValue(Object.entries(data).map(([key, member]) => [replaceRawBytes(key), implied(member, depth + 1)]));
  return primitiveValue(typeof data === "string" ? replaceRawBytes(data) : data) ?? nullValue();
}
