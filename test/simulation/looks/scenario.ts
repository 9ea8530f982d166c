import assert from "node:assert/strict";
import type { Doubt, DoubtAnswer } from "../../../src/index.js";
import { objectKey } from "../../../src/state/object.js";
import { mustSucceed, type Settings } from "../operator.js";
import { type Random, seeded } from "../random.js";
import type { Trouble } from "../stage.js";
import type { Sabotage } from "../storage.js";
import { type Block, instancesIn, isNamed, randomDesign, WAYS } from "./design.js";
import type { Arguments, Item } from "./estate.js";
import { lookAlike, wayOf } from "./strangers.js";
import { type Settling, SharedWorld } from "./world.js";

/** Most of these cut off a create, somewhere among its calls. */
function randomTrouble(random: Random, calls: number): Trouble {
  const afterCalls = random.chance(10) ? 0 : 1 + random.below(calls);
  const mishaps = ["timedOut", "timedOut", "refused"] as const;
  return random.pick([
    { afterCalls, crashAtStep: 1 + random.below(12) },
    { afterCalls, crashAtStep: 1 + random.below(6) },
    { afterCalls, crashAtStep: 1 + random.below(12), mishaps },
    { afterCalls, crashAtWrite: 1 + random.below(3) },
    { mishaps },
    { afterCalls, interruptAtStep: 1 + random.below(6), mishaps },
    { afterCalls, diskFull: { from: 1, until: random.pick([1, 1000]) } },
  ]);
}

/** Others have made objects like those that are about to be planned. A put would overwrite one, as it is meant to. */
function addEarlierLookAlikes(world: SharedWorld): void {
  const { random, design, state } = world;
  for (const { label, way, parent, zone, size, tags = null } of random.some(design.blocks, 30)) {
    const above = parent && state.objects.get(`sim_${parent.way}.${parent.label}[0]`);
    const name = isNamed(way) ? `${label}-0` : null;
    const planned = { name, parent: above ? JSON.parse(above.attributes).id : null, zone, size, tags };
    if (way !== "put") world.addStranger(way, random.chance(60) ? planned : lookAlike(random, planned));
  }
}

function addLookAlikesOfDoubts(world: SharedWorld): void {
  for (const doubt of world.random.some(world.createsInDoubt, 25))
    if (wayOf(doubt) !== "put") world.addStranger(wayOf(doubt), lookAlike(world.random, JSON.parse(doubt.planned)));
}

/** Answers as a person would who knows what cairn has made. */
function truthfulAnswers(world: SharedWorld): (doubt: Doubt) => Promise<DoubtAnswer> {
  const promised = new Set<Item>();
  return async (doubt) => {
    const [way, planned]: [Item["way"], Arguments] = [wayOf(doubt), JSON.parse(doubt.planned)];
    const fits = (item: Item) =>
      item.way === way &&
      (["name", "zone", "parent"] as const).every((name) => item[name] === planned[name]) &&
      (!item.tags || item.tags.team === planned.tags?.team);
    const candidates = world.strays.filter((item) => fits(item) && !promised.has(item));
    const made = candidates.find(({ tags }) => tags) ?? candidates[0];
    world.story.push(`  ${objectKey(doubt)} (${doubt.secondLook?.verdict}): ${made ? `adopt ${made.id}` : "retry"}`);
    if (!made) return "retry";
    promised.add(made);
    return { adopt: made.id, taint: !made.sealed || world.design.traits[way].hidesSecret };
  };
}

/** Goes on after trouble, by a resume where there is something to resume, or by a new plan. */
function carryOn(world: SharedWorld, settings: Settings, trouble?: Trouble, answerDoubt?) {
  return !settings.mode && world.mayResume && world.random.chance(70)
    ? world.run("resume", (project, options) => project.resume({ ...options, answerDoubt }), trouble)
    : world.run(
        `apply ${JSON.stringify(settings)}`,
        (project, options) => project.apply({ ...options, ...settings, answerDoubt }),
        trouble,
      );
}

function edit(world: SharedWorld, change: (block: Block) => unknown): void {
  change(world.random.pick(world.design.blocks));
  world.configure();
}

/** A few commands that go wrong while others are at work in the cloud. */
async function struggle(world: SharedWorld): Promise<void> {
  const { random, design } = world;
  for (let left = 1 + random.below(3); left > 0; left--) {
    const trouble = randomTrouble(random, Math.max(1, instancesIn(design) - world.state.objects.size));
    if ((await carryOn(world, {}, trouble))?.status === "succeeded") return;
    addLookAlikesOfDoubts(world);
    if (random.chance(15))
      edit(world, (block) => (block.count > 1 && random.chance(50) ? block.count-- : block.size++));
    await world.pass(random.pick([0, 0, 3, 120]));
  }
}

/** With no more trouble, cairn gets one try alone. Only what it leaves in doubt then is put to a person. */
async function finish(world: SharedWorld, settings: Settings): Promise<void> {
  const { estate } = world;
  const result = await carryOn(world, settings);
  if (result.status === "succeeded") return;
  const isBlocked = result.diagnostics.some(({ detail }) => /^the name \S+ is taken$/.test(detail));
  assert(result.status === "in_doubt" || isBlocked, "it has failed with no trouble");
  for (const doubt of world.createsInDoubt) world.assertMayAsk(doubt);
  // Nothing can be made under a name that a stranger has, so they give those up.
  for (const item of estate.items) if (item.stranger && isNamed(item.way)) estate.items.delete(item);
  await world.pass(120);
  const answerDoubt = truthfulAnswers(world);
  // The first apply does not ask about a create that it hopes to repeat, even where an edit has ruled that out.
  for (const doubt of world.createsInDoubt.filter(({ repeatable }) => repeatable)) {
    const answer = await answerDoubt(doubt);
    mustSucceed(await world.run("resolve", (project, options) => project.resolve(objectKey(doubt), answer, options)));
  }
  const answered = await carryOn(world, settings, {}, answerDoubt);
  // A plan cannot take in an object that it has no change for, and that was adopted after it was made.
  const isOvertaken = answered.diagnostics.some(({ summary }) => summary === "The approved plan is out of date");
  mustSucceed(isOvertaken ? await world.run("apply", (project, options) => project.apply(options)) : answered);
}

function assertAsPlanned(world: SharedWorld, count: number): void {
  const { state, estate } = world;
  assert.deepEqual([...state.doubts.keys()], [], "doubts are left");
  assert.deepEqual([state.objects.size, estate.ours.length], [count, count], "an object is missing or was made twice");
  for (const object of state.objects.values()) world.assertFinished(object);
}

/** Applies a design and perhaps a replacement through kills and time-outs, among strangers, and then destroys. */
export function simulateLooks(seed: number, sabotage?: Sabotage): Promise<Settling[]> {
  const random = seeded(`looks ${seed}`);
  const world = new SharedWorld(random, randomDesign(random, WAYS[seed % WAYS.length]), sabotage);
  const applies = random.pick([1, 1, 2]);
  return world.play(async () => {
    for (let apply = 1; apply <= applies; apply++) {
      if (apply > 1) edit(world, (block) => block.zone++);
      addEarlierLookAlikes(world);
      await struggle(world);
      // The destroy may follow the kill at once.
      if (apply === applies && random.chance(20)) break;
      await finish(world, {});
      assertAsPlanned(world, instancesIn(world.design));
    }
    await finish(world, { mode: "destroy" });
    assertAsPlanned(world, 0);
    await world.audit();
    return world.settlings;
  });
}
