import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { versionOf } from "../../journal/schema.js";
import { hasBlock, withBlocks } from "../../src/state/block-lists.js";
import { stateDigest } from "../../src/state/difference.js";
import { parseStateFile } from "../../src/state/file-reader.js";
import { formatStateFile, stateFilePieces } from "../../src/state/file-writer.js";
import { stateAt } from "../../src/state/history.js";
import { ListTable, listAt } from "../../src/state/list-table.js";
import { decodeState, encodeState } from "../../src/state/snapshot.js";
import type { Backend } from "../../src/store/store.js";
import { FakeStore } from "../backends/fake-service.js";
import { audit } from "../backends/machines.js";
import { apply, begin, many, open } from "../backends/runs.js";
import { stateOf, stored } from "../graph/declare.js";

const names = fc.array(
  fc.nat(200).map((number) => `a.n${number}`),
  { maxLength: 120, size: "max" },
);

function chain(length: number) {
  const blocks = many(length).map((name) => `sim_thing.${name}`);
  return blocks.map((block, index) => stored(block, blocks.slice(0, index).sort()));
}

test("a list takes further blocks as a sorted set would, whatever its own order", () => {
  const property = fc.property(names, names, fc.nat(30), fc.boolean(), (given, more, count, isOrdered) => {
    const [list, added] = [isOrdered ? [...new Set(given)].sort() : given, more.slice(0, count)];
    expect(added.map((block) => hasBlock(list, block))).toEqual(added.map((block) => list.includes(block)));
    if (added.every((block) => list.includes(block))) expect(withBlocks(list, added)).toBe(list);
    else expect(withBlocks(list, added)).toEqual([...new Set([...list, ...added])].sort());
  });
  fc.assert(property, { seed: 1 });
});

test("a table gives back each list as it was, and one number for equal ones", () => {
  const property = fc.property(fc.array(names), (lists) => {
    const table = new ListTable();
    const numbers = lists.map((list) => table.numberOf(list));
    expect(numbers.map((number) => listAt(table.entries, number))).toEqual(lists);
    expect(lists.map((list) => table.numberOf([...list]))).toEqual(numbers);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("the stored state of a chain grows with its length, and not with its square", () => {
  const [short, long] = [600, 1200].map((length) => stateOf(chain(length)));
  const text = encodeState(long);
  expect(text.length - encodeState(short).length).toBeLessThan(600 * 700);
  expect(stateDigest(decodeState(text))).toBe(stateDigest(long));
});

test("the state file escapes the names of dependencies as Terraform does", () => {
  const text = formatStateFile(stateOf([stored("a.b", ["a.<", 'a."'], { createBeforeDestroy: true })]));
  expect(text).toContain(`"identity_schema_version": 0,
          "dependencies": [
            "a.\\u003c",
            "a.\\""
          ],
          "create_before_destroy": true
        }`);
});

test("a state file past its limit is refused before it is all made", () => {
  const dependencies = many(1000).map((name) => `a.${name.padEnd(1000, "x")}`);
  const pieces = stateFilePieces(stateOf(many(2000).map((name) => stored(`b.${name}`, dependencies))));
  let count = 0;
  expect(() => {
    for (const _ of pieces) count++;
  }).toThrow(/at most 500 MiB/);
  expect(count).toBeLessThan(600);
});

test("the objects of a state file share a list that repeats", () => {
  const text = formatStateFile(stateOf([stored("b.a", ["a.a", "a.b"]), stored("b.b", ["a.a", "a.b"])]));
  const [first, second] = parseStateFile(text, "state").objects.values();
  expect(first.dependencies).toEqual(["a.a", "a.b"]);
  expect(second.dependencies).toBe(first.dependencies);
});

describe("a run that shares its lists", () => {
  const objects = chain(520);

  async function write(backend: Backend) {
    const { store, run } = await begin(backend);
    for (const object of objects) run.record({ name: "APPLIED" }, [{ kind: "put", object }]);
    await run.finish("succeeded", {});
    await store.close();
  }

  test("raises the format of the shared batches and of each copy, which no other run does", async () => {
    const shared = new FakeStore();
    const formats = () =>
      [...shared.objects].flatMap(([name, it]) =>
        name.startsWith("batches/") ? JSON.parse(gunzipSync(it).toString()).format : [],
      );
    const formatOfCopy = async () =>
      versionOf((await open(shared.machine(), { access: "read" })).journal.tables.database);
    await apply(shared.machine(), ["first"]);
    expect([Math.max(...formats()), await formatOfCopy()]).toEqual([1, 1]);
    await write(shared.machine());
    expect([Math.max(...formats()), await formatOfCopy()]).toEqual([3, 3]);
  });

  test("is read on another machine, at each moment, and after a pruning", async () => {
    const shared = new FakeStore();
    await write(shared.machine());
    const state = stateDigest(stateOf(objects));
    expect(await audit(shared.machine())).toMatchObject({ state, problem: undefined });

    const { journal } = await open(shared.machine(), { access: "read", history: true });
    const seq = [...journal.events({ name: "APPLIED" })][499]?.seq ?? 0;
    expect(stateDigest(stateAt(journal, seq))).toBe(stateDigest(stateOf(objects.slice(0, 500))));

    const { store, run } = await begin(shared.machine(), { history: true });
    expect((await run.prune(Date.now() + 1000)).runs).toBe(1);
    await run.finish("succeeded", {});
    await store.close();
    expect(await audit(shared.machine())).toMatchObject({ state, problem: undefined });
  });
});
