import { RecentMean } from "./recent-mean.js";
import { DEFAULT_WIDTH } from "./slots.js";

/** Quotas are counted by the minute or less, and token buckets fill about as quickly. */
const LONGEST_REST_MILLISECONDS = 60_000;

/**
 * How far a service's calls are ahead of where the default width would have them. They may have used up an allowance
 * that the default would have left, so a call that cannot be repeated must not count on one.
 */
export class Lead {
  /** When the default width would have finished the calls so far. */
  #evenAt = 0;
  /** How far apart the default width would start such calls. */
  readonly #gap = new RecentMean();
  #lastStart = -Infinity;
  #restUntil = 0;

  /** No call that cannot be repeated starts before this. */
  get opensAt(): number {
    return Math.max(this.#restUntil, Math.min(this.#evenAt, this.#lastStart + this.#gap.value));
  }

  isAhead(now: number): boolean {
    return now < this.#evenAt;
  }

  sent(now: number): void {
    this.#lastStart = now;
  }

  answered(sentAt: number, now: number): void {
    const share = (now - sentAt) / DEFAULT_WIDTH;
    this.#evenAt = Math.max(this.#evenAt, sentAt) + share;
    this.#gap.note(share);
  }

  /** The allowance is gone, so the time that was gained is given back. */
  refused(now: number): void {
    this.#restUntil = Math.min(this.#evenAt, now + LONGEST_REST_MILLISECONDS);
  }
}
