import { error, fail } from "../../syntax/diagnostic.js";
import { nullValue } from "../../values/construct.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { emptyValue } from "../block-schema.js";
import { inProcessDefaults, nullRequiredArguments, readStored, type ValueReply } from "../in-process.js";
import { listBlocks } from "../list-block.js";
import { plannedDataValue } from "../proposal.js";
import type { Batching, Provider, ProviderDeferral, ProviderFactory } from "../provider.js";
import type { ProviderSchema, ResourceSchema } from "../schema.js";
import type { AttributeDeclarations, DataSourceDefinition, HandlerContext, ProviderDefinition } from "./definition.js";
import { declaredBlock } from "./definition.js";
import { foundObjects, listSchemaOf, lookupRuleOf, soughtObject } from "./finding.js";
import { DefinedResource, handlerFailure, plainObject, withResult } from "./resource.js";

type DeclarationsByType = Readonly<Record<string, AttributeDeclarations>>;
type AnyDefinition = ProviderDefinition<AttributeDeclarations, unknown, DeclarationsByType, DeclarationsByType>;
type Context = HandlerContext<unknown>;

interface DefinedSchema extends ProviderSchema {
  readonly managed: ReadonlyMap<string, DefinedResource>;
  readonly lists: ReadonlyMap<string, ResourceSchema>;
  readonly data: ReadonlyMap<
    string,
    ResourceSchema & { definition: DataSourceDefinition<AttributeDeclarations, unknown> }
  >;
}

/** A provider that runs in this process and works with plain JavaScript values. */
export function defineProvider<
  const Resources extends DeclarationsByType,
  const DataSources extends DeclarationsByType,
  const Settings extends AttributeDeclarations,
  Client,
>(typed: ProviderDefinition<Settings, Client, Resources, DataSources>): ProviderFactory {
  // The cast is safe because the schema checks at run time that handlers get the values that their types promise.
  const definition = typed as AnyDefinition;
  const { version = "0.0.0", settings = {}, resources = {}, dataSources = {}, cascadeRules, lookupRules } = definition;
  if (typeof (lookupRules ?? "") !== "string") throw new TypeError('"lookupRules" must be the text of lookup blocks.');
  const managed = new Map(Object.entries(resources).map(([type, each]) => [type, new DefinedResource(type, each)]));
  const findable = [...managed].filter(([, resource]) => resource.definition.find);
  const generatedRules = Object.entries(resources).flatMap(([type, each]) => lookupRuleOf(type, each));
  const lists = new Map(findable.map(([type, { block }]) => [type, listSchemaOf(block)]));
  const schema: DefinedSchema = {
    provider: declaredBlock("settings", settings),
    managed,
    lists,
    list: listBlocks(lists, managed),
    data: new Map(
      Object.entries(dataSources).map(([type, each]) => [
        type,
        { version: 0, block: declaredBlock(type, each.attributes), definition: each },
      ]),
    ),
    ephemeral: new Map(),
    action: new Map(),
    functions: new Map(),
    capabilities: {},
  };
  return {
    version,
    cascadeRules,
    lookupRules: [...(lookupRules ? [lookupRules] : []), ...generatedRules].join("\n") || undefined,
    takesIdempotencyKeys: true,
    schema: async () => schema,
    start: async () => providerOf(schema, new ConfiguredProvider(definition)),
  };
}

const NOT_CONFIGURED = error(
  "The provider's settings are not known yet",
  "They depend on something that has not been applied. Apply that first, with -target.",
);

/** One configuration of a defined provider. */
class ConfiguredProvider {
  readonly cancellation = new AbortController();
  /** Missing until the settings are known. */
  context?: Context;
  private mayDefer = false;

  constructor(private readonly definition: AnyDefinition) {}

  async configure(settings: Value, allowDeferral: boolean): ReturnType<Provider["configure"]> {
    this.mayDefer = allowDeferral;
    this.context = undefined;
    if (!isWhollyKnown(settings)) return {};
    try {
      const client = await this.definition.configure?.(plainObject(settings));
      this.context = { client, signal: this.cancellation.signal };
      return {};
    } catch (caught) {
      return { diagnostics: [handlerFailure("configure itself", caught)] };
    }
  }

  /** Runs a handler that changes nothing. If it fails or the settings are unknown, the reply's value is `otherwise`. */
  async runReadOnly(
    action: string,
    otherwise: Value,
    handler: (context: Context) => Promise<ValueReply>,
  ): Promise<ValueReply & { readonly deferred?: ProviderDeferral }> {
    if (!this.context && this.mayDefer) return { value: otherwise, deferred: "provider_config_unknown" };
    if (!this.context) return { value: otherwise, diagnostics: [NOT_CONFIGURED] };
    return handler(this.context).catch((caught) => ({
      value: otherwise,
      diagnostics: [handlerFailure(action, caught)],
    }));
  }
}

const schemaOf = <Entry>(catalogue: { get(type: string): Entry | undefined }, type: string): Entry =>
  catalogue.get(type) ?? fail("Unknown resource type", `This provider does not define "${type}".`);

function providerOf(schema: DefinedSchema, configured: ConfiguredProvider): Provider {
  return {
    ...inProcessDefaults,
    ...readOnlyCalls(schema, configured),
    validateSettings: async (settings) => ({ diagnostics: nullRequiredArguments(schema.provider, settings) }),
    configure: (settings, allowDeferral) => configured.configure(settings, allowDeferral),
    validate: async (mode, type, configuration) => ({
      diagnostics: nullRequiredArguments(schemaOf<ResourceSchema>(schema[mode], type).block, configuration),
    }),
    upgrade: async (type, stored) => readStored(stored, schemaOf(schema.managed, type).block.type),
    plan: async (request) => schemaOf(schema.managed, request.type).plan(request),
    async apply(request) {
      const resource = schemaOf(schema.managed, request.type);
      if (!configured.context) return { value: request.prior, diagnostics: [NOT_CONFIGURED] };
      return resource.apply(request, configured.context);
    },
    batching(type): Batching | undefined {
      const resource = schemaOf(schema.managed, type);
      const { batch } = resource.definition;
      const { context } = configured;
      if (!batch || !context) return undefined;
      const { size, waitMilliseconds } = batch;
      return { size, waitMilliseconds, apply: (requests) => resource.applyBatch(requests, context) };
    },
    stop: async () => configured.cancellation.abort(),
  };
}

function readOnlyCalls(
  schema: DefinedSchema,
  configured: ConfiguredProvider,
): Pick<Provider, "read" | "import" | "list" | "readData"> {
  return {
    async read({ type, current }) {
      const { block, definition } = schemaOf(schema.managed, type);
      if (!definition.read) return current;
      return configured.runReadOnly("read the object", current.value, async (context) => {
        const result = await definition.read?.(plainObject(current.value), context);
        return result === null ? { value: nullValue(block.type) } : withResult(block, current.value, result);
      });
    },
    async import(type, by) {
      const { block, definition } = schemaOf(schema.managed, type);
      if (!definition.import || !("id" in by)) {
        const detail = `The provider cannot import a ${type}${definition.import ? " by identity. Give its id" : ""}.`;
        return { objects: [], diagnostics: [error("Unsupported import", detail)] };
      }
      const { value, ...reply } = await configured.runReadOnly("import the object", nullValue(), async (context) =>
        withResult(block, emptyValue(block), await definition.import?.(by.id, context)),
      );
      return { ...reply, objects: value.kind === "null" ? [] : [{ type, value }] };
    },
    async list({ type, configuration, limit }) {
      const { block, definition } = schemaOf(schema.managed, type);
      // The engine leaves out an argument whose value is sensitive, and `find` is promised the required ones.
      const diagnostics = nullRequiredArguments(schemaOf(schema.lists, type).block, configuration);
      if (diagnostics.length > 0) return { objects: [], diagnostics };
      if (!configured.context) return { objects: [], diagnostics: [NOT_CONFIGURED] };
      try {
        return foundObjects(await definition.find?.(soughtObject(block, configuration), configured.context), limit);
      } catch (caught) {
        return { objects: [], diagnostics: [handlerFailure("find the object", caught)] };
      }
    },
    readData({ type, configuration }) {
      const { block, definition } = schemaOf(schema.data, type);
      return configured.runReadOnly("read the data source", plannedDataValue(block, configuration), async (context) =>
        withResult(block, configuration, await definition.read(plainObject(configuration), context)),
      );
    },
  };
}
