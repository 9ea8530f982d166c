import type { InstanceAddress } from "../../config/address.js";
import type { Batcher } from "../../providers/batch.js";
import type { Provider } from "../../providers/provider.js";
import { fail } from "../../syntax/diagnostic.js";
import type { Value } from "../../values/value.js";
import type { Mocks } from "../mocking/mocks.js";
import { formatProviderInstance, type ProviderInstance } from "./provider-instance.js";

/** A configured provider. */
export interface ProviderConnection {
  readonly provider: Provider;
  /** What it was configured with. */
  readonly settings: Value;
  batcherOf(type: string): Batcher | undefined;
  /** The block whose pending change keeps its configuration unknown. Nothing may be read through it meanwhile. */
  readonly waitsFor?: string;
  /** Where no plan can ever know its configuration: the provider as it was last configured, which reads in its place. */
  readonly readerFor?: (serves: InstanceAddress) => Provider;
  /** Puts a new process in the place of this one, which has died. However often it is called, it starts one. */
  restart(): Promise<void>;
}

export interface ConnectionRequest extends ProviderInstance {
  /** The resource instance that the calls will be about. */
  readonly serves: InstanceAddress;
}

/** Gives a wrapper of the configured provider for the calls about one resource instance, if it has one. */
export type Interceptor = (request: ConnectionRequest, configured: Provider) => Provider | undefined;

export const mockedConnection = (provider: Provider, settings: Value): ProviderConnection => ({
  provider,
  settings,
  batcherOf: () => undefined,
  restart: async () => {},
});

export function missingProvider(id: string): never {
  const detail = `Objects in the state were made with ${id}, and the configuration no longer has it. Put that provider block back until they are destroyed.`;
  return fail("Provider configuration is missing", detail);
}

/** The providers that one walk has configured. Every call about a resource instance finds its provider here. */
export class Connections {
  readonly #open = new Map<string, ProviderConnection>();

  constructor(
    private readonly mocks?: Mocks,
    private readonly intercept?: Interceptor,
  ) {}

  /** The names of the configured instances, which are those of their nodes too. */
  get names(): Iterable<string> {
    return this.#open.keys();
  }

  add(instance: ProviderInstance, connection: ProviderConnection): void {
    this.#open.set(formatProviderInstance(instance), connection);
  }

  settingsOf(instance: ProviderInstance): Value | undefined {
    return this.#open.get(formatProviderInstance(instance))?.settings;
  }

  /** Undefined until the provider is configured. */
  find(request: ConnectionRequest): ProviderConnection | undefined {
    const connection = this.#open.get(formatProviderInstance(request));
    if (!connection) return undefined;
    const mocked = this.mocks?.providerFor(request.configuration, request.serves);
    // An overridden object need not wait for its provider's settings.
    if (mocked) return mockedConnection(mocked, connection.settings);
    const provider = this.intercept?.(request, connection.provider);
    return provider ? { ...connection, provider, batcherOf: () => undefined } : connection;
  }

  get(request: ConnectionRequest): ProviderConnection {
    return this.find(request) ?? missingProvider(formatProviderInstance(request));
  }
}
