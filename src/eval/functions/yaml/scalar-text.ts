import { BREAKS, type Cursor, LINE_BREAK, sticky } from "./cursor.js";

const WHITE = ` \\t${BREAKS}`;
const REST_OF_LINE = sticky(`[^${BREAKS}]*`);
const WHITE_SPACE = sticky(`[${WHITE}]*`);
const WORD = sticky(`[^${WHITE}]+?(?=:?(?![^${WHITE}]))`);
const FLOW_WORD = sticky(`[^${WHITE},?[\\]{}]+?(?=[,?[\\]{}]|:?(?![^${WHITE}]))`);
const END_OF_PLAIN = sticky(`#|:(?![^${WHITE}])`);
const LEADING_TAB = new RegExp(`[${BREAKS}]( *)\\t`, "g");
const SINGLE_QUOTED = sticky(`[^${WHITE}']+`);
const DOUBLE_QUOTED = sticky(`[^${WHITE}"\\\\]+`);
const ESCAPED_BREAK = sticky(`\\\\[${BREAKS}]`);
const BLOCK_HEADER = sticky(`([|>])(?:([+-])([1-9])?|([1-9])([+-])?)?[ \\t]*(?:#[^${BREAKS}]*)?(?:[${BREAKS}]|$)`);

const ESCAPES: Readonly<Record<string, string>> = {
  "0": "\0",
  a: "\x07",
  b: "\b",
  t: "\t",
  "\t": "\t",
  n: "\n",
  v: "\v",
  f: "\f",
  r: "\r",
  e: "\x1b",
  " ": " ",
  '"': '"',
  "'": "'",
  "\\": "\\",
  N: "\x85",
  _: "\xa0",
  L: "\u2028",
  P: "\u2029",
};

const breaksIn = (space: string): string => space.replace(/[ \t]/g, "");

/** White space between words stays within a line. Across lines the first line feed is dropped, or alone becomes a space. */
function fold(space: string): string {
  const breaks = breaksIn(space);
  if (!breaks) return space;
  return breaks === "\n" ? " " : breaks.replace(/^\n/, "");
}

/** A scalar without quotes. Outside brackets it goes on over the lines that are indented further than `indent`. */
export function readPlain(cursor: Cursor, indent: number, isInFlow: boolean): { text: string; endsLine: boolean } {
  let text = "";
  let space = "";
  while (!cursor.isAtDocumentMarker && !cursor.sees(END_OF_PLAIN)) {
    const word = cursor.take(isInFlow ? FLOW_WORD : WORD);
    if (!word) break;
    text += fold(space) + word;
    space = cursor.take(WHITE_SPACE);
    if (!space) break;
    for (const [, spaces = ""] of space.matchAll(LEADING_TAB)) {
      if (spaces.length <= indent) cursor.refuse("a tab cannot indent a line");
    }
    if (!isInFlow && cursor.column <= indent) break;
  }
  return { text, endsLine: breaksIn(space) !== "" };
}

function readEscape(cursor: Cursor): string {
  const digits = cursor.take(/\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})/y).slice(2);
  if (!digits) return ESCAPES[cursor.take(/\\./sy).slice(1)] ?? cursor.refuse("there is no such escape");
  const code = Number.parseInt(digits, 16);
  if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) cursor.refuse("an escape names no character");
  return String.fromCodePoint(code);
}

export function readQuoted(cursor: Cursor): string {
  const isDouble = cursor.take(/["']/y) === '"';
  let text = "";
  for (;;) {
    if (!cursor.character || cursor.isAtDocumentMarker) cursor.refuse("a quoted scalar is not closed");
    if (!isDouble && cursor.take(/''/y)) text += "'";
    else if (cursor.take(isDouble ? /"/y : /'/y)) return text;
    else if (isDouble && cursor.take(ESCAPED_BREAK)) text += breaksIn(cursor.take(WHITE_SPACE));
    else if (isDouble && cursor.character === "\\") text += readEscape(cursor);
    else text += cursor.take(isDouble ? DOUBLE_QUOTED : SINGLE_QUOTED) || fold(cursor.take(WHITE_SPACE));
  }
}

/** Moves past empty lines and the next line's indentation, of at most `indent` spaces. */
function skipEmptyLines(cursor: Cursor, indent: number): { breaks: string; deepest: number } {
  let breaks = "";
  let deepest = 0;
  for (;;) {
    while (cursor.column < indent && cursor.character === " ") cursor.offset++;
    deepest = Math.max(deepest, cursor.column);
    if (cursor.column < indent && cursor.character === "\t") cursor.refuse("a tab cannot indent a line");
    const found = cursor.take(LINE_BREAK);
    if (!found) return { breaks, deepest };
    breaks += found;
  }
}

/** A literal or folded scalar, in a collection that is indented by `outer`, or by -1 if there is none. */
export function readBlock(cursor: Cursor, outer: number): string {
  const header = cursor.match(BLOCK_HEADER) ?? cursor.refuse("a block scalar's text must start on the next line");
  const [, style, chompingFirst, widthSecond, width = widthSecond, chomping = chompingFirst] = header;
  const given = width === undefined ? undefined : Math.max(outer, 0) + Number(width);
  let { breaks, deepest } = skipEmptyLines(cursor, given ?? Infinity);
  const indent = given ?? Math.max(deepest, outer + 1, 1);
  let text = "";
  let ending = "";
  let wasIndented = false;
  while (cursor.column === indent && cursor.character) {
    const line = cursor.take(REST_OF_LINE);
    const isIndented = /^[ \t]/.test(line);
    const isFolded = style === ">" && ending === "\n" && !wasIndented && !isIndented;
    text += (isFolded ? breaks || " " : ending + breaks) + line;
    wasIndented = isIndented;
    ending = cursor.take(LINE_BREAK);
    breaks = skipEmptyLines(cursor, indent).breaks;
  }
  return text + (chomping === "-" ? "" : ending) + (chomping === "+" ? breaks : "");
}
