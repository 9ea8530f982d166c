import { describe, it } from "vitest";
import { simulate } from "./scenario.js";

/** `npm test` plays the seeds before the first. */
const [FIRST_SEED, LAST_SEED] = [30, 199];

describe("crashes and failures lose and repeat nothing", () => {
  const seeds = Array.from({ length: LAST_SEED - FIRST_SEED + 1 }, (_, index) => FIRST_SEED + index);
  it.each(seeds)("seed %i", (seed) => simulate(seed).then(() => undefined));
});
