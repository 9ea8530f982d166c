import type { Clock } from "../../../journal/clock.js";
import type { Provider } from "../../providers/provider.js";
import { runEvent } from "../../records/events.js";
import type { RunLog } from "../../store/store.js";
import { Pace } from "../scheduling/pace.js";
import { DEFAULT_WIDTH } from "../scheduling/slots.js";
import { pacedProvider } from "./paced-provider.js";
import { formatProviderInstance, type ProviderInstance } from "./provider-instance.js";

/** What `-parallelism=auto` has learned of each provider configuration. It lasts through the walks of one command. */
export class ProviderPaces {
  log?: Pick<RunLog, "record">;
  readonly #paces = new Map<string, Pace>();

  constructor(
    private readonly clock: Clock,
    private readonly signal: AbortSignal | undefined,
  ) {
    signal?.addEventListener("abort", this.stop);
  }

  of(instance: ProviderInstance): Pace {
    const provider = formatProviderInstance(instance);
    let pace = this.#paces.get(provider);
    if (!pace) {
      pace = new Pace(this.clock, (it) => this.log?.record(runEvent("parallelism.narrowed", { provider, ...it })));
      this.#paces.set(provider, pace);
    }
    return pace;
  }

  paced(instance: ProviderInstance, provider: Provider, mayBeWide: boolean): Provider {
    return pacedProvider(provider, this.of(instance), mayBeWide, this.signal);
  }

  /** At the end of a walk, records each configuration that was not treated as the default would have treated it. */
  report(mayBeWide: boolean): void {
    for (const [provider, pace] of this.#paces) {
      const report = pace.report(mayBeWide);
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
