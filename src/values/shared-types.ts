// A type takes as much room as the small value that has it, so the thousands of like rows in a table share one.
import { type Type, tupleType, typesEqual } from "./type.js";
import type { MappingValue, Value } from "./value.js";

const MOST_REMEMBERED = 4096;
/** Optional attributes give the rows of one table a few shapes. */
const SHAPES_FOR_A_NAME = 4;

/** By the name of the first attribute, newest first. */
const objectTypes = new Map<string | undefined, Type[]>();
/** By length. */
const tupleTypes: (Type | undefined)[] = [];

export function describes(type: Type, entries: MappingValue["entries"]): boolean {
  if (type.kind !== "object" || type.optional?.size || type.attributes.size !== entries.size) return false;
  for (const [name, member] of entries) {
    const attribute = type.attributes.get(name);
    if (!attribute || !typesEqual(attribute, member.type)) return false;
  }
  return true;
}

export function typeOfEntries(entries: MappingValue["entries"]): Type {
  const attributes = new Map<string, Type>();
  for (const [name, member] of entries) attributes.set(name, member.type);
  return { kind: "object", attributes, optional: undefined };
}

/** Only for a small object, since it compares types in depth and keeps them. */
export function sharedTypeOfEntries(entries: MappingValue["entries"]): Type {
  const first = entries.keys().next().value;
  const recent = objectTypes.get(first) ?? [];
  for (const type of recent) if (describes(type, entries)) return type;
  const type = typeOfEntries(entries);
  if (objectTypes.size >= MOST_REMEMBERED) objectTypes.clear();
  objectTypes.set(first, [type, ...recent.slice(0, SHAPES_FOR_A_NAME - 1)]);
  return type;
}

export const typeOfItems = (items: readonly Value[]): Type => tupleType(items.map((item) => item.type));

/** Only for a small tuple. */
export function sharedTypeOfItems(items: readonly Value[]): Type {
  const recent = tupleTypes[items.length];
  if (recent?.kind === "tuple" && items.every((item, index) => item.type === recent.elements[index])) return recent;
  const type = typeOfItems(items);
  tupleTypes[items.length] = type;
  return type;
}
