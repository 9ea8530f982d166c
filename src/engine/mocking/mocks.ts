import type { InstanceAddress, ModuleAddress, ProviderAddress, ProviderSource, Target } from "../../config/address.js";
import { formatInstance, formatModule, formatTarget, typeNameOf } from "../../config/address-text.js";
import type { Configuration, MockProvider, MockValues, Override } from "../../config/module.js";
import { providerBlockAt } from "../../config/provider-resolution.js";
import { evaluate } from "../../eval/evaluate.js";
import { builtInFunctions } from "../../eval/functions/library.js";
import { constantScope, type Scope } from "../../eval/scope.js";
import type { Schemas } from "../../plan/object-value.js";
import type { Provider } from "../../providers/provider.js";
import { fail } from "../../syntax/diagnostic.js";
import { objectValue } from "../../values/construct.js";
import { aType } from "../../values/type-text.js";
import type { Value } from "../../values/value.js";
import type { Host } from "../host.js";
import { type MockedProvider, mockedProvider } from "./mocked-provider.js";

interface MockSources extends Host {
  readonly configuration: Configuration;
  readonly schemas: Schemas;
  readonly providers: { unconfigured(source: ProviderSource): Promise<Provider> };
}

type ByTarget = ReadonlyMap<string, Override>;

/** Of two for one target, the first wins. */
const byTarget = (overrides: readonly Override[]): ByTarget =>
  new Map(overrides.toReversed().map((override) => [formatTarget(override.target), override]));

/** Undefined unless the configuration is that of a test, and has a mock provider or an override. */
export function mocksOf(sources: MockSources): Mocks | undefined {
  const { root, overrides = [] } = sources.configuration;
  const hasAny = overrides.length > 0 || [...root.module.providers.values()].some(({ mock }) => mock);
  return hasAny ? new Mocks(sources) : undefined;
}

/** What a test puts in the place of providers, objects and modules, through the walks of one command. */
export class Mocks {
  readonly #overrides: ByTarget;
  readonly #ofProviders = new Map<MockProvider, ByTarget>();
  /** Each block is evaluated once, so that a plan and its apply agree even on a `uuid()`. */
  readonly #values = new Map<MockValues, Value>();
  readonly #seed: string;
  readonly #scope: Scope;

  constructor(private readonly sources: MockSources) {
    const { configuration, directory, environment, clock } = sources;
    const { overrides = [], root } = configuration;
    this.#overrides = byTarget(overrides);
    for (const { mock } of root.module.providers.values())
      if (mock) this.#ofProviders.set(mock, byTarget([...overrides, ...mock.overrides]));
    this.#seed = sources.newId();
    const host = { directory, home: environment.HOME, now: () => clock.now(), pure: false };
    this.#scope = constantScope(builtInFunctions(host));
  }

  /** Finds the mistakes in the values of all blocks, also of those that no object turns out to use. */
  evaluateAll(): void {
    const ofProviders = [...this.#ofProviders.keys()].flatMap((mock) => [...mock.defaults.values(), ...mock.overrides]);
    for (const block of [...this.#overrides.values(), ...ofProviders]) this.#evaluated(block);
  }

  /**
   * What answers in a provider's place, if that is mocked or the instance that it `serves` is overridden.
   * An override for one instance comes before any for its whole block.
   */
  providerFor(address: ProviderAddress, serves?: InstanceAddress): MockedProvider | undefined {
    const { configuration, schemas, providers } = this.sources;
    const mock = providerBlockAt(configuration.root, address)?.mock;
    const overrides = (mock && this.#ofProviders.get(mock)) ?? this.#overrides;
    const override = serves && firstOf(overrides, [serves, { ...serves, key: undefined }].map(targetOf));
    const block = override ?? (serves && mock?.defaults.get(typeNameOf(serves)));
    const schema = schemas.get(address.source);
    if ((!mock && !override) || !schema) return undefined;
    return mockedProvider({
      schema,
      real: () => providers.unconfigured(address.source),
      block,
      isOverride: override !== undefined,
      place: () => ({
        seed: this.#seed + (serves ? formatInstance(serves) : ""),
        given: block && this.#valuesOf(block),
      }),
    });
  }

  /** The object of outputs that is given for a module instance, if that or its whole call is overridden. */
  outputsOf(module: ModuleAddress): Value | undefined {
    const override = this.#overrideOf(module);
    return override && this.#valuesOf(override);
  }

  /** Whether a module that has one instance lies in an overridden one, or is that one. */
  hides(path: readonly string[]): boolean {
    const module = path.map((name) => ({ name }));
    return module.some((_, depth) => this.#overrides.has(formatModule(module.slice(0, depth + 1))));
  }

  #overrideOf(module: ModuleAddress): Override | undefined {
    const call = module.map((step, depth) => (depth === module.length - 1 ? { name: step.name } : step));
    return firstOf(this.#overrides, [{ module }, { module: call }]);
  }

  #evaluated(block: MockValues): Value {
    const value = this.#values.get(block) ?? (block.values ? evaluate(block.values, this.#scope) : objectValue([]));
    this.#values.set(block, value);
    return value;
  }

  #valuesOf(block: MockValues): Value {
    const value = this.#evaluated(block);
    if (value.kind !== "object") {
      const found = value.kind === "null" ? "null" : aType(value.type);
      fail("Invalid mock values", `An object such as { id = "a" } is needed here, not ${found}.`, block.values?.range);
    }
    return value;
  }
}

const targetOf = (address: InstanceAddress): Target => ({ module: address.module, resource: address });

const firstOf = (overrides: ByTarget, targets: readonly Target[]): Override | undefined =>
  overrides.size ? targets.map((target) => overrides.get(formatTarget(target))).find(Boolean) : undefined;
