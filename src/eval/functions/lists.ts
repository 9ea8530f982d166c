import { listValue, tupleValue, unknownValue } from "../../values/construct.js";
import { convert } from "../../values/convert.js";
import { withMarks } from "../../values/marks.js";
import { requireWithin } from "../../values/meter.js";
import { ValueError } from "../../values/path.js";
import { dynamicType, listType, numberType, type Type, tupleType } from "../../values/type.js";
import { unify } from "../../values/unify.js";
import { isSequence, type NumberValue, type SequenceValue, type Value } from "../../values/value.js";
import { ArgumentError } from "../scope.js";
import { elementType, fingerprint, isSetOfUnknownSize, marksOf, orderedType, sequenceType } from "./members.js";
import { anyValue, bigIntegerOf, define, type FunctionFamily, integerOf, list, MARKED, typed } from "./signature.js";

const sequence = (name: string) => typed<SequenceValue>(name, dynamicType, MARKED);

/** A tuple for a tuple, and otherwise a list. */
const sequenceLike = (type: Type, items: readonly Value[]): Value =>
  type.kind === "tuple" ? tupleValue(items) : listValue(items, elementType(type));

function wrappedPosition(index: Value, length: number): number {
  const position = integerOf(index, 1);
  if (length === 0) throw new ArgumentError(0, "the list is empty");
  const remainder = Number.isSafeInteger(position) ? position % length : bigIntegerOf(index, 1) % BigInt(length);
  return (Number(remainder) + length) % length;
}

const element = define({
  parameters: [sequence("list"), typed("index", numberType)],
  returns(elements, index) {
    const type = orderedType(elements, 0);
    if (type.kind !== "tuple") return type.element;
    return index.kind === "unknown"
      ? dynamicType
      : (type.elements[wrappedPosition(index, type.elements.length)] as Type);
  },
  mayBeNull: true,
  call: ([{ items, marks }, index]) => withMarks(items[wrappedPosition(index, items.length)] as Value, marks),
});

function sliceBounds(start: Value, end: Value, length = Infinity): (number | undefined)[] {
  const bounds = [start, end].map((bound, index) => {
    if (bound.kind === "unknown") return undefined;
    const position = integerOf(bound, index + 1);
    if (position < 0) throw new ArgumentError(index + 1, "the index must not be negative");
    if (position > length) throw new ArgumentError(index + 1, `the index must be at most the length, ${length}`);
    return position;
  });
  const [from = 0, to = Infinity] = bounds;
  if (from > to) throw new ArgumentError(1, "the start must not lie after the end");
  return bounds;
}

const slice = define({
  parameters: [sequence("list"), typed("start_index", numberType), typed("end_index", numberType)],
  returns(elements, start, end) {
    const type = orderedType(elements, 0);
    const length =
      type.kind === "tuple" ? type.elements.length : isSequence(elements) ? elements.items.length : Infinity;
    const [from, to] = sliceBounds(start, end, length);
    if (type.kind !== "tuple") return type;
    return from === undefined || to === undefined ? dynamicType : tupleType(type.elements.slice(from, to));
  },
  call: ([{ type, items, marks }, start, end]) =>
    withMarks(sequenceLike(type, items.slice(...sliceBounds(start, end))), marks),
});

const reverse = define({
  parameters: [sequence("list")],
  returns(elements) {
    const type = sequenceType(elements, 0);
    return type.kind === "tuple" ? tupleType(type.elements.toReversed()) : listType(type.element);
  },
  call: ([{ type, items, marks }]) => withMarks(sequenceLike(type, items.toReversed()), marks),
});

function concatenatedType(...sequences: Value[]): Type {
  if (sequences.length === 0) throw new ValueError("at least one list is required");
  requireWithin(
    "builtSize",
    sequences.reduce((length, part) => length + (isSequence(part) ? part.items.length : 0), 0),
  );
  const types = sequences.map((value) => value.type);
  const common = types.every((type) => type.kind === "list") ? unify(types) : undefined;
  if (common) return common;
  const elements: Type[] = [];
  for (const [index, value] of sequences.entries()) {
    const type = orderedType(value, index);
    if (type.kind === "tuple") for (const member of type.elements) elements.push(member);
    else if (isSequence(value)) for (const item of value.items) elements.push(item.type);
    else return dynamicType;
  }
  return tupleType(elements);
}

const concat = define({
  parameters: [],
  variadic: sequence("seqs"),
  returns: concatenatedType,
  call(sequences, type) {
    const parts = type.kind === "list" ? sequences.map((part) => convert(part, type) as SequenceValue) : sequences;
    const items = parts.flatMap((part) => part.items);
    return withMarks(sequenceLike(type, items), marksOf(sequences));
  },
});

const flatten = define({
  parameters: [anyValue("list", MARKED)],
  returns: dynamicType,
  call([nested]) {
    const items: Value[] = [];
    let marks = 0;
    let known = true;
    const visit = (value: Value): void => {
      const { kind } = value.type;
      const mayNest = kind === "list" || kind === "set" || kind === "tuple" || kind === "dynamic";
      if (value.kind === "null" || !mayNest) {
        requireWithin("builtSize", items.push(value));
        return;
      }
      marks |= value.marks;
      if (!isSequence(value) || isSetOfUnknownSize(value)) known = false;
      else value.items.forEach(visit);
    };
    sequenceType(nested, 0);
    visit(nested);
    return withMarks(known ? tupleValue(items) : unknownValue(), marks);
  },
});

const chunkList = define({
  parameters: [list("list", dynamicType, MARKED), typed<NumberValue>("size", numberType, MARKED)],
  returns: (elements) => listType(elements.type),
  call([{ type, items, marks }, size]) {
    const given = integerOf(size, 1);
    if (given < 0) throw new ArgumentError(1, "the size must not be negative");
    const step = given || items.length;
    const chunks = [];
    for (let start = 0; start < items.length; start += step) {
      chunks.push(sequenceLike(type, items.slice(start, start + step)));
    }
    return withMarks(listValue(chunks, type), marks | size.marks);
  },
});

const distinct = define({
  parameters: [list("list")],
  returns: (elements) => elements.type,
  call([{ type, items, hasUnknown }]) {
    if (hasUnknown) return unknownValue(type);
    return sequenceLike(type, [...new Map(items.map((item) => [fingerprint(item), item])).values()]);
  },
});

function commonKeyType(keys: Value, wanted: Value): Type {
  const common = unify([keys.type, wanted.type]);
  if (!common) throw new ArgumentError(2, "its elements must be of the same type as the keys");
  return common;
}

const matchKeys = define({
  parameters: [list("values"), list("keys"), list("searchset")],
  returns(values, keys, wanted) {
    commonKeyType(keys, wanted);
    return values.type;
  },
  call([values, keys, wanted]) {
    if (values.items.length !== keys.items.length) throw new ArgumentError(1, "there must be as many keys as values");
    if (values.items.length === 0 || wanted.items.length === 0) return sequenceLike(values.type, []);
    if (values.hasUnknown || keys.hasUnknown || wanted.hasUnknown) return unknownValue(values.type);
    const type = commonKeyType(keys, wanted);
    const converted = (convert(keys, type) as SequenceValue).items;
    const wantedKeys = new Set((convert(wanted, type) as SequenceValue).items.map(fingerprint));
    const kept = values.items.filter((_, index) => wantedKeys.has(fingerprint(converted[index] as Value)));
    return sequenceLike(values.type, kept);
  },
});

export const listFunctions: FunctionFamily = {
  chunklist: chunkList,
  concat,
  distinct,
  element,
  flatten,
  matchkeys: matchKeys,
  reverse,
  slice,
};
