import type { Matcher, RE2JS } from "re2js";
import { listValue, nullValue, objectValue, stringValue, tupleValue } from "../../values/construct.js";
import { requireWithin, spend } from "../../values/meter.js";
import { ValueError } from "../../values/path.js";
import { dynamicType, listType, stringType, type Type } from "../../values/type.js";
import type { Value } from "../../values/value.js";
import { ArgumentError } from "../scope.js";
import { lazyLibrary, remembering } from "./lazy.js";
import { define, type FunctionFamily, text } from "./signature.js";

const re2 = lazyLibrary<typeof import("re2js")>("re2js");

const compile = remembering((pattern: string): RE2JS => {
  try {
    return re2().RE2JS.compile(pattern);
  } catch (caught) {
    if (!(caught instanceof re2().RE2JSSyntaxException)) throw caught;
    throw new ValueError(`the pattern is not valid RE2 syntax: ${caught.getDescription()}`);
  }
});

/** Yields the same matcher at each match in turn. As in Go, an empty match right after another does not count. */
function* matchesIn(pattern: RE2JS, string: string): Generator<Matcher> {
  const matcher = pattern.matcher(string);
  let previousEnd = -1;
  let matches = 0;
  for (let position = 0; position <= string.length && matcher.find(position); ) {
    requireWithin("builtSize", ++matches);
    spend(1);
    const end = matcher.end();
    if (end !== previousEnd) yield matcher;
    previousEnd = end;
    const width = (string.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
    position = matcher.start() === end ? end + width : end;
  }
}

/** A match as a value: the text, or a tuple of the numbered groups, or an object of the named ones. */
function matchValue(pattern: RE2JS, group: (index: number) => string | null): Value {
  const captured = (index: number): Value => {
    const found = group(index);
    return found === null ? nullValue(stringType) : stringValue(found);
  };
  const count = pattern.groupCount();
  if (count === 0) return captured(0);
  const names = Object.entries(pattern.namedGroups());
  if (names.length === 0) return tupleValue(Array.from({ length: count }, (_, index) => captured(index + 1)));
  if (names.length < count) throw new ArgumentError(0, "either all of the pattern's groups must have names, or none");
  return objectValue(names.map(([name, index]) => [name, captured(index)]));
}

const matchType = (pattern: Value): Type =>
  pattern.kind === "string" ? matchValue(compile(pattern.value), () => null).type : dynamicType;

const REFERENCE = /\$(?:\$|\{([\p{L}\p{Nd}_]+)\}|([\p{L}\p{Nd}_]+))/gu;

/** In the replacement, `$1`, `$name` and `${name}` stand for groups, or for nothing if there is no such group. */
export function replaceMatches(string: string, source: string, replacement: string): string {
  const pattern = compile(source);
  const names = new Map(Object.entries(pattern.namedGroups()));
  let result = "";
  let copied = 0;
  for (const match of matchesIn(pattern, string)) {
    result += string.slice(copied, match.start());
    result += replacement.replace(REFERENCE, (_, braced?: string, bare?: string) => {
      const name = braced ?? bare;
      if (name === undefined) return "$";
      const index = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : names.get(name);
      return index === undefined || index > pattern.groupCount() ? "" : (match.group(index) ?? "");
    });
    requireWithin("stringLength", result.length);
    copied = match.end();
  }
  return result + string.slice(copied);
}

const regex = define({
  parameters: [text("pattern"), text("string")],
  returns: matchType,
  call([source, string]) {
    const pattern = compile(source);
    const match = pattern.matcher(string);
    if (!match.find()) throw new ValueError("the pattern matches no part of the string");
    return matchValue(pattern, (index) => match.group(index));
  },
});

const regexAll = define({
  parameters: [text("pattern"), text("string")],
  returns: (pattern) => listType(matchType(pattern)),
  call([source, string]) {
    const pattern = compile(source);
    const found = Array.from(matchesIn(pattern, string), (match) => matchValue(pattern, (index) => match.group(index)));
    return listValue(found, matchValue(pattern, () => null).type);
  },
});

export const regexFunctions: FunctionFamily = { regex, regexall: regexAll };
