import { LIMITS } from "../values/limits.js";
import { requireWithin, spend } from "../values/meter.js";
import { fail } from "./diagnostic.js";
import { Lexer, type TokenKind } from "./lexer.js";
import { refusePast } from "./refusal.js";
import type { Range, SourceFile } from "./source.js";

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^\/\*/, 'This comment never ends. Close it with "*/".'],
  [/^['`]/, 'Strings are written in double quotes ("), or as a heredoc.'],
  [/^[“”‘’]/, 'This is a typographic quotation mark, as word processors write. Use a straight one (").'],
  [/^;/, "Put each argument on a line of its own, and separate items with commas."],
  [/^[&|^~]/, 'There are no bitwise operators. The logical ones are "&&", "||" and "!".'],
  [/^\$/, 'Outside a string, write the expression without "${" and "}".'],
  [/^\r/, "This is a carriage return with no line feed after it. Save the file with LF or CRLF line endings."],
  [/^\0/, "The file holds a zero byte, so its encoding may be UTF-16. Save it as UTF-8."],
  [/^\s/, "This looks like a space but is not one. Replace it with an ordinary space."],
];

/** The parser's view of the tokens: no comments, and line ends only where they matter. */
export class Tokens {
  /** False inside brackets, where an expression may run over several lines. */
  linesMatter = true;
  nesting = 0;
  private previousEnd = 0;
  private extent = 0;
  private readonly lexer: Lexer;

  /** `text` differs from the file's where it is the content of a JSON string, which starts at `offset`. */
  constructor(
    readonly file: SourceFile,
    mode: "code" | "template",
    text = file.text,
    private readonly offset = 0,
  ) {
    this.lexer = new Lexer(text, mode);
  }

  get kind(): TokenKind {
    return this.lexer.kind;
  }

  get text(): string {
    return this.lexer.text.slice(this.lexer.start, this.lexer.end);
  }

  get start(): number {
    return this.offset + this.lexer.start;
  }

  get range(): Range {
    return { file: this.file, start: this.start, end: this.offset + this.lexer.end };
  }

  get openBrackets(): number {
    return this.lexer.depth;
  }

  /** From `start` to the end of the last token taken. */
  since(start: number): Range {
    return { file: this.file, start, end: this.previousEnd };
  }

  advance(): void {
    spend(1);
    this.previousEnd = this.offset + this.lexer.end;
    let kind = this.lexer.next();
    while (kind === "comment" || (kind === "newline" && !this.linesMatter)) kind = this.lexer.next();
  }

  at(kind: TokenKind): boolean {
    return this.lexer.kind === kind;
  }

  atWord(word: string): boolean {
    return this.lexer.kind === "identifier" && this.text === word;
  }

  accept(kind: TokenKind): boolean {
    if (this.lexer.kind !== kind) return false;
    this.advance();
    return true;
  }

  expect(kind: TokenKind, expected: string): void {
    if (!this.accept(kind)) this.refuse(expected);
  }

  identifier(expected: string): string {
    const { text } = this;
    this.expect("identifier", expected);
    return text;
  }

  /** Takes an opening bracket. Give the result to `close`. */
  open(linesMatter: boolean): Opening {
    const opening = { start: this.start, linesMattered: this.linesMatter };
    this.linesMatter = linesMatter;
    this.advance();
    return opening;
  }

  close(opening: Opening, kind: TokenKind, expected: string): void {
    this.refuseEndWithin(opening);
    if (!this.at(kind)) this.refuse(expected);
    this.linesMatter = opening.linesMattered;
    this.advance();
  }

  refuseEndWithin({ start }: Opening): void {
    if (!this.at("end")) return;
    const range = { file: this.file, start, end: start + 1 };
    fail("Unclosed bracket", "The text ends before what opens here is closed. Add the closing bracket.", range);
  }

  /** Counts one more level of nesting. The caller puts `nesting` back when it leaves that level. */
  descend(): void {
    if (++this.nesting > LIMITS.syntaxDepth) refusePast("syntaxDepth", this.range);
    this.count(1);
  }

  /** Holds the tree that is being built to the limit on a file's values. */
  count(extent: number): void {
    this.extent += extent;
    requireWithin("fileSize", this.extent);
  }

  /**
   * Fails at the current token. The message quotes no word or number, as the text may be a sensitive variable's value.
   */
  refuse(expected: string): never {
    const { text, range } = this;
    if (this.at("invalid")) {
      const code = (text.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, "0");
      const advice = ADVICE.find(([pattern]) => pattern.test(text))?.[1];
      const detail = advice ?? `The character U+${code} has no meaning outside a string or a comment.`;
      fail("Invalid character", detail, { ...range, end: range.start + 1 });
    }
    if (this.file.text.startsWith("<<", range.start)) {
      fail(
        "Invalid heredoc",
        "A heredoc opens with <<NAME or <<-NAME, and nothing may follow, not even a space.",
        range,
      );
    }
    fail("Invalid syntax", `Expected ${expected}, but found ${DESCRIPTIONS[this.kind] ?? `"${text}"`}.`, range);
  }
}

export interface Opening {
  readonly start: number;
  readonly linesMattered: boolean;
}

const DESCRIPTIONS: Partial<Record<TokenKind, string>> = {
  identifier: "a name",
  number: "a number",
  newline: "the end of the line",
  end: "the end of the text",
  openQuote: "a string",
  openHeredoc: "a heredoc",
};
