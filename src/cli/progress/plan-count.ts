import { isTransition, type RecordedEvent } from "../../records/events.js";
import { formatSeconds } from "./step-text.js";

/** How far a plan has come. Planning a create prints nothing, so a large plan would otherwise look hung. */
export class PlanCount {
  #started?: number;
  #planned = 0;

  accept(event: RecordedEvent): void {
    if (event.name === "walk.started") {
      this.#started = event.data.phase === "plan" ? event.time : undefined;
      this.#planned = 0;
    } else if (isTransition(event) && event.name === "PLAN") this.#planned++;
  }

  end(): void {
    this.#started = undefined;
  }

  /** Undefined unless a plan has been under way for at least this long. */
  describe(now: number, leastMilliseconds: number): string | undefined {
    if (this.#started === undefined || now - this.#started < leastMilliseconds) return undefined;
    const elapsed = formatSeconds(Math.floor((now - this.#started) / 1000));
    return `Still planning... [${this.#planned} object${this.#planned === 1 ? "" : "s"} so far, ${elapsed} elapsed]`;
  }
}
