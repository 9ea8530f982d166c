import { expect, test } from "vitest";
import { namesResource } from "../../src/audit/addresses.js";
import { why } from "../../src/audit/why/why.js";
import { createStyle } from "../../src/cli/render/style.js";
import { renderExplanation } from "../../src/cli/render/why.js";
import { formatInstance } from "../../src/config/address-text.js";
import { withHistory } from "../../src/history/history.js";
import { randomHistory } from "../simulation/edits.js";
import { ALL_MISHAPS, inWorld, randomTrouble } from "../simulation/operator.js";
import { seeded } from "../simulation/random.js";
import type { World } from "../simulation/world.js";

/** The simulated provider invents no difference and the journal is whole, so these would be chains that were lost. */
const NO_ANSWER = /undefined|by itself|does not reach back|no argument differs/;

const askAboutEverything = ({ project, state }: World) =>
  withHistory(project, (history) => {
    const doubted = new Set([...state.doubts.values()].map(({ address }) => formatInstance(address)));
    for (const address of history.journal.addresses("").filter(namesResource)) {
      const texts = why(history, address).map((it) => renderExplanation(it, createStyle(false)));
      expect(texts.join("\n")).not.toMatch(NO_ANSWER);
      // A simulated crash leaves this process alive, so its run still passes for running.
      const saysDoubt = texts.some((text) => /^.* is (in doubt|being \w+)\n/.test(text));
      expect(saysDoubt, `${address}\n${texts.join("\n")}`).toBe(doubted.has(address));
    }
  });

const seeds = Array.from({ length: Number(process.env.WHY_SEEDS ?? 8) }, (_, seed) => seed);

test.each(seeds)("why finds a cause for each change, and knows what is in doubt, under faults: seed %i", (seed) => {
  const random = seeded(seed);
  return inWorld(random, async (world, operator) => {
    for (const design of randomHistory(random, 2)) {
      world.configure(design);
      await operator.tryAnything({ cascade: true }, randomTrouble(random, ALL_MISHAPS, 3), false);
      await askAboutEverything(world);
      await operator.apply({ cascade: true });
      await askAboutEverything(world);
    }
  });
});
