import fc from "fast-check";
import { expect, it } from "vitest";
import { inOrder, teardownOrder, waitsOfRuns } from "../../src/engine/testing/order.js";

const file = fc
  .array(
    fc.record({ stateKey: fc.constantFrom("", "a", "b", "c"), isParallel: fc.boolean(), read: fc.option(fc.nat()) }),
    { maxLength: 8 },
  )
  .map((runs) =>
    runs.map(({ read, ...run }, place) => ({
      ...run,
      name: `r${place}`,
      reads: read === null || place === 0 ? [] : [`r${read % place}`],
    })),
  );

/** When each key began and ended, under a schedule of fast-check's choosing. */
async function spansOf(waits, width, scheduler) {
  const spans = new Map();
  let time = 0;
  let running = 0;
  const work = async (key) => {
    const began = time++;
    expect(++running).toBeLessThanOrEqual(width);
    await scheduler.schedule(Promise.resolve());
    running--;
    spans.set(key, { began, ended: time++ });
  };
  await scheduler.waitFor(inOrder(waits, width, work));
  return spans;
}

it("overlaps no two runs that share a state or read each other, and destroys no state before one that read it", () =>
  fc.assert(
    fc.asyncProperty(file, fc.constantFrom(1, 2, 10), fc.scheduler(), async (runs, width, scheduler) => {
      const waits = waitsOfRuns(runs);
      const ran = await spansOf(new Map(waits.entries()), width, scheduler);
      const destroyed = await spansOf(teardownOrder(runs, waits), width, scheduler);
      const last = (key) => runs.findLastIndex(({ stateKey }) => stateKey === key);
      for (const [place, run] of runs.entries()) {
        for (const [earlier, other] of runs.slice(0, place).entries()) {
          const isTied =
            !run.isParallel || !other.isParallel || run.stateKey === other.stateKey || run.reads.includes(other.name);
          if (!isTied) expect(waits[place]).not.toContain(earlier);
          else expect(ran.get(earlier).ended).toBeLessThan(ran.get(place).began);
          if (isTied && last(run.stateKey) > last(other.stateKey))
            expect(destroyed.get(run.stateKey).ended).toBeLessThan(destroyed.get(other.stateKey).began);
        }
      }
    }),
    { seed: 17, numRuns: 100 },
  ));
