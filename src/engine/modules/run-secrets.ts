import type { Configuration, ModuleNode } from "../../config/module.js";
import { type GivenValue, secretsGiven } from "../../config/variable-sources.js";
import type { Declaration, Declarations } from "../../graph/declaration.js";
import { publicTextsOf } from "../../graph/public-texts.js";
import { SecretSource } from "../../graph/secret-source.js";
import { secretAttributes } from "../../graph/secret-variables.js";
import { maskedDoubt } from "../../history/masking/doubts.js";
import { type Schemas, schemaOf } from "../../plan/object-value.js";
import type { BlockSchema } from "../../providers/schema.js";
import { sensitivePaths, writeOnlyPaths } from "../../providers/schema-paths.js";
import type { RecordedDiagnostic } from "../../records/event-data.js";
import type { Doubt, StoredObject } from "../../state/object.js";
import { secretTextsOf, unmarkedSecretsOf } from "../../state/object-secrets.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import { type Message, messageWithout, valueWithout } from "../../syntax/involved-value.js";
import type { Range, SourceFile } from "../../syntax/source.js";
import { markPaths } from "../../values/marks.js";
import { pack, unpack } from "../../values/packed.js";
import type { Path } from "../../values/path.js";
import { PublicWords } from "../../values/public-words.js";
import { SecretTexts, secretsIn, textsIn } from "../../values/secret-texts.js";
import { SENSITIVE, type Value } from "../../values/value.js";
import { SecretIngredients } from "./secret-ingredients.js";

export interface SecretSources {
  readonly configuration: Configuration;
  /** It may still gain the variables that are asked for. */
  readonly variables: ReadonlyMap<string, GivenValue>;
  readonly declarations: Declarations;
  readonly schemas: Schemas;
}

/** A shorter line of a secret, such as a brace, says nothing of it. */
const SHORTEST_LINE = 8;

/** A program's output comes a line at a time, and a message may quote one line of a key. */
export const withLines = (text: string): string[] => [
  text,
  ...text.split("\n").filter((line) => line.trim().length >= SHORTEST_LINE),
];

const secretDefaultsIn = ({ module, children }: ModuleNode): string[] => [
  ...[...module.variables.values()].flatMap((it) =>
    (it.sensitive || it.ephemeral) && it.default ? textsIn(it.default) : [],
  ),
  ...[...children.values()].flatMap(secretDefaultsIn),
];

/** The sensitive, ephemeral and write-only values that a command has met, so that no message of its quotes one. */
export class RunSecrets {
  readonly publicWords = new PublicWords(() => this.publicTexts());
  readonly #texts = new SecretTexts([], this.publicWords);
  /** Those of them that expressions see without a mark. */
  readonly #unmarked = new SecretTexts([], this.publicWords);
  /** Most runs have no message, so the objects that they began with are looked into only for the first. */
  readonly #unread: StoredObject[];
  readonly #readVariables = new Set<string>();
  readonly #files = new WeakMap<SourceFile, SourceFile>();
  #secretSource?: SecretSource;
  #ingredients?: SecretIngredients;

  constructor(
    private readonly sources: SecretSources,
    objects: Iterable<StoredObject> = [],
  ) {
    this.#unread = [...objects];
    for (const object of this.#unread) this.noteStored(object);
    for (const given of sources.variables.values()) this.#add(secretsGiven(given));
  }

  /** Notes what is marked in a value that goes to a provider or comes from one, and what its schema calls secret. */
  note(value: Value, block: BlockSchema): void {
    const paths = value.kind === "unknown" ? [] : [...sensitivePaths(block, value), ...writeOnlyPaths(block, value)];
    this.noteMarked(paths.length > 0 ? markPaths(value, paths, SENSITIVE) : value);
  }

  noteMarked(value: Value): void {
    this.#add(secretsIn(value));
  }

  noteTexts(texts: readonly string[]): void {
    this.#add(texts);
  }

  /** Those that it has met so far, but for the ones that are public words too. */
  texts(): string[] {
    return this.#known().texts.filter((text) => !this.publicWords.has(text));
  }

  /** An object that can hold a secret may be imported by it, as a password is. */
  noteImportId(id: string, block: BlockSchema): void {
    if (secretAttributes(block).length > 0) this.#add([id]);
  }

  noteStored(object: StoredObject): void {
    const texts = unmarkedSecretsOf(object);
    this.#unmarked.add(texts);
    this.#add(texts);
  }

  /** Notes the marked secrets too of an object that the command did not begin with. */
  noteWhole(object: StoredObject): void {
    this.#unread.push(object);
  }

  /** A value to show, with marks on its unmarked secrets too. */
  mark(value: Value): Value {
    return this.#unmarked.mark(value);
  }

  /** The same for a packed value. */
  markPacked(text: string): string {
    return this.#unmarked.isIn(text) ? pack(this.mark(unpack(text))) : text;
  }

  mask(text: string): string {
    return this.#known().mask(text);
  }

  get ingredients(): SecretIngredients {
    this.#ingredients ??= new SecretIngredients(this.sources, this.#source, this.publicWords);
    return this.#ingredients;
  }

  maskMessage<Given extends Message>(message: Given): Given {
    const masked = messageWithout(message, this.#known());
    const values = masked.values?.map((it) => valueWithout(it, this.ingredients.texts));
    return { ...masked, ...(values && { values }) };
  }

  /** The same for the journal, which also leaves out the variables that it does not keep. */
  maskRecorded(error: RecordedDiagnostic): RecordedDiagnostic {
    const masked = this.maskMessage(error);
    const values = masked.values?.map((it) => valueWithout(it, this.ingredients.withheldTexts));
    return { ...masked, ...(values && { values }) };
  }

  /** The doubts of a state as they may be shown. An earlier run may have recorded what is a secret now. */
  shownDoubts(doubts: Iterable<Doubt>): Doubt[] {
    return [...doubts].map((doubt) => maskedDoubt(doubt, { mask: (text) => this.mask(text), isSecret: () => false }));
  }

  /** A diagnostic with no secret in its words, nor in the snippet that will be shown with it. */
  conceal(diagnostic: Diagnostic): Diagnostic {
    const { range } = diagnostic;
    return { ...this.maskMessage(diagnostic), range: range && { ...range, file: this.#withHidden(range) } };
  }

  /** The defaults of secret variables. A plan's JSON has even those that the run does not use. */
  secretDefaults(): string[] {
    return secretDefaultsIn(this.sources.configuration.root);
  }

  /** What the configuration and the variables show to anybody. */
  publicTexts(): string[] {
    const { configuration, variables } = this.sources;
    const open = [...variables].filter(([, given]) => secretsGiven(given).length === 0);
    const values = new Map(open.map(([name, { value }]) => [name, value]));
    return publicTextsOf(configuration, this.#source, values);
  }

  /** The same without the values that were given for variables. */
  publicCode(): string[] {
    return publicTextsOf(this.sources.configuration, this.#source, new Map());
  }

  get #source(): SecretSource {
    this.#secretSource ??= new SecretSource(this.sources.declarations, (it) => this.#secretPlaces(it));
    return this.#secretSource;
  }

  #add(texts: readonly string[]): void {
    if (texts.length > 0) this.#texts.add(texts.flatMap(withLines));
  }

  #known(): SecretTexts {
    const { configuration, variables } = this.sources;
    for (const object of this.#unread.splice(0)) this.#add(secretTextsOf(object, object.sensitivePaths));
    for (const { name, sensitive, ephemeral, default: fallback } of configuration.root.module.variables.values()) {
      const value =
        (sensitive || ephemeral) && !this.#readVariables.has(name) && (variables.get(name)?.value ?? fallback);
      if (!value) continue;
      this.#readVariables.add(name);
      this.#add(textsIn(value));
    }
    return this.#texts;
  }

  #withHidden({ file }: Range): SourceFile {
    if (file.hidden) return file;
    const { variables } = this.sources;
    const source = this.#source;
    const given = (): Range[] =>
      [...variables].flatMap(([name, { range }]) =>
        range?.file === file && source.feedsSecret(`var.${name}`) ? range : [],
      );
    const shown = this.#files.get(file) ?? { ...file, hidden: file.holdsValues ? given() : source.spansIn(file) };
    this.#files.set(file, shown);
    return shown;
  }

  #secretPlaces(declaration: Declaration): Path[] {
    const { schemas } = this.sources;
    const block =
      declaration.kind === "provider"
        ? schemas.get(declaration.address.source)?.provider
        : declaration.kind === "resource"
          ? schemaOf({ address: declaration.resource, provider: declaration.provider }, schemas)?.block
          : undefined;
    return block ? secretAttributes(block).map((attribute) => [{ attribute }]) : [];
  }
}
