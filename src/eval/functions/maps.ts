import { listValue, mapValue, objectValue, stringValue, tupleValue, unknownValue } from "../../values/construct.js";
import { convert } from "../../values/convert.js";
import { addToGroup } from "../../values/group-by.js";
import { withMarks } from "../../values/marks.js";
import { ValueError } from "../../values/path.js";
import {
  type CollectionType,
  dynamicType,
  listType,
  mapType,
  type ObjectType,
  objectType,
  stringType,
  type Type,
  tupleType,
  typesEqual,
} from "../../values/type.js";
import { sortedAttributes } from "../../values/type-text.js";
import { deepMarks, isMapping, type MappingValue, type SequenceValue, type Value } from "../../values/value.js";
import { ArgumentError } from "../scope.js";
import { elementType, marksOf, orderedType } from "./members.js";
import { ANYTHING, anyValue, define, type FunctionFamily, list, MARKED, typed, wrongType } from "./signature.js";
import { stringList, stringsIn } from "./strings.js";

function mappingType(value: Value, index: number): CollectionType | ObjectType {
  const { type } = value;
  if (type.kind === "map" || type.kind === "object") return type;
  throw wrongType(index, "a map or an object", type);
}

const keys = define({
  parameters: [anyValue("inputMap", { allowUnknown: true, allowMarked: true })],
  returns(mapping) {
    const type = mappingType(mapping, 0);
    return type.kind === "object" ? tupleType(Array.from(type.attributes, () => stringType)) : listType(stringType);
  },
  call([mapping], returnType) {
    const { type, marks } = mapping;
    if (type.kind === "object") {
      return withMarks(tupleValue(sortedAttributes(type).map(([name]) => stringValue(name))), marks);
    }
    return withMarks(isMapping(mapping) ? stringList([...mapping.entries.keys()]) : unknownValue(returnType), marks);
  },
});

const values = define({
  parameters: [typed<MappingValue>("mapping", dynamicType, MARKED)],
  returns(mapping) {
    const type = mappingType(mapping, 0);
    if (type.kind !== "object") return listType(type.element);
    return tupleType(sortedAttributes(type).map(([, attribute]) => attribute));
  },
  call([{ kind, type, entries, marks }]) {
    const members = [...entries.values()];
    return withMarks(kind === "object" ? tupleValue(members) : listValue(members, elementType(type)), marks);
  },
});

const noSuchKey = (): ArgumentError => new ArgumentError(1, "there is no such key, and no default was given");

function lookedUpType(mapping: Value, key: Value, ...defaults: Value[]): Type {
  if (defaults.length > 1) throw new ArgumentError(3, "only one default may be given");
  const [fallback] = defaults;
  const type = mappingType(mapping, 0);
  if (type.kind !== "object") {
    try {
      if (fallback) convert(fallback, type.element);
    } catch (caught) {
      if (!(caught instanceof ValueError)) throw caught;
      throw new ArgumentError(2, `the default must fit the type of the map's elements: ${caught.message}`);
    }
    return type.element;
  }
  if (key.kind !== "string") return dynamicType;
  const found = type.attributes.get(key.value) ?? fallback?.type;
  if (!found) throw noSuchKey();
  return found;
}

const lookup = define({
  parameters: [
    anyValue("inputMap", { allowUnknown: true, allowMarked: true }),
    typed("key", stringType, { allowUnknown: true, allowMarked: true }),
  ],
  variadic: anyValue("default", ANYTHING),
  returns: lookedUpType,
  mayBeNull: true,
  call([mapping, key, ...[fallback]], type) {
    const marks = mapping.marks | key.marks;
    if (!isMapping(mapping) || key.kind !== "string") return withMarks(unknownValue(type), marks);
    const found = mapping.entries.get(key.value) ?? (fallback && convert(fallback, type));
    if (!found) throw noSuchKey();
    return withMarks(found, marks);
  },
});

/** The type of all the arguments if they share one. Otherwise the result is an object. */
function sharedType(mappings: readonly Value[]): Type | undefined {
  const type = mappings[0]?.type;
  return type && mappings.every((mapping) => typesEqual(mapping.type, type)) ? type : undefined;
}

function unknownMergeType(mappings: readonly Value[]): Type {
  const shared = sharedType(mappings);
  if (shared) return shared;
  const attributes: (readonly [string, Type])[] = [];
  for (const mapping of mappings) {
    if (mapping.type.kind === "dynamic") return dynamicType;
    if (mapping.kind === "null") continue;
    if (mapping.type.kind === "object") attributes.push(...mapping.type.attributes);
    else if (isMapping(mapping)) for (const [key, member] of mapping.entries) attributes.push([key, member.type]);
    else return dynamicType;
  }
  return objectType(attributes);
}

function* allEntries(mappings: readonly Value[]): Generator<readonly [string, Value]> {
  for (const mapping of mappings) if (isMapping(mapping)) yield* mapping.entries;
}

const merge = define({
  parameters: [],
  variadic: anyValue("maps", ANYTHING),
  returns: dynamicType,
  call(mappings) {
    for (const [index, mapping] of mappings.entries()) {
      if (mapping.type.kind !== "dynamic") mappingType(mapping, index);
      else if (mapping.kind === "unknown") return unknownValue();
    }
    if (mappings.some(({ kind }) => kind === "unknown")) return unknownValue(unknownMergeType(mappings));
    const marks = marksOf(mappings.filter(isMapping));
    const type = sharedType(mappings);
    const entries = allEntries(mappings);
    return withMarks(type?.kind === "map" ? mapValue(entries, type.element) : objectValue(entries, type), marks);
  },
});

function zip<Member>(names: SequenceValue, members: readonly Member[]): [string, Member][] {
  if (names.items.length !== members.length) {
    throw new ValueError(`there are ${names.items.length} keys but ${members.length} values`);
  }
  return stringsIn(names, 0).map((name, index) => [name, members[index] as Member]);
}

const zipMap = define({
  parameters: [list("keys", stringType, MARKED), typed<SequenceValue>("values", dynamicType, MARKED)],
  returns(names, members) {
    const type = orderedType(members, 1);
    if (type.kind !== "tuple") return mapType(type.element);
    return names.kind === "list" && !names.hasUnknown ? objectType(zip(names, type.elements)) : dynamicType;
  },
  call([names, members], type) {
    if (names.hasUnknown) return withMarks(unknownValue(type), names.marks | members.marks);
    const entries = zip(names, members.items);
    const zipped = type.kind === "map" ? mapValue(entries, type.element) : objectValue(entries);
    return withMarks(zipped, deepMarks(names) | members.marks);
  },
});

const stringListType = listType(stringType);

const transpose = define({
  parameters: [typed<MappingValue>("values", mapType(stringListType))],
  returns: mapType(stringListType),
  call([lists], type) {
    if (lists.hasUnknown) return unknownValue(type);
    const owners = new Map<string, string[]>();
    for (const [key, strings] of lists.entries) {
      if (strings.kind !== "list") throw new ArgumentError(0, "none of its lists may be null");
      for (const string of stringsIn(strings, 0)) addToGroup(owners, string, key);
    }
    const entries = Array.from(owners, ([string, names]) => [string, stringList(names)] as const);
    return mapValue(entries, stringListType);
  },
});

export const mapFunctions: FunctionFamily = { keys, lookup, merge, transpose, values, zipmap: zipMap };
