import { describe, expect, it } from "vitest";
import type { Doubt } from "../../src/index.js";
import { WAYS } from "./looks/design.js";
import { simulateLooks } from "./looks/scenario.js";
import { simulateTree } from "./module-trees.js";
import { simulate } from "./scenario.js";
import type { Sabotage } from "./storage.js";

/** `npm test` plays the seeds before the first. */
const [FIRST_SEED, LAST_SEED] = [20, 199];

describe("crashes and failures lose and repeat nothing", () => {
  const seeds = Array.from({ length: LAST_SEED - FIRST_SEED + 1 }, (_, index) => FIRST_SEED + index);
  it.each(seeds)("seed %i", (seed) => simulate(seed).then(() => undefined));
});

describe("creates that are cut off among strangers take nothing of theirs, and repeat nothing", () => {
  const seeds = Array.from({ length: 270 }, (_, index) => 27 + index);
  it.each(seeds)("seed %i", (seed) => simulateLooks(seed).then(() => undefined));
});

describe("the instances of nested modules run apart and in order", () => {
  it.each(Array.from({ length: 92 }, (_, index) => 8 + index))("seed %i", (seed) => simulateTree(seed));
});

describe("the simulation of looks", () => {
  /** The journal keeps something else of each intent than the engine gave it. */
  const altering =
    (alter: (doubt: Doubt) => Partial<Doubt>): Sabotage =>
    (log) => {
      const record = log.record.bind(log);
      const altered = (it) => (it.kind === "doubt" ? { ...it, doubt: { ...it.doubt, ...alter(it.doubt) } } : it);
      return { record: (event, effects = []) => record(event, effects.map(altered)) };
    };

  it.each([
    [
      "forgets what was there before",
      altering(({ firstLook }) => ({ firstLook: { ...firstLook, seen: [] } })),
      /a stranger's/,
    ],
    ["repeats every create", altering(() => ({ repeatable: true })), /orphaned|with no trouble/],
    ["forgets a lost secret", altering(() => ({ awaitedSecrets: [] })), /has lost its secret/],
  ])("catches an engine that %s", async (_name, sabotage, message) => {
    const attempt = async () => {
      for (let round = 0; round < 40; round++)
        await simulateLooks(round * WAYS.length + WAYS.indexOf("list"), sabotage);
    };
    await expect(attempt()).rejects.toThrow(message);
  });
});
