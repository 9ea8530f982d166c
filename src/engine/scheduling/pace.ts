/**
 * Fits the calls to one service to what it takes. `Ramp`, `Spacing`, `Brake` and `Lead` decide, and this file waits and sends.
 *
 * Invariant: a call that cannot be repeated is sent once.
 */
import type { Clock } from "../../../journal/clock.js";
import { Brake } from "./brake.js";
import { Lead } from "./lead.js";
import { MachineDelay } from "./machine-delay.js";
import { Ramp, type TimedCall } from "./ramp.js";
import { DEFAULT_WIDTH, type Limit } from "./slots.js";

const MOST_SENDS = 10;

/** GitHub documents this limit on requests at once, and it bounds the replies that are in memory. */
const WIDEST_READING = 100;
/** A limit is found only by meeting it, and a write that meets one is lost. */
const WIDEST_WRITING = DEFAULT_WIDTH;

/** What a walk's tasks do. Services limit the two apart, so each has its own width. */
export type Work = "reading" | "writing";

export interface PacedCall<Reply> {
  /** Only calls of one kind are compared. */
  readonly kind: string;
  readonly isRepeatable: boolean;
  /** Such a call seldom reaches the service. It waits for no turn, until one of its kind has been throttled. */
  readonly isLocal?: boolean;
  /** The work that it is part of. */
  readonly work: Work;
  /** Whether it is what that work waits for, so that its time tells how wide the work may be. */
  readonly isTimed: boolean;
  send(): Promise<Reply>;
  judge(reply: Reply): "answered" | "throttled" | "failed";
}

export type Narrowing = {
  /** "failed": a call failed in some other way, while there were more than the default. */
  readonly cause: "slowed" | "throttled" | "failed";
  readonly from: number;
  readonly pauseMilliseconds?: number;
};

/** What has happened since the last report. */
export type PaceReport = {
  /** The most tasks that ran at once. */
  readonly widest: number;
  /** The most that were allowed at the end. */
  readonly width: number;
  readonly throttled: number;
  readonly resent: number;
};

type Traits = Omit<PacedCall<unknown>, "send" | "judge">;

interface SentCall extends Traits, TimedCall {
  readonly takesTurn: boolean;
  /** The brake's, when it was sent. */
  readonly round: number;
}

export class Pace {
  readonly #machine = new MachineDelay();
  readonly #ramps: Record<Work, Ramp> = {
    reading: new Ramp(this.#machine, WIDEST_READING),
    writing: new Ramp(this.#machine, WIDEST_WRITING),
  };
  readonly #brake = new Brake();
  readonly #lead = new Lead();
  readonly #throttledKinds = new Set<string>();
  readonly #queue = new Set<{ readonly call: Traits; start(): void }>();
  readonly #sleepers = new Set<() => void>();
  #alarm: { readonly at: number; cancel(): void } | undefined;
  #latest = 0;
  #setBack = 0;
  #running = 0;
  #unrepeatable = 0;
  #tasks = 0;
  #hasBeenWide = false;
  #isStopped = false;
  #counts = { widest: 0, throttled: 0, resent: 0 };

  readonly limits: Record<Work, Limit> = { reading: this.#limitOn("reading"), writing: this.#limitOn("writing") };

  constructor(
    private readonly clock: Clock,
    private readonly onNarrowing: (narrowing: Narrowing) => void,
    /** They may all call one service. So they share the default's slots, and each has only what it earns to itself. */
    private readonly siblings: readonly Pace[],
  ) {}

  /** Gives the last reply. A repeatable call is sent again if the pace may be why it failed. */
  async send<Reply>(call: PacedCall<Reply>): Promise<Reply> {
    for (let sends = 1; ; sends++) {
      const { reply, mayPassLater } = await this.#sendOnce(call);
      if (!mayPassLater || !call.isRepeatable || sends === MOST_SENDS || this.#isStopped) return reply;
      this.#counts.resent++;
    }
  }

  /** Makes a call that never reaches the service, and so shows how busy this machine is. */
  async sendLocally<Reply>(send: () => Promise<Reply>): Promise<Reply> {
    const sentAt = this.#now();
    const reply = await send();
    const now = this.#now();
    this.#machine.note(now - sentAt, now);
    return reply;
  }

  /** Ends a stretch of work. What has been learned stays. */
  report(work: Work): PaceReport {
    const report = { ...this.#counts, width: Math.min(this.#ramps[work].width, this.#brake.width) };
    this.#counts = { widest: 0, throttled: 0, resent: 0 };
    this.#brake.rest();
    this.#sleepers.clear();
    this.#wake();
    return report;
  }

  /** From now on nothing waits for a time, and nothing is sent again. */
  stop(): void {
    this.#isStopped = true;
    this.#wake();
  }

  /** A clock that is set back must not hold calls up until it has caught up. */
  #now(): number {
    this.#setBack = Math.max(this.#setBack, this.#latest - this.clock.now());
    this.#latest = this.clock.now() + this.#setBack;
    return this.#latest;
  }

  #limitOn(work: Work): Limit {
    return {
      admits: (running, wake) => this.#admits(work, running, wake),
      count: (change) => {
        this.#tasks += change;
      },
    };
  }

  /** How many of the shared slots are not to be had. One always is, so that no sibling waits for another. */
  #heldBySiblings(work: Work): number {
    let held = 0;
    for (const other of this.siblings) {
      if (other !== this) held += Math.max(0, other.#tasks - other.#ramps[work].added);
      if (held >= DEFAULT_WIDTH) return DEFAULT_WIDTH - 1;
    }
    return held;
  }

  #admits(work: Work, running: number, wake: () => void): boolean {
    if (this.#isStopped) return running < DEFAULT_WIDTH;
    const now = this.#now();
    const isHeld = running >= this.#brake.width || now < this.#brake.opensAt;
    const easesAt = isHeld ? this.#brake.ease(work === "writing", now) : Infinity;
    const at =
      running < this.#brake.width
        ? Math.max(this.#brake.opensAt, this.#ramps[work].nextStart(running + this.#heldBySiblings(work), now))
        : Infinity;
    if (at > now) {
      this.#sleepers.add(wake);
      this.#wakeAt(Math.min(at, easesAt));
      return false;
    }
    this.#counts.widest = Math.max(this.#counts.widest, running + 1);
    this.#hasBeenWide ||= running >= DEFAULT_WIDTH;
    return true;
  }

  async #sendOnce<Reply>(call: PacedCall<Reply>): Promise<{ reply: Reply; mayPassLater: boolean }> {
    const takesTurn = !call.isLocal || this.#throttledKinds.has(call.kind);
    if (takesTurn) await this.#turnFor(call);
    const ramp = this.#ramps[call.work];
    const sent = { ...call, takesTurn, sentAt: this.#now(), round: this.#brake.round };
    if (call.isTimed) ramp.sent(sent);
    try {
      const reply = await call.send();
      const verdict = call.judge(reply);
      if (verdict === "answered") this.#noteAnswer(sent);
      return { reply, mayPassLater: verdict !== "answered" && this.#noteFailure(sent, verdict) };
    } finally {
      ramp.forget(sent);
      if (takesTurn) this.#endTurn(call);
    }
  }

  #noteAnswer(call: SentCall): void {
    const now = this.#now();
    if (call.takesTurn) this.#brake.answered(call.round);
    if (!call.isTimed) return;
    if (call.takesTurn && call.work === "reading") this.#lead.answered(call.sentAt, now);
    const from = this.#ramps[call.work].answered(call, now);
    if (from) this.onNarrowing({ cause: "slowed", from });
  }

  /** Says whether the call may pass later. */
  #noteFailure({ kind, takesTurn, isTimed, isRepeatable, round }: SentCall, cause: "throttled" | "failed"): boolean {
    const [now, others] = [this.#now(), this.#running - (takesTurn ? 1 : 0)];
    const wasWide = this.#hasBeenWide && round === 0;
    if (cause === "throttled") {
      this.#counts.throttled++;
      this.#throttledKinds.add(kind);
    } else {
      // A service may say in any words that it has had too many calls, so a failure is believed only where the default
      // would have met it too.
      const isAhead = isRepeatable && this.#hasBeenWide && this.#lead.isAhead(now);
      if (!(isTimed && takesTurn && (wasWide || isAhead))) {
        if (takesTurn) this.#brake.answered(round);
        return false;
      }
    }
    const pauseMilliseconds = this.#brake.refused(round, others, wasWide || cause === "failed", now);
    if (wasWide) this.#lead.refused(now);
    if (pauseMilliseconds !== undefined) this.onNarrowing({ cause, from: others + 1, pauseMilliseconds });
    return !this.#brake.hasGivenUp;
  }

  #turnFor(call: Traits): Promise<void> {
    return new Promise((start) => {
      this.#queue.add({ call, start });
      this.#startQueued();
    });
  }

  #endTurn({ isRepeatable }: Traits): void {
    this.#running--;
    if (!isRepeatable) this.#unrepeatable--;
    this.#startQueued();
  }

  /** The tasks were admitted before the last refusal, so their calls are held to the present width once more. */
  #hasRoomFor({ isRepeatable, work }: Traits): boolean {
    const { width } = this.#brake;
    // A look that its write has given up must not block the rest.
    if (work === "writing") return (width < DEFAULT_WIDTH ? this.#running : this.#unrepeatable) < width;
    return this.#running < width && (isRepeatable || this.#unrepeatable < DEFAULT_WIDTH);
  }

  /** When a call may start, or else when to ask again. */
  #turnAt(call: Traits, now: number): number {
    if (this.#isStopped) return now;
    const opensAt = Math.max(
      this.#brake.opensAt,
      call.isRepeatable || !this.#hasBeenWide ? now : this.#lead.opensAt,
      this.#ramps[call.work].spacingOf(call.kind).opensAt,
    );
    return now < opensAt || this.#hasRoomFor(call) ? opensAt : this.#brake.ease(call.work === "writing", now);
  }

  #startQueued(): void {
    const now = this.#now();
    for (const waiting of this.#queue) {
      const { call, start } = waiting;
      const at = this.#turnAt(call, now);
      if (at > now) {
        this.#wakeAt(at);
        continue;
      }
      this.#queue.delete(waiting);
      this.#running++;
      if (!call.isRepeatable) this.#unrepeatable++;
      this.#brake.sent(now);
      this.#lead.sent(now);
      this.#ramps[call.work].spacingOf(call.kind).sent(now);
      start();
    }
  }

  #wakeAt(at: number): void {
    if (at >= (this.#alarm?.at ?? Infinity)) return;
    this.#alarm?.cancel();
    this.#alarm = { at, cancel: this.clock.after(Math.ceil(at - this.#now()), () => this.#wake()) };
  }

  #wake(): void {
    this.#alarm?.cancel();
    this.#alarm = undefined;
    this.#startQueued();
    const sleepers = [...this.#sleepers];
    this.#sleepers.clear();
    for (const wake of sleepers) wake();
  }
}
