import { numberToJson } from "../../values/json-text.js";
import { isMapping, isSequence, type MappingValue, SENSITIVE, type Value } from "../../values/value.js";

// These give data for `stringifyJson`. Maps stand for JSON objects, so that any key is ordinary and keeps its place.

function mapEntries(value: MappingValue, convert: (member: Value) => unknown): Map<string, unknown> {
  const entries = new Map<string, unknown>();
  for (const [key, member] of value.entries) entries.set(key, convert(member));
  return entries;
}

/** What is known of a value. An unknown is left out of an object, and is null in an array. */
export function knownPart(value: Value): unknown {
  if (isSequence(value)) return value.items.map((item) => knownPart(item) ?? null);
  if (isMapping(value)) return mapEntries(value, knownPart);
  if (value.kind === "unknown") return undefined;
  if (value.kind === "null") return null;
  return value.kind === "number" ? numberToJson(value.value) : value.value;
}

function memberMasks(value: Value, mask: (member: Value) => unknown): unknown {
  if (isSequence(value)) return value.items.map(mask);
  return isMapping(value) && mapEntries(value, (member) => mask(member) || undefined);
}

/** The value's shape, with true where it is unknown. */
export const unknownMask = (value: Value): unknown => value.kind === "unknown" || memberMasks(value, unknownMask);

const EMPTY_MASKS = new Map<string, unknown>([
  ["list", []],
  ["set", []],
  ["tuple", []],
  ["map", {}],
  ["object", {}],
]);

/** The value's shape, with true where it is sensitive. */
export function sensitiveMask(value: Value): unknown {
  if (value.marks & SENSITIVE) return true;
  return value.kind === "unknown" ? (EMPTY_MASKS.get(value.type.kind) ?? false) : memberMasks(value, sensitiveMask);
}
