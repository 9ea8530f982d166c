import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FakeStore } from "./fake-service.js";
import { backUp, look } from "./machines.js";
import { apply, begin, complete, intend, interrupt, many, namesIn, open, put } from "./runs.js";

const texts = (warnings) => warnings.map(({ summary, detail }) => `${summary}: ${detail}`).join("\n");

describe("after a backup of the store is restored", () => {
  test.each([
    ["has not gone on", []],
    ["has gone on as far", [["c"]]],
    ["has gone further", [["c"], ["d"]]],
    ["has gone on past a snapshot", [many(300), ["d"]]],
  ])("and %s, a copy is set aside, and what only it made is in doubt", async (_, later) => {
    const shared = new FakeStore();
    const [laptop, ci] = [shared.machine(), shared.machine()];
    await apply(laptop, ["a"]);
    const restore = backUp(shared);
    const { id } = await apply(laptop, ["b"]);
    restore();
    for (const created of later) await apply(ci, created);
    const expected = { objects: ["a", ...later.flat()].sort(), offers: ["b b-1"], problem: undefined };
    expect(await look(laptop)).toMatchObject(expected);

    const { warnings } = await apply(laptop, []);
    expect(texts(warnings)).toMatch(new RegExp(`set aside.*${id}.*sim_thing.b, id b-1: now in doubt`, "s"));
    expect(readdirSync(join(laptop.directory, ".terraform/cairn")).join()).toContain("-apart-");
    expect(await look(laptop)).toMatchObject(expected);
    expect(await look(shared.machine())).toEqual(await look(laptop));
    expect([...shared.objects.keys()].filter((name) => name.startsWith("side/lost"))).toEqual([]);
  });

  test("an object whose address has another by now is named, and the shared state stands", async () => {
    const shared = new FakeStore();
    const [laptop, ci] = [shared.machine(), shared.machine()];
    await apply(laptop, ["a"]);
    const restore = backUp(shared);
    await apply(laptop, ["b"]);
    restore();
    const { store, run } = await begin(ci);
    run.record({ name: "APPLIED" }, [{ kind: "put", object: { ...put("b").object, attributes: '{"id":"b-2"}' } }]);
    await run.finish("succeeded", {});
    await store.close();
    expect(texts((await apply(laptop, [])).warnings)).toContain("sim_thing.b, id b-1: nothing manages it");
    expect([(await look(ci)).offers, shared.records.get("state")]).toEqual([[], expect.stringContaining("b-2")]);
  });

  test("an id that was made from a secret is neither offered nor named", async () => {
    const shared = new FakeStore();
    const laptop = shared.machine();
    await apply(laptop, ["a"]);
    const restore = backUp(shared);
    const { store, run } = await begin(laptop);
    const attributes = JSON.stringify({ id: "key/Zx81-hunter2", secret: "Zx81-hunter2" });
    const object = { ...put("b").object, attributes, sensitivePaths: [[{ attribute: "secret" }]] };
    run.record({ name: "APPLIED" }, [{ kind: "put", object }]);
    await run.finish("succeeded", {});
    await store.close();
    restore();
    const said = texts((await apply(laptop, [])).warnings);
    expect(said).toContain("sim_thing.b, created: now in doubt");
    expect(said).not.toContain("hunter2");
    expect((await look(laptop)).offers).toEqual(["b undefined"]);
  });

  test("a kill before the first record loses nothing, and an answer stays given", async () => {
    const shared = new FakeStore();
    const laptop = shared.machine();
    await apply(laptop, ["a"]);
    const restore = backUp(shared);
    await interrupt(laptop, "b", "c");
    restore();
    await (await open(laptop)).close();
    const { store, run } = await begin(shared.machine());
    expect(namesIn(store.state.doubts)).toEqual(["b", "c"]);
    run.record({ name: "RETRY" }, [{ kind: "settle", key: "sim_thing.b" }]);
    await run.durable();
    await store.close();
    expect((await look(shared.machine())).offers).toEqual(["c undefined"]);
  });

  test("in the middle of a run, that run adds nothing to the restored log", async () => {
    const shared = new FakeStore();
    const laptop = shared.machine();
    await apply(laptop, ["a"]);
    const restore = backUp(shared);
    const { store, run } = await begin(laptop);
    intend(run, "b");
    await run.durable();
    complete(run, "b");
    restore();
    await expect(run.durable()).rejects.toThrow(/restored/);
    expect((await run.finish("failed", {})).head).toBeUndefined();
    await store.close();
    expect(await look(shared.machine())).toMatchObject({ objects: ["a"], problem: undefined });
    expect((await look(laptop)).offers).toEqual(["b b-1"]);
  });

  test("a log that holds a batch of another history is refused", async () => {
    const shared = new FakeStore();
    const laptop = shared.machine();
    await apply(laptop, ["a"]);
    const restore = backUp(shared);
    await apply(laptop, ["b"]);
    const [name, stray] = [...shared.objects].findLast(([key]) => key.startsWith("batches/"));
    restore();
    await apply(shared.machine(), ["c"]);
    shared.objects.set(name, stray);
    await expect(open(shared.machine())).rejects.toThrow(/does not follow the one before it/);
  });
});

test("a workspace that was deleted and made again puts nothing in doubt", async () => {
  const shared = new FakeStore();
  const runner = shared.machine();
  await apply(runner, ["a"]);
  for (const map of [shared.objects, shared.records]) map.clear();
  expect(texts((await apply(runner, [])).warnings)).toContain("sim_thing.a, id a-1: nothing manages it");
  expect((await look(runner)).offers).toEqual([]);
});
