import { describe, expect, it } from "vitest";
import { WAYS } from "./looks/design.js";
import { simulateLooks } from "./looks/scenario.js";
import { type Settling, SharedWorld } from "./looks/world.js";
import { seeded } from "./random.js";

/** Such as "4711" or "0-9999". `npm run test:slow` goes on where the default ends. */
const [first, last = first] = (process.env.SEEDS ?? "0-26").split("-").map(Number);

const played = new Map<number, Promise<Settling[]>>();
const settlingsOf = (seed: number) => played.get(seed) ?? played.set(seed, simulateLooks(seed)).get(seed);

describe("creates that are cut off among strangers take nothing of theirs, and repeat nothing", () => {
  const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  it.each(seeds)("seed %i", (seed) => settlingsOf(seed).then(() => undefined));

  it.skipIf(seeds.length < 27)("most are settled with no person, and each way settles some", async () => {
    const all: Settling[] = [];
    for (const seed of seeds) all.push(...(await settlingsOf(seed)));
    const alone = all.filter(({ by }) => by !== "a person");
    expect(alone.length / all.length).toBeGreaterThan(0.75);
    expect(WAYS.filter((way) => !alone.some((it) => it.way === way))).toEqual([]);
    const taking = WAYS.filter((way) => alone.some((it) => it.way === way && it.by === "taking"));
    expect(taking).toEqual(
      expect.arrayContaining(["identity", "import_id", "read", "unique_find", "import_ids", "list"]),
    );
  });
});

it("a first look that hangs holds up a create for seconds only", () => {
  const world = new SharedWorld(seeded(0), {
    blocks: [{ label: "a", way: "list", count: 1, zone: 1, size: 1 }],
    traits: {},
  });
  return world.play(async () => {
    const start = world.clock.now();
    const result = await world.run("apply", (project) => project.apply(), { scripted: { read: ["timedOut"] } });
    expect(result.status).toBe("succeeded");
    expect(Math.floor((world.clock.now() - start) / 10_000)).toBe(1);
  });
});
