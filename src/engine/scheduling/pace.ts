/**
 * Fits the calls to one service to what it takes. `Ramp`, `Brake` and `Lead` decide, and this file waits and sends.
 *
 * Invariant: a call that cannot be repeated is sent once, and never beside more calls than the default width allows.
 * So only a repeatable call can meet a limit on calls at once that the default would not have met.
 */
import type { Clock } from "../../../journal/clock.js";
import { Brake } from "./brake.js";
import { Lead } from "./lead.js";
import { Ramp, type TimedCall } from "./ramp.js";
import { DEFAULT_WIDTH, type Limit } from "./slots.js";

const MOST_SENDS = 10;

export interface PacedCall<Reply> {
  /** Only calls of one kind are compared. */
  readonly kind: string;
  readonly isRepeatable: boolean;
  /** Such a call seldom reaches the service. It waits for no turn, until one of its kind has been throttled. */
  readonly isLocal?: boolean;
  /** Whether it is made by work that may be wider than the default. */
  readonly mayBeWide: boolean;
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

type Traits = Pick<PacedCall<unknown>, "isRepeatable" | "mayBeWide">;

interface SentCall extends TimedCall {
  readonly takesTurn: boolean;
  /** Whether its time tells how wide the work may be. */
  readonly isTimed: boolean;
  /** The brake's, when it was sent. */
  readonly round: number;
}

export class Pace {
  readonly #ramp = new Ramp();
  readonly #brake = new Brake();
  readonly #lead = new Lead();
  readonly #throttledKinds = new Set<string>();
  readonly #queue: { readonly call: Traits; start(): void }[] = [];
  readonly #sleepers = new Set<() => void>();
  #alarm: { readonly at: number; cancel(): void } | undefined;
  #latest = 0;
  #setBack = 0;
  #running = 0;
  #unrepeatable = 0;
  #hasBeenWide = false;
  #isStopped = false;
  #counts = { widest: 0, throttled: 0, resent: 0 };

  /** For tasks whose calls can be repeated. */
  readonly wide: Limit = { admits: (running, wake) => this.#admits(running, wake, true) };
  /** For tasks that may write. */
  readonly narrow: Limit = { admits: (running, wake) => this.#admits(running, wake, false) };

  constructor(
    private readonly clock: Clock,
    private readonly onNarrowing: (narrowing: Narrowing) => void,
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
    this.#ramp.machine.note(now - sentAt, now);
    return reply;
  }

  /** Ends a stretch of work. What has been learned stays. */
  report(mayBeWide: boolean): PaceReport {
    const report = { ...this.#counts, width: this.#widthFor(mayBeWide) };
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

  #widthFor(mayBeWide: boolean): number {
    return Math.min(mayBeWide ? this.#ramp.width : DEFAULT_WIDTH, this.#brake.width);
  }

  #admits(running: number, wake: () => void, mayBeWide: boolean): boolean {
    if (this.#isStopped) return running < DEFAULT_WIDTH;
    const now = this.#now();
    const isHeld = running >= this.#brake.width || now < this.#brake.opensAt;
    const easesAt = isHeld ? this.#brake.ease(!mayBeWide, now) : Infinity;
    let at = Infinity;
    if (running < Math.min(this.#brake.width, mayBeWide ? Infinity : DEFAULT_WIDTH))
      at = Math.max(this.#brake.opensAt, mayBeWide ? this.#ramp.nextStart(running, now) : now);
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
    const { kind, isRepeatable, mayBeWide } = call;
    const takesTurn = !call.isLocal || this.#throttledKinds.has(kind);
    if (takesTurn) await this.#turnFor(call);
    const isTimed = mayBeWide && isRepeatable;
    const sent = { kind, takesTurn, isTimed, sentAt: this.#now(), round: this.#brake.round };
    if (isTimed) this.#ramp.sent(sent);
    try {
      const reply = await call.send();
      const verdict = call.judge(reply);
      if (verdict === "answered") this.#noteAnswer(sent);
      return { reply, mayPassLater: verdict !== "answered" && this.#noteFailure(sent, verdict) };
    } finally {
      this.#ramp.forget(sent);
      if (takesTurn) this.#endTurn(call);
    }
  }

  #noteAnswer(call: SentCall): void {
    const now = this.#now();
    if (call.takesTurn) this.#brake.answered(call.round);
    if (!call.isTimed) return;
    if (call.takesTurn) this.#lead.answered(call.sentAt, now);
    const from = this.#ramp.answered(call, now);
    if (from) this.onNarrowing({ cause: "slowed", from });
  }

  /** Says whether the call may pass later. */
  #noteFailure({ kind, takesTurn, isTimed, round }: SentCall, cause: "throttled" | "failed"): boolean {
    const wasWide = this.#hasBeenWide && round === 0;
    // A service may say in any words that it has too many calls, so no failure beyond the default is believed.
    if (cause === "failed" && !(wasWide && isTimed && takesTurn)) {
      if (takesTurn) this.#brake.answered(round);
      return false;
    }
    if (cause === "throttled") {
      this.#counts.throttled++;
      this.#throttledKinds.add(kind);
    }
    const [now, others] = [this.#now(), this.#running - (takesTurn ? 1 : 0)];
    const pauseMilliseconds = this.#brake.refused(round, others, wasWide, now);
    if (wasWide) this.#lead.refused(now);
    if (pauseMilliseconds !== undefined) this.onNarrowing({ cause, from: others + 1, pauseMilliseconds });
    return !this.#brake.hasGivenUp;
  }

  #turnFor(call: Traits): Promise<void> {
    return new Promise((start) => {
      this.#queue.push({ call, start });
      this.#startQueued();
    });
  }

  #endTurn({ isRepeatable }: Traits): void {
    this.#running--;
    if (!isRepeatable) this.#unrepeatable--;
    this.#startQueued();
  }

  /** The tasks were admitted before the last refusal, so their calls are held to the present width once more. */
  #hasRoomFor({ isRepeatable, mayBeWide }: Traits): boolean {
    const { width } = this.#brake;
    // Narrow work keeps to the default by its tasks. A call that its task has given up must not block the rest.
    if (!mayBeWide && width >= DEFAULT_WIDTH) return true;
    return this.#running < Math.min(width, isRepeatable && !this.#unrepeatable ? Infinity : DEFAULT_WIDTH);
  }

  #startQueued(): void {
    for (let [first] = this.#queue; first; [first] = this.#queue) {
      const { call, start } = first;
      const now = this.#now();
      if (!this.#isStopped) {
        const opensAt = Math.max(this.#brake.opensAt, call.isRepeatable || !this.#hasBeenWide ? 0 : this.#lead.opensAt);
        const isFull = !this.#hasRoomFor(call);
        if (now < opensAt || isFull) {
          this.#wakeAt(now < opensAt ? opensAt : this.#brake.ease(!call.mayBeWide, now));
          return;
        }
      }
      this.#queue.shift();
      this.#running++;
      if (!call.isRepeatable) this.#unrepeatable++;
      this.#brake.sent(now);
      this.#lead.sent(now);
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
