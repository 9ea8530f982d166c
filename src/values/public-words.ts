/** A word or a small number. Any other mixture of characters looks drawn at random, and is never public. */
const PART = String.raw`(?:\p{Lu}?\p{Ll}{1,14}|\p{Lu}{1,15}|\p{N}{1,5})(?![\p{L}\p{N}])`;
const MOST_PARTS = 4;
const NAME = new RegExp(String.raw`(?<![\p{L}\p{N}])${PART}(?:[-_.]${PART})*`, "gu");
const WHOLE_NAME = new RegExp(`^${PART}(?:[-_.]${PART}){0,${MOST_PARTS - 1}}$`, "u");
const KEYWORD = /^(?:true|false|null)$/i;
/** A region is in most ids of a cloud, though it often comes from the environment and no file names it. */
const REGION = /^[a-z]{2}(?:-gov)?-(?:central|east|west|(?:north|south)(?:east|west)?)-\d$/;

/** Each name in these texts, and each shorter one inside it. */
function namesIn(texts: Iterable<string>): Set<string> {
  const whole = new Set<string>();
  for (const text of texts) for (const name of text.match(NAME) ?? []) whole.add(name.toLowerCase());
  const names = new Set<string>();
  for (const name of whole) {
    // Parts are at the even places, and what joins them at the odd ones.
    const pieces = name.split(/([-_.])/);
    for (let first = 0; first < pieces.length; first += 2) {
      const end = Math.min(pieces.length, first + 2 * MOST_PARTS);
      for (let last = first; last < end; last += 2) names.add(pieces.slice(first, last + 1).join(""));
    }
  }
  return names;
}

/**
 * The ordinary words that anybody can read anyway. A secret may be such a word, as "admin" or "prod" is. To mask it
 * wherever it occurs would spoil what is no secret, and would tell the reader what the secret is.
 */
export class PublicWords {
  #names?: ReadonlySet<string>;

  /** `publicTexts` is called only once a secret that is an ordinary word has been found somewhere. */
  constructor(private readonly publicTexts: () => Iterable<string> = () => []) {}

  /** Drops the cached words. Call it when the public texts have changed. */
  forget(): void {
    this.#names = undefined;
  }

  has(text: string): boolean {
    if (KEYWORD.test(text) || REGION.test(text)) return true;
    if (!WHOLE_NAME.test(text)) return false;
    this.#names ??= namesIn(this.publicTexts());
    return this.#names.has(text.toLowerCase());
  }
}
