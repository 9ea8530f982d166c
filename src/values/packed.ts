import {
  boolValue,
  listValue,
  mapValue,
  nullValue,
  numberValue,
  setValue,
  stringValue,
  trustedMapping,
  tupleValue,
  unknownValue,
} from "./construct.js";
import { typeJsonText } from "./json.js";
import { isJsonObject, type JsonData, type JsonObject, parseJson } from "./json-text.js";
import { withMarks } from "./marks.js";
import { formatNumber, type Numeric, parseNumber } from "./number.js";
import { ValueError } from "./path.js";
import { mayHoldPlaceholder } from "./placeholder.js";
import { type ObjectType, perType, type Type, withoutOptional } from "./type.js";
import { sortedAttributes, typeFromJson } from "./type-text.js";
import { EPHEMERAL, type Refinements, SENSITIVE, type Value } from "./value.js";

/**
 * A packed value is the JSON array `[type, content]`. The type tells how to read the content, so an object is just the
 * array of its attributes in order, and a map the array of its keys and values in turn. That leaves JSON objects free
 * to stand for `{"marks", "value"}` and `{"unknown": refinements}`.
 *
 * The separator holds the only raw tab in the text. It shows where the type ends, so a known type is not parsed again.
 */
const SEPARATOR = ",\t";

/** Everything about a value as text. Equal values give equal texts. */
export const pack = (value: Value): string =>
  `[${typeJsonText(value.type)}${SEPARATOR}${JSON.stringify(markedData(value))}]`;

const markedData = (value: Value): unknown =>
  value.marks === 0 ? contentData(value) : { marks: value.marks, value: contentData(value) };

const limitData = (limit: Refinements["minimum"]): unknown => limit && [formatNumber(limit.bound), limit.inclusive];

function contentData(value: Value): unknown {
  switch (value.kind) {
    case "null":
      return null;
    case "string":
    case "bool":
      return value.value;
    case "number":
      return Number.isSafeInteger(value.value) && !Object.is(value.value, -0) ? value.value : formatNumber(value.value);
    case "unknown": {
      const { refinements = {} } = value;
      const { minimum, maximum } = refinements;
      if (!minimum && !maximum) return { unknown: refinements };
      return { unknown: { ...refinements, minimum: limitData(minimum), maximum: limitData(maximum) } };
    }
    case "map":
    case "object": {
      const data: unknown[] = [];
      for (const [key, member] of value.entries) {
        if (value.kind === "map") data.push(key);
        data.push(markedData(member));
      }
      // An array that has grown keeps room for more, and its copy does not.
      return data.slice();
    }
    default:
      return value.items.map(markedData);
  }
}

const MAXIMUM_REMEMBERED_TYPES = 1000;
const rememberedTypes = new Map<string, Type>();

function typeFromText(text: string): Type {
  let type = rememberedTypes.get(text);
  if (!type) {
    type = withoutOptional(typeFromJson(parseJson(text)));
    if (rememberedTypes.size >= MAXIMUM_REMEMBERED_TYPES) rememberedTypes.clear();
    rememberedTypes.set(text, type);
  }
  return type;
}

function damaged(): never {
  throw new ValueError("a stored value is damaged");
}

export function unpack(text: string): Value {
  const split = text.indexOf(SEPARATOR);
  if (split < 0 || !text.startsWith("[") || !text.endsWith("]")) damaged();
  return markedValue(parseJson(text.slice(split + SEPARATOR.length, -1)), typeFromText(text.slice(1, split)));
}

function markedValue(data: JsonData | undefined, type: Type): Value {
  if (!isJsonObject(data) || typeof data.marks !== "number") return contentValue(data, type);
  return withMarks(contentValue(data.value, type), data.marks & (SENSITIVE | EPHEMERAL));
}

const numberFrom = (data: unknown): Numeric =>
  (typeof data === "string" ? parseNumber(data) : Number.isSafeInteger(data) ? (data as number) : undefined) ??
  damaged();

function refinementsFrom({ notNull, prefix, minimum, maximum, minimumLength, maximumLength }: JsonObject): Refinements {
  const limit = (data: unknown): Refinements["minimum"] =>
    Array.isArray(data) ? { bound: numberFrom(data[0]), inclusive: data[1] === true } : undefined;
  const length = (data: unknown): number | undefined =>
    typeof data === "number" && Number.isSafeInteger(data) && data >= 0 ? data : undefined;
  return {
    notNull: notNull === true,
    prefix: typeof prefix === "string" ? prefix : undefined,
    minimum: limit(minimum),
    maximum: limit(maximum),
    minimumLength: length(minimumLength),
    maximumLength: length(maximumLength),
  };
}

function contentValue(data: JsonData | undefined, type: Type): Value {
  if (data === null) return nullValue(type);
  if (Array.isArray(data)) return containerValue(data, type);
  if (isJsonObject(data))
    return isJsonObject(data.unknown) ? unknownValue(type, refinementsFrom(data.unknown)) : damaged();
  if (type.kind === "number") return numberValue(numberFrom(data));
  if (type.kind === "string" && typeof data === "string") return stringValue(data);
  return type.kind === "bool" && typeof data === "boolean" ? boolValue(data) : damaged();
}

/** Where each attribute lies in the content, if a redaction has changed a name and with it the sorted order. */
const placesOf = perType((type: ObjectType): ReadonlyMap<string, number> | null => {
  const names = [...type.attributes.keys()];
  return names.some(mayHoldPlaceholder) ? new Map(names.map((name, place) => [name, place])) : null;
});

function containerValue(data: readonly JsonData[], type: Type): Value {
  switch (type.kind) {
    case "list":
    case "set":
      return (type.kind === "list" ? listValue : setValue)(
        data.map((item) => markedValue(item, type.element)),
        type.element,
      );
    case "tuple":
      if (data.length !== type.elements.length) damaged();
      return tupleValue(type.elements.map((element, index) => markedValue(data[index], element)));
    case "map": {
      const entries: [string, Value][] = [];
      for (let index = 0; index < data.length; index += 2) {
        const key = data[index];
        entries.push([typeof key === "string" ? key : damaged(), markedValue(data[index + 1], type.element)]);
      }
      return mapValue(entries, type.element);
    }
    case "object": {
      if (data.length !== type.attributes.size) damaged();
      const entries = new Map<string, Value>();
      const places = placesOf(type);
      for (const [name, attribute] of sortedAttributes(type))
        entries.set(name, markedValue(data[places?.get(name) ?? entries.size], attribute));
      return trustedMapping("object", type, entries);
    }
    default:
      return damaged();
  }
}
