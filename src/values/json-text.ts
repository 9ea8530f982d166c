import { bytesToParse } from "./json-measure.js";
import { LIMITS } from "./limits.js";
import { pastLimit, reserve } from "./meter.js";
import { Decimal, formatNumber, fromDouble, type Numeric, numbersEqual, parseNumber, toDouble } from "./number.js";
import { ValueError } from "./path.js";
import { compareKeys } from "./text.js";

/** What JSON.parse gives, except that a number which a double cannot stand for is a Decimal. */
export type JsonData = null | boolean | string | number | Decimal | readonly JsonData[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: JsonData;
}

export const isJsonObject = (data: unknown): data is JsonObject =>
  typeof data === "object" && data !== null && !Array.isArray(data) && !(data instanceof Decimal);

const MAY_HOLD_LONG_NUMBER = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+[eE])/;
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;

/** Parses JSON and keeps long numbers exact. Errors never quote the text, which may be secret. */
export function parseJson(text: string): JsonData {
  const mayHoldLongNumber = MAY_HOLD_LONG_NUMBER.test(text);
  // Exact numbers take a second text, a second parse and a copy.
  reserve(bytesToParse(text) * (mayHoldLongNumber ? 4 : 1));
  let data: JsonData;
  try {
    data = JSON.parse(text);
  } catch (caught) {
    throw new ValueError(`the text is not valid JSON${placeOfFault(text, caught as SyntaxError)}`);
  }
  if (text.length > LIMITS.jsonDepth) checkNesting(data, 0);
  return mayHoldLongNumber ? withExactNumbers(data, JSON.parse(quoteNumbers(text))) : data;
}

function placeOfFault(text: string, fault: SyntaxError): string {
  if (text.startsWith("\ufeff")) return ": it starts with a byte order mark";
  if (fault.message.startsWith("Unexpected end")) return ": it ends too early";
  const position = /at position (\d+)/.exec(fault.message)?.[1];
  if (position === undefined) return "";
  const lines = text.slice(0, Number(position)).split("\n");
  return ` (line ${lines.length}, column ${(lines.at(-1) ?? "").length + 1})`;
}

function checkNesting(data: JsonData, depth: number): void {
  if (typeof data !== "object" || data === null) return;
  if (depth >= LIMITS.jsonDepth) throw pastLimit("jsonDepth");
  for (const member of Array.isArray(data) ? data : Object.values(data)) checkNesting(member, depth + 1);
}

/** Puts each number in quotes, so that a second JSON.parse gives its digits as they were written. */
function quoteNumbers(text: string): string {
  let inString = false;
  return text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' ? token : `"${token}"`;
  });
}

function withExactNumbers(data: JsonData, written: JsonData): JsonData {
  if (typeof data === "number") {
    const exact = parseNumber(written as string);
    if (exact === undefined)
      throw new ValueError(
        `a number in the JSON text is too large or too small: cairn's limit for an exponent is ±${LIMITS.exponent}`,
      );
    return numberToJson(exact);
  }
  if (Array.isArray(data))
    return data.map((item, index) => withExactNumbers(item, (written as JsonData[])[index] ?? null));
  if (!isJsonObject(data)) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, member]) => [key, withExactNumbers(member, (written as JsonObject)[key] ?? null)]),
  );
}

/** A number for JSON: a plain one if a double holds it exactly, and otherwise the Decimal. */
export function numberToJson(number: Numeric): number | Decimal {
  const double = toDouble(number);
  if (typeof number !== "number") return numbersEqual(fromDouble(double), number) ? double : number;
  if (!Number.isFinite(number)) throw new ValueError("JSON cannot hold an infinite number");
  return number;
}

const NEEDS_ESCAPE = /[^ !#-%'-;=?-[\]-~]/;
const UNSAFE_IN_HTML = /[<>&\u2028\u2029]/g;

/** Quotes a string as Go does, but keeps bytes that are not UTF-8 in a form that cairn reads back: see raw-bytes.ts. */
export function quoteJsonExactly(text: string): string {
  if (!NEEDS_ESCAPE.test(text)) return `"${text}"`;
  return JSON.stringify(text).replace(
    UNSAFE_IN_HTML,
    (unsafe) => `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * Matches a raw byte's escape. No valid character looks like one, since JSON.stringify escapes only lone surrogates.
 */
const BACKSLASH_OR_RAW_BYTE = /(\\\\)|\\udb[89a-f][\da-f]/g;

/** Turns exact JSON into what Go writes, which has U+FFFD for each raw byte. */
export const withoutRawBytes = (json: string): string =>
  json.includes("\\udb")
    ? json.replace(BACKSLASH_OR_RAW_BYTE, (_, backslash?: string) => backslash ?? "\\ufffd")
    : json;

export const quoteJson = (text: string): string => withoutRawBytes(quoteJsonExactly(text));

/** JSON that is written already, which `stringifyJson` takes over as it is. */
export class WrittenJson {
  constructor(readonly text: string) {}
}

/** As Go writes JSON: `<`, `>` and `&` escaped, and numbers in full. Also takes a Map, and drops undefined members. */
export function stringifyJson(data: unknown, indent: number | string = ""): string {
  const step = typeof indent === "number" ? " ".repeat(indent) : indent;
  return write(data, step, step ? "\n" : "");
}

function write(data: unknown, step: string, margin: string): string {
  if (typeof data === "string") return quoteJson(data);
  if (typeof data === "number") return formatNumber(fromDouble(numberToJson(data) as number));
  if (typeof data !== "object" || data === null) return String(data ?? null);
  if (data instanceof Decimal || data instanceof WrittenJson) return data.text;
  const inner = margin + step;
  let text = "";
  if (Array.isArray(data)) {
    for (const item of data) text += `${text && ","}${inner}${write(item, step, inner)}`;
    return text ? `[${text}${margin}]` : "[]";
  }
  for (const [key, member] of entriesInOrder(data)) {
    if (member === undefined) continue;
    text += `${text && ","}${inner}${quoteJson(key)}${step ? ": " : ":"}${write(member, step, inner)}`;
  }
  return text ? `{${text}${margin}}` : "{}";
}

/** JavaScript moves keys such as "10" to the front of an object. Only sorted maps have such keys, so sort again. */
function entriesInOrder(data: object): Iterable<readonly [string, unknown]> {
  if (data instanceof Map) return data;
  const entries = Object.entries(data);
  return /^\d/.test(entries[0]?.[0] ?? "") ? entries.sort((a, b) => compareKeys(a[0], b[0])) : entries;
}
