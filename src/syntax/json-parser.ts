import { objectValue, stringValue, tupleValue } from "../values/construct.js";
import { measureJson } from "../values/json-measure.js";
import { LIMITS } from "../values/limits.js";
import { pastLimit, spend } from "../values/meter.js";
import type { Value } from "../values/value.js";
import { fail } from "./diagnostic.js";
import { KEYWORD_VALUES, numberLiteral, readBareTemplate } from "./expression-parser.js";
import { literalAt } from "./literal.js";
import { refusePast } from "./refusal.js";
import { type Range, type SourceFile, textOf } from "./source.js";
import { Tokens } from "./tokens.js";
import type { Expression, ObjectItem } from "./tree.js";

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const KEYWORD = /true|false|null/y;
const SURROGATE = /[\ud800-\udfff]/;
const STRING_STOP = /["\\\n]/g;

/** The rows of a table repeat their keys and many short values, so each is held once. */
const SHARED = { longestText: 100, most: 4096 };

/** Gives what an equal short text has stood for lately, or else the new thing. */
function shared<Thing>(recent: Map<string, Thing>, text: string, thing: Thing): Thing {
  if (text.length > SHARED.longestText) return thing;
  const earlier = recent.get(text);
  if (earlier !== undefined) return earlier;
  if (recent.size >= SHARED.most) recent.clear();
  recent.set(text, thing);
  return thing;
}

/** It is a class since a file may hold millions, and a closure for each would double their room. */
class JsonString {
  readonly kind = "jsonString";
  #parsed?: Expression;

  constructor(
    readonly text: string,
    readonly range: Range,
  ) {}

  asLiteral(): Expression {
    return literalAt(stringValue(this.text), this.range);
  }

  template(): Expression {
    if (!this.text.includes("{")) return this.asLiteral();
    if (!this.#parsed) {
      const tokens = new Tokens(this.range.file, "template", this.text, this.range.start + 1);
      tokens.advance();
      this.#parsed = { ...readBareTemplate(tokens), range: this.range };
    }
    return this.#parsed;
  }
}

interface Property extends ObjectItem {
  readonly key: JsonString;
}

function foldedTuple(items: readonly Expression[], range: Range): Expression | undefined {
  if (!items.every((item) => item.kind === "literal")) return undefined;
  return { kind: "literal", value: tupleValue(items.map((item) => item.value)), range };
}

/** An object that repeats a key stays a tree, in which both places can be found. */
function foldedObject(items: readonly Property[], range: Range): Expression | undefined {
  const entries: [string, Value][] = [];
  for (const { key, value } of items) if (value.kind === "literal") entries.push([key.text, value.value]);
  const value = objectValue(entries);
  return value.entries.size === items.length ? { kind: "literal", value, range } : undefined;
}

/** Reads JSON straight into expressions, since JSON.parse keeps no ranges, repeated keys or exact numbers. */
export class JsonParser {
  private offset: number;
  private readonly recentKeys = new Map<string, string>();
  private readonly recentValues = new Map<string, Value>();

  constructor(private readonly file: SourceFile) {
    this.offset = file.text.startsWith("\uFEFF") ? 1 : 0;
  }

  readDocument(): Expression {
    const { extent, keys, offset } = measureJson(this.file.text, LIMITS.fileSize);
    // Only in a file of values do the keys leave no tree behind.
    if (extent + (this.file.holdsValues ? 0 : keys) > LIMITS.fileSize) {
      this.offset = offset;
      throw pastLimit("fileSize");
    }
    const value = this.readValue(1, false);
    if (this.peek() !== undefined) this.refuse("the end of the file");
    return value;
  }

  /** The character that is to be read next. */
  get range(): Range {
    return { file: this.file, start: this.offset, end: Math.min(this.offset + 1, this.file.text.length) };
  }

  private readValue(nesting: number, isConstant: boolean): Expression {
    const read = this.readFreshValue(nesting, isConstant);
    if (!isConstant || read.kind !== "literal") return read;
    const { value, range } = read;
    return { kind: "literal", value: shared(this.recentValues, textOf(range), value), range };
  }

  /** A constant becomes a literal as soon as it is read, since its tree would take several times the room. */
  private readFreshValue(nesting: number, isConstant: boolean): Expression {
    const first = this.peek();
    const start = this.offset;
    if (nesting > LIMITS.syntaxDepth) refusePast("syntaxDepth", this.range);
    spend(1);
    if (first === '"') return isConstant ? this.readString().asLiteral() : this.readString();
    if (first === "[") {
      const items = this.readList("]", () => this.readValue(nesting + 1, isConstant));
      const range = this.since(start);
      return (isConstant && foldedTuple(items, range)) || { kind: "tuple", items, range };
    }
    if (first === "{") {
      const items = this.readList("}", () => this.readProperty(nesting));
      const range = this.since(start);
      return (isConstant && foldedObject(items, range)) || { kind: "object", items, range };
    }
    const text = this.match(NUMBER) || this.match(KEYWORD) || this.refuse("a value");
    const range = this.since(start);
    return literalAt(KEYWORD_VALUES.get(text) ?? numberLiteral(text, range), range);
  }

  private readList<Item>(closer: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    this.offset++;
    if (this.accept(closer)) return items;
    for (;;) {
      items.push(readItem());
      // An array that has grown keeps room for more, and its copy does not.
      if (this.accept(closer)) return items.slice();
      const comma = this.range;
      if (!this.accept(",")) this.refuse(`a comma or "${closer}"`);
      if (this.peek() === closer) fail("Invalid JSON", "JSON allows no comma after the last item. Remove it.", comma);
    }
  }

  private readProperty(nesting: number): Property {
    if (this.peek() !== '"') this.refuse("a property name in double quotes");
    const { text, range } = this.readString();
    const key = new JsonString(shared(this.recentKeys, text, text), range);
    if (!this.accept(":")) this.refuse('":" after the property name');
    return { key, value: this.readValue(nesting + 1, this.file.holdsValues === true) };
  }

  private readString(): JsonString {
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
      const text: string = JSON.parse(source.slice(start, this.offset));
      // Half a surrogate pair is no character, and could not be sent to a provider.
      return new JsonString(SURROGATE.test(text) ? text.replace(/\p{Surrogate}/gu, "\uFFFD") : text, range);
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
    const { text } = this.file;
    let next = text[this.offset];
    while (next === " " || next === "\n" || next === "\t" || next === "\r") next = text[++this.offset];
    return next;
  }

  private accept(character: string): boolean {
    if (this.peek() !== character) return false;
    this.offset++;
    return true;
  }

  private since(start: number): Range {
    return { file: this.file, start, end: this.offset };
  }

  private refuse(expected: string): never {
    const found = this.peek();
    const advice = found === "/" || found === "#" ? ' JSON has no comments; use a property named "//".' : "";
    return fail("Invalid JSON", `Expected ${expected} here.${advice}`, this.range);
  }
}
