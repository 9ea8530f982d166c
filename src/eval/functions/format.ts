import { listValue, stringValue, unknownValue } from "../../values/construct.js";
import { convert } from "../../values/convert.js";
import { encodeJson } from "../../values/json.js";
import { quoteJson } from "../../values/json-text.js";
import { LIMITS } from "../../values/limits.js";
import { pastLimit, requireWithin } from "../../values/meter.js";
import { toBigInt } from "../../values/number.js";
import { ValueError } from "../../values/path.js";
import { stablePrefix } from "../../values/range.js";
import { boolType, listType, numberType, stringType } from "../../values/type.js";
import {
  type BoolValue,
  extentOf,
  isSequence,
  isWhollyKnown,
  type NumberValue,
  type StringValue,
  type Value,
} from "../../values/value.js";
import { ArgumentError } from "../scope.js";
import { formatFloat, formatInteger, type Verb } from "./format-number.js";
import { remembering } from "./lazy.js";
import { isSetOfUnknownSize, toEncode } from "./members.js";
import { anyValue, define, type FunctionFamily, NOT_NULL, text } from "./signature.js";
import { graphemeCount, graphemes } from "./unicode.js";

const PIECE = /[^%]+|%%|%(?:([0#+ -]*)([1-9]\d*)?(?:\.(\d*))?(?:\[([1-9]\d*)\])?([A-Za-z]))?/g;

const parseFormat = remembering((format: string): readonly (string | Verb)[] => {
  let argument = 0;
  return Array.from(format.matchAll(PIECE), (match) => {
    const [piece, flags = "", width = "0", precision, position, letter] = match;
    if (piece === "%") throw new ArgumentError(0, `the % at offset ${match.index} starts no verb; write %% for a %`);
    if (letter === undefined) return piece === "%%" ? "%" : piece;
    if (Math.max(Number(width), Number(precision ?? 0)) > LIMITS.width) throw pastLimit("width");
    argument = position === undefined ? argument + 1 : Number(position);
    const places = precision === undefined ? undefined : Number(precision);
    return { letter, flags, width: Number(width), precision: places, argument };
  });
});

function padded(string: string, { flags, width }: Verb): string {
  if (width === 0) return string;
  const padding = (flags.includes("0") ? "0" : " ").repeat(Math.max(0, width - graphemeCount(string)));
  return flags.includes("-") ? string + padding : padding + string;
}

function defaultText(value: Value, verb: Verb): string {
  if (verb.flags.includes("#")) return encodeJson(toEncode(value));
  if (value.kind === "string") return value.value;
  if (value.kind === "number") return formatFloat(value.value, { letter: "g", flags: "", width: 0, argument: 1 });
  return encodeJson(toEncode(value));
}

function formatValue(value: Value, verb: Verb): string {
  const { letter, precision } = verb;
  if (letter === "v") return padded(value.kind === "null" ? "null" : defaultText(value, verb), verb);
  if (value.kind === "null") throw new ValueError("it is null");
  if (letter === "t") return String((convert(value, boolType) as BoolValue).value);
  if (letter === "s" || letter === "q") {
    const whole = (convert(value, stringType) as StringValue).value;
    const cut = precision ? graphemes(whole).slice(0, precision).join("") : whole;
    return padded(letter === "q" ? quoteJson(cut) : cut, verb);
  }
  if (!"bdoxXeEfgG".includes(letter)) throw new ValueError("there is no such verb");
  const number = (convert(value, numberType) as NumberValue).value;
  if ("eEfgG".includes(letter)) return formatFloat(number, verb);
  const integer = toBigInt(number);
  if (integer === undefined) throw new ValueError("a whole number is required");
  return formatInteger(integer, verb);
}

function render(format: string, values: readonly Value[]): Value {
  let result = "";
  let used = 0;
  for (const piece of parseFormat(format)) {
    if (typeof piece === "string") {
      result += piece;
      continue;
    }
    const value = values[piece.argument - 1];
    if (!value) throw new ValueError(`the format wants value ${piece.argument}, but only ${values.length} follow it`);
    used = Math.max(used, piece.argument);
    try {
      result += formatValue(value, piece);
      requireWithin("stringLength", result.length);
    } catch (caught) {
      if (!(caught instanceof ValueError)) throw caught;
      throw new ArgumentError(piece.argument, `it cannot be written with %${piece.letter}: ${caught.message}`);
    }
  }
  if (used < values.length) throw new ArgumentError(used + 1, "no verb in the format uses this value");
  return stringValue(result);
}

const formatted = anyValue("args", { allowNull: true, allowUnknown: true, allowDynamic: true });

const format = define({
  parameters: [text("format")],
  variadic: formatted,
  returns: stringType,
  call([template, ...values]) {
    if (values.every(isWhollyKnown)) return render(template, values);
    return unknownValue(stringType, { prefix: stablePrefix(template.slice(0, Math.max(0, template.indexOf("%")))) });
  },
});

const hasUnknownLength = (value: Value): boolean =>
  value.kind === "unknown" ? ["list", "set", "tuple", "dynamic"].includes(value.type.kind) : isSetOfUnknownSize(value);

const formatList = define({
  parameters: [text("format")],
  variadic: formatted,
  returns: listType(stringType),
  call([template, ...values], returnType) {
    let length: number | undefined;
    for (const [index, value] of values.entries()) {
      if (!isSequence(value) || hasUnknownLength(value)) continue;
      length ??= value.items.length;
      if (value.items.length !== length) {
        throw new ArgumentError(index + 1, `it has ${value.items.length} elements, but an earlier list has ${length}`);
      }
    }
    if (values.some(hasUnknownLength)) return unknownValue(returnType);
    let size = 0;
    const lines = Array.from({ length: length ?? 1 }, (_, position) => {
      const row = values.map((value) => (isSequence(value) ? (value.items[position] as Value) : value));
      const line = row.every(isWhollyKnown) ? render(template, row) : unknownValue(stringType, NOT_NULL);
      size += extentOf(line);
      requireWithin("builtSize", size);
      return line;
    });
    return listValue(lines, stringType);
  },
});

export const formatFunctions: FunctionFamily = { format, formatlist: formatList };
