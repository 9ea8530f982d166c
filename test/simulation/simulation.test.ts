import { describe, expect, it } from "vitest";
import { simulate } from "./scenario.js";
import type { Sabotage } from "./storage.js";

/** Such as "4711" or "0-9999". `npm run test:slow` goes on where the default ends. */
const [first, last = first] = (process.env.SEEDS ?? "0-19").split("-").map(Number);

describe("crashes and failures lose and repeat nothing", () => {
  const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  it.each(seeds)("seed %i", (seed) => simulate(seed).then(() => undefined));
});

describe.skipIf(process.env.SEEDS)("the simulation", () => {
  it("tells the same story for the same seed", async () => {
    expect(await simulate(7)).toEqual(await simulate(7));
  });

  const noWaitForIntents: Sabotage = () => ({ durable: async () => {} });

  /** The engine sees an outcome at once, as ever, but it reaches the journal only with the end of the round. */
  const noWaitForOutcomes: Sabotage = (log, state) => {
    const record = log.record.bind(log);
    const held: Parameters<typeof record>[] = [];
    return {
      record(event, effects = []) {
        if (event.name === "round.finished") for (const late of held.splice(0)) record(...late);
        if (event.name !== "APPLIED") return record(event, effects);
        for (const effect of effects) state.apply(effect);
        held.push([event, effects]);
      },
    };
  };

  it.each([
    ["an intent", noWaitForIntents, /precedes its durable intent/],
    ["the outcome of a dependency", noWaitForOutcomes, /precedes the durable outcome/],
  ])("catches a write that does not wait for %s", async (_name, sabotage, message) => {
    const attempt = async () => {
      for (let seed = 0; seed < 10; seed++) await simulate(seed, sabotage);
    };
    await expect(attempt()).rejects.toThrow(message);
  });
});
