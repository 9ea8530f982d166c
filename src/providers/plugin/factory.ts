import { DiagnosticError } from "../../syntax/diagnostic.js";
import type { ProviderFactory } from "../provider.js";
import {
  openConnection,
  type PluginConnection,
  type PluginConnectionOptions,
  type ReattachOptions,
  reattach,
} from "./connection.js";
import { schemaCache } from "./schema-cache.js";
import { indexSchema, type SchemaIndex, schemaIndex } from "./schema-index.js";
import { decodeSchema, type PluginSchema, readingSchemaOf } from "./wire-schema.js";

/** Hears that a schema came from the cache. `isConfirmed` starts the plugin to ask whether that is still its schema. */
export type OnCachedSchema = (isConfirmed: () => Promise<boolean>) => void;

export type PluginOptions = (PluginConnectionOptions | ReattachOptions) & {
  readonly version: string;
  /** Where schemas are kept between runs. */
  readonly cacheDirectory?: string;
  /** Without this the cache is only written: a schema may depend on anything, so only the plugin knows it for sure. */
  readonly onCachedSchema?: OnCachedSchema;
};

/** A provider that is a plugin binary. No process starts until one is needed. */
export function pluginFactory(options: PluginOptions): ProviderFactory {
  let loading: Promise<PluginSchema> | undefined;
  /** The process that was started along with the schema's loading, until it is handed out. */
  let spare: Promise<PluginConnection> | undefined;
  const validated = new Set<string>();

  const open = (): Promise<PluginConnection> =>
    "reattachment" in options ? reattach(options) : openConnection(options);

  async function load(): Promise<PluginSchema> {
    const { source, cacheDirectory, environment, onCachedSchema } = options;
    const cache =
      cacheDirectory && "executable" in options
        ? schemaCache(cacheDirectory, options.executable, environment)
        : undefined;
    const ask = async (connection: PluginConnection): Promise<SchemaIndex> => {
      const replies = await connection.fetchSchema();
      const index = readingSchemaOf(source, () => indexSchema(replies));
      cache?.write(index);
      return index;
    };
    // A large plugin takes long to start, and does that while the cache is read and the graph is built.
    const starting = open();
    // Whoever takes the process hears if it did not start.
    starting.catch(() => {});
    spare = starting;
    const cached = onCachedSchema && cache?.read();
    // The cache helps only with a plugin that works without being asked for its schema.
    if (cached?.capabilities?.schemaOptional) {
      onCachedSchema?.(() => confirms(cached, ask));
      return decodeSchema(source, cached);
    }
    return decodeSchema(source, await ask(await starting));
  }

  async function confirms(
    cached: SchemaIndex,
    ask: (connection: PluginConnection) => Promise<SchemaIndex>,
  ): Promise<boolean> {
    try {
      const connection = await open();
      const current = await ask(connection).finally(() => connection.close());
      return Buffer.compare(schemaIndex.encode(current), schemaIndex.encode(cached)) === 0;
    } catch (caught) {
      if (caught instanceof DiagnosticError) return false;
      throw caught;
    }
  }

  function schema(): Promise<PluginSchema> {
    loading ??= load().catch(async (caught) => {
      await closeSpare();
      loading = undefined;
      throw caught;
    });
    return loading;
  }

  function takeSpare(): Promise<PluginConnection> | undefined {
    const taken = spare;
    spare = undefined;
    return taken;
  }

  async function closeSpare(): Promise<void> {
    await (await takeSpare()?.catch(() => undefined))?.close();
  }

  /** Some plugins work only once they have been asked for their schema. */
  async function another({ schemaOptional }: PluginSchema): Promise<PluginConnection> {
    const connection = await open();
    try {
      if (!schemaOptional) await connection.fetchSchema();
      return connection;
    } catch (caught) {
      await connection.close();
      throw caught;
    }
  }

  return {
    version: options.version,
    schema,
    async start() {
      const [known, { PluginClient }] = await Promise.all([schema(), import("./client.js")]);
      const connection = await (takeSpare() ?? another(known));
      if (!options.source.endsWith("/hashicorp/archive")) return new PluginClient(connection, known, validated);
      const { ArchiveClient } = await import("./archive-client.js");
      return new ArchiveClient(options.directory, connection, known, validated);
    },
    async release() {
      await loading?.catch(() => {});
      await closeSpare();
    },
  };
}
