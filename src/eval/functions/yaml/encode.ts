import { stringValue, unknownValue } from "../../../values/construct.js";
import { formatNumber } from "../../../values/number.js";
import { ValueError } from "../../../values/path.js";
import { hasRawBytes } from "../../../values/raw-bytes.js";
import { stringType } from "../../../values/type.js";
import { isContainer, isMapping, isSequence, isWhollyKnown, sizeOf, type Value } from "../../../values/value.js";
import { toEncode } from "../members.js";
import { anyValue, define } from "../signature.js";
import { toTakeApart } from "../unicode.js";

// yamlencode. Its text often ends up in user data or a hash, so it must match Terraform's byte for byte. No library's
// does, so it is written by hand.

const INDENT = 2;
const FOLD_AFTER_COLUMN = 80;
const LONGEST_PLAIN_KEY_BYTES = 128;

const BREAK = /[\n\r\u0085\u2028\u2029]/;
const UNPRINTABLE = /[^\n -~\u00a0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const SPACE_AT_LINE_END = / (?:[\n\u2028\u2029]|$)/;

const SHORT_ESCAPES = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\u0085\u00a0\u2028\u2029', (character, index) => [
    character,
    `\\${'0abtnvfre"\\N_LP'[index]}`,
  ]),
);

function escaped(character: string): string {
  if (hasRawBytes(character)) throw new ValueError("YAML cannot hold bytes that are not UTF-8");
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code <= 0xff ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
  return SHORT_ESCAPES.get(character) ?? `\\${letter}${code.toString(16).toUpperCase().padStart(width, "0")}`;
}

const needsEscape = (character: string): boolean =>
  character === '"' || character === "\\" || BREAK.test(character) || UNPRINTABLE.test(character);

/** A double-quoted scalar that starts at `column`. It is folded over several lines only if `indent` is given. */
function quoted(string: string, column: number, indent?: number): string {
  // Terraform escapes every character of a string that starts with a byte order mark.
  const escapeAll = string.startsWith("\ufeff");
  const characters = Array.from(string);
  let result = '"';
  let reached = column + 1;
  for (const [index, character] of characters.entries()) {
    let piece = escapeAll || needsEscape(character) ? escaped(character) : character;
    const betweenWords = piece === " " && index > 0 && index < characters.length - 1 && characters[index - 1] !== " ";
    if (betweenWords && indent !== undefined && reached > FOLD_AFTER_COLUMN) {
      piece = " ".repeat(indent) + (characters[index + 1] === " " ? "\\" : "");
      result += "\n";
      reached = 0;
    }
    result += piece;
    reached += piece.length;
  }
  return `${result}"`;
}

function literalBlock(string: string, indent: number): string {
  const indentHint = /^[ \n\u2028\u2029]/.test(string) ? INDENT : "";
  const endsLine = BREAK.test(string.slice(-1));
  const chomping = !endsLine ? "-" : BREAK.test(string.at(-2) ?? "\n") ? "+" : "";
  const lines = string.replace(/[^\n\u2028\u2029]+/g, (line) => " ".repeat(indent) + line);
  return `|${indentHint}${chomping}\n${lines}${endsLine ? "" : "\n"}`;
}

function scalar(value: Value, column: number, indent: number): string {
  if (value.kind === "string") {
    const string = toTakeApart(value.value);
    const asBlock = string.includes("\n") && !UNPRINTABLE.test(string) && !SPACE_AT_LINE_END.test(string);
    return asBlock ? literalBlock(string, indent) : `${quoted(string, column, indent)}\n`;
  }
  if (value.kind === "number") return `${formatNumber(value.value)}\n`;
  if (value.kind === "bool") return `${value.value}\n`;
  return isMapping(value) ? "{}\n" : isSequence(value) ? "[]\n" : "null\n";
}

const hasMembers = (value: Value): boolean => isContainer(value) && sizeOf(value) > 0;

function entry(key: string, value: Value, indent: number): string {
  const inner = indent + INDENT;
  if (BREAK.test(key) || Buffer.byteLength(key) > LONGEST_PLAIN_KEY_BYTES) {
    return `? ${node(stringValue(key), inner)}${" ".repeat(indent)}: ${node(value, inner)}`;
  }
  const label = `${quoted(key, indent)}:`;
  if (!hasMembers(value)) return `${label} ${scalar(value, indent + label.length + 1, inner)}`;
  const below = isSequence(value) ? indent : inner;
  return `${label}\n${" ".repeat(below)}${node(value, below)}`;
}

/** Whole lines, of which the first is already indented. */
function node(value: Value, indent: number): string {
  if (!isContainer(value) || !hasMembers(value)) return scalar(value, indent, Math.max(indent, INDENT));
  const members = isSequence(value)
    ? value.items.map((item) => `- ${node(item, indent + INDENT)}`)
    : Array.from(value.entries, ([key, member]) => entry(key, member, indent));
  return members.join(" ".repeat(indent));
}

export const yamlEncodeFunction = define({
  parameters: [anyValue("value", { allowNull: true, allowDynamic: true })],
  returns: stringType,
  mayBeNull: true,
  call([value]) {
    if (!isWhollyKnown(value)) return unknownValue(stringType);
    const isBareWord = value.kind !== "string" && !isContainer(value);
    return stringValue(node(toEncode(value), 0) + (isBareWord ? "...\n" : ""));
  },
});
