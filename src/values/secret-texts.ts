import { withMembers } from "./construct.js";
import { withMarks } from "./marks.js";
import { formatNumber } from "./number.js";
import { PublicWords } from "./public-words.js";
import { spellingsOf } from "./spellings.js";
import { deepMarks, isContainer, membersOf, SENSITIVE, type Value } from "./value.js";

export const MASK = "(sensitive value)";

/** Offsets into a text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A shorter secret is looked for in quotes, since it could not be told from the words around it. */
const SHORTEST_BARE = 3;
/** A shorter secret counts only as a word of its own. */
const SHORTEST_INSIDE_WORDS = 6;

const LONGEST_INDEXED_AT_ONCE = 2 ** 16;

/** Lowers the case of ASCII letters only. `toLowerCase` can change a text's length, which would shift the offsets. */
const folded = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** A case-insensitive hash of the three characters at an offset. A search looks it up without making a substring. */
const beginningAt = (text: string, start: number): number =>
  ((text.charCodeAt(start) | 32) * 961 + (text.charCodeAt(start + 1) | 32) * 31 + (text.charCodeAt(start + 2) | 32)) &
  0xffff;

const isInWord = (character = ""): boolean => /[\p{L}\p{N}]/u.test(character);

const textOf = (value: Value): string | undefined =>
  value.kind === "string" ? value.value : value.kind === "number" ? formatNumber(value.value) : undefined;

/** All the strings and numbers in a value. */
export function textsIn(value: Value): string[] {
  if (isContainer(value)) return [...membersOf(value)].flatMap(textsIn);
  const text = textOf(value);
  return text === undefined ? [] : [text];
}

/** The strings and numbers in the sensitive and ephemeral parts of a value. */
export function secretsIn(value: Value): string[] {
  if (value.marks !== 0) return textsIn(value);
  return isContainer(value) && deepMarks(value) ? [...membersOf(value)].flatMap(secretsIn) : [];
}

/** Sorts spans, and joins those that touch or overlap. */
export function mergedSpans(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) merged[merged.length - 1] = { start: last.start, end: Math.max(last.end, end) };
    else if (start < end) merged.push({ start, end });
  }
  return merged;
}

/**
 * Finds secrets by their text, where they carry no mark: in a message, or in a copy that a provider has made. A secret
 * that is also a public word is not looked for.
 *
 * A text may stop being secret. `add` takes the last moment at which it is one, and a search at a later moment skips
 * it.
 */
export class SecretTexts {
  readonly #added = new Map<string, number>();
  /** Most commands never search, so spellings are worked out only for the first search. */
  readonly #unindexed = new Set<string>();
  /** The last moment of each spelling, by its first characters and its length. */
  readonly #index = new Map<number, Map<number, Map<string, number>>>();

  constructor(
    texts: Iterable<string> = [],
    readonly publicWords = new PublicWords(),
  ) {
    this.add(texts);
  }

  get size(): number {
    return this.#added.size;
  }

  get texts(): string[] {
    return [...this.#added.keys()];
  }

  get isEmpty(): boolean {
    return this.size === 0;
  }

  add(texts: Iterable<string>, until = Infinity): void {
    for (const whole of texts) {
      const text = whole.trim();
      if (text === "" || (this.#added.get(text) ?? -1) >= until) continue;
      this.#added.set(text, until);
      this.#unindexed.add(text);
    }
  }

  spansIn(text: string, moment = 0): Span[] {
    if (this.isEmpty) return [];
    this.#catchUp(text.length);
    const spans: Span[] = [];
    for (let start = 0; start + SHORTEST_BARE <= text.length; start++) {
      const candidates = this.#index.get(beginningAt(text, start));
      if (!candidates) continue;
      for (const [length, spellings] of candidates) {
        const end = start + length;
        if (end > text.length) continue;
        const found = text.slice(start, end);
        if ((spellings.get(folded(found)) ?? -1) < moment) continue;
        if (length < SHORTEST_INSIDE_WORDS && (isInWord(text[start - 1]) || isInWord(text[end]))) continue;
        if (!this.publicWords.has(found.replace(/^(["'])(.*)\1$/, "$2"))) spans.push({ start, end });
      }
    }
    return mergedSpans(spans);
  }

  isIn(text: string, moment = 0): boolean {
    return this.spansIn(text, moment).length > 0;
  }

  /** Replaces each secret with a placeholder. Placeholders are left alone, so masking twice changes nothing more. */
  mask(text: string, moment = 0): string {
    const masked = (part: string): string =>
      this.spansIn(part, moment).reduceRight(
        (rest, { start, end }) => rest.slice(0, start) + MASK + rest.slice(end),
        part,
      );
    return text.split(MASK).map(masked).join(MASK);
  }

  /** Marks as sensitive each part of a value that holds a secret. A map with one in a key is marked whole. */
  mark(value: Value, moment = 0): Value {
    if (this.isEmpty || value.marks & SENSITIVE) return value;
    const texts = value.kind === "map" ? [...value.entries.keys()] : [textOf(value) ?? ""];
    if (texts.some((text) => this.isIn(text, moment))) return withMarks(value, SENSITIVE);
    return isContainer(value) ? withMembers(value, (member) => this.mark(member, moment)) : value;
  }

  /** The spellings of a secret take many times its room, so a huge one waits for a text in which it could lie. */
  #catchUp(searchedLength: number): void {
    for (const text of this.#unindexed) {
      if (text.length > Math.max(LONGEST_INDEXED_AT_ONCE, 8 * searchedLength)) continue;
      this.#unindexed.delete(text);
      const until = this.#added.get(text) ?? Infinity;
      const spellings = text.length < SHORTEST_BARE ? [`"${text}"`, `'${text}'`] : spellingsOf(text);
      for (const spelling of spellings) this.#enter(folded(spelling), until);
    }
  }

  #enter(spelling: string, until: number): void {
    const beginning = beginningAt(spelling, 0);
    const byLength = this.#index.get(beginning) ?? new Map<number, Map<string, number>>();
    const spellings = byLength.get(spelling.length) ?? new Map<string, number>();
    spellings.set(spelling, Math.max(until, spellings.get(spelling) ?? 0));
    this.#index.set(beginning, byLength.set(spelling.length, spellings));
  }
}

/** Whether a text is one of these secrets, or was made from one. */
export function holdsAny(text: string, secrets: readonly string[]): boolean {
  const fitting = secrets.filter((secret) => secret.trim().length <= text.length);
  return fitting.includes(text) || new SecretTexts(fitting).isIn(text);
}

/** Whether a text holds any of the secrets in these values. */
export const givesAway = (text: string, ...values: readonly Value[]): boolean =>
  holdsAny(text, values.flatMap(secretsIn));
