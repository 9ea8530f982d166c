import { commentsIn, declaredSecrets, isCredentialName, withoutSpans } from "../../config/secret-spans.js";
import { secretAttributes } from "../../graph/secret-variables.js";
import type { Schemas } from "../../plan/object-value.js";
import { hasErrors } from "../../syntax/diagnostic.js";
import { parseFile } from "../../syntax/parse.js";
import type { Range, SourceFile } from "../../syntax/source.js";
import { textOf } from "../../syntax/source.js";
import type { Block, Body } from "../../syntax/tree.js";
import { mergedSpans } from "../../values/secret-texts.js";

/** An argument as it is written. It is a secret if it says so itself, or if a secret refers to one of its names. */
interface Setting {
  readonly range: Range;
  readonly names: readonly string[];
  readonly isSecret: boolean;
}

const OPEN_BLOCKS = new Set([
  "variable",
  "output",
  "locals",
  "module",
  "moved",
  "removed",
  "check",
  "cascade",
  "lookup",
]);
const COMMAND_BLOCKS = new Set(["provisioner", "connection"]);
/** These say how a value is treated, and hold none. */
const MODIFIERS = new Set(["sensitive", "ephemeral", "nullable", "type", "description"]);
const SECRET_CALL = /\bsensitive\s*\(/;
const URL_WITH_CREDENTIALS = /:\/\/[^/\s]*@|\?(?!ref=[^&]*$)/;
const REFERENCE = /(?<=\.\s*|\[\s*")[\p{L}_][\p{L}\p{N}_-]*/gu;
const WORD = /[\p{L}_][\p{L}\p{N}_-]*/gu;

/** The names of a block's secret arguments. Undefined where all count as such: credentials, or a type with no schema. */
function secretsIn({ type, labels: [label = ""] }: Block, schemas: Schemas): readonly string[] | undefined {
  if (OPEN_BLOCKS.has(type)) return [];
  if (type !== "resource" && type !== "data") return undefined;
  const found = [...schemas.values()].flatMap(
    (schema) => schema[type === "data" ? "data" : "managed"].get(label) ?? [],
  );
  return found.length ? found.flatMap(({ block }) => secretAttributes(block)) : undefined;
}

function settingsIn(body: Body, names: readonly string[], secrets: readonly string[] | undefined): Setting[] {
  const { attributes, blocks } = body.everything();
  const own = [...attributes.values()].map(({ name, expression: { range } }) => ({
    range,
    names: [...names, name],
    isSecret:
      !secrets ||
      secrets.includes(name) ||
      isCredentialName(name) ||
      SECRET_CALL.test(textOf(range)) ||
      (name === "source" && URL_WITH_CREDENTIALS.test(textOf(range))),
  }));
  const nested = blocks.flatMap(({ type, labels: [label = type], body: inner }) => {
    const name = type === "dynamic" ? label : type;
    const isSecret = !secrets || secrets.includes(name) || COMMAND_BLOCKS.has(type) || type === "data";
    return settingsIn(inner, [...names, name], isSecret ? undefined : []);
  });
  return [...own, ...nested];
}

function settingsOf(block: Block, schemas: Schemas): Setting[] {
  const { type, labels, body } = block;
  if (type !== "variable" && type !== "output") return settingsIn(body, [], secretsIn(block, schemas));
  const { attributes } = body.everything();
  const isMarked = ["sensitive", "ephemeral"].some((name) => {
    const flag = attributes.get(name);
    return flag && textOf(flag.expression.range) !== "false";
  });
  const values = settingsIn(body, [], isMarked ? undefined : []).filter(
    ({ names: [name = ""] }) => !MODIFIERS.has(name),
  );
  // The header stands for a value that is given elsewhere: by a module's caller, or in a variable file.
  const { file, end } = block.headerRange;
  const given = { range: { file, start: end, end }, isSecret: isMarked || labels.some(isCredentialName) };
  return [given, ...values].map((setting) => ({ ...setting, names: labels }));
}

/**
 * Hides what may be a secret in either of two versions of a configuration. They need not load, and so have no
 * declarations to follow: it goes by names alone, in every module at once, and hides too much rather than too little.
 */
export class SourceMask {
  readonly #settings = new Map<SourceFile, readonly Setting[]>();
  readonly #names = new Set<string>();

  constructor(files: readonly SourceFile[], schemas: Schemas) {
    for (const file of files) {
      const { body, diagnostics } = parseFile(file);
      // Of such a file nothing is shown, and anything that it names may be a secret.
      if (body.syntax === "json" || hasErrors(diagnostics)) this.#note(file.text.match(WORD));
      else
        this.#settings.set(
          file,
          body.everything().blocks.flatMap((block) => settingsOf(block, schemas)),
        );
    }
    const open = new Set([...this.#settings.values()].flat());
    for (let size = -1; size !== open.size; ) {
      size = open.size;
      for (const setting of [...open].filter((it) => this.#hides(it))) {
        const text = textOf(setting.range);
        open.delete(setting);
        this.#note(text ? text.match(REFERENCE) : setting.names);
        if (/\beach\b/.test(text)) this.#names.add("for_each");
      }
    }
  }

  hidesVariable(name: string): boolean {
    return this.#names.has(name);
  }

  /** The file's lines, each in its place, without secrets or comments. Undefined where none of it can be shown. */
  linesOf(file: SourceFile): string[] | undefined {
    const settings = this.#settings.get(file);
    if (!settings) return undefined;
    const values = settings.filter((it) => textOf(it.range) && this.#hides(it)).map(({ range }) => range);
    const hidden = mergedSpans([...values, ...commentsIn(file), ...declaredSecrets(file)]);
    return withoutSpans(file.text, hidden).split("\n");
  }

  #note(names: readonly string[] | null): void {
    for (const name of names ?? []) this.#names.add(name);
  }

  #hides({ isSecret, names }: Setting): boolean {
    return isSecret || names.some((name) => this.#names.has(name));
  }
}
