import { boolValue, nullValue, unknownValue } from "../../values/construct.js";
import { convert } from "../../values/convert.js";
import { equals } from "../../values/equality.js";
import { withMarks } from "../../values/marks.js";
import { add } from "../../values/number.js";
import { ValueError } from "../../values/path.js";
import { calculate, countValue } from "../../values/precision.js";
import { rangeOf } from "../../values/range.js";
import { boolType, dynamicType, numberType, type Type } from "../../values/type.js";
import type { NumberValue, SequenceValue, Value } from "../../values/value.js";
import { ArgumentError } from "../scope.js";
import { isSetOfUnknownSize, orderedType, sequenceType } from "./members.js";
import { indexedPosition } from "./positions.js";
import { anyValue, define, type FunctionFamily, list, typed, wrongType } from "./signature.js";
import { graphemeCount } from "./unicode.js";

const sequence = typed<SequenceValue>("list", dynamicType);

function countBetween(minimum = 0, maximum = Infinity): Value {
  if (minimum === maximum) return countValue(minimum);
  return unknownValue(numberType, {
    notNull: true,
    minimum: { bound: minimum, inclusive: true },
    maximum: { bound: maximum, inclusive: true },
  });
}

function lengthOf(value: Value): Value {
  const { type } = value;
  if (value.kind === "string") return countValue(graphemeCount(value.value));
  if (type.kind === "tuple") return countValue(type.elements.length);
  if (type.kind === "object") return countValue(type.attributes.size);
  if (type.kind === "dynamic") return unknownValue(numberType);
  if (type.kind === "number" || type.kind === "bool") throw wrongType(0, "a string or a collection", type);
  const { prefix = "", minimumLength, maximumLength } = rangeOf(value);
  return type.kind === "string" ? countBetween(graphemeCount(prefix)) : countBetween(minimumLength, maximumLength);
}

const length = define({
  parameters: [anyValue("value", { allowUnknown: true, allowDynamic: true, allowMarked: true })],
  returns: numberType,
  call: ([value]) => withMarks(lengthOf(value), value.marks),
});

const isTrue = (value: Value): boolean => value.kind === "bool" && value.value;

const allTrue = define({
  parameters: [list("list", boolType)],
  returns: boolType,
  call([{ items }]) {
    const doubtful = items.find((item) => !isTrue(item));
    return doubtful?.kind === "unknown" ? unknownValue(boolType) : boolValue(!doubtful);
  },
});

const anyTrue = define({
  parameters: [list("list", boolType)],
  returns: boolType,
  call([{ items, hasUnknown }]) {
    if (items.some(isTrue)) return boolValue(true);
    return hasUnknown ? unknownValue(boolType) : boolValue(false);
  },
});

const contains = define({
  parameters: [sequence, anyValue("value", { allowNull: true, allowDynamic: true })],
  returns: boolType,
  call([elements, wanted]) {
    sequenceType(elements, 0);
    const found = indexedPosition(elements, wanted);
    if (found !== undefined) return boolValue(found >= 0);
    let undecided = false;
    for (const item of elements.items) {
      const answer = equals(wanted, item);
      if (isTrue(answer)) return answer;
      undecided ||= answer.kind === "unknown";
    }
    return undecided ? unknownValue(boolType) : boolValue(false);
  },
});

const index = define({
  parameters: [sequence, anyValue("value")],
  returns: numberType,
  call([elements, wanted]) {
    orderedType(elements, 0);
    const found = indexedPosition(elements, wanted) ?? -1;
    if (found >= 0) return countValue(found);
    for (const [position, item] of elements.items.entries()) {
      const answer = equals(item, wanted);
      if (answer.kind === "unknown") return unknownValue(numberType);
      if (isTrue(answer)) return countValue(position);
    }
    throw new ArgumentError(1, "the list has no such element");
  },
});

const tooMany = (): ArgumentError => new ArgumentError(0, "it must have one element or none");

function onlyElementType(elements: Value): Type {
  const type = sequenceType(elements, 0);
  if (type.kind !== "tuple") return type.element;
  if (type.elements.length > 1) throw tooMany();
  return type.elements[0] ?? dynamicType;
}

const one = define({
  parameters: [sequence],
  returns: onlyElementType,
  mayBeNull: true,
  call([elements], type) {
    if (isSetOfUnknownSize(elements)) return unknownValue(type);
    if (elements.items.length > 1) throw tooMany();
    return elements.items[0] ?? nullValue(type);
  },
});

function summand(item: Value, position: number): NumberValue {
  if (item.kind === "null") throw new ValueError(`element ${position} is null, and must be a number`);
  return convert(item, numberType) as NumberValue;
}

const sum = define({
  parameters: [sequence],
  returns: numberType,
  call([elements]) {
    sequenceType(elements, 0);
    if (elements.items.length === 0) throw new ArgumentError(0, "the list is empty");
    if (elements.hasUnknown) return unknownValue(numberType);
    return elements.items.map(summand).reduce((total, next) => calculate(add, total, next));
  },
});

export const aggregateFunctions: FunctionFamily = {
  alltrue: allTrue,
  anytrue: anyTrue,
  contains,
  index,
  length,
  one,
  sum,
};
