import type { NewEvent } from "../../../journal/event.js";
import type { RecordedEvent } from "../../records/events.js";
import { counted } from "../render/style.js";
import { formatSeconds } from "./step-text.js";

/** How far a plan has come. Planning a create prints nothing, so a large plan would otherwise look hung. */
export class PlanCount {
  #started?: number;
  /** A minimal refresh tells of a node in each pass, and once more through the journal. */
  readonly #planned = new Set<string>();

  accept(event: RecordedEvent): void {
    if (event.name === "walk.started") {
      this.#started = event.data.phase === "plan" ? event.time : undefined;
      this.#planned.clear();
    } else this.count(event);
  }

  count({ name, node }: Pick<NewEvent, "name" | "node">): void {
    if (name === "PLAN" && node !== undefined) this.#planned.add(node);
  }

  end(): void {
    this.#started = undefined;
  }

  /** Undefined unless a plan has been under way for at least this long. */
  describe(now: number, leastMilliseconds: number): string | undefined {
    if (this.#started === undefined || now - this.#started < leastMilliseconds) return undefined;
    const elapsed = formatSeconds(Math.floor((now - this.#started) / 1000));
    return `Still planning... [${counted(this.#planned.size, "object")} so far, ${elapsed} elapsed]`;
  }
}
