// yamldecode. It is written by hand because its values must be Terraform's, and no library both tells a scalar's style
// and tag and is lenient where Terraform is. bench/differential/yaml.mjs compares the two on random text.

import { nullValue, objectValue, tupleValue } from "../../../values/construct.js";
import { convert } from "../../../values/convert.js";
import { LIMITS } from "../../../values/limits.js";
import { pastLimit, requireWithin } from "../../../values/meter.js";
import { ValueError } from "../../../values/path.js";
import { dynamicType, stringType } from "../../../values/type.js";
import { isMapping, type Value } from "../../../values/value.js";
import { define, text } from "../signature.js";
import { refuseYaml } from "./cursor.js";
import { readScalar } from "./scalar.js";
import { Tokenizer, type YamlToken } from "./tokens.js";

const STANDARD_TAGS = "tag:yaml.org,2002:";
const VERSION_DIRECTIVE = /^%YAML[ \t]+0?1\.0?1[ \t]*(#.*)?$/;
const TAG_DIRECTIVE =
  /^%TAG[ \t]+(!(?:[\w-]*!)?)[ \t]+((?:[\w\-;/?:@&=+$,.!~*'()[\]]|%[\da-fA-F]{2})+)([ \t]+(#.*)?)?$/;

const MERGE = Symbol("<<");

type Entries = Map<string, Value>;

/** Builds the value of the one document that a text holds. */
class DocumentReader {
  /** An anchor has no value while its own node is being read. */
  readonly #anchors = new Map<string, Value | undefined>();
  readonly #tagPrefixes = new Map<string, string>();
  #position = 0;
  #depth = 0;
  #merged = 0;

  constructor(private readonly tokens: readonly YamlToken[]) {}

  document(): Value {
    if (this.#next.kind === "end") throw new ValueError("the YAML holds no document");
    if (this.#readDirectives() && this.#next.kind !== "---") this.#refuse('"---" must follow the directives');
    const value = this.#skip("---") ? this.#nodeOrNull() : this.#node();
    while (this.#skip("..."));
    if (this.#skip("---")) throw new ValueError("the YAML holds more than one document");
    this.#expect("end", "there is more after the document's value");
    return value;
  }

  get #next(): YamlToken {
    return this.tokens[this.#position] as YamlToken;
  }

  #skip(kind: YamlToken["kind"]): YamlToken | undefined {
    return this.#next.kind === kind ? this.tokens[this.#position++] : undefined;
  }

  #expect(kind: YamlToken["kind"], reason: string): void {
    if (!this.#skip(kind)) this.#refuse(reason);
  }

  #refuse(reason: string): never {
    return refuseYaml(this.#next.line, reason);
  }

  /** Reads the %YAML and %TAG directives, and tells whether there were any. */
  #readDirectives(): boolean {
    let hasVersion = false;
    for (; this.#next.kind === "directive"; this.#position++) {
      const [, handle, prefix] = TAG_DIRECTIVE.exec(this.#next.text) ?? [];
      if (handle && prefix && !this.#tagPrefixes.has(handle)) this.#tagPrefixes.set(handle, prefix);
      else if (!hasVersion && VERSION_DIRECTIVE.test(this.#next.text)) hasVersion = true;
      else this.#refuse("the only directives are %YAML 1.1, and %TAG for each handle once");
    }
    return this.#position > 0;
  }

  /** The name of a standard tag, such as "int". */
  #tagName({ text: written, line }: YamlToken): string {
    const [, verbatim, handle = "", suffix] = /^!<(.*)>$|^(!(?:[\w-]*!)?)(.+)$/.exec(written) ?? [];
    const prefix = this.#tagPrefixes.get(handle) ?? (handle === "!!" ? STANDARD_TAGS : handle);
    const tag = (verbatim ?? prefix + suffix).replace(/%([\da-f]{2})/gi, (_, code: string) =>
      String.fromCharCode(Number.parseInt(code, 16)),
    );
    return tag.startsWith(STANDARD_TAGS)
      ? tag.slice(STANDARD_TAGS.length)
      : refuseYaml(line, "the tag is not supported");
  }

  #properties(): { readonly anchor?: string; readonly tag?: string } {
    const first = this.#skip("anchor");
    const tag = this.#skip("tag");
    return { anchor: (first ?? this.#skip("anchor"))?.text, tag: tag && this.#tagName(tag) };
  }

  #scalar(): YamlToken | undefined {
    return this.#skip("plain") ?? this.#skip("quoted") ?? this.#skip("block");
  }

  /** `isInMapping` allows a sequence that is indented no further than its key. */
  #optionalNode(isInMapping = false): Value | undefined {
    const alias = this.#skip("alias");
    if (alias) {
      const reason = this.#anchors.has(alias.text) ? "an alias lies inside its own anchor" : "an alias has no anchor";
      return this.#anchors.get(alias.text) ?? refuseYaml(alias.line, reason);
    }
    const { anchor, tag } = this.#properties();
    const isShadowing = anchor !== undefined && this.#anchors.has(anchor) && !this.#anchors.get(anchor);
    if (anchor) this.#anchors.set(anchor, undefined);
    const value = this.#content(tag, isInMapping) ?? ((tag ?? anchor) === undefined ? undefined : readScalar("", tag));
    if (anchor && !isShadowing) this.#anchors.set(anchor, value);
    return value;
  }

  #node(): Value {
    return this.#optionalNode() ?? this.#refuse("a value is missing");
  }

  #nodeOrNull(isInMapping = false): Value {
    return this.#optionalNode(isInMapping) ?? nullValue();
  }

  #content(tag: string | undefined, isInMapping: boolean): Value | undefined {
    const scalar = this.#scalar();
    if (scalar) {
      const value = readScalar(scalar.text, tag, scalar.kind === "quoted");
      // A block scalar is read as a plain one, and then turned back into a string: `>- 010` gives "10".
      return scalar.kind === "block" && tag === undefined ? convert(value, stringType) : value;
    }
    const { kind } = this.#next;
    const isSequence = kind === "[" || kind === "sequence" || (kind === "-" && isInMapping);
    if (!isSequence && kind !== "{" && kind !== "mapping") return undefined;
    if (tag !== undefined && tag !== (isSequence ? "seq" : "map")) this.#refuse("a collection does not fit its tag");
    if (++this.#depth > LIMITS.valueDepth) throw pastLimit("valueDepth");
    const value = isSequence ? tupleValue(this.#items()) : objectValue(this.#entries());
    this.#depth--;
    return value;
  }

  #items(): Value[] {
    const items: Value[] = [];
    if (this.#skip("[")) {
      this.#eachUntil("]", () =>
        items.push(this.#next.kind === "?" ? objectValue(this.#pair(new Map())) : this.#node()),
      );
      return items;
    }
    const isIndented = this.#skip("sequence");
    while (this.#skip("-")) items.push(this.#nodeOrNull());
    if (isIndented) this.#expect("dedent", 'an entry with "-" is expected');
    return items;
  }

  #entries(): Entries {
    const entries: Entries = new Map();
    if (this.#skip("{")) {
      this.#eachUntil("}", () => this.#pair(entries));
      return entries;
    }
    this.#skip("mapping");
    while (this.#next.kind === "?") this.#pair(entries, true);
    this.#expect("dedent", "a key is expected");
    return entries;
  }

  #eachUntil(closing: "]" | "}", read: () => void): void {
    while (!this.#skip(closing)) {
      read();
      if (this.#next.kind !== closing) this.#expect(",", `"," or "${closing}" is expected`);
    }
  }

  /** A later key replaces an earlier one, whether either was merged or not. */
  #pair(entries: Entries, isInBlock = false): Entries {
    const mayHaveValue = this.#skip("?");
    const key = this.#key();
    const value = mayHaveValue && this.#skip(":") ? this.#nodeOrNull(isInBlock) : nullValue();
    if (key !== MERGE) entries.set(key, value);
    else if (isMapping(value)) {
      // An alias shares its value, but a merge copies the entries.
      this.#merged += value.entries.size;
      requireWithin("builtSize", this.#merged);
      for (const [name, member] of value.entries) entries.set(name, member);
    } else this.#refuse("the merge key << takes a single mapping");
    return entries;
  }

  /** Reads a mapping's key. An anchor on it is ignored, so no alias can refer to it. */
  #key(): string | typeof MERGE {
    const { tag } = this.#properties();
    const scalar = this.#scalar();
    if (tag === undefined && scalar?.text === "<<") return MERGE;
    const key = convert(readScalar(scalar?.text ?? "", tag, scalar?.kind === "quoted"), stringType);
    return key.kind === "string" ? key.value : this.#refuse("a key cannot be null, an alias or a collection");
  }
}

export const yamlDecodeFunction = define({
  parameters: [text("src")],
  returns: dynamicType,
  mayBeNull: true,
  call: ([source]) => new DocumentReader(new Tokenizer(source).tokens()).document(),
});
