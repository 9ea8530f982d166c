import assert from "node:assert/strict";
import type { PlanSettings } from "../../src/plan/plan.js";
import { Cloud } from "./cloud.js";
import { assertNothingLost, pictureOf } from "./invariants.js";
import { blocksIn, filesOf, randomTree, type Tree, type Version, type Waits, waitsOf } from "./module-tree.js";
import { CLEAN_MISHAPS, mustSucceed, randomTrouble } from "./operator.js";
import { simulatedProvider, type Write } from "./provider.js";
import { seeded } from "./random.js";
import { Stage } from "./stage.js";

/** Whether two objects lie in different instances of one call. */
function areApart(first: string, second: string): boolean {
  const [own, other] = [first, second].map((name) => name.split("/").slice(0, -1));
  const depth = own.findIndex((step, index) => step !== other[index]);
  return depth >= 0 && own[depth].split(".")[0] === other[depth]?.split(".")[0];
}

/** Nested module calls, whose every write is held to what its object must wait for. */
class TreeWorld extends Stage<Write> {
  readonly cloud = new Cloud();
  /** Known while objects are only created, or only deleted, as the tree first made them. */
  waits?: Map<string, Waits>;
  #refused?: string;

  get names(): string[] {
    return [...this.cloud.things.values()].map(({ name }) => name);
  }

  configure(tree: Tree, version: Version): void {
    this.writeFiles(filesOf(tree, version));
  }

  /** Runs a command in which the write of one object is refused. */
  async failAt(name: string, settings: Partial<PlanSettings>): Promise<void> {
    this.#refused = name;
    const result = await this.run(`apply, refusing ${name}`, (it, options) => it.apply({ ...options, ...settings }));
    this.#refused = undefined;
    assert.equal(result.status, "failed");
  }

  /** Gets there through a crash or a few failures. */
  async reach(settings: Partial<PlanSettings>): Promise<void> {
    const { random } = this;
    const go = (trouble = {}) =>
      this.state.undertaking?.status === "open"
        ? this.run("resume", (it, options) => it.resume(options), trouble)
        : this.run("apply", (it, options) => it.apply({ ...options, ...settings }), trouble);
    await go(randomTrouble(random, CLEAN_MISHAPS, 4));
    mustSucceed(await go());
    pictureOf(this.cloud, this.state);
  }

  protected provider() {
    let latest: string;
    return simulatedProvider(this.cloud, "idempotency keys", {
      delay: () => this.delay(),
      mishap: (call) => (call === "read" ? undefined : latest === this.#refused ? "refused" : this.mishap(call, 15)),
      onWrite: (write) => {
        latest = write.thing.name;
        this.witness(`${write.action} ${latest}`, write);
      },
    });
  }

  protected checkCall({ action, thing: { name } }: Write): void {
    const { names, waits } = this;
    if (!waits) return;
    const early =
      action === "create"
        ? waits.get(name).must.filter((other) => !names.includes(other))
        : names.filter((other) => waits.get(other).must.includes(name));
    assert.deepEqual(early, [], `${action} ${name} comes too soon`);
  }

  protected checkAfterCommand(): void {
    assertNothingLost(this.cloud, this.state);
    assert.deepEqual(this.cloud.refusals, [], "the cloud refused a call");
  }
}

/** Creates a random tree of modules, replaces and drops parts of it, and deletes it, each through failures. */
export function simulateTree(seed: number): Promise<void> {
  const random = seeded(`tree ${seed}`);
  const world = new TreeWorld(random);
  const tree = randomTree(random);
  const waits = waitsOf(tree);
  const all = [...waits.keys()];
  return world.play(async () => {
    world.waits = waits;
    world.configure(tree, { width: 2, replaced: [] });
    const unmade = random.pick(all);
    await world.failAt(unmade, {});
    const skipped = all.filter((name) => name !== unmade && !world.names.includes(name));
    const needless = skipped.filter((name) => !waits.get(name).may.includes(unmade) || areApart(name, unmade));
    assert.deepEqual(needless, [], `${unmade} holds back what does not depend on it`);
    await world.reach({});

    world.waits = undefined;
    world.configure(tree, { width: random.pick([1, 2] as const), replaced: random.some(blocksIn(tree), 25) });
    await world.reach({});

    world.waits = waits;
    const ending = random.chance(50) ? ({ mode: "destroy" } as const) : {};
    if (!ending.mode) world.configure({ items: [], output: [] }, { width: 1, replaced: [] });
    const kept = random.pick(world.names);
    await world.failAt(kept, ending);
    const others = world.names.filter((name) => areApart(name, kept));
    assert.deepEqual(others, [], `${kept} keeps objects of another instance`);
    await world.reach(ending);
    assert.deepEqual(world.names, []);
    await world.audit();
  });
}
