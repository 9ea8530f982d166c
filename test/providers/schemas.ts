import type { Scope } from "../../src/eval/scope.js";
import { constantScope, withNames } from "../../src/eval/scope.js";
import { blockSchema, nestedType } from "../../src/providers/block-schema.js";
import { decodeBody } from "../../src/providers/decode.js";
import type { AttributeSchema, BlockSchema, NestedBlockSchema, Nesting } from "../../src/providers/schema.js";
import { parseFile } from "../../src/syntax/parse.js";
import { stringValue, tupleValue, unknownValue } from "../../src/values/construct.js";
import { withMarks } from "../../src/values/marks.js";
import { mapType, stringType } from "../../src/values/type.js";
import { EPHEMERAL, SENSITIVE } from "../../src/values/value.js";

export const optional = { type: stringType, optional: true };
export const computed = { type: stringType, computed: true };

export const block = (attributes: Record<string, AttributeSchema>, blocks: Record<string, NestedBlockSchema> = {}) =>
  blockSchema(Object.entries(attributes), Object.entries(blocks));

function nested(nesting: Nesting, members: Record<string, AttributeSchema>): AttributeSchema {
  const { attributes, type } = block(members);
  return { type: nestedType(nesting, type), nested: { nesting, attributes }, optional: true };
}

const part = block({ label: optional, serial: { ...optional, computed: true } });

export const thing = block(
  {
    id: computed,
    name: optional,
    size: { ...optional, computed: true },
    tags: { type: mapType(stringType), optional: true },
    secret: { ...optional, sensitive: true },
    password: { ...optional, writeOnly: true },
    ports: nested("map", { number: { type: stringType, required: true }, key: { ...optional, sensitive: true } }),
    policy: { ...nested("single", { text: optional, digest: computed }), computed: true },
  },
  {
    disk: { nesting: "list", block: part, maximumItems: 3 },
    rule: { nesting: "set", block: part },
    named: { nesting: "map", block: part },
    single: { nesting: "single", block: part },
    group: { nesting: "group", block: part },
    outer: { nesting: "list", block: block({}, { inner: { nesting: "list", block: part } }) },
    login: { nesting: "set", block: block({ token: { ...optional, sensitive: true } }) },
  },
);

const scope: Scope = withNames(
  constantScope(),
  new Map([
    ["unknown", unknownValue()],
    ["prefixed", unknownValue(stringType, { prefix: "a-", notNull: true })],
    ["secrets", withMarks(tupleValue([stringValue("s")]), SENSITIVE)],
    ["fleeting", withMarks(stringValue("e"), EPHEMERAL)],
  ]),
);

/** Text that starts with a brace is JSON. */
export function bodyOf(text: string) {
  const { body, diagnostics } = parseFile({ name: text.startsWith("{") ? "main.tf.json" : "main.tf", text });
  if (diagnostics.length > 0) throw new Error(diagnostics[0]?.summary);
  return body;
}

export const decode = (text: string, schema: BlockSchema = thing) => decodeBody(bodyOf(text), schema, scope);

const settable = (attributes: BlockSchema["attributes"]): [string, AttributeSchema][] =>
  Array.from(attributes, ([name, attribute]) => [name, { ...attribute, optional: true }]);

/** A state of `thing`, written as a configuration that may set computed attributes too. */
export const state = (text: string) => decode(text, blockSchema(settable(thing.attributes), thing.blocks));
