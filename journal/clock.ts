/** Time, injected so that a run can be simulated. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls back later; with 0, on the next turn of the event loop. The result cancels that. */
  after(milliseconds: number, callback: () => void): () => void;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMEOUT_MILLISECONDS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(milliseconds, callback) {
    if (milliseconds === 0) {
      const immediate = setImmediate(callback);
      return () => clearImmediate(immediate);
    }
    const timeout = setTimeout(callback, Math.min(milliseconds, LONGEST_TIMEOUT_MILLISECONDS));
    return () => clearTimeout(timeout);
  },
};
