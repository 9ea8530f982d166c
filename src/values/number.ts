import {
  decimalFraction,
  type Fraction,
  FULL_PRECISION,
  roundToFloat,
  scale,
  shortestDecimal,
} from "./binary-float.js";
import { LIMITS } from "./limits.js";
import { ValueError } from "./path.js";

/** A number that is not a safe integer: a binary float, with its shortest decimal text. Only this file makes one. */
export class Decimal {
  readonly #computed?: Fraction;

  /** `computed` is the exact value. It is kept because the text of a power of two can parse to the float below it. */
  constructor(
    readonly text: string,
    readonly precision = FULL_PRECISION,
    computed?: Fraction,
  ) {
    this.#computed = computed;
  }

  get fraction(): Fraction {
    if (this.#computed) return this.#computed;
    const [whole = "", fraction = ""] = this.text.split(".");
    return roundToFloat(decimalFraction(BigInt(whole + fraction), -fraction.length), this.precision);
  }

  negated(): Decimal {
    const computed = this.#computed && { ...this.#computed, numerator: -this.#computed.numerator };
    return new Decimal(this.text.startsWith("-") ? this.text.slice(1) : `-${this.text}`, this.precision, computed);
  }
}

/** Safe integers and the infinities are always plain numbers, and nothing else is, so each number has one form. */
export type Numeric = number | Decimal;

/** Numbers are written out in full, so their size is bounded: from 1e-10000 to 1e10000. */
const MAXIMUM_EXPONENT = LIMITS.exponent;
const MAXIMUM_TEXT_LENGTH = 3 * MAXIMUM_EXPONENT;

/** Any decimal of this many digits is already the shortest text of its float. */
const FAITHFUL_DIGITS = 150;

const SMALL_INTEGER = /^-?\d{1,15}$/;
const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+)|[pP]([+-]?\d{1,4}))?$/;
const INFINITY = /^[+-]?[Ii]nf$/;

/** `digits * 10^exponent`, where the digits neither start nor end with a zero. */
function fromDigits(negative: boolean, digits: string, exponent: number): Numeric {
  const point = digits.length + exponent;
  let text: string;
  if (exponent >= 0) text = digits + "0".repeat(exponent);
  else if (point > 0) text = `${digits.slice(0, point)}.${digits.slice(point)}`;
  else text = `0.${"0".repeat(-point)}${digits}`;
  if (negative) text = `-${text}`;
  return exponent >= 0 && Number.isSafeInteger(Number(text)) ? Number(text) : new Decimal(text);
}

const inRange = (digits: string, exponent: number): boolean =>
  Math.abs(digits.length + exponent - 1) <= MAXIMUM_EXPONENT;

export function fromFraction(fraction: Fraction, precision?: number): Numeric {
  if (fraction.numerator === 0n) return 0;
  const { digits, exponent } = shortestDecimal(fraction, precision);
  if (!inRange(digits, exponent)) {
    throw new ValueError(`numbers must lie between 1e-${MAXIMUM_EXPONENT} and 1e${MAXIMUM_EXPONENT} in size`);
  }
  const number = fromDigits(fraction.numerator < 0n, digits, exponent);
  return typeof number === "number" ? number : new Decimal(number.text, precision, roundToFloat(fraction, precision));
}

/** The exact value of a finite number's float: 0.1 gives a little more or less than a tenth. */
export function toFraction(number: Numeric): Fraction {
  return typeof number === "number" ? { numerator: BigInt(number), denominator: 1n } : number.fraction;
}

/** Undefined if the text is no number, or one out of range. */
export function parseNumber(text: string): Numeric | undefined {
  if (SMALL_INTEGER.test(text)) return Number(text);
  if (INFINITY.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  const match = text.length <= MAXIMUM_TEXT_LENGTH ? DECIMAL.exec(text) : null;
  if (!match) return undefined;
  const [, sign, whole = "", fraction = "", power = "0", binaryPower] = match;
  const written = whole + fraction;
  if (written === "") return undefined;
  const start = written.search(/[1-9]/);
  if (start < 0) return sign === "-" ? -0 : 0;
  let end = written.length;
  while (written[end - 1] === "0") end--;
  const digits = written.slice(start, end);
  const exponent = Number(power) + whole.length - end;
  if (!inRange(digits, exponent)) return undefined;
  if (digits.length <= FAITHFUL_DIGITS && !binaryPower) return fromDigits(sign === "-", digits, exponent);
  const rounded = shortestDecimal(scale(decimalFraction(BigInt(digits), exponent), 2n, Number(binaryPower ?? 0)));
  return inRange(rounded.digits, rounded.exponent)
    ? fromDigits(sign === "-", rounded.digits, rounded.exponent)
    : undefined;
}

export function formatNumber(number: Numeric): string {
  if (typeof number !== "number") return number.text;
  if (!Number.isFinite(number)) return number > 0 ? "+Inf" : "-Inf";
  return Object.is(number, -0) ? "-0" : String(number);
}

/** A double stands for its shortest decimal, so that the 0.1 a provider returns equals the 0.1 that was configured. */
export function fromDouble(double: number): Numeric {
  if (Number.isSafeInteger(double) || Math.abs(double) === Infinity) return double;
  const number = parseNumber(String(double));
  if (number === undefined) throw new ValueError("the result is not a number");
  return number;
}

export function toDouble(number: Numeric): number {
  if (typeof number === "number") return number;
  return Number(number.precision === FULL_PRECISION ? number.text : formatNumber(fromFraction(number.fraction)));
}

/** The double that a fraction such as 1.5 is exactly. A tenth has none. */
export function exactDouble({ text }: Decimal): number | undefined {
  const double = Number(text);
  return text.endsWith("5") && double.toFixed(100).replace(/0+$/, "") === text ? double : undefined;
}

export const isInfinite = (number: Numeric): boolean => number === Infinity || number === -Infinity;

export const isInteger = (number: Numeric): boolean =>
  typeof number === "number" ? Number.isFinite(number) : !number.text.includes(".");

export const toSafeInteger = (number: Numeric): number | undefined =>
  typeof number === "number" && Number.isFinite(number) ? number + 0 : undefined;

/** Undefined unless the number is whole. */
export function toBigInt(number: Numeric): bigint | undefined {
  if (!isInteger(number)) return undefined;
  if (typeof number === "number") return BigInt(number);
  if (number.precision === FULL_PRECISION) return BigInt(number.text);
  const { numerator, denominator } = toFraction(number);
  return numerator / denominator;
}

export function fromBigInt(integer: bigint, precision?: number): Numeric {
  const double = Number(integer);
  return Number.isSafeInteger(double) ? double : fromFraction({ numerator: integer, denominator: 1n }, precision);
}

/**
 * Numbers are equal if their texts are. Whole numbers of different precisions are compared by value, because the text
 * of one with few bits is rounded.
 */
export function numbersEqual(a: Numeric, b: Numeric): boolean {
  if (typeof a === "number" || typeof b === "number") return a === b;
  return a.text === b.text || (a.precision !== b.precision && isInteger(a) && toBigInt(a) === toBigInt(b));
}

const signOf = (number: Numeric): number =>
  typeof number === "number" ? Math.sign(number) : number.text.startsWith("-") ? -1 : 1;

/** Reduces a number to -Infinity, -1, 0, 1 or Infinity, for the cases of arithmetic where nothing else matters. */
const classOf = (number: Numeric): number => (isInfinite(number) ? toDouble(number) : signOf(number));

/** -1, 0 or 1. */
export function compareNumbers(a: Numeric, b: Numeric): number {
  if (numbersEqual(a, b)) return 0;
  if (isInfinite(a) || isInfinite(b)) return classOf(a) < classOf(b) ? -1 : 1;
  if (toDouble(a) !== toDouble(b)) return toDouble(a) < toDouble(b) ? -1 : 1;
  return sum(toFraction(a), toFraction(negate(b))).numerator < 0n ? -1 : 1;
}

const sum = (a: Fraction, b: Fraction): Fraction => ({
  numerator: a.numerator * b.denominator + b.numerator * a.denominator,
  denominator: a.denominator * b.denominator,
});

function defined(result: number, operation: string): number {
  if (Number.isNaN(result)) throw new ValueError(`${operation} has no result`);
  return result;
}

export const negate = (number: Numeric): Numeric => (typeof number === "number" ? -number : number.negated());

export function add(a: Numeric, b: Numeric, precision?: number): Numeric {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a + b)) return a + b;
  if (isInfinite(a) || isInfinite(b)) return defined(classOf(a) + classOf(b), "infinity minus infinity");
  return fromFraction(sum(toFraction(a), toFraction(b)), precision);
}

export const subtract = (a: Numeric, b: Numeric, precision?: number): Numeric => add(a, negate(b), precision);

const isZeroOrInfinite = (number: Numeric): boolean => number === 0 || isInfinite(number);

/** A product takes as many more bits as it needs to be exact, up to the full precision. */
export function multiply(a: Numeric, b: Numeric, precision = FULL_PRECISION): Numeric {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a * b)) return a * b;
  if (isZeroOrInfinite(a) || isZeroOrInfinite(b)) return defined(classOf(a) * classOf(b), "zero times infinity");
  const [left, right] = [toFraction(a), toFraction(b)];
  const product = { numerator: left.numerator * right.numerator, denominator: left.denominator * right.denominator };
  if (precision === FULL_PRECISION) return fromFraction(product);
  const needed = product.numerator.toString(2).replace(/^-|0+$/g, "").length;
  return fromFraction(product, Math.min(Math.max(precision, needed), FULL_PRECISION));
}

export function divide(a: Numeric, b: Numeric, precision?: number): Numeric {
  if (isZeroOrInfinite(a) || isZeroOrInfinite(b)) {
    return defined(classOf(a) / classOf(b), "dividing zero by zero or infinity by infinity");
  }
  if (typeof a === "number" && typeof b === "number" && a % b === 0) return a / b;
  const [left, right] = [toFraction(a), toFraction(b)];
  const sign = BigInt(signOf(b));
  return fromFraction(
    {
      numerator: left.numerator * right.denominator * sign,
      denominator: left.denominator * right.numerator * sign,
    },
    precision,
  );
}

/** Takes the sign and the precision of the dividend. As in Terraform, a zero divisor gives the dividend. */
export function modulo(a: Numeric, b: Numeric, precision = FULL_PRECISION, ofDividend = precision): Numeric {
  if (isInfinite(a) || isInfinite(b)) throw new ValueError("a remainder needs finite numbers");
  if (a === 0 || b === 0) return a;
  if (typeof a === "number" && typeof b === "number") return (a % b) + 0;
  const rounded = (number: Numeric): Numeric => fromFraction(toFraction(number), ofDividend);
  return subtract(a, rounded(multiply(b, rounded(truncate(divide(a, b, precision))))), ofDividend);
}

/** Rounds towards zero. */
function truncate(number: Numeric): Numeric {
  if (typeof number === "number") return number + 0;
  return isInteger(number)
    ? number
    : fromBigInt(BigInt(number.text.slice(0, number.text.indexOf("."))), number.precision);
}

export const floor = (number: Numeric): Numeric =>
  typeof number === "number" || isInteger(number) || signOf(number) > 0 ? truncate(number) : add(truncate(number), -1);

export const ceiling = (number: Numeric): Numeric =>
  typeof number === "number" || isInteger(number) || signOf(number) < 0 ? truncate(number) : add(truncate(number), 1);
