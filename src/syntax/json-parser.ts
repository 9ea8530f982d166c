import { stringValue } from "../values/construct.js";
import { fail } from "./diagnostic.js";
import { KEYWORD_VALUES, numberLiteral, readBareTemplate } from "./expression-parser.js";
import type { Range, SourceFile } from "./source.js";
import { MAXIMUM_NESTING, refuseNesting, Tokens } from "./tokens.js";
import type { Expression, ObjectItem } from "./tree.js";

const SPACE = /[ \t\r\n]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const KEYWORD = /true|false|null/y;
const STRING_STOP = /["\\\n]/g;

/** Reads JSON straight into expressions, since JSON.parse keeps no ranges, repeated keys or exact numbers. */
export class JsonParser {
  private offset: number;

  constructor(private readonly file: SourceFile) {
    this.offset = file.text.startsWith("\uFEFF") ? 1 : 0;
  }

  readDocument(): Expression {
    const value = this.readValue(1);
    if (this.peek() !== undefined) this.refuse("the end of the file");
    return value;
  }

  private readValue(nesting: number): Expression {
    const first = this.peek();
    const start = this.offset;
    if (nesting > MAXIMUM_NESTING) refuseNesting(this.here());
    if (first === '"') return this.readString();
    if (first === "[") {
      return { kind: "tuple", items: this.readList("]", () => this.readValue(nesting + 1)), range: this.since(start) };
    }
    if (first === "{") {
      return { kind: "object", items: this.readList("}", () => this.readProperty(nesting)), range: this.since(start) };
    }
    const text = this.match(NUMBER) || this.match(KEYWORD) || this.refuse("a value");
    const range = this.since(start);
    return { kind: "literal", value: KEYWORD_VALUES.get(text) ?? numberLiteral(text, range), range };
  }

  private readList<Item>(closer: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    this.offset++;
    if (this.accept(closer)) return items;
    for (;;) {
      items.push(readItem());
      if (this.accept(closer)) return items;
      const comma = this.here();
      if (!this.accept(",")) this.refuse(`a comma or "${closer}"`);
      if (this.peek() === closer) fail("Invalid JSON", "JSON allows no comma after the last item. Remove it.", comma);
    }
  }

  private readProperty(nesting: number): ObjectItem {
    if (this.peek() !== '"') this.refuse("a property name in double quotes");
    const key = this.readString();
    if (!this.accept(":")) this.refuse('":" after the property name');
    return { key, value: this.readValue(nesting + 1) };
  }

  private readString(): Expression {
    const start = this.offset;
    const source = this.file.text;
    STRING_STOP.lastIndex = start + 1;
    let stopped = STRING_STOP.test(source);
    while (stopped && source[STRING_STOP.lastIndex - 1] === "\\") {
      STRING_STOP.lastIndex++;
      stopped = STRING_STOP.test(source);
    }
    this.offset = stopped ? STRING_STOP.lastIndex : source.length;
    const range = this.since(start);
    try {
      // Half a surrogate pair is no character, and could not be sent to a provider.
      return jsonString(JSON.parse(source.slice(start, this.offset)).replace(/\p{Surrogate}/gu, "\uFFFD"), range);
    } catch {
      return fail("Invalid JSON", "This string is not closed, or holds a bad escape or a control character.", range);
    }
  }

  private match(pattern: RegExp): string {
    const start = this.offset;
    pattern.lastIndex = start;
    if (pattern.test(this.file.text)) this.offset = pattern.lastIndex;
    return this.file.text.slice(start, this.offset);
  }

  private peek(): string | undefined {
    this.match(SPACE);
    return this.file.text[this.offset];
  }

  private accept(character: string): boolean {
    if (this.peek() !== character) return false;
    this.offset++;
    return true;
  }

  private since(start: number): Range {
    return { file: this.file, start, end: this.offset };
  }

  private here(): Range {
    return { file: this.file, start: this.offset, end: Math.min(this.offset + 1, this.file.text.length) };
  }

  private refuse(expected: string): never {
    const found = this.peek();
    const advice = found === "/" || found === "#" ? ' JSON has no comments; use a property named "//".' : "";
    return fail("Invalid JSON", `Expected ${expected} here.${advice}`, this.here());
  }
}

function jsonString(text: string, range: Range): Expression {
  let parsed: Expression | undefined;
  const parse = (): Expression => {
    if (!text.includes("{")) return { kind: "literal", value: stringValue(text), range };
    const tokens = new Tokens(range.file, "template", text, range.start + 1);
    tokens.advance();
    return { ...readBareTemplate(tokens), range };
  };
  return { kind: "jsonString", text, range, template: () => (parsed ??= parse()) };
}
