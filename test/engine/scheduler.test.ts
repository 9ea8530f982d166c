import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { systemClock } from "../../journal/clock.js";
import { Scheduler } from "../../src/engine/scheduling/scheduler.js";
import { FAILED, SUCCEEDED } from "../../src/engine/scheduling/task.js";
import { taskGraphOf } from "../../src/engine/scheduling/task-graph.js";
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
  await scheduler.run(taskGraphOf(graph, graph.nodes.map(task)));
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
  await scheduler.run(
    taskGraphOf(
      graph,
      graph.nodes.map((node) => ({ node, cost, run })),
    ),
  );
  expect(ran).toBeLessThan(50);
});

describe("a graph that grows", () => {
  const graphOf = (links: string) => {
    const graph = new Digraph();
    for (const [before, after] of links.split(" ")) after ? graph.link(before, after) : graph.add(before);
    return graph;
  };

  /** `growth` gives, by node, the parts that its task finds and the links that it adds. Upper-case letters are joins. */
  async function grow(links: string, growth, failing = "") {
    const seen: string[] = [];
    const tasksOf = (nodes) => [...nodes].filter((node) => node > "Z").map(task);
    const withTasks = (graph) => taskGraphOf(graph, tasksOf(graph.nodes));
    const task = (node: string) => ({
      node,
      cost: 1,
      async run() {
        seen.push(node);
        if (!growth[node]) return failing.includes(node) ? FAILED : SUCCEEDED;
        const { parts = "", adds } = growth[node];
        return { kind: "grew", parts: tasksOf(parts), additions: adds && withTasks(graphOf(adds)) };
      },
      skip: (blockedBy) => seen.push(`(${node} by ${blockedBy})`),
    });
    await new Scheduler({ parallelism: 1, clock: systemClock, isStopping: () => false }).run(withTasks(graphOf(links)));
    return seen.join(" ");
  }

  it("lets a task's dependents wait for its parts, in the order that it gives them", async () => {
    expect(await grow("az", { a: { parts: "pq", adds: "qp" } })).toBe("a q p z");
  });

  it("keeps a failure within one added branch", async () => {
    const order = await grow("aZ Zz", { a: { adds: "bc de eZ" } }, "b");
    expect(order.split(/ (?![^(]*\))/).sort()).toEqual(["(c by b)", "a", "b", "d", "e", "z"]);
    expect(order).toMatch(/d.*e.*z/);
  });

  it("skips a new node that waits for an earlier failure", async () => {
    expect(await grow("xy yw a", { a: { adds: "xb" } }, "x")).toBe("x (y by x) (w by x) a (b by x)");
  });

  it("refuses an edge that comes too late, or that closes a cycle", async () => {
    await expect(grow("ab", { b: { adds: "ca" } })).rejects.toThrow("a is given something to wait for after");
    await expect(grow("ab bc", { a: { adds: "cb" } })).rejects.toThrow("has a cycle");
  });

  it("runs each task once, after all that it waits for, wherever the graph is cut in two", async () => {
    const letter = fc.integer({ min: 1, max: 9 }).map((index) => "abcdefghij"[index]);
    const link = fc.uniqueArray(letter, { minLength: 2, maxLength: 2 }).map((pair) => pair.sort().join(""));
    const links = fc.array(link, { minLength: 1, maxLength: 12 });
    const property = fc.asyncProperty(links, links, async (first, later) => {
      const behindA = first.map(([before]) => `a${before}`);
      const order = (await grow([...behindA, ...first].join(" "), { a: { adds: later.join(" ") } })).split(" ");
      expect(order.toSorted()).toEqual([...new Set(["a", ...first, ...later].join(""))].sort());
      for (const [before, after] of [...first, ...later])
        expect(order.indexOf(before)).toBeLessThan(order.indexOf(after));
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
