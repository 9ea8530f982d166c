import { objectValue, tupleValue, unknownValue } from "../values/construct.js";
import { convert } from "../values/convert.js";
import { isLarge } from "../values/large.js";
import { withMarks } from "../values/marks.js";
import { ValueError } from "../values/path.js";
import { rangeOf } from "../values/range.js";
import { dynamicType, isCollectionType } from "../values/type.js";
import { type ContainerValue, isContainer, type MappingValue, sizeOf, type Value } from "../values/value.js";

/** The defaults of optional attributes, in the shape of the type that declares them. */
export interface Defaults {
  /** For the attributes of an object that are missing or null. */
  readonly values?: ReadonlyMap<string, Value>;
  /** Inside particular attributes of an object, or positions of a tuple. */
  readonly members?: ReadonlyMap<string | number, Defaults>;
  /** Inside every element of a collection. */
  readonly element?: Defaults;
}

/** Each instance of a module may be given the same large value. */
const lastFilled = new WeakMap<Value, { readonly defaults: Defaults; readonly result: Value }>();

/** Fills in the defaults of optional attributes. It never fails: the conversion that follows checks the type. */
export function applyDefaults(value: Value, defaults: Defaults): Value {
  if (!isLarge(value)) return isContainer(value) ? fill(value, defaults) : value;
  const last = lastFilled.get(value);
  if (last?.defaults === defaults) return last.result;
  const result = fill(value, defaults);
  lastFilled.set(value, { defaults, result });
  return result;
}

function fill(value: ContainerValue, defaults: Defaults): Value {
  const filled =
    "items" in value
      ? tupleValue(value.items.map((item, index) => applyInside(item, defaults, index)))
      : fillMapping(value, defaults);
  if (sizeOf(filled) === 0) return value;
  return withMarks(asOriginalKind(filled, value), value.marks);
}

function applyInside(member: Value, defaults: Defaults, key: string | number): Value {
  const inner = defaults.element ?? defaults.members?.get(key);
  return inner ? applyDefaults(member, inner) : member;
}

function fillMapping(value: MappingValue, defaults: Defaults): MappingValue {
  const entries = new Map<string, Value>();
  for (const [key, member] of value.entries) entries.set(key, applyInside(member, defaults, key));
  for (const [name, fallback] of defaults.values ?? []) {
    const given = entries.get(name);
    if (!given || given.kind === "null") entries.set(name, applyInside(fallback, defaults, name));
    else if (given.kind === "unknown" && rangeOf(fallback).notNull) {
      entries.set(name, withMarks(unknownValue(given.type, { ...given.refinements, notNull: true }), given.marks));
    }
  }
  return objectValue(entries);
}

/** A collection stays one as long as its elements still have a type in common. */
function asOriginalKind(filled: Value, { type }: Value): Value {
  if (!isCollectionType(type)) return filled;
  try {
    return convert(filled, { kind: type.kind, element: dynamicType });
  } catch (caught) {
    if (caught instanceof ValueError) return filled;
    throw caught;
  }
}
