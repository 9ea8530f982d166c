import { describe, it } from "vitest";
import { simulateLooks } from "./looks/scenario.js";
import { simulate } from "./scenario.js";

/** `npm test` plays the seeds before the first. */
const [FIRST_SEED, LAST_SEED] = [24, 199];

describe("crashes and failures lose and repeat nothing", () => {
  const seeds = Array.from({ length: LAST_SEED - FIRST_SEED + 1 }, (_, index) => FIRST_SEED + index);
  it.each(seeds)("seed %i", (seed) => simulate(seed).then(() => undefined));
});

describe("creates that are cut off among strangers take nothing of theirs, and repeat nothing", () => {
  const seeds = Array.from({ length: 270 }, (_, index) => 36 + index);
  it.each(seeds)("seed %i", (seed) => simulateLooks(seed).then(() => undefined));
});
