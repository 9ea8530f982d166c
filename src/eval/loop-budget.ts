import { LIMITS } from "../values/limits.js";
import { pastLimit, requireWithin, spend, spentSoFar } from "../values/meter.js";
import { extentOf, type Value } from "../values/value.js";

/** A condition may let few elements reach an inner loop, so lengths count only once the loops have made this many turns. */
const FREE_TURNS = 500_000;

// These are global, since try() and templates start evaluations of their own inside a loop.
/** The product of the lengths of the loops under way. */
let repetitions = 1;
let loops = 0;
/** How many turns have been made since the outermost loop began. */
let turns = 0;

/** Holds one loop to the limits on repetitions and on what it builds. It must be ended. */
export class LoopBudget {
  readonly #outerRepetitions = repetitions;
  #spentAtTurn = 0;
  #held = 0;

  constructor(length: number) {
    if (loops++ === 0) turns = 0;
    repetitions *= length;
  }

  beginTurn(): void {
    if (++turns > FREE_TURNS && repetitions >= LIMITS.repetitions) throw pastLimit("repetitions");
    this.#spentAtTurn = spentSoFar();
  }

  /** Counts a turn's result. What was there before the turn takes no room, nor does what the turn has thrown away. */
  hold(value: Value): void {
    this.#held += Math.min(extentOf(value), spentSoFar() - this.#spentAtTurn + 1);
    requireWithin("builtSize", this.#held);
    spend(1);
  }

  end(): void {
    repetitions = this.#outerRepetitions;
    loops--;
  }
}
