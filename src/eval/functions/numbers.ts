import { bitLength } from "../../values/binary-float.js";
import { listValue } from "../../values/construct.js";
import { LIMITS } from "../../values/limits.js";
import { pastLimit } from "../../values/meter.js";
import {
  add,
  ceiling,
  compareNumbers,
  floor,
  fromBigInt,
  isInfinite,
  type Numeric,
  negate,
  toDouble,
} from "../../values/number.js";
import { ValueError } from "../../values/path.js";
import {
  COUNT_PRECISION,
  calculate,
  countValue,
  doubleValue,
  precisionOf,
  withPrecision,
} from "../../values/precision.js";
import { listType, numberType } from "../../values/type.js";
import type { NumberValue, StringValue } from "../../values/value.js";
import { ArgumentError, type ValueFunction } from "../scope.js";
import {
  anyValue,
  countFunction,
  define,
  type FunctionFamily,
  integer,
  numeric,
  typed,
  wrongType,
} from "./signature.js";
import { exponential, logarithm } from "./transcendental.js";

const LONGEST_RANGE = 1024;
const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

function asDouble(number: Numeric, index: number): number {
  const double = toDouble(number);
  if (!Number.isFinite(double) && !isInfinite(number)) throw new ArgumentError(index, "the number is too large");
  return double;
}

/** By repeated squaring, which rounds as Terraform does: its 10 to the 64th is not the nearest double. */
function power(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  const plain = base ** exponent;
  if (plain === 0 || !Number.isFinite(plain) || !Number.isFinite(exponent)) return plain;
  const size = Math.abs(exponent);
  let whole = Math.ceil(size - 0.5);
  const fraction = size - whole;
  let result = 1;
  if (size === 0.5) result = Math.sqrt(base);
  else if (fraction !== 0) result = exponential(fraction * logarithm(base));
  for (let square = base; whole > 0; whole = Math.floor(whole / 2), square *= square) {
    if (whole % 2 === 1) result *= square;
  }
  if (!Number.isFinite(result)) return plain;
  return exponent < 0 ? 1 / result : result;
}

/** Reads a number with its precision. */
const precise = (name: string) => typed<NumberValue>(name, numberType);

const keepingPrecision = (change: (number: Numeric) => Numeric): ValueFunction =>
  define({
    parameters: [precise("num")],
    returns: numberType,
    call: ([number]) => withPrecision(change(number.value), precisionOf(number)),
  });

const onDoubles = (second: string, compute: (a: number, b: number) => number): ValueFunction =>
  define({
    parameters: [numeric("num"), numeric(second)],
    returns: numberType,
    call: ([a, b]) => doubleValue(compute(asDouble(a, 0), asDouble(b, 1))),
  });

const extreme = (direction: 1 | -1): ValueFunction =>
  define({
    parameters: [],
    variadic: { ...precise("numbers"), allowDynamic: true },
    returns: numberType,
    call(numbers) {
      if (numbers.length === 0) throw new ValueError("at least one number is required");
      return numbers.reduce((best, next) => (compareNumbers(next.value, best.value) === direction ? next : best));
    },
  });

const parseInteger = define({
  parameters: [anyValue("number"), integer("base")],
  returns(number) {
    if (number.type.kind !== "string") throw wrongType(0, "a string", number.type);
    return numberType;
  },
  call([number, base]) {
    if (base < 2 || base > DIGITS.length) throw new ArgumentError(1, `the base must be from 2 to ${DIGITS.length}`);
    const written = (number as StringValue).value;
    // Up to base 36 a letter's case does not matter.
    const digits = Array.from(written.replace(/^[+-]/, ""), (digit) => DIGITS.indexOf(digit)).map((digit) =>
      base <= 36 && digit >= 36 ? digit - 26 : digit,
    );
    if (digits.length === 0 || digits.some((digit) => digit < 0 || digit >= base)) {
      throw new ArgumentError(0, "the text is not a whole number in that base");
    }
    if (digits.length > LIMITS.digits) throw pastLimit("digits");
    const magnitude = digits.reduce((total, digit) => total * BigInt(base) + BigInt(digit), 0n);
    const precision = Math.max(bitLength(magnitude), COUNT_PRECISION);
    return withPrecision(fromBigInt(written.startsWith("-") ? -magnitude : magnitude, precision), precision);
  },
});

const range = define({
  parameters: [],
  variadic: precise("params"),
  returns: listType(numberType),
  call(numbers) {
    const [start, end, given] = numbers.length === 1 ? [doubleValue(0), ...numbers] : numbers;
    if (start === undefined || end === undefined || numbers.length > 3) {
      throw new ValueError("one, two or three numbers are required");
    }
    const step = given ?? countValue(compareNumbers(end.value, start.value) < 0 ? -1 : 1);
    const direction = compareNumbers(step.value, 0) < 0 ? -1 : 1;
    if (compareNumbers(start.value, end.value) === direction)
      throw new ArgumentError(2, "the step leads away from the limit");
    const items = [];
    for (let next = start; compareNumbers(end.value, next.value) === direction; next = calculate(add, next, step)) {
      if (items.length === LONGEST_RANGE)
        throw new ValueError(`a range may hold at most ${LONGEST_RANGE} numbers, which is Terraform's limit too`);
      items.push(next);
    }
    return listValue(items, numberType);
  },
});

export const numberFunctions: FunctionFamily = {
  abs: keepingPrecision((number) => (number === 0 ? 0 : compareNumbers(number, 0) < 0 ? negate(number) : number)),
  ceil: keepingPrecision(ceiling),
  floor: keepingPrecision(floor),
  log: onDoubles("base", (number, base) => logarithm(number) / logarithm(base)),
  max: extreme(1),
  min: extreme(-1),
  parseint: parseInteger,
  pow: onDoubles("power", power),
  range,
  signum: countFunction([integer("num")], Math.sign),
};
