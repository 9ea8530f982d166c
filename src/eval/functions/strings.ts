import { boolValue, listValue, stringValue, unknownValue } from "../../values/construct.js";
import { LIMITS } from "../../values/limits.js";
import { pastLimit, requireWithin, reserve } from "../../values/meter.js";
import { ValueError } from "../../values/path.js";
import { rangeOf } from "../../values/range.js";
import { compareKeys } from "../../values/text.js";
import { boolType, listType, stringType } from "../../values/type.js";
import type { SequenceValue, Value } from "../../values/value.js";
import { ArgumentError } from "../scope.js";
import { replaceMatches } from "./regex.js";
import { boolFunction, define, type FunctionFamily, integer, list, stringFunction, text, typed } from "./signature.js";
import { graphemes, hasOnlySingleUnits, lowerCase, titleCase, upperCase } from "./unicode.js";

export const stringList = (strings: readonly string[]): Value => listValue(strings.map(stringValue), stringType);

/** The texts in a known list of strings, none of which may be null. */
export function stringsIn(strings: SequenceValue, index: number): string[] {
  return strings.items.map((item, position) => {
    if (item.kind !== "string") throw new ArgumentError(index, `element ${position} is null, and must be a string`);
    return item.value;
  });
}

function trimWhile(string: string, unwanted: (character: string) => boolean): string {
  let start = 0;
  for (const character of string) {
    if (!unwanted(character)) break;
    start += character.length;
  }
  let end = string.length;
  while (end > start) {
    const width = (string.codePointAt(end - 2) ?? 0) > 0xffff ? 2 : 1;
    if (!unwanted(string.slice(end - width, end))) break;
    end -= width;
  }
  return string.slice(start, end);
}

/** The pieces between separators, or the characters if that is empty. They are counted before any is made. */
function piecesOf(string: string, separator: string): string[] {
  if (string.length >= LIMITS.builtSize) {
    let pieces = separator === "" ? string.length : 1;
    for (let at = string.indexOf(separator); at >= 0 && pieces <= LIMITS.builtSize && separator !== ""; pieces++)
      at = string.indexOf(separator, at + separator.length);
    requireWithin("builtSize", pieces);
  }
  return separator === "" ? Array.from(string) : string.split(separator);
}

function joined(pieces: readonly string[], separator: string): string {
  const length = pieces.reduce((sum, piece) => sum + piece.length + separator.length, -separator.length);
  requireWithin("stringLength", length);
  reserve(2 * Math.max(length, 0));
  return pieces.join(separator);
}

function chomp(string: string): string {
  let end = string.length;
  while (string[end - 1] === "\n" || string[end - 1] === "\r") end--;
  return string.slice(0, end);
}

function indent(spaces: number, string: string): string {
  if (spaces < 0) throw new ArgumentError(0, "it must not be negative");
  if (spaces > LIMITS.width) throw pastLimit("width");
  return joined(piecesOf(string, "\n"), `\n${" ".repeat(spaces)}`);
}

function substring(string: string, offset: number, length: number): string {
  const rest = hasOnlySingleUnits(string) ? string.slice(offset) : graphemes(string).slice(offset);
  // Counting from the end, Terraform takes a length of zero for "all the rest".
  const unlimited = length < 0 || (length === 0 && offset < 0);
  const part = unlimited ? rest : rest.slice(0, length);
  return typeof part === "string" ? part : part.join("");
}

function replace(string: string, search: string, replacement: string): string {
  if (search.length > 1 && search.startsWith("/") && search.endsWith("/")) {
    return replaceMatches(string, search.slice(1, -1), replacement);
  }
  const pieces = piecesOf(string, search);
  return joined(search === "" ? ["", ...pieces, ""] : pieces, replacement);
}

const startsWith = define({
  parameters: [typed("str", stringType, { allowUnknown: true }), text("prefix")],
  returns: boolType,
  call([string, prefix]) {
    const known = rangeOf(string).prefix ?? "";
    const undecided = string.kind === "unknown" && known.length < prefix.length;
    return undecided ? unknownValue(boolType) : boolValue(known.startsWith(prefix));
  },
});

const contains = define({
  parameters: [text("str"), text("substr")],
  returns: boolType,
  mayBeNull: true,
  call: ([string, part]) => boolValue(string.includes(part)),
});

const join = define({
  parameters: [text("separator")],
  variadic: list("lists", stringType),
  returns: stringType,
  call([separator, ...lists]) {
    if (lists.length === 0) throw new ValueError("at least one list is required after the separator");
    if (lists.some((strings) => strings.hasUnknown)) return unknownValue(stringType);
    requireWithin(
      "builtSize",
      lists.reduce((length, { items }) => length + items.length, 0),
    );
    return stringValue(
      joined(
        lists.flatMap((strings, index) => stringsIn(strings, index + 1)),
        separator,
      ),
    );
  },
});

const split = define({
  parameters: [text("separator"), text("str")],
  returns: listType(stringType),
  call: ([separator, string]) => stringList(piecesOf(string, separator)),
});

const sort = define({
  parameters: [typed("list", listType(stringType), { allowUnknown: true })],
  returns: listType(stringType),
  call([strings], returnType) {
    if (strings.kind !== "list" || strings.hasUnknown) return unknownValue(returnType, rangeOf(strings));
    return stringList(stringsIn(strings, 0).sort(compareKeys));
  },
});

const compact = define({
  parameters: [list("list", stringType)],
  returns: listType(stringType),
  call([strings], returnType) {
    if (strings.hasUnknown) return unknownValue(returnType);
    const filled = strings.items.filter((item) => item.kind === "string" && item.value !== "");
    return listValue(filled, stringType);
  },
});

export const stringFunctions: FunctionFamily = {
  chomp: stringFunction([text("str")], chomp),
  compact,
  endswith: boolFunction([text("str"), text("suffix")], (string, suffix) => string.endsWith(suffix)),
  indent: stringFunction([integer("spaces"), text("str")], indent),
  join,
  lower: stringFunction([text("str")], lowerCase),
  replace: stringFunction([text("str"), text("substr"), text("replace")], replace),
  sort,
  split,
  startswith: startsWith,
  strcontains: contains,
  strrev: stringFunction([text("str")], (string) => graphemes(string).reverse().join("")),
  substr: stringFunction([text("str"), integer("offset"), integer("length")], substring),
  title: stringFunction([text("str")], titleCase),
  trim: stringFunction([text("str"), text("cutset")], (string, cutset) =>
    trimWhile(string, (character) => cutset.includes(character)),
  ),
  trimprefix: stringFunction([text("str"), text("prefix")], (string, prefix) =>
    string.startsWith(prefix) ? string.slice(prefix.length) : string,
  ),
  trimspace: stringFunction([text("str")], (string) =>
    trimWhile(string, (character) => /\p{White_Space}/u.test(character)),
  ),
  trimsuffix: stringFunction([text("str"), text("suffix")], (string, suffix) =>
    string.endsWith(suffix) ? string.slice(0, string.length - suffix.length) : string,
  ),
  upper: stringFunction([text("str")], upperCase),
};
