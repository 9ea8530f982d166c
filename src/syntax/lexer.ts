import { identifierEnd } from "./identifier.js";
import type { BinaryOperator } from "./tree.js";

type Punctuation = BinaryOperator | "!" | "=" | "=>" | "?" | ":" | "::" | "," | "." | "...";

export type TokenKind =
  | Punctuation
  | ("(" | ")" | "[" | "]" | "{" | "}")
  | ("identifier" | "number" | "newline" | "comment" | "end" | "invalid")
  | ("openQuote" | "closeQuote" | "openHeredoc" | "closeHeredoc" | "text" | "${" | "%{" | "closeSequence");

/** What encloses the place being read. A heredoc is given by its marker. */
type Enclosure = "(" | "[" | "{" | "sequence" | "quote" | "template" | { readonly marker: string };

const NUMBER = /\d+(?:\.*(?:\d+|[eE][+-]?\d+)){0,8}/y;
const LINE_COMMENT = /[^\n]*?(?=\r?\n|$)/y;
const QUOTED_TEXT_STOP = /["\\$%\r\n]/g;
const LINE_TEXT_STOP = /[$%\n]/g;

/** Cuts native syntax into tokens, one at a time. `kind`, `start` and `end` describe the latest token. */
export class Lexer {
  kind: TokenKind = "newline";
  start = 0;
  end = 0;
  private readonly enclosures: Enclosure[];

  constructor(
    readonly text: string,
    mode: "code" | "template" = "code",
  ) {
    this.enclosures = mode === "template" ? ["template"] : [];
    if (text.startsWith("\uFEFF")) this.end = 1;
  }

  /** How many brackets and templates are open after the latest token. */
  get depth(): number {
    return this.enclosures.length;
  }

  next(): TokenKind {
    const enclosure = this.enclosures.at(-1);
    this.start = this.end;
    if (this.start >= this.text.length) return this.take("end", 0);
    if (enclosure === "quote") return this.inQuotes();
    if (enclosure === "template") return this.sequenceStart() ?? this.lineOfText();
    if (typeof enclosure === "object") return this.inHeredoc(enclosure.marker);
    while (this.text[this.start] === " " || this.text[this.start] === "\t") this.start++;
    return this.inCode(this.text[this.start], this.text[this.start + 1]);
  }

  private take(kind: TokenKind, length = kind.length): TokenKind {
    this.kind = kind;
    this.end = this.start + length;
    return kind;
  }

  private takeMatch(kind: TokenKind, pattern: RegExp): TokenKind {
    pattern.lastIndex = this.start;
    pattern.test(this.text);
    return this.take(kind, pattern.lastIndex - this.start);
  }

  private inCode(character: string | undefined, following: string | undefined): TokenKind {
    switch (character) {
      case undefined:
        return this.take("end", 0);
      case "\n":
        return this.take("newline", 1);
      case "\r":
        return following === "\n" ? this.take("newline", 2) : this.take("invalid", 1);
      case '"':
        this.enclosures.push("quote");
        return this.take("openQuote", 1);
      case "(":
      case "[":
      case "{":
        this.enclosures.push(character);
        return this.take(character);
      case ")":
      case "]":
        if (this.enclosures.at(-1) === (character === ")" ? "(" : "[")) this.enclosures.pop();
        return this.take(character);
      case "}":
        return this.closeBrace(1);
      case "~":
        if (following === "}" && this.enclosures.at(-1) === "sequence") return this.closeBrace(2);
        return this.take("invalid", 1);
      case "#":
        return this.takeMatch("comment", LINE_COMMENT);
      case "/":
        if (following === "/") return this.takeMatch("comment", LINE_COMMENT);
        return following === "*" ? this.blockComment() : this.take("/");
      case "=":
        return this.take(following === "=" ? "==" : following === ">" ? "=>" : "=");
      case "!":
        return this.take(following === "=" ? "!=" : "!");
      case ">":
        return this.take(following === "=" ? ">=" : ">");
      case "<":
        return (following === "<" && this.openHeredoc()) || this.take(following === "=" ? "<=" : "<");
      case "&":
        return following === "&" ? this.take("&&") : this.take("invalid", 1);
      case "|":
        return following === "|" ? this.take("||") : this.take("invalid", 1);
      case ":":
        return this.take(following === ":" ? "::" : ":");
      case ".":
        return this.take(this.text.startsWith("...", this.start) ? "..." : ".");
      case ",":
      case "?":
      case "+":
      case "-":
      case "*":
      case "%":
        return this.take(character);
      default:
        return character >= "0" && character <= "9" ? this.takeMatch("number", NUMBER) : this.word();
    }
  }

  private word(): TokenKind {
    const length = identifierEnd(this.text, this.start) - this.start;
    if (length > 0) return this.take("identifier", length);
    return this.take("invalid", (this.text.codePointAt(this.start) as number) > 0xffff ? 2 : 1);
  }

  private blockComment(): TokenKind {
    const close = this.text.indexOf("*/", this.start + 2);
    if (close < 0) return this.take("invalid", this.text.length - this.start);
    return this.take("comment", close + 2 - this.start);
  }

  /** A brace also ends any bracket left open inside it, which keeps one mistake from spoiling the rest of the file. */
  private closeBrace(length: number): TokenKind {
    let closed = this.enclosures.pop();
    while (closed === "(" || closed === "[") closed = this.enclosures.pop();
    return this.take(closed === "sequence" ? "closeSequence" : "}", length);
  }

  private openHeredoc(): TokenKind | undefined {
    const markerStart = this.start + (this.text[this.start + 2] === "-" ? 3 : 2);
    const markerEnd = identifierEnd(this.text, markerStart);
    const lineEnd = this.text[markerEnd] === "\r" ? markerEnd + 1 : markerEnd;
    if (markerEnd === markerStart || this.text[lineEnd] !== "\n") return undefined;
    this.enclosures.push({ marker: this.text.slice(markerStart, markerEnd) });
    return this.take("openHeredoc", lineEnd + 1 - this.start);
  }

  private inHeredoc(marker: string): TokenKind {
    const lineEnd = this.text[this.start - 1] === "\n" ? this.text.indexOf("\n", this.start) : -1;
    if (lineEnd >= 0 && this.text.slice(this.start, lineEnd).trim() === marker) {
      this.enclosures.pop();
      return this.take("closeHeredoc", lineEnd - this.start - (this.text[lineEnd - 1] === "\r" ? 1 : 0));
    }
    return this.sequenceStart() ?? this.lineOfText();
  }

  private inQuotes(): TokenKind {
    const character = this.text[this.start];
    if (character === '"' || character === "\n" || character === "\r") {
      this.enclosures.pop();
      return character === '"' ? this.take("closeQuote", 1) : this.inCode(character, this.text[this.start + 1]);
    }
    return this.sequenceStart() ?? this.take("text", this.textEnd(QUOTED_TEXT_STOP) - this.start);
  }

  private sequenceStart(): TokenKind | undefined {
    const character = this.text[this.start];
    if ((character !== "$" && character !== "%") || this.text[this.start + 1] !== "{") return undefined;
    this.enclosures.push("sequence");
    return this.take(character === "$" ? "${" : "%{", this.text[this.start + 2] === "~" ? 3 : 2);
  }

  /** Template text is cut into lines, because a strip marker (`~`) removes white space from one line only. */
  private lineOfText(): TokenKind {
    const end = this.textEnd(LINE_TEXT_STOP);
    return this.take("text", end - this.start + (this.text[end] === "\n" ? 1 : 0));
  }

  /** Where literal text ends: at the first match of `stop` that is not escaped by a backslash, `$${` or `%%{`. */
  private textEnd(stop: RegExp): number {
    const { text } = this;
    stop.lastIndex = this.start;
    while (stop.test(text)) {
      const at = stop.lastIndex - 1;
      const character = text[at];
      if (character === "\\") {
        if (text[at + 1] !== "\n" && text[at + 1] !== "\r") stop.lastIndex++;
      } else if ((character !== "$" && character !== "%") || text[at + 1] === "{") return at;
      else if (text[at + 1] === character && text[at + 2] === "{") stop.lastIndex += 2;
    }
    return text.length;
  }
}
