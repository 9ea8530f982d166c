// How many repeatable calls a service answers at once without slowing. It is told the time, and sets no timer.
import { MachineDelay } from "./machine-delay.js";
import { DEFAULT_WIDTH } from "./slots.js";
import { UsualTime } from "./usual-time.js";

/** GitHub documents this limit on requests at once, and it bounds the replies that are in memory. */
const WIDEST = 100;
/** A quicker call waits for a processor, and not for a network. More of those at once gain nothing. */
const WORTH_WIDENING_MILLISECONDS = 20;
/** On a busy machine, so does a call that takes less than this many times as long as one that never leaves it. */
const WORTH_WIDENING_FACTOR = 3;

/** The latest answers are judged together, since any one may be late by chance. */
const JUDGED = 20;
/** With these shares of late calls, among those answers or among the calls under way, the width holds or is cut. */
const SHARE_TO_HOLD = 0.1;
const SHARE_TO_NARROW = 0.25;

/** What each timely call adds: at first enough to double the width in the time of one call, and less after each cut. */
const GROWTH = [2, 1 / 8];
const LEAST_GROWTH = 1 / 32;
/** After a cut, what each answer takes away while another call is overdue. */
const RETREAT = 1 / 16;
/** Lateness shows only after the width has doubled once or twice more. */
const WIDTH_LEFT = 1 / 3;

export interface TimedCall {
  /** Only calls of one kind are compared. */
  readonly kind: string;
  readonly sentAt: number;
}

/** It never goes below the default, since calls may be slow for reasons that fewer of them would not mend. */
export class Ramp {
  readonly machine = new MachineDelay();
  readonly #usual = new Map<string, UsualTime>();
  /** The calls under way that tell of the present width, each with the width that it was sent at. */
  readonly #watched = new Map<TimedCall, number>();
  #lateness: boolean[] = [];
  /** What the timely calls have earned. */
  #earned = DEFAULT_WIDTH;
  /** What is in use. It follows one call at a time, so that a refusal is heard before many more are sent. */
  #inUse = DEFAULT_WIDTH;
  #cuts = 0;
  #stepMilliseconds = 0;
  #stepAt = 0;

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

  /** The time that a failure takes tells nothing. */
  forget(call: TimedCall): void {
    this.#watched.delete(call);
  }

  /** Gives the former width, if the service has slowed and the width has been cut. */
  answered(call: TimedCall, now: number): number | undefined {
    const usual = this.#usual.get(call.kind) ?? new UsualTime();
    this.#usual.set(call.kind, usual);
    const took = now - call.sentAt;
    usual.note(took);
    const proven = this.#watched.get(call);
    this.#watched.delete(call);
    // Quick calls, which most tasks make beside their slow one, would drown out what that one tells.
    const leastWorthwhile = Math.max(WORTH_WIDENING_MILLISECONDS, WORTH_WIDENING_FACTOR * this.machine.typical.value);
    if (!proven || !usual.isKnown || usual.recent.value < leastWorthwhile) return undefined;
    const excusedUntil = now - this.machine.greatest(now);
    const isLate = excusedUntil - call.sentAt > usual.longest;
    this.#lateness = [...this.#lateness.slice(1 - JUDGED), isLate];
    const overdueShare = this.#overdueShare(excusedUntil);
    const lateShare = Math.max(this.#lateness.filter(Boolean).length / JUDGED, overdueShare);
    if (lateShare > SHARE_TO_NARROW && this.#inUse > DEFAULT_WIDTH) return this.#narrow();
    if (lateShare > (this.#cuts ? 0 : SHARE_TO_HOLD)) {
      // Just above a limit, the same few calls would lose each try and sleep ever longer. This makes room for them.
      if (this.#cuts && overdueShare) this.#earned = Math.max(this.#earned - RETREAT, DEFAULT_WIDTH);
    } else if (!isLate) {
      const growth = GROWTH[this.#cuts] ?? LEAST_GROWTH;
      this.#earned = Math.max(this.#earned, Math.min(this.#earned + growth, 2 * proven, WIDEST));
      this.#stepMilliseconds = Math.floor(took / this.#inUse);
    }
    return undefined;
  }

  /** A call that sleeps before another try may not answer for a long time, while others go on answering in time. */
  #overdueShare(now: number): number {
    let overdue = 0;
    for (const { kind, sentAt } of this.#watched.keys())
      if (now - sentAt > (this.#usual.get(kind)?.longest ?? Infinity)) overdue++;
    return overdue / this.#inUse;
  }

  #narrow(): number {
    const former = this.#inUse;
    this.#watched.clear();
    this.#lateness = [];
    this.#inUse = this.#earned = Math.max(Math.floor(former * WIDTH_LEFT), DEFAULT_WIDTH);
    this.#cuts++;
    return former;
  }
}
