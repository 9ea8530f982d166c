import { Socket } from "node:net";
import { type Clock, repeat } from "../../../../journal/clock.js";
import { type Patience, reportMovement } from "../../remote/patience.js";

/** `writeQueueSize` is undocumented, but nothing else shows how far a large write has come. Node's own time-out reads it. */
type Queueing = Socket & { readonly _handle?: { readonly writeQueueSize?: number } | null };

const SAMPLE_MILLISECONDS = 500;

/** The sockets of one pool or session. The driver tells nothing of a query's progress, so it is read from them. */
export class Sockets {
  readonly #samples = new Map<Queueing, number>();
  #movements = 0;

  constructor(
    private readonly patience: Patience,
    private readonly clock: Clock,
  ) {}

  readonly open = (): Socket => {
    const socket = new Socket();
    this.#samples.set(socket, 0);
    return socket.once("close", () => this.#samples.delete(socket));
  };

  /** A query may be waiting for its turn, so movement on any of the sockets counts. */
  watch<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.patience.watch((signal) => {
      let seen = this.#sample();
      const look = (): void => {
        if (seen !== this.#sample()) reportMovement(signal);
        seen = this.#movements;
      };
      const stopLooking = repeat(this.clock, SAMPLE_MILLISECONDS, look, { isBackground: true });
      signal.addEventListener("abort", () => {
        stopLooking();
        this.destroy();
      });
      return work().finally(stopLooking);
    });
  }

  destroy(): void {
    for (const socket of this.#samples.keys()) socket.destroy();
  }

  #sample(): number {
    for (const [socket, last] of this.#samples) {
      const sample = socket.bytesRead + (socket._handle?.writeQueueSize ?? 0);
      if (sample !== last) this.#movements++;
      this.#samples.set(socket, sample);
    }
    return this.#movements;
  }
}
