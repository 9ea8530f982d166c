// What the simulation has found, each as the smallest story that shows it.
import { describe, expect, it } from "vitest";
import type { Block, Design } from "./design.js";
import type { Block as Twins, Way } from "./looks/design.js";
import { SharedWorld } from "./looks/world.js";
import { inWorld, type Operator } from "./operator.js";
import { seeded } from "./random.js";
import type { Trouble } from "./stage.js";
import type { World } from "./world.js";

const block = (id: string, details: Partial<Block> = {}): Block => ({
  ...{ id, type: "sim_thing", labels: [id], inModule: false, behindGateway: false, createBeforeDestroy: false },
  ...{ generation: 0, setting: 0, needs: [], uses: [], dependsOn: [], ...details },
});

const design = (...blocks: Block[]): Design => ({ blocks, module: { labels: ["m"] }, blocksMade: 0 });

/** The command is killed as this call leaves, or once it has had its effect. */
const killedBefore = (call: number) => ({ afterCalls: call, crashAtStep: 1 });
const killedAfter = (call: number) => ({ afterCalls: call, crashAtWrite: 1 });

/** Tells a story from an applied design on, and then destroys what is left. */
function story(name: string, first: Design, tell: (world: World, operator: Operator) => Promise<unknown>) {
  it(name, () =>
    inWorld(seeded(0), async (world, operator) => {
      world.configure(first);
      await operator.apply({});
      await tell(world, operator);
      expect((await operator.apply({ mode: "destroy" })).status).toBe("succeeded");
      expect([...world.cloud.refusals, ...world.cloud.things.keys()]).toEqual([]);
      await world.audit();
    }),
  );
}

story("offers no resume of a plan that could not be stored", design(block("a")), async (world, operator) => {
  for (let write = 1; write < 5; write++) {
    world.configure(design(block("a", { setting: write })));
    await operator.apply({}, { diskFull: { from: write, until: write } });
    expect((await operator.resume()).status).toBe("succeeded");
  }
});

story("holds a create in doubt whose object was in doubt before", design(block("a")), async (world, operator) => {
  world.configure(design(block("a", { generation: 1 })));
  await operator.apply({}, killedAfter(1));
  await operator.resume(killedAfter(1));
  expect((await operator.resume({}, false)).status).toBe("in_doubt");
  expect(world.cloud.writes).toEqual(["create a/0", "delete a/0", "create a/0"]);
});

story(
  "keeps the order of objects whose dependency has moved in a run that was killed",
  design(block("a"), block("b", { needs: ["a"] }), block("c", { needs: ["b"] })),
  async (world, operator) => {
    world.configure(design(block("a", { labels: ["a", "renamed"] })));
    await operator.apply({}, killedBefore(1));
    expect(world.state.objects.get("sim_thing.b").dependencies).toContain("sim_thing.renamed");
  },
);

for (const [a, b] of ["ab", "ba"]) {
  story(
    `deletes an old ${b} that uses ${a} before ${a}, which uses the new ${b}`,
    design(block(a), block(b, { needs: [a], createBeforeDestroy: true })),
    async (world, operator) => {
      world.configure(design(block(b, { createBeforeDestroy: true }), block(a, { uses: [b] })));
      await operator.apply({}, killedBefore(3));
      expect(world.state.objects.size).toBe(3);
    },
  );
}

story("does not reverse the dependency of a create in doubt", design(block("a")), async (world, operator) => {
  world.configure(design(block("a"), block("b", { needs: ["a"] })));
  await operator.apply({}, killedAfter(1));
  world.configure(design(block("b"), block("a", { needs: ["b"] })));
  expect((await operator.apply({}, {}, false)).status).toBe("in_doubt");
  expect(world.state.objects.get("sim_thing.a").dependencies).toEqual([]);
});

story(
  "remembers what an update in doubt was to use, although the dependency was the other way round",
  design(block("a", { createBeforeDestroy: true }), block("b", { createBeforeDestroy: true, uses: ["a"] })),
  async (world, operator) => {
    const [a, b] = ["a", "b"].map((id) => block(id, { createBeforeDestroy: true }));
    world.configure(design(b, { ...a, uses: ["b"] }));
    await operator.apply({}, killedAfter(2));
    expect(world.state.objects.get("sim_thing.a").dependencies).toEqual(["sim_thing.b"]);
    world.configure(design(b, a));
  },
);

const vacant = block("vacant", { repeat: { count: 0 }, needs: ["a"] });
story(
  "lets a user go first although a block with no instance would make it wait for a replacement",
  design(
    block("a"),
    vacant,
    block("used", { needs: ["a"], createBeforeDestroy: true }),
    block("user", { needs: ["vacant"], uses: ["used"] }),
  ),
  async (world, operator) => {
    world.configure(design(block("a", { generation: 1 }), vacant, block("user", { needs: ["vacant"] })));
    expect((await operator.apply({})).status).toBe("succeeded");
  },
);

describe("a create that is repeated", () => {
  /** Tells a story of one block, and then sees that a plain apply leaves just its objects. */
  function ofBlock(
    name: string,
    way: Way,
    count: number,
    tell: (block: Twins, apply, world: SharedWorld) => Promise<void>,
  ) {
    it(`${name}: ${way}`, () => {
      const twins = { label: "a", way, count, zone: 1, size: 1, tags: { team: "a" } };
      const world = new SharedWorld(seeded(0), { blocks: [twins], traits: { [way]: { tagsAtOnce: true } } });
      const apply = (trouble?: Trouble) => {
        world.configure();
        return world.run("apply", (project, options) => project.apply({ ...options, parallelism: 10 }), trouble);
      };
      return world.play(async () => {
        await tell(twins, apply, world);
        expect((await apply()).status).toBe("succeeded");
        expect([world.state.objects.size, world.estate.items.size]).toEqual([twins.count, twins.count]);
        await world.audit();
      });
    });
  }

  ofBlock("stays in doubt if the repetition is refused", "keyed", 1, async (_block, apply, world) => {
    await apply(killedAfter(1));
    expect((await apply({ scripted: { write: ["refused"] } })).status).toBe("failed");
    expect([...world.state.doubts.keys()]).toEqual(["sim_keyed.a[0]"]);
  });

  for (const way of ["keyed_find", "put"] as const) {
    ofBlock("is made anew if it was not there and has been edited", way, 1, async (twins, apply) => {
      await apply(killedBefore(1));
      twins.size++;
    });

    ofBlock("is forgotten if it was not there and is no longer wanted", way, 1, async (twins, apply) => {
      await apply(killedBefore(1));
      twins.count--;
    });
  }

  ofBlock("keeps its object from a twin that made none", "keyed_find", 2, async (_twins, apply, { state, estate }) => {
    await apply(killedBefore(2));
    // Only the request of the second has reached the cloud.
    const { idempotencyKey, planned } = state.doubts.get("sim_keyed_find.a[1]");
    estate.keys.set(idempotencyKey, estate.add("keyed_find", JSON.parse(planned)));
  });

  ofBlock(
    "keeps its object from a twin although its first look failed",
    "keyed_find",
    1,
    async (twins, apply, world) => {
      const { state, estate } = world;
      await apply({ ...killedBefore(1), scripted: { read: ["refused"] } });
      const { idempotencyKey, planned, firstLook } = state.doubts.get("sim_keyed_find.a[0]");
      expect(firstLook.error).toBeDefined();
      twins.count++;
      await apply(killedBefore(2));
      expect(state.doubts.get("sim_keyed_find.a[1]").firstLook.seen).toEqual([]);
      // The very first request has reached the cloud only now.
      estate.keys.set(idempotencyKey, estate.add("keyed_find", JSON.parse(planned)));
    },
  );
});
