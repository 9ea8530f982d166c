import type { JournalEvent, RecordedEffect } from "../../../journal/event.js";
import type { Journal } from "../../../journal/journal.js";
import type { InstanceAddress } from "../../config/address.js";
import { blockOf, formatInstance, typeNameOf } from "../../config/address-text.js";
import { isDeclaredSecret } from "../../graph/value-flow.js";
import { lastEvent, readEvents } from "../../records/events.js";
import { formatNode, isObjectNode, parseNode, tryParseNode } from "../../records/node-id.js";
import { hasBlock } from "../../state/block-lists.js";
import { decodeEffect } from "../../state/effect-codec.js";
import type { StoredObject } from "../../state/object.js";
import { secretPathsOf, secretTextsOf } from "../../state/object-secrets.js";
import { listsAt } from "../../state/run-lists.js";
import type { State, StoredOutput } from "../../state/state.js";
import { addToGroup } from "../../values/group-by.js";
import type { PublicWords } from "../../values/public-words.js";
import { SecretTexts, textsIn } from "../../values/secret-texts.js";
import { isContainer } from "../../values/value.js";
import type { InputsEvent, RunInputs } from "../run-inputs.js";
import { KnownSecretPaths } from "./known-paths.js";

/** Beyond this many events, only those that can add or drop a mark are read: approvals, edits and runs of a new configuration. */
const EVENTS_READ_WHOLE = 20_000;
const STATE_WIDE_EVENTS = ["plan.approved", "state.edited", "state.adopted"];

/** A stored text that does not match this holds no secret, so most of them need no decoding. */
const MAY_HOLD_SECRET = /"sensitivePaths":\[\[|"secretPaths":\[\[|"terraform_remote_state"|"sensitive":true\}$/;

function addressesIn(effects: readonly RecordedEffect[], kind: "put" | "remove"): InstanceAddress[] {
  const ids = effects.filter((effect) => effect.kind === kind).flatMap(({ key = "" }) => tryParseNode(key) ?? []);
  return ids.filter(isObjectNode).map(({ address }) => address);
}

/**
 * The secrets that the journal knows of, each with the last `seq` at which it was one. It reads back from the present
 * only as far as the moment that is shown: a secret that had ended before that moment is not masked there.
 */
export class KnownSecrets {
  readonly texts: SecretTexts;
  readonly secretPaths = new KnownSecretPaths();
  /** The variables, locals and outputs that were declared sensitive or ephemeral, by id. */
  readonly declared = new Map<string, number>();
  /** The root variables that a run did not record, by id. */
  readonly withheld = new Map<string, number>();
  /** Each stored value that has been read, with the `seq` that it was read for. */
  readonly #read = new Map<string, number>();
  #publicIds?: ReadonlyMap<unknown, string>;
  /** The events after this `seq`, up to `#end`, have been read. */
  #start: number;
  #end: number;

  constructor(
    private readonly journal: Journal,
    private readonly inputsIn: (event: InputsEvent) => RunInputs,
    private readonly present: State,
    publicWords: PublicWords,
  ) {
    this.texts = new SecretTexts([], publicWords);
    this.#start = journal.last()?.seq ?? 0;
    this.#end = this.#start;
    this.noteState(present, Infinity);
    const latest = lastEvent(journal, { name: "run.inputs" });
    if (latest) this.#noteRuns([latest], Infinity);
  }

  /** A number that grows whenever something more is known to be secret. */
  get revision(): number {
    return this.texts.size + this.secretPaths.size + this.declared.size + this.withheld.size;
  }

  reachBack(seq: number): void {
    if (seq >= this.#start) return;
    this.#readBetween(seq, this.#start);
    this.#start = seq;
  }

  /** Reads what other processes have committed meanwhile. */
  catchUp(): void {
    const end = this.journal.last()?.seq ?? 0;
    if (end <= this.#end) return;
    this.#readBetween(this.#end, end);
    this.#end = end;
  }

  noteState({ objects, outputs }: State, until: number): void {
    for (const object of objects.values()) this.#noteObject(object, until);
    for (const [name, output] of outputs) this.#noteOutput(name, output, until);
  }

  /** Learns the values that a run recorded for root variables that have become sensitive since. */
  noteVariables(inputs: RunInputs): void {
    for (const [id, until] of this.declared) {
      const node = until >= inputs.seq ? parseNode(id) : undefined;
      if (node?.kind !== "variable" || node.module.length > 0 || inputs.withheldVariables.includes(node.name)) continue;
      const value = inputs.variables.get(node.name);
      if (value) this.texts.add(textsIn(value), until);
    }
  }

  #readBetween(after: number, until: number): void {
    const { journal } = this;
    const span = { after, until, descending: true };
    const runs = [...readEvents(journal, { ...span, name: "run.inputs" })];
    this.#noteRuns(runs);
    const filters =
      until - after <= EVENTS_READ_WHOLE
        ? [{}]
        : [...STATE_WIDE_EVENTS.map((name) => ({ name })), ...this.#runsOfNewInputs(span)];
    for (const filter of filters) {
      for (const event of journal.events({ ...span, ...filter, withEffects: true })) this.#noteEffects(event);
    }
  }

  /** The first runs under each new configuration or set of sensitive attributes, of those that can mark anything. */
  #runsOfNewInputs(span: { readonly after: number; readonly until: number }): { readonly run: string }[] {
    const runs = [
      ...readEvents(this.journal, { after: span.after, until: span.until, name: "run.inputs", mainLine: true }),
    ];
    const inputsOf = (event?: InputsEvent): string =>
      `${event?.values?.configuration} ${event?.values?.secretAttributes}`;
    // The first run with new inputs may have ended without an approval, so the second is read too.
    return runs
      .filter((event, index) => inputsOf(event) !== inputsOf(runs[index - 2]) && this.inputsIn(event).mayMarkSecrets)
      .map(({ run }) => ({ run }));
  }

  /** `events` come latest first. Only the latest run's configuration is parsed, and that of the last to withhold a variable. */
  #noteRuns(events: readonly InputsEvent[], lasting?: number): void {
    for (const event of events) {
      const inputs = this.inputsIn(event);
      const until = lasting ?? event.seq;
      const withheld = inputs.withheldVariables
        .map((name) => formatNode({ kind: "variable", module: [], name }))
        .filter((id) => (this.withheld.get(id) ?? -1) < until);
      for (const id of withheld) this.withheld.set(id, until);
      const isLatest = lasting !== undefined || event.seq > this.#end;
      if (withheld.length > 0 || isLatest) this.#noteDeclarations(inputs, until);
      this.noteVariables(inputs);
    }
  }

  #noteDeclarations(inputs: RunInputs, until: number): void {
    if (!inputs.mayDeclareSecrets) return;
    for (const declaration of inputs.declarations.values()) {
      const { id, kind, module } = declaration;
      if (!isDeclaredSecret(declaration) || (this.declared.get(id) ?? -1) >= until) continue;
      this.declared.set(id, until);
      if (kind === "output" && !module.parent) this.secretPaths.add(id, [[]], until);
      if (kind === "variable" && declaration.variable.default)
        this.texts.add(textsIn(declaration.variable.default), until);
    }
  }

  #noteEffects(event: JournalEvent): void {
    const { effects = [], seq } = event;
    for (const { kind, key, value: hash } of effects) {
      if (!hash || (kind !== "put" && kind !== "output") || (this.#read.get(key + hash) ?? -1) >= seq) continue;
      const text = this.journal.value(hash);
      const effect = MAY_HOLD_SECRET.test(text)
        ? decodeEffect({ kind, key, text }, listsAt(this.journal, event))
        : undefined;
      this.#read.set(key + hash, effect ? seq : Infinity);
      if (effect?.kind === "put") this.#noteObject(effect.object, seq);
      if (effect?.kind === "output" && effect.output) this.#noteOutput(effect.name, effect.output, seq);
    }
    if (effects.some(({ kind }) => kind === "remove")) this.#noteMoves(effects);
  }

  /** A move is a removal and a put in one event. The pairs are not recorded, so any put of the same type counts as the target. */
  #noteMoves(effects: readonly RecordedEffect[]): void {
    const arrivals = new Map<string, string[]>();
    for (const address of addressesIn(effects, "put"))
      addToGroup(arrivals, typeNameOf(address), formatInstance(address));
    for (const address of addressesIn(effects, "remove")) {
      const successors = arrivals.get(typeNameOf(address));
      if (successors) this.secretPaths.addSuccessors(formatInstance(address), successors);
    }
  }

  #noteObject(object: StoredObject, until: number): void {
    const paths = secretPathsOf(object);
    if (paths.length === 0) return;
    this.secretPaths.add(formatInstance(object.address), paths, until);
    const isCopiedId = (text: string): boolean =>
      object.dependencies.length > 0 && hasBlock(object.dependencies, this.#holderOf(text) ?? "");
    this.texts.add(
      secretTextsOf(object, paths).filter((text) => !isCopiedId(text)),
      until,
    );
  }

  /** Only a primitive output gives a secret text. A collection may be sensitive for the sake of one member alone. */
  #noteOutput(name: string, { value, sensitive }: StoredOutput, until: number): void {
    if (!sensitive) return;
    this.secretPaths.add(formatNode({ kind: "output", module: [], name }), [[]], until);
    const texts = isContainer(value) ? [] : textsIn(value);
    this.texts.add(
      texts.filter((text) => this.#holderOf(text) === undefined),
      until,
    );
  }

  /** The block of the object whose public id this is. A copy of such an id in a sensitive attribute is no secret text. */
  #holderOf(id: string): string | undefined {
    this.#publicIds ??= new Map(
      [...this.present.objects.values()].flatMap((object) => {
        const own: unknown = JSON.parse(object.attributes).id;
        const isPublic =
          typeof own === "string" && !secretTextsOf(object, secretPathsOf(object)).some((it) => it && own.includes(it));
        return isPublic ? [[own, blockOf(object.address)] as const] : [];
      }),
    );
    return this.#publicIds.get(id);
  }
}
