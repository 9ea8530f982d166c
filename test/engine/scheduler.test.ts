import { expect, it } from "vitest";
import { systemClock } from "../../journal/clock.js";
import { Scheduler } from "../../src/engine/scheduling/scheduler.js";
import { FAILED, SUCCEEDED } from "../../src/engine/scheduling/task.js";
import { Actors } from "../../src/engine/walk/actors.js";
import { Digraph } from "../../src/graph/digraph.js";

/** Runs tasks named by single letters. "ab" makes b wait for a. */
async function schedule(links: string, { parallelism = 1, failing = "", cleaning = "", stopAfter = "" } = {}) {
  const graph = new Digraph();
  for (const [before, after] of links.split(" ")) after ? graph.link(before, after) : graph.add(before);
  const seen: string[] = [];
  let [running, most] = [0, 0];
  const task = (node: string) => ({
    node,
    cost: 1,
    isCleanUp: cleaning.includes(node),
    async run() {
      most = Math.max(most, ++running);
      await new Promise(setImmediate);
      running--;
      seen.push(node);
      return failing.includes(node) ? FAILED : SUCCEEDED;
    },
    skip: (blockedBy) => seen.push(`(${node}${blockedBy ? ` by ${blockedBy}` : ""})`),
  });
  const scheduler = new Scheduler({ parallelism, clock: systemClock, isStopping: () => seen.includes(stopAfter) });
  await scheduler.run({ ...graph, tasks: graph.nodes.map(task) });
  return { order: seen.join(" "), most };
}

it("starts the longest path first", async () => {
  expect((await schedule("x y ab bc")).order).toBe("a b c x y");
});

it("runs no more tasks at once than it may", async () => {
  expect((await schedule("a b c d e", { parallelism: 3 })).most).toBe(3);
});

it("skips only what depends on a failure, naming it, and still cleans up", async () => {
  expect((await schedule("ab bc cz x", { failing: "a", cleaning: "z" })).order).toMatch(
    /^a \(b by a\) \(c by a\) (z x|x z)$/,
  );
});

it("starts nothing new after a stop", async () => {
  expect((await schedule("ab x", { stopAfter: "a" })).order).toBe("a (b) (x)");
});

it.each([
  ["evaluations", undefined],
  ["calls that answer at once", 1],
])("lets timers and signals through between %s", async (_, cost) => {
  const graph = new Digraph();
  for (let index = 0; index < 1000; index++) graph.add(`n${index}`);
  let [now, ran, isStopping] = [0, 0, false];
  const run = async () => {
    await undefined;
    now += 10;
    ran++;
    return SUCCEEDED;
  };
  setImmediate(() => {
    isStopping = true;
  });
  const clock = { ...systemClock, now: () => now };
  const scheduler = new Scheduler({ parallelism: 10, clock, isStopping: () => isStopping });
  await scheduler.run({ ...graph, tasks: graph.nodes.map((node) => ({ node, cost, run })) });
  expect(ran).toBeLessThan(50);
});

it("records no transition that the chart does not allow", () => {
  const recorded: string[] = [];
  const actors = new Actors();
  actors.log = { record: ({ from, to }) => recorded.push(`${from} ${to}`) };
  const actor = actors.at("sim_thing.a", "object");
  actor.send("PLAN");
  actor.rest();
  expect(() => actor.send("APPLIED")).toThrow("cannot take APPLIED while it is planning");
  expect(recorded).toEqual(["pending planning"]);
});
