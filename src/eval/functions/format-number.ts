import { formatNumber, isInfinite, type Numeric, toFraction } from "../../values/number.js";

/** One `%` sequence of a format string. */
export interface Verb {
  readonly letter: string;
  readonly flags: string;
  readonly width: number;
  readonly precision?: number;
  /** Counted from 1. */
  readonly argument: number;
}

/** `0.digits * 10^point`, with no zero at either end of the digits. Zero has no digits. */
interface Digits {
  readonly digits: string;
  readonly point: number;
}

const ZERO: Digits = { digits: "", point: 0 };

function trimmed(digits: string, point: number): Digits {
  const start = digits.search(/[1-9]/);
  if (start < 0) return ZERO;
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return { digits: digits.slice(start, end), point: point - start };
}

function shortestDigits(number: Numeric): Digits {
  const [whole = "", fraction = ""] = formatNumber(number).replace("-", "").split(".");
  return trimmed(whole + fraction, whole.length);
}

/** All the digits of a number's binary value. Rounding goes by those, in which 2.675 is a little less than it looks. */
function exactDigits(number: Numeric): Digits {
  const { numerator, denominator } = toFraction(number);
  const places = denominator.toString(2).length;
  const digits = String((numerator * 10n ** BigInt(places)) / denominator).replace("-", "");
  return trimmed(digits, digits.length - places);
}

/** Rounds to `count` significant digits. A tie goes to the even one. */
function rounded({ digits, point }: Digits, count: number): Digits {
  if (count < 0) return ZERO;
  const kept = BigInt(digits.slice(0, count));
  const rest = digits.slice(count);
  if (rest === "") return { digits, point };
  const result = String(rest > "5" || (rest === "5" && kept % 2n === 1n) ? kept + 1n : kept);
  return trimmed(result, point + result.length - count);
}

function fixedText({ digits, point }: Digits, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point > 0 ? digits.slice(point) : "0".repeat(-point) + digits;
  return places > 0 ? `${whole}.${fraction.padEnd(places, "0")}` : whole;
}

function exponentText({ digits, point }: Digits, places: number): string {
  const exponent = digits === "" ? 0 : point - 1;
  const power = String(Math.abs(exponent)).padStart(2, "0");
  return `${fixedText({ digits, point: 1 }, places)}e${exponent < 0 ? "-" : "+"}${power}`;
}

function compactText(number: Numeric, precision: number | undefined): string {
  const count = precision === undefined ? undefined : Math.max(precision, 1);
  const shown = count === undefined ? shortestDigits(number) : rounded(exactDigits(number), count);
  const exponent = shown.point - 1;
  return exponent < -4 || exponent >= (count ?? 6)
    ? exponentText(shown, shown.digits.length - 1)
    : fixedText(shown, shown.digits.length - shown.point);
}

function magnitudeText(number: Numeric, { letter, precision }: Verb): string {
  if (letter === "g" || letter === "G") return compactText(number, precision);
  const places = precision ?? 6;
  const exact = exactDigits(number);
  return letter === "f"
    ? fixedText(rounded(exact, exact.point + places), places)
    : exponentText(rounded(exact, places + 1), places);
}

const signText = (negative: boolean, flags: string): string =>
  negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";

const spaced = (text: string, { flags, width }: Verb): string =>
  flags.includes("-") ? text.padEnd(width) : text.padStart(width);

/** For %e, %E, %f, %g and %G. */
export function formatFloat(number: Numeric, verb: Verb): string {
  const { letter, flags, width } = verb;
  const sign = signText(formatNumber(number).startsWith("-"), flags);
  if (isInfinite(number)) return spaced(`${sign || "+"}Inf`, verb);
  const lower = magnitudeText(number, verb);
  const magnitude = letter === "E" || letter === "G" ? lower.toUpperCase() : lower;
  return flags.includes("0") ? sign + magnitude.padStart(width - sign.length, "0") : spaced(sign + magnitude, verb);
}

const BASES: Readonly<Record<string, readonly [radix: number, prefix: string]>> = {
  b: [2, "0b"],
  o: [8, "0"],
  x: [16, "0x"],
};

/** For %b, %d, %o, %x and %X. */
export function formatInteger(integer: bigint, verb: Verb): string {
  const { letter, flags, width, precision } = verb;
  if (precision === 0 && integer === 0n) return "";
  const [radix, prefix] = BASES[letter.toLowerCase()] ?? [10, ""];
  const lead = signText(integer < 0n, flags) + (flags.includes("#") ? prefix : "");
  const zeroFilled = flags.includes("0") && !flags.includes("-");
  const digits = (integer < 0n ? -integer : integer).toString(radix);
  const text = spaced(lead + digits.padStart(precision ?? (zeroFilled ? width - lead.length : 0), "0"), verb);
  return letter === "X" ? text.toUpperCase() : text;
}
