import { boolValue, nullValue, numberValue, stringValue } from "../../../values/construct.js";
import { fromBigInt, parseNumber } from "../../../values/number.js";
import { ValueError } from "../../../values/path.js";
import type { Value } from "../../../values/value.js";
import { decodeBase64 } from "../encoding.js";
import { formatTimestamp, timestampOf } from "../timestamp.js";

const SCALAR_TAGS = ["str", "binary", "null", "bool", "int", "float", "timestamp"];

// Terraform reads the booleans and timestamps of YAML 1.1, but the numbers of YAML 1.2.
const NULL = /^(|~|null|Null|NULL)$/;
const TRUE = /^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const DECIMAL = /^[+-]?(\.\d+|\d+(\.\d*)?)([eE][+-]?\d+)?$/;
const PREFIXED = /^0(o[0-7]+|x[\da-fA-F]+)$/;
const TAGGED_PREFIXED = /^([+-]?)(0(?:b[01]+|o[0-7]+|x[\da-f]+))$/i;
/** How a scalar starts that may be something else than a string. */
const OPEN_TO_READING = /^($|[-+.\dyYnNtTfFoO~])/;
const INFINITY = /^[+-]?\.(inf|Inf|INF)$/;
const NOT_A_NUMBER = /^\.(nan|NaN|NAN)$/;
const ZONED_TIME = /^(\d{4})-(\d\d?)-(\d\d?)[Tt](\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(?:Z|([+-]\d\d:\d\d))$/;
const DATE = /^(\d{4})-(\d\d?)-(\d\d?)(?: +(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?)?$/;

/** A number that a tag asks for may also have underscores, a sign before its prefix, and a binary exponent. */
function readTaggedNumber(written: string): Value | undefined {
  const plain = written.replaceAll("_", "");
  const [, sign, digits] = TAGGED_PREFIXED.exec(plain) ?? [];
  if (digits === undefined) return readDecimal(plain);
  const integer = sign === "-" ? -BigInt(digits) : BigInt(digits);
  return integer >= -(1n << 63n) && integer < 1n << (sign ? 63n : 64n) ? numberValue(fromBigInt(integer)) : undefined;
}

function readDecimal(written: string): Value | undefined {
  const number = parseNumber(written);
  return number === undefined ? undefined : numberValue(number);
}

function readTimestamp(written: string): Value | undefined {
  const timestamp = timestampOf(ZONED_TIME.exec(written) ?? DATE.exec(written));
  return timestamp && stringValue(formatTimestamp(timestamp));
}

function readWord(written: string): Value | undefined {
  if (NULL.test(written)) return nullValue();
  if (TRUE.test(written) || FALSE.test(written)) return boolValue(TRUE.test(written));
  return INFINITY.test(written) ? numberValue(written.startsWith("-") ? -Infinity : Infinity) : undefined;
}

function misfit(tag: string): never {
  throw new ValueError(`a YAML scalar cannot be read as !!${tag}`);
}

/**
 * `tag` is what follows `!!`. Except for `!!str` and `!!binary`, what a scalar looks like counts for more than its
 * tag: `!!int true` is a bool, and `!!int "1"` is a string. Block scalars count as unquoted.
 */
export function readScalar(written: string, tag?: string, isQuoted = false): Value {
  if (tag !== undefined && !SCALAR_TAGS.includes(tag)) misfit(tag);
  if (tag === "binary") decodeBase64(written, 0);
  if (tag === "str" || tag === "binary" || (isQuoted && OPEN_TO_READING.test(written))) return stringValue(written);
  const word = readWord(written);
  if (word) return word;
  if (tag === undefined && NOT_A_NUMBER.test(written)) throw new ValueError("NaN is not a value that can be used");
  const fraction = written.startsWith(".") && readDecimal(written);
  if (fraction) return fraction;
  if (DECIMAL.test(written) || PREFIXED.test(written)) return readTaggedNumber(written) ?? misfit("int");
  if (tag === undefined) return readTimestamp(written) ?? stringValue(written);
  if (tag === "null") return nullValue();
  if (tag === "timestamp") return readTimestamp(written) ?? misfit(tag);
  return (tag === "bool" ? undefined : readTaggedNumber(written)) ?? misfit(tag);
}
