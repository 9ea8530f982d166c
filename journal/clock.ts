/** Time, injected so that a run can be simulated. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls back later; with 0, on the next turn of the event loop. The result cancels that. */
  after(milliseconds: number, callback: () => void, options?: TimerOptions): () => void;
}

export interface TimerOptions {
  /** Lets the process end while the timer waits, as it must for a heartbeat that renews itself for ever. */
  readonly isBackground?: boolean;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMEOUT_MILLISECONDS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(milliseconds, callback, options) {
    if (milliseconds === 0) {
      const immediate = setImmediate(callback);
      return () => clearImmediate(immediate);
    }
    const timeout = setTimeout(callback, Math.min(milliseconds, LONGEST_TIMEOUT_MILLISECONDS));
    if (options?.isBackground) timeout.unref();
    return () => clearTimeout(timeout);
  },
};

/** Resolves after that time, or as soon as the signal is aborted. */
export function sleep(clock: Clock, milliseconds: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel();
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = clock.after(milliseconds, wake);
    signal?.addEventListener("abort", wake);
  });
}

/** Calls back again and again, with this pause before each call. The result ends that, also from inside the callback. */
export function repeat(clock: Clock, milliseconds: number, callback: () => void, options?: TimerOptions): () => void {
  const tick = (): void => {
    cancel = clock.after(milliseconds, tick, options);
    callback();
  };
  let cancel = clock.after(milliseconds, tick, options);
  return () => cancel();
}
