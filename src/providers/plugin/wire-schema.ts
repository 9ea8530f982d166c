import type { Parameter } from "../../eval/scope.js";
import { DiagnosticError, fail } from "../../syntax/diagnostic.js";
import { parseJson } from "../../values/json-text.js";
import type { Type } from "../../values/type.js";
import { typeFromJson } from "../../values/type-text.js";
import { blockSchema, nestedType, sortedObjectType } from "../block-schema.js";
import { listBlocks } from "../list-block.js";
import type {
  AttributeSchema,
  BlockSchema,
  FunctionSchema,
  IdentitySchema,
  Nesting,
  ProviderSchema,
  ResourceSchema,
} from "../schema.js";
import type { Protocol } from "./messages.js";
import type { ContentOf } from "./protobuf.js";
import { lazyCatalogue, type SchemaIndex } from "./schema-index.js";
import {
  actionMessage,
  attributeMessages,
  blockMessage,
  functionMessage,
  identityMessage,
  type parameterMessage,
  versionedBlock,
} from "./schema-messages.js";

export interface PluginSchema extends ProviderSchema {
  /** Whether a new process works without being asked for its schema. */
  readonly schemaOptional: boolean;
}

const NOTHING = new Uint8Array();
const NESTINGS: readonly Nesting[] = ["single", "list", "set", "map", "group"];

/** Turns whatever is wrong with a provider's schema into a DiagnosticError. */
export function readingSchemaOf<Result>(source: string, read: () => Result): Result {
  try {
    return read();
  } catch (caught) {
    if (caught instanceof DiagnosticError || !(caught instanceof Error)) throw caught;
    return fail("Unreadable provider schema", `The schema of ${source} is not valid: ${caught.message}.`);
  }
}

export function decodeSchema(source: string, index: SchemaIndex): PluginSchema {
  const protocol = index.protocol === 5 ? 5 : 6;
  const catalogue: typeof lazyCatalogue = (table, decode) =>
    lazyCatalogue(table, (encoded, name) => readingSchemaOf(source, () => decode(encoded, name)));
  const resource = (entry: Uint8Array = NOTHING): ResourceSchema => {
    const { version = 0, block } = versionedBlock.decode(entry);
    return { version, block: decodeBlock(protocol, block) };
  };
  const identities = catalogue(index.identities, decodeIdentity);
  const managed = catalogue(index.managed, (entry, name) => ({ ...resource(entry), identity: identities.get(name) }));
  const lists = catalogue(index.lists, resource);
  const { schemaOptional = false, ...capabilities } = index.capabilities ?? {};
  return readingSchemaOf(source, () => {
    const meta = index.providerMeta && versionedBlock.decode(index.providerMeta).block;
    return {
      provider: resource(index.provider).block,
      providerMeta: meta && decodeBlock(protocol, meta),
      managed,
      data: catalogue(index.data, resource),
      ephemeral: catalogue(index.ephemeral, resource),
      lists,
      list: listBlocks(lists, managed),
      stateStores: catalogue(index.stateStores, resource),
      action: catalogue(index.actions, (entry) => resource(actionMessage.decode(entry).schema)),
      functions: catalogue(index.functions, decodeFunction),
      capabilities,
      schemaOptional,
    };
  });
}

const decodeType = (json = ""): Type => typeFromJson(parseJson(json));

function decodeNesting(number = 0): Nesting {
  const nesting = NESTINGS[number - 1];
  if (!nesting) throw new RangeError(`there is no nesting mode ${number}`);
  return nesting;
}

function decodeBlock(protocol: Protocol, encoded: Uint8Array = NOTHING): BlockSchema {
  const { attributes = [], blocks = [], markdown, ...notes } = blockMessage.decode(encoded);
  const contents = blockSchema(
    attributes.map((attribute) => decodeAttribute(protocol, attribute)),
    blocks.map(({ name = "", block, nesting, ...limits }) => [
      name,
      { nesting: decodeNesting(nesting), block: decodeBlock(protocol, block), ...limits },
    ]),
  );
  return { ...contents, ...notes, descriptionKind: markdown ? "markdown" : "plain" };
}

function decodeAttribute(protocol: Protocol, encoded: Uint8Array): [string, AttributeSchema] {
  const wire: ContentOf<(typeof attributeMessages)[6]> = attributeMessages[protocol].decode(encoded);
  const { name = "", type, nested, markdown, ...flags } = wire;
  const notes = { ...flags, descriptionKind: markdown ? "markdown" : "plain" } as const;
  if (!nested) return [name, { ...notes, type: decodeType(type) }];
  const nesting = decodeNesting(nested.nesting);
  const { attributes, type: element } = blockSchema(
    nested.attributes?.map((each) => decodeAttribute(protocol, each)) ?? [],
  );
  return [name, { ...notes, type: nestedType(nesting, element), nested: { nesting, attributes } }];
}

function decodeIdentity(encoded: Uint8Array): IdentitySchema {
  const { version = 0, attributes = [] } = identityMessage.decode(encoded);
  return {
    version,
    type: sortedObjectType(attributes.map(({ name = "", type }) => [name, decodeType(type)])),
    requiredForImport: attributes.filter((each) => each.requiredForImport).map(({ name = "" }) => name),
    descriptions: new Map(attributes.map(({ name = "", description = "" }) => [name, description])),
  };
}

function decodeFunction(encoded: Uint8Array): FunctionSchema {
  const { parameters = [], variadic, returns, ...notes } = functionMessage.decode(encoded);
  const parameter = ({ name = "", type, ...allowed }: ContentOf<typeof parameterMessage>): Parameter => ({
    name,
    type: decodeType(type),
    allowDynamic: true,
    ...allowed,
  });
  return {
    parameters: parameters.map(parameter),
    variadic: variadic && parameter(variadic),
    returns: decodeType(returns?.type),
    ...notes,
  };
}
