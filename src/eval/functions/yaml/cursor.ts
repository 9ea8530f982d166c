import { ValueError } from "../../../values/path.js";

/** The line and paragraph separators end a line as a line feed does, but are kept where that would be folded. */
export const BREAKS = "\\n\\u2028\\u2029";

/** A pattern that matches only where the cursor stands. */
export const sticky = (source: string): RegExp => new RegExp(source, "y");

export const LINE_BREAK = sticky(`[${BREAKS}]`);
const BREAK = new RegExp(`[${BREAKS}]`, "g");
const UNPRINTABLE = /[^\t\n\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
const DOCUMENT_MARKER = new RegExp(`(---|\\.\\.\\.)(?![^ \\t${BREAKS}])`, "y");

export function refuseYaml(line: number, reason: string): never {
  throw new ValueError(`the YAML is not valid at line ${line}: ${reason}`);
}

/** A place in a YAML text. Every pattern given to it must be sticky. */
export class Cursor {
  readonly #text: string;
  #lineStart = 0;
  offset = 0;
  line = 1;

  constructor(source: string) {
    this.#text = source.replace(/^\ufeff{1,2}/, "").replace(/\r\n?|\x85/g, "\n");
    const unprintable = this.#text.search(UNPRINTABLE);
    if (unprintable < 0) return;
    this.#advance(this.#text.slice(0, unprintable));
    this.refuse("it holds a control character");
  }

  get column(): number {
    return this.offset - this.#lineStart;
  }

  /** Empty at the end of the text. */
  get character(): string {
    return this.#text.charAt(this.offset);
  }

  get isAtDocumentMarker(): boolean {
    return this.column === 0 && this.sees(DOCUMENT_MARKER);
  }

  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    return pattern.test(this.#text);
  }

  /** Moves past what the pattern matches here, if it does. */
  match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.#text);
    if (match) this.#advance(match[0]);
    return match;
  }

  take(pattern: RegExp): string {
    return this.match(pattern)?.[0] ?? "";
  }

  refuse(reason: string): never {
    return refuseYaml(this.line, reason);
  }

  #advance(passed: string): void {
    BREAK.lastIndex = 0;
    while (BREAK.test(passed)) {
      this.line++;
      this.#lineStart = this.offset + BREAK.lastIndex;
    }
    this.offset += passed.length;
  }
}
