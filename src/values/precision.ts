import { FULL_PRECISION } from "./binary-float.js";
import { numberValue, withMembers } from "./construct.js";
import { withMarks } from "./marks.js";
import { exactDouble, formatNumber, fromFraction, modulo, type Numeric, parseNumber, toBigInt } from "./number.js";
import { isContainer, membersOf, type NumberValue, type Value } from "./value.js";

// A number that Terraform reads from text has 512 bits, but one that it counts has 64, and one from `pow` or `log` 53.
// A result has the bits of its more precise operand, which shows in `length(a) / length(b)`.
export const COUNT_PRECISION = 64;
export const DOUBLE_PRECISION = 53;

export const precisionOf = ({ value, precision }: NumberValue): number =>
  typeof value === "number" ? (precision ?? FULL_PRECISION) : value.precision;

export const withPrecision = (number: Numeric, precision: number): NumberValue =>
  precision === FULL_PRECISION ? numberValue(number) : { precision, ...numberValue(number) };

/** A length, a position or an index, with the 64 bits that Terraform gives those. */
export const countValue = (count: number): NumberValue => withPrecision(count, COUNT_PRECISION);

/** The exact value of a double. `numberValue` would take the shortest decimal that stands for it instead. */
export function doubleValue(double: number): NumberValue {
  if (!Number.isFinite(double) || Number.isSafeInteger(double)) return withPrecision(double, DOUBLE_PRECISION);
  let [whole, denominator] = [double, 1n];
  for (; !Number.isInteger(whole); whole *= 2) denominator *= 2n;
  return numberValue(fromFraction({ numerator: BigInt(whole), denominator }, DOUBLE_PRECISION));
}

type Arithmetic = (a: Numeric, b: Numeric, precision: number) => Numeric;

export function calculate(operation: Arithmetic, a: NumberValue, b: NumberValue): NumberValue {
  const precision = Math.max(precisionOf(a), precisionOf(b));
  return withPrecision(operation(a.value, b.value, precision), precision);
}

export function remainder(a: NumberValue, b: NumberValue): NumberValue {
  const own = precisionOf(a);
  return withPrecision(modulo(a.value, b.value, Math.max(own, precisionOf(b)), own), own);
}

const asReceived = new WeakMap<Value, Value>();

/**
 * Terraform gets a plugin's whole numbers as 64-bit integers, and halves, quarters and the like as doubles. That shows
 * in `disk.size / pool.members`.
 */
export function atPluginPrecision(object: Value): Value {
  let result = asReceived.get(object);
  if (!result) {
    result = withReceivedNumbers(object);
    asReceived.set(object, result);
  }
  return result;
}

function withReceivedNumbers(value: Value): Value {
  if (isContainer(value)) return withMembers(value, withReceivedNumbers);
  if (value.kind !== "number") return value;
  if (Number.isSafeInteger(value.value)) return { ...value, precision: COUNT_PRECISION };
  const double = typeof value.value === "number" ? undefined : exactDouble(value.value);
  return double === undefined ? value : withMarks(doubleValue(double), value.marks);
}

function holdsReducedPrecision(value: Value): boolean {
  if (!isContainer(value)) return value.kind === "number" && precisionOf(value) !== FULL_PRECISION;
  for (const member of membersOf(value)) if (holdsReducedPrecision(member)) return true;
  return false;
}

/**
 * Gives each number as it would be read back from a provider, a plan or the state, none of which keeps its precision.
 * Otherwise arithmetic on an attribute could have one result in the plan and another in the apply.
 */
export function atFullPrecision(value: Value): Value {
  if (!holdsReducedPrecision(value)) return value;
  if (isContainer(value)) return withMembers(value, atFullPrecision);
  const number = (value as NumberValue).value;
  const whole = typeof number === "number" ? undefined : toBigInt(number);
  const text = whole !== undefined && BigInt.asIntN(64, whole) === whole ? String(whole) : formatNumber(number);
  return withMarks(numberValue(parseNumber(text) ?? number), value.marks);
}
