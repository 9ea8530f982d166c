import { reserve } from "../../values/meter.js";
import { replaceRawBytes } from "../../values/raw-bytes.js";

const NOT_ASCII = /[\u0080-\uffff]/;

/** Below U+0300 nothing joins its neighbour but CR and LF. */
const MAY_JOIN = /\r|[^\0-\u02ff]/;

/** The segmenter takes quadratic time, so it is fed pieces. */
const PIECE = /.{1,200}/gsu;

/** Unicode 15.1 began to join the consonants of Indic conjuncts. Terraform follows 15.0. */
const INSIDE_CONJUNCT = /(?<=\p{M}|\u200d)(?=\p{Lo})/u;

/** Whether each UTF-16 unit is a character of its own. */
export const hasOnlySingleUnits = (text: string): boolean => !MAY_JOIN.test(text);

const BYTES_OF_A_PIECE = 40;

/** Gives the text, once it is certain that there is room to take it apart into characters. */
export function toTakeApart(text: string): string {
  reserve(BYTES_OF_A_PIECE * text.length);
  return text;
}

let segmenter: Intl.Segmenter | undefined;

/** Splits a text into grapheme clusters, which are what Terraform counts as characters. */
export function graphemes(text: string): string[] {
  if (hasOnlySingleUnits(toTakeApart(text))) return text.split("");
  segmenter ??= new Intl.Segmenter("und");
  const clusters: string[] = [];
  for (const [piece] of text.matchAll(PIECE)) {
    const unfinished = clusters.pop() ?? "";
    for (const { segment } of segmenter.segment(unfinished + piece)) clusters.push(...segment.split(INSIDE_CONJUNCT));
  }
  return clusters;
}

export const graphemeCount = (text: string): number => (MAY_JOIN.test(text) ? graphemes(text).length : text.length);

// Case changes map one code point to one, whatever surrounds it. JavaScript's turn ß into SS, and mind a final sigma.

function upperCharacter(character: string): string {
  const upper = character.toUpperCase();
  if (upper.length === character.length) return upper;
  // The capital of a Greek letter with a subscript iota lies 8 or 9 code points on.
  const code = character.charCodeAt(0);
  return [8, 9].map((step) => String.fromCharCode(code + step)).find((c) => c.toLowerCase() === character) ?? character;
}

const lowerCharacter = (character: string): string => (character === "İ" ? "i" : character.toLowerCase());

export const upperCase = (text: string): string =>
  NOT_ASCII.test(text) ? Array.from(replaceRawBytes(toTakeApart(text)), upperCharacter).join("") : text.toUpperCase();

export const lowerCase = (text: string): string =>
  NOT_ASCII.test(text) ? Array.from(replaceRawBytes(toTakeApart(text)), lowerCharacter).join("") : text.toLowerCase();

const TITLE_DIGRAPHS = ["ǅ", "ǈ", "ǋ", "ǲ"];
const GEORGIAN_WITHOUT_TITLE_CASE = /[\u10d0-\u10ff]/;

function titleCharacter(character: string): string {
  if (GEORGIAN_WITHOUT_TITLE_CASE.test(character)) return character;
  const upper = upperCharacter(character);
  return TITLE_DIGRAPHS.find((digraph) => digraph.toUpperCase() === upper) ?? upper;
}

/** A word starts after any space, or any ASCII character but a letter, a digit or an underscore. */
export const titleCase = (text: string): string =>
  toTakeApart(text).replace(/(?<=^|[^\w\u0080-\u{10ffff}]|\p{White_Space})./gu, titleCharacter);
