import type { Clock } from "../../../journal/clock.js";
import type { ProviderSource } from "../../config/address.js";
import type { Provider } from "../../providers/provider.js";
import { runEvent } from "../../records/events.js";
import type { RunLog } from "../../store/store.js";
import { Pace, type Work } from "../scheduling/pace.js";
import { DEFAULT_WIDTH, type Limit } from "../scheduling/slots.js";
import { pacedProvider } from "./paced-provider.js";
import { formatProviderInstance, type ProviderInstance } from "./provider-instance.js";

const workOf = (onlyReads: boolean): Work => (onlyReads ? "reading" : "writing");

/** What `-parallelism=auto` has learned of each provider configuration. It lasts through the walks of one command. */
export class ProviderPaces {
  log?: Pick<RunLog, "record">;
  readonly #paces = new Map<string, Pace>();
  readonly #bySource = new Map<ProviderSource, Pace[]>();

  constructor(
    private readonly clock: Clock,
    private readonly signal: AbortSignal | undefined,
  ) {
    signal?.addEventListener("abort", this.stop);
  }

  #of(instance: ProviderInstance): Pace {
    const provider = formatProviderInstance(instance);
    let pace = this.#paces.get(provider);
    if (!pace) {
      const { source } = instance.configuration;
      const siblings = this.#bySource.get(source) ?? [];
      this.#bySource.set(source, siblings);
      pace = new Pace(
        this.clock,
        (it) => this.log?.record(runEvent("parallelism.narrowed", { provider, ...it })),
        siblings,
      );
      siblings.push(pace);
      this.#paces.set(provider, pace);
    }
    return pace;
  }

  limitOn(instance: ProviderInstance, onlyReads: boolean): Limit {
    return this.#of(instance).limits[workOf(onlyReads)];
  }

  paced(instance: ProviderInstance, provider: Provider, onlyReads: boolean): Provider {
    return pacedProvider(provider, this.#of(instance), workOf(onlyReads), this.signal);
  }

  /** At the end of a walk, records each configuration that was not treated as the default would have treated it. */
  report(onlyReads: boolean): void {
    for (const [provider, pace] of this.#paces) {
      const report = pace.report(workOf(onlyReads));
      const { widest, width, throttled } = report;
      if (widest > DEFAULT_WIDTH || (widest > 0 && width < DEFAULT_WIDTH) || throttled > 0)
        this.log?.record(runEvent("parallelism.reached", { provider, ...report }));
    }
  }

  readonly stop = (): void => {
    this.signal?.removeEventListener("abort", this.stop);
    for (const pace of this.#paces.values()) pace.stop();
  };
}
