import { error } from "../syntax/diagnostic.js";
import { type ApplyReply, type ApplyRequest, type Batching, type Provider, ProviderLost } from "./provider.js";
import { describeThrown } from "./thrown.js";

interface Waiting {
  readonly request: ApplyRequest;
  resolve(reply: ApplyReply): void;
  reject(reason: ProviderLost): void;
}

/** Sets a timer, and gives the function that cancels it. */
type After = (milliseconds: number, callback: () => void) => () => void;

/** Gathers the apply calls of one type into batches. */
export class Batcher {
  /** How many batches have been sent. */
  sent = 0;
  readonly #items: Waiting[] = [];
  #cancelTimer?: () => void;

  constructor(
    private readonly batching: Batching,
    private readonly after: After,
  ) {}

  get size(): number {
    return this.batching.size;
  }

  apply(request: ApplyRequest): Promise<ApplyReply> {
    return new Promise((resolve, reject) => {
      this.#items.push({ request, resolve, reject });
      if (this.#items.length >= this.size) this.#flush();
      else this.#cancelTimer ??= this.after(this.batching.waitMilliseconds, () => this.#flush());
    });
  }

  #flush(): void {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    this.sent++;
    void send(this.batching, this.#items.splice(0));
  }
}

/** Gives the one batcher of each type that a configured provider takes in batches. */
export function batchersOf(provider: Provider, after: After): (type: string) => Batcher | undefined {
  const batchers = new Map<string, Batcher | undefined>();
  return (type) => {
    if (!batchers.has(type)) {
      const batching = provider.batching?.(type);
      batchers.set(type, batching && new Batcher(batching, after));
    }
    return batchers.get(type);
  };
}

async function send(batching: Batching, items: readonly Waiting[]): Promise<void> {
  try {
    const replies = await batching.apply(items.map(({ request }) => request));
    if (replies.length !== items.length) throw new Error(`it gave ${replies.length} results`);
    for (const [index, reply] of replies.entries()) items[index]?.resolve(reply);
  } catch (caught) {
    const cause = describeThrown(caught);
    const detail = `A batch of ${items.length} operations failed as a whole, so any of them may have happened: ${cause}`;
    const lost = caught instanceof ProviderLost ? caught : new ProviderLost([error("A batch failed", detail)], true);
    for (const { reject } of items) reject(lost);
  }
}
