import { createHash } from "node:crypto";
import { formatProvider } from "../../config/address-text.js";
import type { LookupRule } from "../../config/module.js";
import { evaluate, evaluateAs } from "../../eval/evaluate.js";
import { emptyValue } from "../../providers/block-schema.js";
import { decodeBody } from "../../providers/decode.js";
import type { ImportKey } from "../../providers/provider.js";
import type { BlockSchema } from "../../providers/schema.js";
import { attributeOf, keyedMembers, mapMembers, withAttributes } from "../../providers/shape.js";
import { normaliseLegacy } from "../../providers/validity.js";
import { fail } from "../../syntax/diagnostic.js";
import { textOf } from "../../syntax/source.js";
import type { Expression } from "../../syntax/tree.js";
import { objectValue, stringValue, unmarkDeep } from "../../values/construct.js";
import { groupBy } from "../../values/group-by.js";
import { encodeJson } from "../../values/json.js";
import { boolType, listType, stringType, typesEqual } from "../../values/type.js";
import { isMapping, type Value } from "../../values/value.js";
import { withNothingRequired } from "../checking/lookup-rules.js";
import { importAndRead, type Reading, refresh } from "../resources/refresh.js";
import { inPlannedRegion, isUnwantedCall } from "./aws.js";
import type { LookAccess } from "./look-access.js";
import { isGiven, type Lookup, ruleScope, type Wanted } from "./lookup.js";
import type { SharedAnswers } from "./shared-answers.js";

/** A longer list is no answer: it would cost too much to fetch, and to keep with each intent. */
const LIST_LIMIT = 2000;

/** An object that a search has come upon. */
export interface Sighting {
  /** Its import id, or its identity as JSON text. */
  readonly name: string;
  readonly displayName?: string;
  /** Undefined where it is not there after all, or where the rule's `match` turns it away. */
  read(): Promise<Reading | undefined>;
}

export interface SearchResult {
  /** A digest of what was asked. */
  readonly query: string;
  readonly sightings: readonly Sighting[];
}

/** Short, since each intent holds one for every object that was there, and no way back to an id that is a secret. */
export const digestOf = (text: string): string => createHash("sha256").update(text).digest("base64url").slice(0, 12);

/** One look for the objects that could be a create's result. Whatever is no answer throws. */
export class Search {
  readonly #data: (readonly [type: string, name: string, value: Value])[] = [];
  readonly #asked: string[] = [];

  constructor(
    private readonly access: LookAccess,
    private readonly lookup: Lookup,
    private readonly wanted: Wanted,
    private readonly shared: SharedAnswers,
  ) {}

  async run(): Promise<SearchResult> {
    for (const block of this.lookup.rule?.data ?? []) await this.#readData(block);
    const sightings = await this.#sightings();
    return { query: digestOf(JSON.stringify([this.lookup.way, ...this.#asked])), sightings };
  }

  /** What the rule's `match`, `replace` or `ready` says of an object, if the rule has it. */
  judge(name: "match" | "replace" | "ready", found: Value): boolean | undefined {
    const expression = this.lookup.rule?.[name];
    if (!expression) return undefined;
    const result = evaluateAs(expression, this.#scope({ found }), boolType, `"${name}"`);
    return result.kind === "bool"
      ? result.value
      : fail(`Invalid "${name}"`, "It must be true or false.", expression.range);
  }

  #scope(more: Readonly<Record<string, Value>> = {}): ReturnType<typeof ruleScope> {
    const byType = [...groupBy(this.#data, ([type]) => type)];
    const data = objectValue(byType.map(([type, all]) => [type, objectValue(all.map(([, name, it]) => [name, it]))]));
    return ruleScope(this.access, { planned: this.wanted.value, data, ...more });
  }

  /** Fills each of these arguments that is null from the planned attribute of the same name and type. */
  #narrowed(configuration: Value, block: BlockSchema, names: Iterable<string>): Value {
    const chosen = new Set(names);
    const narrowed = mapMembers(configuration, (member, key) => {
      const { type, optional, required } = block.attributes.get(String(key)) ?? {};
      const planned = attributeOf(this.wanted.value, String(key));
      const isOpen = chosen.has(String(key)) && member.kind === "null" && (optional || required);
      return isOpen && type && typesEqual(type, planned.type) && isGiven(planned) ? planned : member;
    });
    return unmarkDeep(narrowed);
  }

  #ask<Answer>(question: readonly string[], call: () => Promise<Answer>): Promise<Answer> {
    this.#asked.push(...question);
    return this.shared.ask([formatProvider(this.access.providerAddress), ...question].join("\n"), call);
  }

  get #schemas(): ReturnType<LookAccess["walk"]["context"]["schemas"]["get"]> {
    return this.access.walk.context.schemas.get(this.access.providerAddress.source);
  }

  async #readData({ type, name, body, range }: LookupRule["data"][number]): Promise<void> {
    const { access } = this;
    const { block } =
      this.#schemas?.data.get(type) ?? fail("Unknown data source", `The provider has no data source "${type}".`, range);
    if (isUnwantedCall(access, type)) fail("The account is not known", "The provider has skip_requesting_account_id.");
    const configuration = this.#narrowed(decodeBody(body, block, this.#scope()), block, ["region"]);
    const value = await this.#ask(["data", type, encodeJson(configuration, block.type)], async () => {
      const { provider } = access.connection;
      const reply = access.accept(await provider.readData({ ...access.request, type, configuration }));
      return reply.deferred || reply.value.kind === "null" ? noAnswer() : reply.value;
    });
    this.#data.push([type, name, value]);
  }

  async #sightings(): Promise<Sighting[]> {
    const { access, lookup, wanted } = this;
    const source = lookup.rule?.source;
    if (source?.way === "import_id") return this.#ifThere(this.#byKey({ id: this.#text(source.expression) }));
    if (source?.way === "import_ids") return this.#ids(source.expression, source.way).map((id) => this.#byKey({ id }));
    if (source?.way === "read_ids")
      return this.#ids(source.expression, source.way).map((id) => this.#withAttributes(id, { id: stringValue(id) }));
    if (source?.way === "read") return this.#ifThere(this.#byReading(source.expression));
    if (lookup.way === "list") return this.#list();
    if (wanted.identity) return this.#ifThere(this.#byKey({ identity: wanted.identity }));
    const name = attributeOf(wanted.value, "name");
    if (name.kind === "string") return this.#ifThere(this.#byKey({ id: name.value }));
    return fail("No way to look", `cairn cannot look for a ${access.address.type}.`);
  }

  #text(expression: Expression): string {
    const result = evaluateAs(expression, this.#scope(), stringType, '"import_id"');
    if (result.kind === "string" && result.value !== "") return result.value;
    return fail('Invalid "import_id"', "It must not be null or empty.", expression.range);
  }

  /** A name alone does not show that its object exists. */
  async #ifThere(sighting: Sighting): Promise<Sighting[]> {
    this.#asked.push(sighting.name);
    const reading = await sighting.read();
    return reading ? [{ ...sighting, read: async () => reading }] : [];
  }

  #matching(reading: Reading | undefined): Reading | undefined {
    if (reading?.deferred) noAnswer();
    return reading && reading.value.kind !== "null" && this.judge("match", reading.value) !== false
      ? reading
      : undefined;
  }

  #byKey(key: ImportKey, displayName?: string): Sighting {
    const { access, wanted, shared } = this;
    const name = "id" in key ? key.id : encodeJson(key.identity);
    const read = async (): Promise<Reading | undefined> => {
      const placed = "id" in key ? { id: inPlannedRegion(access, key.id, wanted.value) } : key;
      const question = [formatProvider(access.providerAddress), access.address.type, "id" in placed ? placed.id : name];
      return this.#matching(await shared.ask(question.join("\n"), () => importAndRead(access, placed)));
    };
    return { name, displayName, read };
  }

  #ids(expression: Expression, argument: string): string[] {
    this.#asked.push(textOf(expression.range));
    // The legacy SDK gives a data source that has found nothing a null list.
    const ids = keyedMembers(evaluateAs(expression, this.#scope(), listType(stringType), `"${argument}"`));
    if (ids.length > LIST_LIMIT) tooMany();
    return [...new Set(ids.flatMap(([, id]) => (id.kind === "string" ? id.value : [])))];
  }

  #byReading(expression: Expression): Sighting {
    const { wanted } = this;
    const given = unmarkDeep(evaluate(expression, this.#scope()));
    const members = isMapping(given) ? [...given.entries] : [];
    const isFit = ([name, { type }]: readonly [string, Value]): boolean =>
      typesEqual(type, attributeOf(wanted.value, name).type);
    if (!members.length || !members.every(isFit))
      fail(
        'Invalid "read"',
        'It gives attributes of the object, each of its own type, as in { id = "a/b" }.',
        expression.range,
      );
    return this.#withAttributes(encodeJson(given), Object.fromEntries(members));
  }

  /** The planned object with these attributes set, which a read turns into the real one. */
  #withAttributes(name: string, attributes: Readonly<Record<string, Value>>): Sighting {
    const { access, wanted } = this;
    const value = normaliseLegacy(access.schema.block, withAttributes(unmarkDeep(wanted.value), attributes));
    return { name, read: async () => this.#matching(await refresh(access, { value }, [])) };
  }

  async #list(): Promise<Sighting[]> {
    const { access, lookup } = this;
    const { type } = access.address;
    const { provider } = access.connection;
    const block = this.#schemas?.lists?.get(type)?.block;
    const source = lookup.rule?.source;
    if (!block || !provider.list) return fail("No list resource", `The provider cannot list ${type}.`);
    const written =
      source?.way === "list" ? decodeBody(source.body, withNothingRequired(block), this.#scope()) : emptyValue(block);
    const configuration = this.#narrowed(written, block, block.attributes.keys());
    const { objects } = await this.#ask(["list", type, encodeJson(configuration, block.type)], async () =>
      access.accept((await provider.list?.({ type, configuration, limit: LIST_LIMIT + 1 })) ?? noAnswer()),
    );
    if (objects.length > LIST_LIMIT) tooMany();
    const sightings = objects.map(({ key, displayName }) => this.#byKey(key, displayName));
    return [...new Map(sightings.map((sighting) => [sighting.name, sighting])).values()];
  }
}

const noAnswer = (): never => fail("The provider gave no answer", "It has deferred the call, or returned nothing.");

const tooMany = (): never =>
  fail("Too many objects", `There are more than ${LIST_LIMIT}. A lookup rule can narrow the search.`);
