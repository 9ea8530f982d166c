// How many calls a service answers at once without slowing. It is told the time, and sets no timer.
import type { MachineDelay } from "./machine-delay.js";
import { DEFAULT_WIDTH } from "./slots.js";
import { Spacing } from "./spacing.js";
import { UsualTime } from "./usual-time.js";

/** A quicker call waits for a processor, and not for a network. More of those at once gain nothing. */
const SLOW_CALL_MILLISECONDS = 20;
/** A call that takes less than this many times as long as one that never leaves the machine waits for a processor. */
const WORTH_WIDENING_FACTOR = 3;

/** The latest answers are judged together, since any one may be late by chance. */
const JUDGED = 20;
/** With these shares of late calls, among those answers or among the calls under way, the width holds or is cut. */
const SHARE_TO_HOLD = 0.1;
const SHARE_TO_NARROW = 0.25;

/**
 * What each timely call adds, and so the share by which the width grows in the time of one call: at first, and after each
 * cut. Faster growth would pass a limit by more before lateness showed it.
 */
const GROWTH = [0.4, 1 / 8];
const LEAST_GROWTH = 1 / 32;
/** Lateness shows only after the width has grown further. */
const WIDTH_LEFT = 1 / 3;

export interface TimedCall {
  /** Only calls of one kind are compared. */
  readonly kind: string;
  readonly sentAt: number;
}

/** The width never goes below the default, since a few long calls would then hold up all others. `Spacing` goes lower. */
export class Ramp {
  readonly #kinds = new Map<string, { readonly usual: UsualTime; readonly spacing: Spacing }>();
  /** The calls under way, each with the width that it was sent at. */
  readonly #watched = new Map<TimedCall, number>();
  #lateness: boolean[] = [];
  /** What the timely calls have earned. */
  #earned = DEFAULT_WIDTH;
  /** What is in use. It follows one call at a time, so that a refusal is heard before many more are sent. */
  #inUse = DEFAULT_WIDTH;
  #answers = 0;
  #cuts = 0;
  #cutAt = -Infinity;
  #stepMilliseconds = 0;
  #stepAt = 0;

  constructor(
    private readonly machine: MachineDelay,
    private readonly widest: number,
  ) {}

  /** How many of the slots in use it has added to the default. */
  get added(): number {
    return this.#inUse - DEFAULT_WIDTH;
  }

  get #hasSlowed(): boolean {
    return this.#cuts > 0;
  }

  get width(): number {
    return Math.floor(this.#earned);
  }

  /** When one more may start beside so many. With `Infinity`, not before a call has ended. */
  nextStart(running: number, now: number): number {
    // A width that has lain idle is taken up step by step again.
    this.#inUse = Math.min(this.#inUse, this.width, running + DEFAULT_WIDTH);
    if (running < this.#inUse) return now;
    if (running >= this.width) return Infinity;
    if (now < this.#stepAt) return this.#stepAt;
    this.#inUse = running + 1;
    this.#stepAt = now + this.#stepMilliseconds;
    return now;
  }

  sent(call: TimedCall): void {
    this.#watched.set(call, this.#inUse);
  }

  spacingOf(kind: string): Spacing {
    return this.#kind(kind).spacing;
  }

  /** The time that a failure takes tells nothing. */
  forget(call: TimedCall): void {
    this.#watched.delete(call);
  }

  /** Gives the former width, if the service has slowed and the width has been cut. */
  answered(call: TimedCall, now: number): number | undefined {
    const { usual, spacing } = this.#kind(call.kind);
    const took = now - call.sentAt;
    usual.note(took);
    const excusedUntil = now - this.machine.greatest(now);
    const late = [...this.#watched.keys()].filter(
      ({ kind, sentAt }) => excusedUntil - sentAt > this.#kind(kind).usual.longest,
    );
    const proven = this.#watched.get(call) ?? DEFAULT_WIDTH;
    this.#watched.delete(call);
    const isLate = late.includes(call);
    spacing.answered(call.sentAt, isLate, late.findLast(({ kind }) => kind === call.kind)?.sentAt, now);
    // Quick calls, which most tasks make beside their slow one, would drown out what that one tells.
    const leastWorthwhile = Math.max(SLOW_CALL_MILLISECONDS, WORTH_WIDENING_FACTOR * this.machine.typical.value);
    if (usual.recent.value < leastWorthwhile) return undefined;
    this.#answers++;
    if (!usual.isKnown) return undefined;
    if (call.sentAt >= this.#cutAt) this.#lateness = [...this.#lateness.slice(1 - JUDGED), isLate];
    // A call that sleeps before another try may not answer for a long time, while others go on answering in time.
    const fresh = late.filter(({ sentAt }) => sentAt >= this.#cutAt);
    const lateShare = Math.max(this.#lateness.filter(Boolean).length / JUDGED, fresh.length / this.#inUse);
    if (lateShare > SHARE_TO_NARROW) return this.#narrow(fresh, now);
    // Until then, some of the first calls may be asleep after a refusal, and not yet late.
    const hasProvenDefault = this.#answers >= DEFAULT_WIDTH;
    if (hasProvenDefault && !isLate && lateShare <= (this.#hasSlowed ? 0 : SHARE_TO_HOLD)) {
      const growth = GROWTH[this.#cuts] ?? LEAST_GROWTH;
      this.#earned = Math.max(this.#earned, Math.min(this.#earned + growth, 2 * proven, this.widest));
      this.#stepMilliseconds = Math.floor(took / this.#inUse);
    }
    return undefined;
  }

  #kind(name: string) {
    const kind = this.#kinds.get(name) ?? { usual: new UsualTime(), spacing: new Spacing() };
    this.#kinds.set(name, kind);
    return kind;
  }

  #narrow(late: readonly TimedCall[], now: number): number | undefined {
    const former = this.#inUse;
    const isNews = former > DEFAULT_WIDTH || !this.#hasSlowed;
    this.#lateness = [];
    this.#cuts++;
    this.#cutAt = now;
    this.#inUse = this.#earned = Math.max(Math.floor(former * WIDTH_LEFT), DEFAULT_WIDTH);
    for (const { kind } of late) this.spacingOf(kind).begin(now);
    return isNews ? former : undefined;
  }
}
