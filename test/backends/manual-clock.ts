import { setImmediate as nextTurn } from "node:timers/promises";
import type { Clock } from "../../journal/clock.js";

/** Time that passes only when a test says so. */
export class ManualClock implements Clock {
  #now = Date.UTC(2030, 0);
  #timers: { due: number; callback: () => void }[] = [];

  now() {
    return this.#now;
  }

  after(milliseconds: number, callback: () => void) {
    const timer = { due: this.#now + milliseconds, callback };
    this.#timers = [...this.#timers, timer].sort((a, b) => a.due - b.due);
    return () => {
      this.#timers = this.#timers.filter((other) => other !== timer);
    };
  }

  /** Fires each timer that falls due in that time, and lets the promises that it starts settle. */
  async advance(seconds: number) {
    const end = this.#now + seconds * 1000;
    for (await nextTurn(); this.#timers[0]?.due <= end; await nextTurn()) {
      const { due, callback } = this.#timers.shift();
      this.#now = Math.max(this.#now, due);
      callback();
    }
    this.#now = end;
  }

  /** As when a process is suspended: the time passes, and its timers fire only afterwards. */
  jump(seconds: number) {
    this.#now += seconds * 1000;
  }
}
