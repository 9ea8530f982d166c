import assert from "node:assert/strict";
import type { RunOptions } from "../../src/engine/api.js";
import { type Doubt, type DoubtAnswer, encodePlan, type RunResult } from "../../src/index.js";
import { decodePlan } from "../../src/plan/file.js";
import type { PlanSettings } from "../../src/plan/plan.js";
import { objectKey } from "../../src/state/object.js";
import { nameCreatedBy, straysOf } from "./invariants.js";
import type { Aid, Mishap } from "./provider.js";
import type { Random } from "./random.js";
import type { Trouble } from "./stage.js";
import type { Sabotage } from "./storage.js";
import { World } from "./world.js";

export type Settings = Partial<PlanSettings> & Pick<RunOptions, "variables">;

/** These leave nothing half done, so nothing has to be replaced for their sake. */
export const CLEAN_MISHAPS: Mishap[] = ["refused", "lostBefore", "lostAfter", "timedOut"];
export const ALL_MISHAPS: Mishap[] = [...CLEAN_MISHAPS, "partial"];

export const mustSucceed = (result: RunResult) => assert.equal(result.status, "succeeded", "it is stuck");

/** `calls` is about how many writes the command is to make. */
export function randomTrouble(random: Random, mishaps: readonly Mishap[], calls: number): Trouble {
  const afterCalls = random.below(calls + 1);
  const write = 1 + random.below(afterCalls ? 3 : 7);
  const step = 1 + random.below(afterCalls ? 5 : 20);
  return random.pick([
    { afterCalls, crashAtWrite: write },
    { afterCalls, crashAtWrite: write, mishaps },
    { afterCalls, crashAtStep: step },
    { mishaps },
    { mishaps },
    { afterCalls, interruptAtStep: step },
    { afterCalls, diskFull: { from: write, until: write + random.pick([0, 1, 1000]) } },
  ]);
}

/** A person who types commands, and looks in the cloud to answer a doubt. */
export class Operator {
  constructor(private readonly world: World) {}

  /** Whatever cairn itself offers must be the truth too. */
  readonly answerDoubt = async (doubt: Doubt): Promise<DoubtAnswer> => {
    const { cloud, state, story } = this.world;
    const made = straysOf(cloud, state).find(({ name }) => name === nameCreatedBy(doubt));
    if (doubt.foundId) assert.equal(doubt.foundId, made?.id, "the wrong object is offered");
    story.push(`  ${objectKey(doubt)}: ${made ? `adopt ${made.id}` : "retry"}`);
    return made ? { adopt: made.id } : "retry";
  };

  apply(settings: Settings, trouble?: Trouble, answers = true) {
    const given = { ...settings, answerDoubt: answers ? this.answerDoubt : undefined };
    const name = `apply ${JSON.stringify(settings)}`;
    return this.world.run(name, (project, options) => project.apply({ ...options, ...given }), trouble);
  }

  resume(trouble?: Trouble, answers = true) {
    const answerDoubt = answers ? this.answerDoubt : undefined;
    return this.world.run("resume", (project, options) => project.resume({ ...options, answerDoubt }), trouble);
  }

  async applySavedPlan(settings: Settings, trouble?: Trouble) {
    const planned = await this.world.run(`plan ${JSON.stringify(settings)}`, (project, options) =>
      project.plan({ ...options, ...settings }),
    );
    if (planned.status !== "succeeded") return planned;
    const plan = decodePlan(encodePlan(planned.plan), "the plan");
    return this.world.run("apply the plan", (project, options) => project.applyPlan(plan, options), trouble);
  }

  async resolve(doubt: Doubt, trouble?: Trouble) {
    const answer = await this.answerDoubt(doubt);
    return this.world.run("resolve", (project, options) => project.resolve(objectKey(doubt), answer, options), trouble);
  }

  /** Any command that may come next. */
  async tryAnything(settings: Settings, trouble: Trouble, mayResume: boolean): Promise<RunResult | undefined> {
    const { random, state } = this.world;
    const doubt = random.pick([...state.doubts.values()].filter(({ action }) => action === "create"));
    if (doubt && random.chance(25)) return this.resolve(doubt, random.chance(30) ? trouble : {});
    if (mayResume && random.chance(65)) return this.resume(trouble, random.chance(60));
    return random.chance(15)
      ? this.applySavedPlan(settings, trouble)
      : this.apply(settings, trouble, random.chance(60));
  }
}

/** Runs `use` in a fresh world. A failure tells all that happened there. */
export function inWorld<Result>(
  random: Random,
  use: (world: World, operator: Operator) => Promise<Result>,
  sabotage?: Sabotage,
  aid?: Aid,
): Promise<Result> {
  const world = new World(random, sabotage, aid);
  return world.play(() => use(world, new Operator(world)));
}
