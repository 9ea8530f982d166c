import type { ProviderSource } from "../../config/address.js";
import type { Schemas } from "../../plan/object-value.js";
import type { Provider, ProviderFactory } from "../../providers/provider.js";
import { fail } from "../../syntax/diagnostic.js";
import { interruptible } from "./interruptible-provider.js";
import type { ProviderInstance } from "./provider-instance.js";

/** Starts and ends the provider processes of one command. */
export class ProviderPool {
  readonly #running = new Set<Promise<Provider>>();
  /** An instance that nothing has configured yet. The first configuration takes it over. */
  readonly #spare = new Map<ProviderSource, Promise<Provider>>();
  readonly #latest = new Map<ProviderSource, Promise<Provider>>();
  onStart?: (source: ProviderSource, process: NonNullable<Provider["process"]>) => void;

  constructor(
    readonly factories: ReadonlyMap<ProviderSource, ProviderFactory>,
    /** Ends the wait for each call that changes nothing. */
    private readonly signal?: AbortSignal,
  ) {}

  get versions(): Record<ProviderSource, string> {
    return Object.fromEntries([...this.factories].map(([source, { version }]) => [source, version]));
  }

  async schemas(): Promise<Schemas> {
    const load = async ([source, factory]: [ProviderSource, ProviderFactory]) =>
      [source, await factory.schema()] as const;
    return new Map(await Promise.all([...this.factories].map(load)));
  }

  /** An instance for validation and functions, which need no configuration. */
  unconfigured(source: ProviderSource): Promise<Provider> {
    const running = this.#latest.get(source);
    if (running) return running;
    const started = this.#start(source);
    this.#spare.set(source, started);
    return started;
  }

  /** An instance that is the caller's to configure. */
  async claim(instance: ProviderInstance): Promise<Provider> {
    const { source } = instance.configuration;
    const provider = await (this.#takeSpare(source) ?? this.#start(source));
    if (provider.process) this.onStart?.(source, provider.process);
    return provider;
  }

  /** Asks every instance to cancel the calls under way. */
  async interrupt(): Promise<void> {
    await Promise.allSettled([...this.#running].map(async (provider) => (await provider).stop()));
  }

  /** Ends the configured instances. A provider decides some things once, when configured, so each walk has its own. */
  async endClaimed(): Promise<void> {
    const spare = new Set(this.#spare.values());
    for (const [source, provider] of this.#latest) if (!spare.has(provider)) this.#latest.delete(source);
    const ending = [...this.#running].filter((provider) => !spare.has(provider));
    for (const provider of ending) this.#running.delete(provider);
    await Promise.allSettled(ending.map(async (provider) => (await provider).shutDown()));
  }

  async close(): Promise<void> {
    this.#spare.clear();
    await Promise.all([this.endClaimed(), ...[...this.factories.values()].map((factory) => factory.release?.())]);
  }

  #start(source: ProviderSource): Promise<Provider> {
    const factory =
      this.factories.get(source) ?? fail("Provider is not installed", `Run "cairn init" to install ${source}.`);
    const { signal } = this;
    const started = factory.start().then((provider) => (signal ? interruptible(provider, signal) : provider));
    this.#running.add(started);
    this.#latest.set(source, started);
    return started;
  }

  #takeSpare(source: ProviderSource): Promise<Provider> | undefined {
    const spare = this.#spare.get(source);
    this.#spare.delete(source);
    return spare;
  }
}
