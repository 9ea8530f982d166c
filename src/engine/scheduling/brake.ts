// What a service's refusals allow: how many calls at once, and how soon. It is told the time, and sets no timer.
import { DEFAULT_WIDTH } from "./slots.js";

/** The pause doubles while no call gets through. Seven outlast a quota that is counted by the minute. */
const FIRST_PAUSE_MILLISECONDS = 500;
const MOST_PAUSES = 7;
/** After a pause, calls start this far apart until one has got through. */
const TRIAL_GAP_MILLISECONDS = 250;

const WIDTH_LEFT = 0.75;
/** Where one call at a time is still too many, calls start at least this far apart. */
const LEAST_GAP_MILLISECONDS = 50;

/** How long calls must queue, with none refused, before one more is tried. A try that is refused lengthens it. */
const FIRST_PATIENCE_MILLISECONDS = 1000;
const PATIENCE_FACTOR = 4;
/** A try that is refused costs a read nothing, and fails a write. */
const WRITE_PATIENCE_FACTOR = 30;

export class Brake {
  /** Once a call has been refused, it is never more than the default again. */
  width = Infinity;
  /** Counts the times that it has braked. Calls that were sent before the last time bring no news. */
  round = 0;
  #gap = 0;
  /** How many pauses there have been since a call got through. */
  #pauses = 0;
  #pausedUntil = 0;
  #lastStart = -Infinity;
  /** Whether the refusals of the last round show how many calls the service takes. */
  #isMeasuring = false;
  #patience = FIRST_PATIENCE_MILLISECONDS;
  #queuedSince: number | undefined;
  #hasEased = false;

  /** Waiting has not helped. Refusals are then final and quick, until a call gets through. */
  get hasGivenUp(): boolean {
    return this.#pauses > MOST_PAUSES;
  }

  /** No call starts before this. */
  get opensAt(): number {
    if (this.hasGivenUp) return 0;
    const gap = Math.max(this.#gap, this.#pauses ? TRIAL_GAP_MILLISECONDS : 0);
    return Math.max(this.#pausedUntil, this.#lastStart + gap);
  }

  sent(now: number): void {
    this.#lastStart = now;
  }

  answered(round: number): void {
    if (round === this.round) this.#pauses = 0;
  }

  /**
   * `others` is how many calls are still under way. `wasWide` says that going beyond the default may be all that is
   * wrong, so the width stays at that. Gives the pause, if this refusal starts one.
   */
  refused(round: number, others: number, wasWide: boolean, now: number): number | undefined {
    const pause = round === this.round && !this.hasGivenUp ? this.#startRound(wasWide, now) : undefined;
    // The calls that remain after the last refusal are those that the service has taken.
    if (this.#isMeasuring && round === this.round - 1) this.width = Math.max(1, Math.min(this.width, others));
    return pause;
  }

  /** Hears that a call queues. Allows a little more once that has lasted, and gives the time to ask again. */
  ease(isWriting: boolean, now: number): number {
    if (this.width >= DEFAULT_WIDTH) return Infinity;
    if (now < this.#pausedUntil) return this.#pausedUntil;
    const patience = this.#patience * (isWriting ? WRITE_PATIENCE_FACTOR : 1);
    this.#queuedSince ??= now;
    if (now < this.#queuedSince + patience) return this.#queuedSince + patience;
    if (this.#gap) this.#gap = this.#gap > LEAST_GAP_MILLISECONDS ? Math.floor(this.#gap * WIDTH_LEFT) : 0;
    else this.width++;
    this.#hasEased = true;
    this.#queuedSince = now;
    return now + patience;
  }

  /** Time in which nothing is sent proves nothing. */
  rest(): void {
    this.#queuedSince = undefined;
  }

  #startRound(wasWide: boolean, now: number): number | undefined {
    this.width = Math.min(this.width, DEFAULT_WIDTH);
    this.#isMeasuring = this.#pauses === 0 && !wasWide;
    if (this.#isMeasuring) {
      if (this.width === 1) this.#gap = Math.max(2 * this.#gap, LEAST_GAP_MILLISECONDS);
      this.width = Math.max(1, Math.floor(this.width * WIDTH_LEFT));
      if (this.#hasEased) this.#patience *= PATIENCE_FACTOR;
    }
    this.#hasEased = false;
    this.#queuedSince = undefined;
    this.round++;
    const pause = FIRST_PAUSE_MILLISECONDS * 2 ** this.#pauses++;
    if (this.hasGivenUp) return undefined;
    this.#pausedUntil = now + pause;
    return pause;
  }
}
