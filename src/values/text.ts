/** Nothing below the combining marks changes under normalisation. */
const MAY_COMPOSE = /[\u0300-\uffff]/;

/** Lone surrogates, apart from those that stand for raw bytes: see raw-bytes.ts. */
const LONE_SURROGATE = /[\ud800-\udb7f]|[\udc00-\udfff]/gu;

/** All of Terraform's strings, keys included, are Unicode in its composed form. */
export const normaliseText = (text: string): string =>
  MAY_COMPOSE.test(text) ? text.replace(LONE_SURROGATE, "\ufffd").normalize("NFC") : text;

/** Surrogates stand for code points above all others, though their code units are lower than some. */
const rank = (unit: number): number => (unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit);

/** Compares by code point, which is the order of UTF-8 bytes and so Terraform's. `<` compares UTF-16 units. */
export function compareKeys(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) {
    const left = a.charCodeAt(index);
    const right = b.charCodeAt(index);
    if (left !== right) return rank(left) - rank(right);
  }
  return a.length - b.length;
}

const NOT_PRINTABLE = /["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;

const SHORT_ESCAPES: Readonly<Record<string, string>> = {
  '"': '\\"',
  "\\": "\\\\",
  "\x07": "\\a",
  "\b": "\\b",
  "\f": "\\f",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\v": "\\v",
};

function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return SHORT_ESCAPES[character] ?? `\\${letter}${code.toString(16).padStart(width, "0")}`;
}

/** In double quotes, with all that is not printable escaped as Go does it. */
export const quoteString = (text: string): string => `"${text.replace(NOT_PRINTABLE, escapeCharacter)}"`;
