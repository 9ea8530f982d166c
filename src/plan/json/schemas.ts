import type {
  AttributeSchema,
  BlockSchema,
  Catalogue,
  IdentitySchema,
  ProviderSchema,
  ResourceSchema,
} from "../../providers/schema.js";
import { stringifyJson, WrittenJson } from "../../values/json-text.js";
import { typeToJson } from "../../values/type-text.js";
import type { Schemas } from "../object-value.js";
import { functionToJson } from "./functions.js";
import { sortedMap } from "./parts.js";

/** A large provider's schema takes seconds to write, and a verbose test repeats it for each run. */
const written = new WeakMap<ProviderSchema, WrittenJson>();

function writtenOnce(schema: ProviderSchema): WrittenJson {
  const json = written.get(schema) ?? new WrittenJson(stringifyJson(providerToJson(schema)));
  written.set(schema, json);
  return json;
}

export const providerSchemasToJson = (schemas: Schemas): unknown => sortedMap(schemas, writtenOnce);

/** What `providers schema -json` prints. */
export const schemasToJson = (schemas: Schemas): string =>
  stringifyJson({ format_version: "1.0", provider_schemas: providerSchemasToJson(schemas) });

function entriesOf<Entry>(catalogue: Catalogue<Entry> = new Map()): [string, Entry][] {
  return [...catalogue.keys()].flatMap((name): [string, Entry][] => {
    const entry = catalogue.get(name);
    return entry ? [[name, entry]] : [];
  });
}

function providerToJson(schema: ProviderSchema): unknown {
  const managed = entriesOf(schema.managed);
  const identities = managed.flatMap(([name, { identity }]) => (identity ? [[name, identity] as const] : []));
  return {
    provider: resourceToJson({ version: 0, block: schema.provider }),
    resource_schemas: sortedMap(managed, resourceToJson),
    data_source_schemas: sortedMap(entriesOf(schema.data), resourceToJson),
    ephemeral_resource_schemas: sortedMap(entriesOf(schema.ephemeral), resourceToJson),
    list_resource_schemas: sortedMap(entriesOf(schema.lists), resourceToJson),
    functions: sortedMap(entriesOf(schema.functions), functionToJson),
    resource_identity_schemas: sortedMap(identities, identityToJson),
    action_schemas: sortedMap(entriesOf(schema.action), ({ block }) => ({ block: blockToJson(block) })),
    state_store_schemas: sortedMap(entriesOf(schema.stateStores), resourceToJson),
  };
}

const resourceToJson = ({ version, block }: ResourceSchema): unknown => ({ version, block: blockToJson(block) });

const documentationOf = (schema: BlockSchema | AttributeSchema) => ({
  description: schema.description || undefined,
  description_kind: schema.descriptionKind ?? "plain",
  deprecated: schema.deprecated || undefined,
  deprecation_message: schema.deprecationMessage || undefined,
});

const blockToJson = (block: BlockSchema): unknown => ({
  attributes: sortedMap(block.attributes, attributeToJson),
  block_types: sortedMap(block.blocks, (nested) => ({
    nesting_mode: nested.nesting,
    block: blockToJson(nested.block),
    min_items: nested.minimumItems || undefined,
    max_items: nested.maximumItems || undefined,
  })),
  ...documentationOf(block),
  computed: block.computed || undefined,
});

function attributeToJson(attribute: AttributeSchema): unknown {
  const { nested } = attribute;
  return {
    type: nested ? undefined : typeToJson(attribute.type),
    nested_type: nested && { attributes: sortedMap(nested.attributes, attributeToJson), nesting_mode: nested.nesting },
    ...documentationOf(attribute),
    required: attribute.required || undefined,
    optional: attribute.optional || undefined,
    computed: attribute.computed || undefined,
    sensitive: attribute.sensitive || undefined,
    write_only: attribute.writeOnly || undefined,
  };
}

const identityToJson = ({ version, type, requiredForImport, descriptions }: IdentitySchema): unknown => ({
  version,
  attributes: sortedMap(type.attributes, (member, name) => ({
    type: typeToJson(member),
    description: descriptions?.get(name) || undefined,
    [requiredForImport.includes(name) ? "required_for_import" : "optional_for_import"]: true,
  })),
});
