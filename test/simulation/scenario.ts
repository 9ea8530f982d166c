import assert from "node:assert/strict";
import type { Design } from "./design.js";
import { randomHistory } from "./edits.js";
import { assertNothingRepeated, pictureOf } from "./invariants.js";
import {
  ALL_MISHAPS,
  CLEAN_MISHAPS,
  inWorld,
  mustSucceed,
  type Operator,
  randomTrouble,
  type Settings,
} from "./operator.js";
import { type Random, seeded } from "./random.js";
import type { Trouble } from "./stage.js";
import type { Sabotage } from "./storage.js";
import type { World } from "./world.js";

/** Where one design has led, and by which writes. */
function outcomeIn({ cloud, state }: World) {
  assert.deepEqual(cloud.refusals, [], "the cloud refused a call");
  return { picture: pictureOf(cloud, state), writes: cloud.writes.splice(0) };
}

/** A few commands that go wrong, and then as few as it takes without trouble. */
async function struggle(world: World, operator: Operator, settings: Settings, trouble: () => Trouble): Promise<void> {
  const { random, state } = world;
  const before = state.undertaking;
  const mayResume = () => state.undertaking !== before && state.undertaking.status === "open";
  let last: Awaited<ReturnType<World["run"]>>;
  const isDone = () => last?.status === "succeeded" && last.plan;
  for (let left = 1 + random.below(4); left > 0 && !isDone(); left--)
    last = await operator.tryAnything(settings, trouble(), mayResume());
  if (mayResume() && random.chance(75)) {
    last = await operator.resume();
    // A plan cannot replace what it has itself left half made, nor take in what was adopted after it was made.
    const isOvertaken = last.diagnostics.some(({ summary }) => /^Half-created|plan is out of date$/.test(summary));
    if (!isOvertaken && last.status !== "deferred") mustSucceed(last);
  }
  if (!isDone()) mustSucceed(await operator.apply(settings));
}

/** Applies a design, its edits and a destroy, once undisturbed and once through crashes and failures. */
export function simulate(seed: number, sabotage?: Sabotage): Promise<string[]> {
  const random = seeded(seed);
  return simulateHistory(random, randomHistory(random, 1 + random.below(2)), sabotage);
}

const isWarningOfImpasse = ({ summary }) => summary === "A replacement goes ahead of a deferred object";

async function simulateHistory(random: Random, designs: Design[], sabotage?: Sabotage): Promise<string[]> {
  const cascade = random.chance(85);
  const steps: [Design, Settings][] = designs.map((design) => [design, { cascade }]);
  steps.push([designs.at(-1), { cascade, mode: "destroy" }]);
  const mishaps = random.chance(30) ? ALL_MISHAPS : CLEAN_MISHAPS;
  const expected = await inWorld(random, async (world, operator) => {
    const outcomes = [];
    for (const [design, settings] of steps) {
      world.configure(design);
      const result = await operator.apply(settings);
      if (result.status === "failed" && result.diagnostics.some(isWarningOfImpasse)) break;
      mustSucceed(result);
      outcomes.push(outcomeIn(world));
    }
    return outcomes;
  });
  // No order can apply an edit that replaces what a deferred object both uses and waits for, so the history ends before it.
  if (expected.length < steps.length) return simulateHistory(random, designs.slice(0, expected.length), sabotage);
  const disturbed = async (world: World, operator: Operator) => {
    for (const [index, [design, settings]] of steps.entries()) {
      world.configure(design);
      const plansBefore = world.undertakings.size;
      const callsLeft = () => Math.max(1, expected[index].writes.length - world.cloud.writes.length);
      await struggle(world, operator, settings, () => randomTrouble(random, mishaps, callsLeft()));
      const { picture, writes } = outcomeIn(world);
      assert.deepEqual(picture, expected[index].picture);
      // A new plan may put off reading a data source, and then replaces what that feeds, as Terraform's does.
      const mayReplaceAgain =
        world.undertakings.size > plansBefore + 1 && design.blocks.some(({ type }) => type === "data");
      if (mishaps === CLEAN_MISHAPS && !mayReplaceAgain) assertNothingRepeated(writes, expected[index].writes);
    }
    assert.deepEqual([...world.cloud.things.keys(), ...world.state.objects.keys()], [], "the destroy left something");
    await world.audit();
    return world.story;
  };
  return inWorld(random, disturbed, sabotage, random.pick(["nothing", "find", "idempotency keys"] as const));
}
