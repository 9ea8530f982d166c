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
  unknownValue,
} from "./construct.js";
import { contentOf, isLarge } from "./large.js";
import { withMarks, withoutMarks } from "./marks.js";
import { formatNumber, parseNumber } from "./number.js";
import { beneath, ValueError } from "./path.js";
import { rangeOf } from "./range.js";
import {
  type CollectionType,
  isCollectionType,
  memberTypes,
  type ObjectType,
  objectType,
  type TupleType,
  type Type,
  tupleType,
  typesEqual,
  withoutOptional,
} from "./type.js";
import { hasDynamic, sortedAttributes } from "./type-text.js";
import {
  chosenElement,
  kindsConvert,
  mismatch,
  missingAttribute,
  noCommonType,
  unify,
  wrongKind,
  wrongLength,
} from "./unify.js";
import {
  type ContainerValue,
  isContainer,
  type MappingValue,
  type Marks,
  membersOf,
  type Refinements,
  type SequenceValue,
  sizeOf,
  type Value,
} from "./value.js";

interface Conversion {
  readonly from: Type;
  readonly marks: Marks;
  readonly to: Type;
  readonly result: Value;
}

/** Each instance may pass the same large value to a function or a module, and a value may hold the same part many times. */
const conversions = new WeakMap<object, readonly Conversion[]>();
const REMEMBERED_CONVERSIONS = 3;

/** Converts a value to a type, or throws a ValueError. A value that has the type already is returned as it is. */
export function convert(value: Value, type: Type): Value {
  if (value.type === type || type.kind === "dynamic") return value;
  if (!isLarge(value)) return convertAfresh(value, type);
  const earlier = conversions.get(contentOf(value)) ?? [];
  const known = earlier.find((it) => it.marks === value.marks && it.from === value.type && typesEqual(it.to, type));
  if (known) return known.result;
  const result = convertAfresh(value, type);
  const conversion = { from: value.type, marks: value.marks, to: type, result };
  conversions.set(contentOf(value), [conversion, ...earlier.slice(0, REMEMBERED_CONVERSIONS - 1)]);
  return result;
}

function convertAfresh(value: Value, type: Type): Value {
  if (typesEqual(value.type, withoutOptional(type))) return value;
  if (value.marks === 0) return convertContent(value, type);
  try {
    return withMarks(convertContent(value, type), value.marks);
  } catch (caught) {
    // The keys inside a marked value are as secret as the rest of it.
    throw caught instanceof ValueError ? new ValueError(caught.message) : caught;
  }
}

function requireConvertible(from: Type, to: Type): void {
  const found = mismatch(from, to);
  if (found) throw found();
}

function convertContent(value: Value, type: Type): Value {
  if (value.kind === "null" || value.kind === "unknown") {
    requireConvertible(value.type, type);
    const decided = fillDynamic(value.type, withoutOptional(type));
    return value.kind === "null" ? nullValue(decided) : unknownValue(decided, convertedRefinements(value, type));
  }
  if (!kindsConvert(value.kind, type.kind)) throw wrongKind(value.type, type);
  if (isContainer(value)) {
    if (type.kind === "object") return toObject(value as MappingValue, type);
    if (type.kind === "tuple") return toTuple(value as SequenceValue, type);
    return toCollection(value, type as CollectionType);
  }
  if (value.kind === "number") return stringValue(formatNumber(value.value));
  if (value.kind === "bool") return stringValue(String(value.value));
  return type.kind === "number" ? textToNumber(value.value) : textToBool(value.value);
}

function textToNumber(text: string): Value {
  const number = parseNumber(text);
  if (number === undefined) throw new ValueError("a number is required, and this string does not spell one");
  return numberValue(number);
}

function textToBool(text: string): Value {
  if (text === "true" || text === "1") return boolValue(true);
  if (text === "false" || text === "0") return boolValue(false);
  throw new ValueError('a bool is required, and the strings that convert to one are "true" and "false", in lower case');
}

/** The target of a conversion, with what it leaves open taken from the source. */
function fillDynamic(from: Type | undefined, to: Type): Type {
  if (!from || from.kind === "dynamic" || !hasDynamic(to)) return to;
  if (to.kind === "dynamic") return from;
  if (!kindsConvert(from.kind, to.kind)) return to;
  if (to.kind === "tuple") {
    return tupleType(to.elements.map((element, index) => fillDynamic((from as TupleType).elements[index], element)));
  }
  if (to.kind === "object") {
    const source = (name: string): Type | undefined =>
      from.kind === "object" ? from.attributes.get(name) : (from as CollectionType).element;
    return objectType(Array.from(to.attributes, ([name, attribute]) => [name, fillDynamic(source(name), attribute)]));
  }
  return isCollectionType(to) ? { kind: to.kind, element: fillDynamic(unify(memberTypes(from)), to.element) } : to;
}

function convertedRefinements(value: Value, to: Type): Refinements {
  const { notNull, minimumLength = 0, maximumLength } = rangeOf(value);
  const fixed =
    value.type.kind === "tuple" || value.type.kind === "object" ? memberTypes(value.type).length : undefined;
  const least = fixed ?? minimumLength;
  return {
    notNull,
    minimumLength: to.kind === "set" ? Math.min(least, 1) : least,
    maximumLength: fixed ?? maximumLength,
  };
}

function convertMember(member: Value, type: Type, key: string | number): Value {
  try {
    return convert(member, type);
  } catch (caught) {
    throw beneath({ key }, caught);
  }
}

function toTuple({ items }: SequenceValue, type: TupleType): Value {
  if (items.length !== type.elements.length) throw wrongLength(type);
  return tupleValue(items.map((item, index) => convertMember(item, type.elements[index] as Type, index)));
}

/** Terraform drops the marks of a null member when it converts. Modules rely on that to output an unset secret. */
const unmarkNull = (member: Value): Value => (member.kind === "null" ? withoutMarks(member) : member);

/** Attributes that the type does not name are dropped. */
function toObject(value: MappingValue, type: ObjectType): Value {
  const entries = new Map<string, Value>();
  for (const [name, attribute] of sortedAttributes(type)) {
    const member = value.entries.get(name);
    if (!member && !type.optional?.has(name)) throw missingAttribute(name);
    try {
      entries.set(name, member ? unmarkNull(convert(member, attribute)) : nullValue(withoutOptional(attribute)));
    } catch (caught) {
      throw beneath({ attribute: name }, caught);
    }
  }
  return orderedObject(entries, withoutOptional(type));
}

function toCollection(value: ContainerValue, type: CollectionType): Value {
  const element = chosenElement(value.type, type);
  if (!element) throw noCommonType(type);
  if (sizeOf(value) === 0) requireConvertible(value.type, type);
  if (value.kind === "set" && type.kind === "list" && value.hasUnknown && value.items.length > 1) {
    // With unknown members, a set's order and length are not settled, so the list is unknown as a whole.
    requireConvertible(value.type, type);
    return unknownValue(fillDynamic(value.type, withoutOptional(type)));
  }
  const keys = "entries" in value ? [...value.entries.keys()] : undefined;
  const convertAll = (members: Iterable<Value>, target: Type): Value[] =>
    Array.from(members, (member, index) => convertMember(member, target, keys?.[index] ?? index));
  let members = convertAll(membersOf(value), element);
  if (type.kind !== "set" && element.kind !== "dynamic" && hasDynamic(element) && members.length > 1) {
    // Each member has decided the open parts of the type for itself. Terraform reconciles them, except in a set.
    const common = unify(members.map((member) => member.type));
    if (!common) throw noCommonType(type);
    members = convertAll(members, common);
  }
  if (value.kind === "list" || type.kind === "set") members = members.map(unmarkNull);
  const plain = withoutOptional(element);
  if (keys)
    return mapValue(
      keys.map((key, index) => [key, members[index] as Value]),
      plain,
    );
  return type.kind === "list" ? listValue(members, plain) : setValue(members, plain);
}
