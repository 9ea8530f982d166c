import { fromDouble, type Numeric, numbersEqual } from "./number.js";
import { type PathStep, ValueError } from "./path.js";
import { distinctInOrder } from "./set-order.js";
import { compareKeys, normaliseText } from "./text.js";
import {
  boolType,
  type CollectionType,
  dynamicType,
  isCollectionType,
  numberType,
  stringType,
  type Type,
  tupleType,
  typesEqual,
  withoutOptional,
} from "./type.js";
import {
  type BoolValue,
  type ContainerValue,
  deepMarks,
  isContainer,
  type MappingValue,
  type NullValue,
  type NumberValue,
  type Refinements,
  type SequenceValue,
  type StringValue,
  type Value,
} from "./value.js";

/** Everything that walks a value recurses, so no value may nest deeper than this. */
export const MAXIMUM_DEPTH = 512;

/** Limits on a collection's length, and on all that a value holds. A few doublings would otherwise fill the memory. */
const MAXIMUM_ELEMENTS = 10_000_000;
const MAXIMUM_EXTENT = 100_000_000;

/** An unknown list of a fixed length becomes a list of unknowns, unless that would take absurd room. */
const LONGEST_SPELLED_OUT_LIST = 1 << 20;

type Entries = Iterable<readonly [string, Value]>;

export const stringValue = (text: string): StringValue => ({
  kind: "string",
  type: stringType,
  marks: 0,
  value: normaliseText(text),
});

export const numberValue = (number: number | Numeric): NumberValue => ({
  kind: "number",
  type: numberType,
  marks: 0,
  value: typeof number === "number" ? fromDouble(number) : number,
});

const TRUE: BoolValue = { kind: "bool", type: boolType, marks: 0, value: true };
const FALSE: BoolValue = { kind: "bool", type: boolType, marks: 0, value: false };

export const boolValue = (bool: boolean): BoolValue => (bool ? TRUE : FALSE);

export const nullValue = (type: Type = dynamicType): NullValue => ({ kind: "null", type, marks: 0 });

/** An unknown value with the refinements that apply to its type. If they allow only one value, gives that instead. */
export function unknownValue(type: Type = dynamicType, refinements?: Refinements): Value {
  const kept = refinements && relevantRefinements(type, refinements);
  if (!kept) return { kind: "unknown", type, marks: 0 };
  return (kept.notNull && onlyPossibility(type, kept)) || { kind: "unknown", type, marks: 0, refinements: kept };
}

function relevantRefinements(type: Type, given: Refinements): Refinements | undefined {
  if (type.kind === "dynamic") return undefined;
  const kept: { -readonly [Name in keyof Refinements]: Refinements[Name] } = {};
  if (given.notNull) kept.notNull = true;
  if (type.kind === "string" && given.prefix) kept.prefix = given.prefix;
  if (type.kind === "number") {
    if (given.minimum && given.minimum.bound !== -Infinity) kept.minimum = given.minimum;
    if (given.maximum && given.maximum.bound !== Infinity) kept.maximum = given.maximum;
  }
  if (isCollectionType(type)) {
    if (given.minimumLength) kept.minimumLength = given.minimumLength;
    if (Number.isFinite(given.maximumLength)) kept.maximumLength = given.maximumLength;
  }
  return Object.keys(kept).length > 0 ? kept : undefined;
}

function onlyPossibility(type: Type, refinements: Refinements): Value | undefined {
  const { minimum, maximum, minimumLength = 0, maximumLength } = refinements;
  if (minimum?.inclusive && maximum?.inclusive && numbersEqual(minimum.bound, maximum.bound)) {
    return numberValue(minimum.bound);
  }
  if (!isCollectionType(type) || minimumLength !== maximumLength) return undefined;
  if (type.kind === "map") return maximumLength === 0 ? mapValue([], type.element) : undefined;
  if (maximumLength > (type.kind === "set" ? 1 : LONGEST_SPELLED_OUT_LIST)) return undefined;
  return sequence(type.kind, type, new Array(maximumLength).fill(unknownValue(type.element)));
}

function summarise(
  members: Iterable<Value>,
  length: number,
): Pick<ContainerValue, "nestedMarks" | "hasUnknown" | "depth" | "extent"> {
  if (length > MAXIMUM_ELEMENTS) throw new ValueError(`a collection may have at most ${MAXIMUM_ELEMENTS} elements`);
  let extent = length;
  let nestedMarks = 0;
  let hasUnknown = false;
  let depth = 0;
  for (const member of members) {
    nestedMarks |= member.marks;
    if (member.kind === "unknown") hasUnknown = true;
    else if (isContainer(member)) {
      nestedMarks |= member.nestedMarks;
      hasUnknown ||= member.hasUnknown;
      depth = Math.max(depth, member.depth);
      extent += member.extent;
    }
  }
  if (depth >= MAXIMUM_DEPTH) throw new ValueError(`values may nest at most ${MAXIMUM_DEPTH} levels deep`);
  if (extent > MAXIMUM_EXTENT) throw new ValueError(`a value may hold at most ${MAXIMUM_EXTENT} others in all`);
  return { nestedMarks, hasUnknown, depth: depth + 1, extent };
}

function sequence(kind: SequenceValue["kind"], type: Type, items: readonly Value[], marks = 0): SequenceValue {
  const { nestedMarks, hasUnknown, depth, extent } = summarise(items, items.length);
  return { kind, type, marks, nestedMarks, hasUnknown, depth, extent, items };
}

/** Builds a map or object unchecked: the entries must be sorted and fit the type. The Map is not copied. */
export function trustedMapping(kind: MappingValue["kind"], type: Type, entries: MappingValue["entries"]): MappingValue {
  const { nestedMarks, hasUnknown, depth, extent } = summarise(entries.values(), entries.size);
  return { kind, type, marks: 0, nestedMarks, hasUnknown, depth, extent, entries };
}

function commonType(members: Iterable<Value>, expected: Type): Type {
  let common: Type | undefined;
  for (const { type } of members) {
    if (type.kind === "dynamic") continue;
    common ??= typesEqual(type, expected) ? expected : type;
    if (!typesEqual(type, common)) throw new ValueError("all elements of a collection must have the same type");
  }
  return common ?? withoutOptional(expected);
}

/** A null or an unknown of undecided type takes the type of the collection that it joins. */
const adopt = (member: Value, type: Type): Value => (member.type.kind === "dynamic" ? { ...member, type } : member);

function adoptAll(items: readonly Value[], type: Type): readonly Value[] {
  return items.some((item) => item.type.kind === "dynamic") ? items.map((item) => adopt(item, type)) : items;
}

export function listValue(items: readonly Value[], elementType: Type = dynamicType): SequenceValue {
  const element = commonType(items, elementType);
  return sequence("list", { kind: "list", element }, adoptAll(items, element));
}

export function setValue(items: readonly Value[], elementType: Type = dynamicType): SequenceValue {
  const element = commonType(items, elementType);
  const marks = items.reduce((all, item) => all | deepMarks(item), 0);
  const plain = adoptAll(marks === 0 ? items : items.map(unmarkDeep), element);
  return sequence("set", { kind: "set", element }, distinctInOrder(plain), marks);
}

export const tupleValue = (items: readonly Value[]): SequenceValue =>
  sequence("tuple", tupleType(items.map((item) => item.type)), items);

/** Sorts entries by their normalised keys. Of two with one key, the later wins. */
function inKeyOrder(entries: Entries): Map<string, Value> {
  const map = new Map<string, Value>();
  let ordered = true;
  let previous = "";
  for (const [written, member] of entries) {
    const key = normaliseText(written);
    ordered &&= compareKeys(previous, key) <= 0;
    previous = key;
    map.set(key, member);
  }
  return ordered ? map : new Map([...map].sort((a, b) => compareKeys(a[0], b[0])));
}

export function mapValue(entries: Entries, elementType: Type = dynamicType): MappingValue {
  const map = inKeyOrder(entries);
  const element = commonType(map.values(), elementType);
  for (const [key, member] of map) if (member.type.kind === "dynamic") map.set(key, adopt(member, element));
  return trustedMapping("map", { kind: "map", element }, map);
}

function describes(type: Type, entries: MappingValue["entries"]): boolean {
  if (type.kind !== "object" || type.optional?.size || type.attributes.size !== entries.size) return false;
  for (const [name, member] of entries) {
    const attribute = type.attributes.get(name);
    if (!attribute || !typesEqual(attribute, member.type)) return false;
  }
  return true;
}

/** An object of entries that are in order already. The map becomes part of the value. */
export function orderedObject(entries: MappingValue["entries"], type?: Type): MappingValue {
  if (type && describes(type, entries)) return trustedMapping("object", type, entries);
  const attributes = new Map<string, Type>();
  for (const [name, member] of entries) attributes.set(name, member.type);
  return trustedMapping("object", { kind: "object", attributes, optional: undefined }, entries);
}

/** If `type` is the type that the entries have, the object shares it, which saves room and later comparisons. */
export const objectValue = (entries: Entries, type?: Type): MappingValue => orderedObject(inKeyOrder(entries), type);

/** The same container, marks included, with each member replaced. A set's members get their positions as steps. */
export function withMembers<Container extends ContainerValue>(
  container: Container,
  replace: (member: Value, step: PathStep) => Value,
): Container {
  const result = "items" in container ? withItems(container, replace) : withEntries(container, replace);
  const marks = result.marks | container.marks;
  return (marks === result.marks ? result : { ...result, marks }) as Container;
}

function withItems(container: SequenceValue, replace: (member: Value, step: PathStep) => Value): SequenceValue {
  const items = container.items.map((item, key) => replace(item, { key }));
  if (items.every((item, index) => item === container.items[index])) return container;
  if (container.kind === "tuple") return tupleValue(items);
  return (container.kind === "list" ? listValue : setValue)(items, (container.type as CollectionType).element);
}

function withEntries(container: MappingValue, replace: (member: Value, step: PathStep) => Value): MappingValue {
  let entries: Map<string, Value> | undefined;
  for (const [key, member] of container.entries) {
    const replaced = replace(member, container.kind === "map" ? { key } : { attribute: key });
    if (replaced === member) continue;
    entries ??= new Map(container.entries);
    entries.set(key, replaced);
  }
  if (!entries) return container;
  return container.type.kind === "map"
    ? mapValue(entries, container.type.element)
    : orderedObject(entries, container.type);
}

export function unmarkDeep(value: Value): Value {
  const inner = isContainer(value) && value.nestedMarks !== 0 ? withMembers(value, unmarkDeep) : value;
  return inner.marks === 0 ? inner : { ...inner, marks: 0 };
}
