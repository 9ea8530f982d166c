import type { RecordedEvent } from "../../records/events.js";
import type { LookWay, SecondLook, Tie } from "../../state/looks.js";

/** A doubt that a look has settled. */
export interface LookDecision {
  readonly address: string;
  readonly decision: "take" | "replace" | "repeat";
  readonly way?: LookWay;
  readonly tie?: Tie;
  readonly id?: string;
}

/** Pairs each decision with the look that it follows from, since those are two events. */
export class LookDecisions {
  readonly #looks = new Map<string, SecondLook>();

  accept({ name, address, data: { look, settledBy, tainted, id } }: RecordedEvent): LookDecision | undefined {
    if (address === undefined) return undefined;
    if (look) this.#looks.set(address, look);
    if (settledBy !== "look") return undefined;
    const { way, tie } = this.#looks.get(address) ?? {};
    return { address, decision: name === "RETRY" ? "repeat" : tainted ? "replace" : "take", way, tie, id };
  }
}
