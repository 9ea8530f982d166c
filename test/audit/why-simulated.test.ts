import { expect, test } from "vitest";
import { namesResource } from "../../src/audit/addresses.js";
import type { Reason } from "../../src/audit/why/reason.js";
import { why } from "../../src/audit/why/why.js";
import { createStyle } from "../../src/cli/render/style.js";
import { renderExplanation } from "../../src/cli/render/why.js";
import { formatInstance } from "../../src/config/address-text.js";
import { withHistory } from "../../src/history/history.js";
import { CAUSES, type Situation } from "../simulation/causes.js";
import { randomDesign } from "../simulation/design.js";
import { randomHistory } from "../simulation/edits.js";
import { ALL_MISHAPS, CLEAN_MISHAPS, inWorld, mustSucceed, randomTrouble } from "../simulation/operator.js";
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

/** The id of the block whose address a text begins with. */
const blockIn = (text: string) => /^\S*\bsim_\w+\.(b\d+)/.exec(text)?.[1];

/** Where `why` cuts a chain short, since it has told the rest or would tell too much. */
const isAbridged = ({ text, notes = [] }: Reason) =>
  /\(see above\)$|^and (more of the kind|\d+ more)/.test(text) || notes.some((note) => note.includes("further back"));

/** The end of a chain in the words of `CAUSES`. Any other end keeps its own words, and so equals no cause. */
function causeIn({ text, source }: Reason, block: string): string {
  if (text === "it was edited") {
    const added = source.lines.filter(({ edit }) => edit === "added").map((line) => line.text.trim());
    return `edit of ${block}: ${added.join("; ").replace(" + var.level", "")}`;
  }
  return text
    .replace(/^var\.level changed/, "var.level")
    .replace(/^it had been changed outside cairn/, `drift of ${block}`)
    .replace(/^its object had been deleted outside cairn$/, `loss of ${block}`)
    .replace(/^-replace asked for it$/, `-replace of ${block}`)
    .replace(/^\S+ was added to the configuration$/, `addition of ${block}`)
    .replace(/^\S+ was taken out of the configuration$/, `removal of ${block}`);
}

/** The ends of all the chains. Each is about the last block that its chain has named. */
function rootCauses(reason: Reason, blockAbove?: string): string[] {
  const block = blockIn(reason.text) ?? blockAbove;
  if (reason.because.length > 0) return reason.because.flatMap((next) => rootCauses(next, block));
  return isAbridged(reason) ? [] : [causeIn(reason, block)];
}

/** Where a fault has cut an apply in two, the chain of a write in the second half may end at the cut. */
const ENDS_AT_A_CUT = [
  /^Error: Mishap$/,
  /stopped before (the outcome was recorded|its turn)$/,
  /^it was left over from a replacement that had not finished$/,
  /^it is in the configuration, and was not in the state$/,
];

/** The stored form of each object, by its address. */
const objectsIn = ({ state }: World) => new Map([...state.objects].map(([key, { attributes }]) => [key, attributes]));

/** The managed objects that differ from how they were, or that were written back to it. */
function writtenSince(world: World, before: Map<string, string>): string[] {
  const now = objectsIn(world);
  const names = new Set(world.cloud.writes.splice(0).map((write) => write.split(" ")[1]));
  return [...new Map([...before, ...now])].flatMap(([address, attributes]) => {
    const isWritten = before.get(address) !== now.get(address) || names.has(JSON.parse(attributes).name);
    return isWritten && !address.includes("data.") ? address : [];
  });
}

/** Brings about each cause in turn, so that all the earlier ones are in the journal to be blamed by mistake. */
function playCauses(seed: number): Promise<string[]> {
  const random = seeded(seed);
  return inWorld(random, async (world, operator) => {
    const design = randomDesign(random);
    for (const block of design.blocks) block.readsLevel = random.chance(50);
    const situation: Situation = { world, design, settings: { cascade: true, variables: { level: 1 } } };
    world.configure(design);
    mustSucceed(await operator.apply(situation.settings));
    world.cloud.writes.length = 0;

    const explained = [];
    for (const [kind, bringAbout] of Object.entries(CAUSES)) {
      const before = objectsIn(world);
      const cause = bringAbout(situation);
      if (cause === undefined) continue;
      world.configure(design);
      const trouble = random.chance(50) ? randomTrouble(random, CLEAN_MISHAPS, 2) : undefined;
      const wasCutShort = (await operator.apply(situation.settings, trouble))?.status !== "succeeded";
      if (wasCutShort) mustSucceed(await operator.apply(situation.settings));
      situation.settings = { ...situation.settings, replace: [] };
      await withHistory(world.project, (history) => {
        for (const address of writtenSince(world, before)) {
          const [latest] = why(history, address);
          const text = renderExplanation(latest, createStyle(false));
          const named = [...new Set(rootCauses(latest.reason))];
          const faults = wasCutShort ? named.filter((it) => ENDS_AT_A_CUT.some((end) => end.test(it))) : [];
          const others = named.filter((it) => !faults.includes(it));
          expect(others, `${cause}\n${text}\n`).toEqual(faults.length > 0 && others.length === 0 ? [] : [cause]);
          expect(latest.reason.text).not.toMatch(/the run ended before that/);
          expect(text).not.toMatch(/is in doubt|waits until that is settled/);
          if (!wasCutShort) explained.push(kind);
        }
      });
    }
    return explained;
  });
}

test("why names the cause of each write, and no other", async () => {
  const explained = new Set<string>();
  for (const seed of seeds) for (const kind of await playCauses(seed)) explained.add(kind);
  expect([...explained].sort()).toEqual(Object.keys(CAUSES).sort());
});
