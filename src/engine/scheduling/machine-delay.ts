import { RecentMean } from "./recent-mean.js";

/** Even an idle machine delays a call by about this much now and then. */
const LEAST_MILLISECONDS = 25;
const HALF_LIFE_MILLISECONDS = 1000;

/** How long calls wait for this machine, as those show that never leave it. That time is no fault of a service. */
export class MachineDelay {
  readonly typical = new RecentMean();
  #peak = 0;
  #peakAt = 0;

  note(milliseconds: number, now: number): void {
    this.typical.note(milliseconds);
    this.#peak = Math.max(this.#fadedPeak(now), milliseconds);
    this.#peakAt = now;
  }

  /** A call that leaves the machine may be held up on its way out, and again on its way back. */
  greatest(now: number): number {
    return LEAST_MILLISECONDS + 2 * this.#fadedPeak(now);
  }

  #fadedPeak(now: number): number {
    return this.#peak / 2 ** (Math.max(0, now - this.#peakAt) / HALF_LIFE_MILLISECONDS);
  }
}
