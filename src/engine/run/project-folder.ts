import { join, resolve } from "node:path";
import { monotonicFactory } from "ulid";
import { systemClock } from "../../../journal/clock.js";
import { NO_ENCRYPTION } from "../../../journal/encryption.js";
import type { BackendHost } from "../../backends/definition.js";
import { backendFromSettings, selectBackend } from "../../backends/setup/select.js";
import { currentWorkspace } from "../../backends/workspace.js";
import { BUILT_IN_PROVIDER, type ProviderSource } from "../../config/address.js";
import { parseProviderSource } from "../../config/address-text.js";
import { loadConfiguration, loadRootModule, loadSnapshot, type RootValues } from "../../config/load.js";
import type { Configuration, ConfigurationSnapshot, Import, Module } from "../../config/module.js";
import { requiredProviders } from "../../config/provider-resolution.js";
import type { GivenValue } from "../../config/variable-sources.js";
import { Ancestry } from "../../graph/ancestry.js";
import { buildDeclarations } from "../../graph/declarations.js";
import { installedProviders, overrideWarnings } from "../../install/installed.js";
import { cacheDirectory } from "../../install/user-folders.js";
import { markedOutput } from "../../plan/object-value.js";
import { builtInProvider } from "../../providers/built-in/provider.js";
import { declaresStore, storeIn } from "../../providers/built-in/store-block.js";
import { type OnCachedSchema, pluginFactory } from "../../providers/plugin/factory.js";
import { reattachedProviders } from "../../providers/plugin/reattachment.js";
import type { ProviderFactory } from "../../providers/provider.js";
import type { StoredObject } from "../../state/object.js";
import type { State } from "../../state/state.js";
import type { Backend } from "../../store/store.js";
import { type Diagnostic, DiagnosticError, hasErrors } from "../../syntax/diagnostic.js";
import type { Trace } from "../../tracing/trace.js";
import type { Value } from "../../values/value.js";
import type { ProjectOptions, RunOptions } from "../api.js";
import { ProviderPaces } from "../connections/provider-paces.js";
import { ProviderPool } from "../connections/provider-pool.js";
import { SharedPlugins } from "../connections/shared-plugins.js";
import { tracedFactory } from "../connections/traced-provider.js";
import type { Host } from "../host.js";
import { mocksOf } from "../mocking/mocks.js";
import { DiskReads } from "../modules/disk-reads.js";
import { RunSecrets } from "../modules/run-secrets.js";
import { gatherVariables, type VariableOptions } from "../modules/variables.js";
import type { CommandContext } from "../walk/command-context.js";
import { NodeSpans } from "../walk/node-spans.js";
import { refuseEmptyFolder } from "./empty-folder.js";

/** Gets the warnings that come up along the way. */
export type Warn = (diagnostics: readonly Diagnostic[]) => void;

function loaded(
  { configuration, diagnostics }: { configuration?: Configuration; diagnostics: readonly Diagnostic[] },
  warn?: Warn,
): Configuration {
  if (!configuration || hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
  warn?.(diagnostics);
  return configuration;
}

export const configurationOf = (snapshot: ConfigurationSnapshot): Configuration => loaded(loadSnapshot(snapshot));

/** A project's folder: the way to its configuration, its backend and its providers. */
export class ProjectFolder {
  readonly host: Host;
  /** What the folders of `withBackend` share. Whoever makes those closes it. */
  readonly plugins = new SharedPlugins();

  constructor(
    readonly options: ProjectOptions,
    private readonly onCachedSchema?: OnCachedSchema,
    private readonly sharedPlugins?: SharedPlugins,
  ) {
    const directory = resolve(options.directory);
    const { environment = process.env, clock = systemClock } = options;
    const dataDirectory = resolve(directory, environment.TF_DATA_DIR || ".terraform");
    const ulid = monotonicFactory();
    this.host = {
      directory,
      dataDirectory,
      environment,
      clock,
      originalDirectory: options.originalDirectory ?? directory,
      workspace: options.workspace ?? currentWorkspace(dataDirectory, environment),
      newId: options.newId ?? (() => ulid(Math.max(1, Math.floor(clock.now())))),
    };
  }

  /** The same folder, whose plugins take their schemas from the cache if `onCachedSchema` is there to hear of it. */
  withCachedSchemas(onCachedSchema?: OnCachedSchema): ProjectFolder {
    const { directory, workspace, newId } = this.host;
    return new ProjectFolder({ ...this.options, directory, workspace, newId }, onCachedSchema);
  }

  /** The same folder with another state. */
  withBackend(backend: Backend, workspace = this.host.workspace): ProjectFolder {
    const { directory, newId } = this.host;
    return new ProjectFolder({ ...this.options, directory, workspace, newId, backend }, undefined, this.plugins);
  }

  configuration(options: VariableOptions = this.options, warn?: Warn): Configuration {
    const { directory, dataDirectory } = this.host;
    const { rootFolder, readsQueries } = this.options;
    return loaded(
      loadConfiguration(directory, { dataDirectory, variables: this.rootValues(options), rootFolder, readsQueries }),
      warn,
    );
  }

  /** The values that a module's source may use. */
  rootValues(options: VariableOptions = this.options): RootValues {
    return (root) =>
      new Map([...gatherVariables(this.host, root, options).values].map(([name, { value }]) => [name, value]));
  }

  /**
   * With no root module given, the one in the folder is asked, as far as it can be read.
   * The history must stay within reach when the configuration is gone, so there a missing block is no change.
   */
  async backend(root?: Module, isForHistory = false): Promise<Backend> {
    const backend = this.options.backend ?? (await this.#selectBackend(root, isForHistory));
    if (isForHistory) await refuseEmptyFolder(this.host, backend);
    return backend;
  }

  async providers(
    required: ReadonlyMap<ProviderSource, readonly string[]>,
    { warn, trace, signal, hasStore }: { warn?: Warn; trace?: Trace; signal?: AbortSignal; hasStore?: boolean } = {},
  ): Promise<ProviderPool> {
    const { directory, environment } = this.host;
    const own = new Map(
      Object.entries(this.options.providers ?? {}).map(([name, factory]) => [parseProviderSource(name), factory]),
    );
    const reattached = reattachedProviders(environment);
    const installed = await installedProviders({
      ...this.host,
      required: new Map([...required].filter(([source]) => !own.has(source) && !reattached.has(source))),
    });
    warn?.(overrideWarnings(installed));
    const factories = new Map<ProviderSource, ProviderFactory>([...own].filter(([source]) => required.has(source)));
    for (const [source, { version, executable }] of installed) {
      const schemaCache = join(cacheDirectory(environment), "schemas");
      const create = (): ProviderFactory =>
        pluginFactory({
          source,
          version,
          executable,
          directory,
          environment,
          onLog: this.options.onProviderLog,
          cacheDirectory: schemaCache,
          onCachedSchema: this.onCachedSchema,
        });
      factories.set(source, this.sharedPlugins?.factoryFor(executable, create) ?? create());
    }
    for (const [source, reattachment] of reattached) {
      if (!required.has(source) || own.has(source)) continue;
      const { onProviderLog: onLog } = this.options;
      factories.set(source, pluginFactory({ source, version: "0.0.0", reattachment, directory, environment, onLog }));
    }
    if (required.has(BUILT_IN_PROVIDER)) {
      factories.set(
        BUILT_IN_PROVIDER,
        builtInProvider({ readRemoteState: (...where) => this.#remoteOutputs(...where), hasStore }),
      );
    }
    if (trace) for (const [source, factory] of factories) factories.set(source, tracedFactory(factory, source, trace));
    return new ProviderPool(factories, signal);
  }

  /** Runs `use` with the providers that a configuration and a state need, and ends them afterwards. */
  async withContext<Result>(
    inputs: {
      configuration: Configuration;
      variables: Map<string, GivenValue>;
      options: RunOptions;
      state?: State;
      warn?: Warn;
      trace?: Trace;
      toGenerate?: readonly Import[];
    },
    use: (context: CommandContext) => Promise<Result>,
  ): Promise<Result> {
    const { configuration, variables, options, state, trace } = inputs;
    const stored = storedProviders(state);
    const providers = await this.providers(neededProviders(configuration, state), {
      warn: inputs.warn,
      trace,
      signal: options.signal,
      hasStore: usesStore(configuration, state),
    });
    const paces = options.parallelism === "auto" ? new ProviderPaces(this.host.clock, options.signal) : undefined;
    try {
      const schemas = await providers.schemas();
      const declarations = buildDeclarations(configuration.root, schemas, stored, inputs.toGenerate);
      const sources = { configuration, variables, declarations, schemas };
      const secrets = new RunSecrets(sources, state?.objects.values());
      const onProvisionerOutput: RunOptions["onProvisionerOutput"] = (address, type, line) =>
        options.onProvisionerOutput?.(address, type, secrets.mask(line));
      const context = {
        ...this.host,
        ...sources,
        options: { ...options, onProvisionerOutput },
        providers,
        intercept: this.options.intercept,
        mocks: mocksOf({ ...this.host, configuration, schemas, providers }),
        paces,
        ancestry: new Ancestry(declarations),
        secrets,
        nodeSpans: trace && new NodeSpans(trace, () => secrets.publicCode()),
        diskReads: new DiskReads(this.host),
      };
      return await use(context).catch((caught: unknown) => {
        // A subclass of DiagnosticError is thrown on as it is, since its catcher goes by its class.
        const isPlain = caught instanceof DiagnosticError && caught.constructor === DiagnosticError;
        throw isPlain ? new DiagnosticError(caught.diagnostics.map((it) => secrets.conceal(it))) : caught;
      });
    } finally {
      paces?.stop();
      await providers.close();
    }
  }

  async #selectBackend(root: Module | undefined, isForHistory: boolean): Promise<Backend> {
    const module = root ?? loadRootModule(this.host.directory);
    const block = module?.backend;
    return selectBackend({ ...this.backendHost, block, isBlockUnknown: isForHistory ? !block : !module });
  }

  get backendHost(): BackendHost {
    return { ...this.host, encryption: this.options.encryption ?? NO_ENCRYPTION };
  }

  async #remoteOutputs(type: string, settings: Value, workspace: string): Promise<Map<string, Value> | undefined> {
    const state = await (await backendFromSettings(type, settings, this.backendHost)).readState(workspace);
    return state && new Map([...state.outputs].map(([name, output]) => [name, markedOutput(output)]));
  }
}

/** A data source with no block is simply dropped, so it needs no provider. */
function storedProviders(state: State | undefined): Set<StoredObject["provider"]> {
  const objects = [...(state?.objects.values() ?? []), ...(state?.doubts.values() ?? [])];
  return new Set(objects.filter(({ address }) => address.mode === "managed").map(({ provider }) => provider));
}

/** Whether any terraform_data has a `store` block, in the configuration or still in the state. */
function usesStore({ root }: Configuration, state: State | undefined): boolean {
  const holdsOne = ({ address, attributes }: StoredObject): boolean =>
    address.type === "terraform_data" && Boolean(storeIn(attributes));
  return declaresStore(root) || [...(state?.objects.values() ?? [])].some(holdsOne);
}

export function neededProviders(
  configuration: Configuration | undefined,
  state: State | undefined,
): Map<ProviderSource, readonly string[]> {
  const required = new Map<ProviderSource, readonly string[]>(configuration && requiredProviders(configuration.root));
  for (const { source } of storedProviders(state)) if (!required.has(source)) required.set(source, []);
  return required;
}
