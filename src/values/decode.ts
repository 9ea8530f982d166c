import {
  boolValue,
  listValue,
  mapValue,
  nullValue,
  numberValue,
  orderedObject,
  setValue,
  stringValue,
  tupleValue,
} from "./construct.js";
import { convert } from "./convert.js";
import { LIMITS } from "./limits.js";
import { pastLimit } from "./meter.js";
import { Decimal, fromBigInt } from "./number.js";
import { beneath, ValueError } from "./path.js";
import { quoteString } from "./text.js";
import { isPrimitiveType, type ObjectType, type Type, withoutOptional } from "./type.js";
import { aType, sortedAttributes } from "./type-text.js";
import type { Value } from "./value.js";

/** What differs between JSON and MessagePack, once their bytes have been parsed into JavaScript data. */
export interface DataFormat {
  /** The value, if the data stands for an unknown. */
  unknown?(data: unknown, type: Type): Value | undefined;
  /** The entries, if the data is a mapping. */
  mapping(data: unknown): ReadonlyMap<unknown, unknown> | undefined;
  /** Takes apart a value that carries its own type. */
  typed(data: unknown): readonly [Type, unknown];
}

export function primitiveValue(data: unknown): Value | undefined {
  if (typeof data === "string") return stringValue(data);
  if (typeof data === "boolean") return boolValue(data);
  if (typeof data === "number" || data instanceof Decimal) return numberValue(data);
  return typeof data === "bigint" ? numberValue(fromBigInt(data)) : undefined;
}

export function requireShallow(depth: number): void {
  if (depth > LIMITS.valueDepth) throw pastLimit("valueDepth");
}

/** Reads data as the type directs. Throws a ValueError. */
export const decodeData = (data: unknown, type: Type, format: DataFormat): Value =>
  decode(data, withoutOptional(type), format, 0);

const unfit = (type: Type): ValueError => new ValueError(`${aType(type)} is required`);

function decode(data: unknown, type: Type, format: DataFormat, depth: number): Value {
  if (data === null) return nullValue(type);
  const unknown = format.unknown?.(data, type);
  if (unknown) return unknown;
  if (isPrimitiveType(type)) {
    const primitive = primitiveValue(data);
    if (!primitive) throw unfit(type);
    return convert(primitive, type);
  }
  requireShallow(depth);
  if (type.kind === "dynamic") {
    const [actual, content] = format.typed(data);
    return decode(content, withoutOptional(actual), format, actual.kind === "dynamic" ? depth + 1 : depth);
  }
  if (type.kind === "object") return decodeObject(data, type, format, depth);
  const member = (content: unknown, memberType: Type, key: string | number): Value => {
    try {
      return decode(content, memberType, format, depth + 1);
    } catch (caught) {
      throw beneath({ key }, caught);
    }
  };
  if (type.kind === "map") {
    const mapping = format.mapping(data);
    if (!mapping) throw unfit(type);
    const entries: [string, Value][] = [];
    for (const [key, content] of mapping) {
      if (typeof key !== "string") throw new ValueError("the keys of a map must be strings");
      entries.push([key, member(content, type.element, key)]);
    }
    return mapValue(entries, type.element);
  }
  if (!Array.isArray(data)) throw unfit(type);
  if (type.kind === "tuple") {
    if (data.length !== type.elements.length)
      throw new ValueError(`a tuple of length ${type.elements.length} is required`);
    return tupleValue(type.elements.map((element, index) => member(data[index], element, index)));
  }
  const items = data.map((content, index) => member(content, type.element, index));
  return type.kind === "list" ? listValue(items, type.element) : setValue(items, type.element);
}

/** An attribute that the data lacks is null. */
function decodeObject(data: unknown, type: ObjectType, format: DataFormat, depth: number): Value {
  const mapping = format.mapping(data);
  if (!mapping) throw unfit(type);
  const entries = new Map<string, Value>();
  let found = 0;
  for (const [name, attribute] of sortedAttributes(type)) {
    const content = mapping.get(name);
    const present = content !== undefined || mapping.has(name);
    if (present) found++;
    try {
      entries.set(name, present ? decode(content, attribute, format, depth + 1) : nullValue(attribute));
    } catch (caught) {
      throw beneath({ attribute: name }, caught);
    }
  }
  if (found < mapping.size) {
    const extra = [...mapping.keys()].find((key) => typeof key !== "string" || !entries.has(key));
    throw typeof extra === "string"
      ? new ValueError(`the attribute ${quoteString(extra)} is not expected`)
      : unfit(type);
  }
  return orderedObject(entries, type);
}
