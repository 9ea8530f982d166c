import { type Clock, repeat } from "../../../journal/clock.js";
import { storeWaits } from "../../system/waits.js";

/** The silence after which a store is given up. With the calls that a run makes on its way out, it ends in 3 minutes. */
const PATIENCE_SECONDS = 100;
/** Each call gets this long even when the allowance is used up, since the store may be back. */
const LEAST_SECONDS = 5;
const NOTICE_SECONDS = 10;

export class Silence extends Error {}

interface Call {
  /** The silence that earlier calls had already sat out when this one began. */
  readonly spentBefore: number;
  quietSeconds: number;
  readonly controller: AbortController;
}

const calls = new WeakMap<object, Call>();

/** Says that bytes of the call with this signal have travelled. */
export function reportMovement(signal: object): void {
  const call = calls.get(signal);
  if (call) call.quietSeconds = 0;
}

/** Gives up on the calls to one store once nothing of theirs moves. Calls that fail one after another share one allowance. */
export class Patience {
  readonly #calls = new Set<Call>();
  #spentSeconds = 0;
  #lastFailure = 0;
  #secondsUnsaid = 0;
  #stopTicking: (() => void) | undefined;

  constructor(
    private readonly store: string,
    private readonly clock: Clock,
  ) {}

  /** Rejects with a `Silence`, and aborts the signal, if it gives up. */
  async watch<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const call = { spentBefore: this.#spentSeconds, quietSeconds: 0, controller: new AbortController() };
    const { signal } = call.controller;
    calls.set(signal, call);
    this.#calls.add(call);
    // Seconds are counted and not read from the clock, so that a busy or suspended process does not blame the store.
    this.#stopTicking ??= repeat(this.clock, 1000, () => this.#tick());
    try {
      const result = await new Promise<Result>((resolve, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason));
        work(signal).then(resolve, reject);
      });
      // One answer soon after a failure does not show that the rest will be answered.
      if (this.clock.now() - this.#lastFailure > PATIENCE_SECONDS * 1000) this.#spentSeconds = 0;
      return result;
    } catch (caught) {
      if (call.quietSeconds >= LEAST_SECONDS) {
        this.#spentSeconds = this.#silenceOf(call);
        this.#lastFailure = this.clock.now();
      }
      throw caught;
    } finally {
      this.#calls.delete(call);
      if (this.#calls.size === 0) {
        this.#stopTicking?.();
        this.#stopTicking = undefined;
      }
    }
  }

  #silenceOf({ spentBefore, quietSeconds }: Call): number {
    return Math.max(this.#spentSeconds, Math.min(spentBefore, this.#spentSeconds) + quietSeconds);
  }

  #tick(): void {
    let seconds = 0;
    for (const call of this.#calls) {
      if (++call.quietSeconds < LEAST_SECONDS) continue;
      const silence = this.#silenceOf(call);
      if (silence < PATIENCE_SECONDS) seconds = Math.max(seconds, silence);
      else call.controller.abort(new Silence(`it has not answered for ${PATIENCE_SECONDS} seconds`));
    }
    if (++this.#secondsUnsaid < NOTICE_SECONDS || seconds < NOTICE_SECONDS) return;
    this.#secondsUnsaid = 0;
    storeWaits.publish({ store: this.store, seconds, limitSeconds: PATIENCE_SECONDS });
  }
}
