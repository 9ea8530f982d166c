import { contentOf, isLarge, LARGE_EXTENT } from "./large.js";
import { LIMITS } from "./limits.js";
import { pastLimit, requireWithin, reserve, spend } from "./meter.js";
import { fromDouble, type Numeric, numbersEqual } from "./number.js";
import { type PathStep, ValueError } from "./path.js";
import { distinctInOrder } from "./set-order.js";
import { describes, sharedTypeOfEntries, sharedTypeOfItems, typeOfEntries, typeOfItems } from "./shared-types.js";
import { compareKeys, normaliseText } from "./text.js";
import {
  boolType,
  type CollectionType,
  dynamicType,
  isCollectionType,
  numberType,
  stringType,
  type Type,
  typesEqual,
  withoutOptional,
} from "./type.js";
import {
  type BoolValue,
  COLLECTION_EXTENT,
  type ContainerValue,
  deepMarks,
  extentOf,
  extentOfText,
  isContainer,
  type MappingValue,
  type NullValue,
  type NumberValue,
  type Refinements,
  type SequenceValue,
  type StringValue,
  type Value,
} from "./value.js";

/** An unknown list of a fixed length becomes a list of unknowns, unless that would take absurd room. */
const LONGEST_SPELLED_OUT_LIST = 1 << 20;

type Entries = Iterable<readonly [string, Value]>;

export function stringValue(text: string): StringValue {
  const extent = extentOfText(text.length);
  if (extent > 0) {
    // Until its characters are read, a string that was joined from others takes no room of its own.
    requireWithin("stringLength", text.length);
    if (extent >= LARGE_EXTENT) reserve(2 * text.length);
    spend(extent);
  }
  return { kind: "string", type: stringType, marks: 0, value: normaliseText(text) };
}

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

type Summary = Pick<ContainerValue, "nestedMarks" | "hasUnknown" | "depth" | "extent">;

function summarise(members: Iterable<Value>, length: number, keysExtent = 0): Summary {
  spend(COLLECTION_EXTENT + length);
  let extent = COLLECTION_EXTENT + keysExtent;
  let nestedMarks = 0;
  let hasUnknown = false;
  let depth = 0;
  for (const member of members) {
    nestedMarks |= member.marks;
    extent += extentOf(member);
    if (member.kind === "unknown") hasUnknown = true;
    else if (isContainer(member)) {
      nestedMarks |= member.nestedMarks;
      hasUnknown ||= member.hasUnknown;
      depth = Math.max(depth, member.depth);
    }
  }
  if (depth >= LIMITS.valueDepth) throw pastLimit("valueDepth");
  requireWithin("sharedSize", extent);
  return { nestedMarks, hasUnknown, depth: depth + 1, extent };
}

/** A tuple's type follows from its items. */
function sequence(
  kind: SequenceValue["kind"],
  given: Type | undefined,
  items: readonly Value[],
  marks = 0,
): SequenceValue {
  const { nestedMarks, hasUnknown, depth, extent } = summarise(items, items.length);
  const type = given ?? (extent < LARGE_EXTENT ? sharedTypeOfItems(items) : typeOfItems(items));
  return { kind, type, marks, nestedMarks, hasUnknown, depth, extent, items };
}

/**
 * Builds a map or object unchecked: the entries must be sorted and fit the type, which for an object may be left to
 * follow from them. The Map is not copied.
 */
export function trustedMapping(
  kind: MappingValue["kind"],
  given: Type | undefined,
  entries: MappingValue["entries"],
): MappingValue {
  let keysExtent = 0;
  for (const key of entries.keys()) keysExtent += extentOfText(key.length);
  const { nestedMarks, hasUnknown, depth, extent } = summarise(entries.values(), entries.size, keysExtent);
  const type = given ?? (extent < LARGE_EXTENT ? sharedTypeOfEntries(entries) : typeOfEntries(entries));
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

export const tupleValue = (items: readonly Value[]): SequenceValue => sequence("tuple", undefined, items);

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
  if (ordered) return map;
  const sorted = new Map<string, Value>();
  for (const key of [...map.keys()].sort(compareKeys)) sorted.set(key, map.get(key) as Value);
  return sorted;
}

export function mapValue(entries: Entries, elementType: Type = dynamicType): MappingValue {
  const map = inKeyOrder(entries);
  const element = commonType(map.values(), elementType);
  for (const [key, member] of map) if (member.type.kind === "dynamic") map.set(key, adopt(member, element));
  return trustedMapping("map", { kind: "map", element }, map);
}

/** An object of entries that are in order already. The map becomes part of the value. */
export const orderedObject = (entries: MappingValue["entries"], type?: Type): MappingValue =>
  trustedMapping("object", type && describes(type, entries) ? type : undefined, entries);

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

/** Each instance of a block may pass the same large value to a function. */
const unmarked = new WeakMap<object, { readonly type: Type; readonly result: ContainerValue }>();

function withUnmarkedMembers(container: ContainerValue): ContainerValue {
  if (!isLarge(container)) return withMembers(container, unmarkDeep);
  const last = unmarked.get(contentOf(container));
  const result = last?.type === container.type ? last.result : withMembers(container, unmarkDeep);
  unmarked.set(contentOf(container), { type: container.type, result });
  return result;
}

export function unmarkDeep(value: Value): Value {
  const inner = isContainer(value) && value.nestedMarks !== 0 ? withUnmarkedMembers(value) : value;
  return inner.marks === 0 ? inner : { ...inner, marks: 0 };
}
