import { LIMITS } from "../../../values/limits.js";
import { pastLimit, requireWithin, spend } from "../../../values/meter.js";
import { COLLECTION_EXTENT } from "../../../values/value.js";
import { BREAKS, Cursor, LINE_BREAK, refuseYaml, sticky } from "./cursor.js";
import { readBlock, readPlain, readQuoted } from "./scalar-text.js";

type Punctuation = "[" | "]" | "{" | "}" | "," | "-" | "?" | ":" | "---" | "...";

export interface YamlToken {
  /** "sequence", "mapping" and "dedent" are the brackets that indentation stands for, and every key has a "?". */
  readonly kind:
    | Punctuation
    | ("sequence" | "mapping" | "dedent" | "end")
    | ("directive" | "anchor" | "alias" | "tag" | "plain" | "quoted" | "block");
  readonly text: string;
  readonly line: number;
}

/** Where a key would begin, if a colon follows on the same line. */
interface PossibleKey {
  readonly position: number;
  readonly offset: number;
  readonly line: number;
  readonly column: number;
  /** It is indented as the keys before it, so it can be nothing else. */
  readonly isRequired: boolean;
}

/** What each token adds to the extent. A colon shows that the scalar before it was a key, which is no value. */
const EXTENTS: Readonly<Partial<Record<YamlToken["kind"], number>>> = {
  ...{ plain: 1, quoted: 1, block: 1, alias: 1, ":": -1 },
  ...{ "[": COLLECTION_EXTENT, "{": COLLECTION_EXTENT, sequence: COLLECTION_EXTENT, mapping: COLLECTION_EXTENT },
};

const LONGEST_KEY = 1024;

const SPACE_FOLLOWS = `(?![^ \\t${BREAKS}])`;
const COMMENT = sticky(`#[^${BREAKS}]*`);
const DIRECTIVE = sticky(`%[^${BREAKS}]*`);
const INDICATOR = sticky(`[-?:]${SPACE_FOLLOWS}`);
const NAME = sticky(`[&*][\\w-]+(?:${SPACE_FOLLOWS}|(?=[?:,\\]}%@\`]))`);
const URI = "[\\w\\-;/?:@&=+$,.!~*'()[\\]%]";
const TAG = sticky(`!(?:<${URI}+>|${URI}*)${SPACE_FOLLOWS}`);

/** Splits YAML 1.1 into tokens, as leniently about indentation as Terraform does. */
export class Tokenizer {
  readonly #tokens: YamlToken[] = [];
  readonly #cursor: Cursor;
  /** The columns of the open block collections. */
  readonly #indents: number[] = [];
  /** One for the text outside brackets, and one for each open bracket. */
  readonly #keys: (PossibleKey | undefined)[] = [undefined];
  #mayStartKey = true;
  /** About the extent of the value so far. */
  #extent = 0;

  constructor(source: string) {
    this.#cursor = new Cursor(source);
  }

  tokens(): YamlToken[] {
    const cursor = this.#cursor;
    for (this.#skipSpace(); cursor.character; this.#skipSpace()) {
      this.#keys.forEach((key, depth) => {
        if (key && (key.line < cursor.line || cursor.offset - key.offset > LONGEST_KEY)) this.#dropKey(depth);
      });
      this.#dedentTo(cursor.column);
      this.#readToken();
    }
    this.#keys.forEach((_, depth) => {
      this.#dropKey(depth);
    });
    this.#dedentTo(-1);
    this.#add("end");
    return this.#tokens;
  }

  get #isInFlow(): boolean {
    return this.#keys.length > 1;
  }

  get #indent(): number {
    return this.#indents.at(-1) ?? -1;
  }

  #add(kind: YamlToken["kind"], text = "", line = this.#cursor.line): void {
    this.#count(kind);
    this.#tokens.push({ kind, text, line });
  }

  #count(kind: YamlToken["kind"]): void {
    spend(1);
    this.#extent += EXTENTS[kind] ?? 0;
    requireWithin("yamlSize", this.#extent);
  }

  #skipSpace(): void {
    for (;;) {
      // Where a key or an entry may start, a tab would be indentation.
      this.#cursor.take(this.#isInFlow || !this.#mayStartKey ? /[ \t]*/y : / */y);
      this.#cursor.take(COMMENT);
      if (!this.#cursor.take(LINE_BREAK)) return;
      if (!this.#isInFlow) this.#mayStartKey = true;
    }
  }

  #readToken(): void {
    const cursor = this.#cursor;
    const { character } = cursor;
    if (cursor.isAtDocumentMarker || (character === "%" && cursor.column === 0)) this.#readOutsideDocument();
    else if (cursor.sees(INDICATOR) || (this.#isInFlow && "?:".includes(character))) this.#readIndicator();
    else if ("[]{},".includes(character)) this.#readFlowPunctuation();
    else if ("|>".includes(character) && !this.#isInFlow) {
      const { line } = cursor;
      this.#dropKey();
      this.#add("block", readBlock(cursor, this.#indent), line);
      this.#mayStartKey = true;
    } else this.#readStartOfNode();
  }

  #readOutsideDocument(): void {
    this.#dedentTo(-1);
    this.#dropKey();
    this.#mayStartKey = false;
    const directive = this.#cursor.take(DIRECTIVE);
    if (!directive) this.#add(this.#cursor.take(/.../y) as Punctuation);
    else {
      this.#add("directive", directive);
      this.#cursor.take(LINE_BREAK);
    }
  }

  #readIndicator(): void {
    const cursor = this.#cursor;
    const { column } = cursor;
    const kind = cursor.take(/./y) as Punctuation;
    const key = kind === ":" ? this.#keys.at(-1) : undefined;
    if (key) {
      this.#tokens.splice(key.position, 0, { kind: "?", text: "", line: key.line });
      this.#indentTo(key.column, "mapping", key.position);
      this.#keys[this.#keys.length - 1] = undefined;
    } else {
      if (!this.#isInFlow && !this.#mayStartKey) cursor.refuse(`"${kind}" is not allowed here`);
      this.#indentTo(column, kind === "-" ? "sequence" : "mapping", this.#tokens.length);
      this.#dropKey();
    }
    this.#mayStartKey = !key && !this.#isInFlow;
    this.#add(kind);
  }

  #readFlowPunctuation(): void {
    const isOpening = "[{".includes(this.#cursor.character);
    if (isOpening) this.#noteKey();
    else this.#dropKey();
    const kind = this.#cursor.take(/./y) as Punctuation;
    if (isOpening) {
      this.#keys.push(undefined);
      if (this.#keys.length > LIMITS.valueDepth + 1) throw pastLimit("valueDepth");
    } else if (kind !== "," && this.#isInFlow) this.#keys.pop();
    this.#mayStartKey = isOpening || kind === ",";
    this.#add(kind);
  }

  #readStartOfNode(): void {
    const cursor = this.#cursor;
    const { character, line } = cursor;
    this.#noteKey();
    this.#mayStartKey = false;
    if ("&*".includes(character)) {
      const name = cursor.take(NAME).slice(1) || cursor.refuse('an anchor may hold only letters, digits, "-" and "_"');
      this.#add(character === "&" ? "anchor" : "alias", name);
    } else if (character === "!") this.#add("tag", cursor.take(TAG) || cursor.refuse("a tag is malformed"));
    else if (`"'`.includes(character)) this.#add("quoted", readQuoted(cursor), line);
    else if (character === "\t") cursor.refuse("a tab cannot indent a line");
    else if ("|>%@`".includes(character)) cursor.refuse(`a scalar that starts with "${character}" needs quotes`);
    else {
      const { text, endsLine } = readPlain(cursor, this.#indent, this.#isInFlow);
      this.#add("plain", text, line);
      this.#mayStartKey = endsLine;
    }
  }

  #noteKey(): void {
    if (!this.#mayStartKey) return;
    const { offset, line, column } = this.#cursor;
    const isRequired = !this.#isInFlow && column === this.#indent;
    this.#dropKey();
    this.#keys[this.#keys.length - 1] = { position: this.#tokens.length, offset, line, column, isRequired };
  }

  #dropKey(depth = this.#keys.length - 1): void {
    const key = this.#keys[depth];
    if (key?.isRequired) refuseYaml(key.line, 'a key needs a ":" on its line');
    this.#keys[depth] = undefined;
  }

  #indentTo(column: number, kind: "sequence" | "mapping", position: number): void {
    if (this.#isInFlow || column <= this.#indent) return;
    this.#indents.push(column);
    this.#count(kind);
    this.#tokens.splice(position, 0, { kind, text: "", line: this.#cursor.line });
  }

  #dedentTo(column: number): void {
    while (!this.#isInFlow && this.#indent > column) {
      this.#add("dedent");
      this.#indents.pop();
    }
  }
}
