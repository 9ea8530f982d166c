import { expect, test } from "vitest";
import { memoryBackend } from "../../src/backends/drivers/memory/memory.js";
import type { RunLog } from "../../src/store/store.js";
import { begin, complete, intend, many, namesIn } from "../backends/runs.js";
import { stored } from "../graph/declare.js";

// Each character takes three bytes, so the file is past its limit only by its bytes.
const dependencies = many(2000).map((name) => `a.${name.padEnd(500, "字")}`);
const large = many(200).map((name) => stored(`sim_thing.${name}`, dependencies));

function outgrow(run: RunLog): void {
  run.record(
    { name: "APPLIED" },
    large.map((object) => ({ kind: "put", object })),
  );
}

test("a state that has outgrown its file stays in the journal, and is exported once it is smaller", async () => {
  const backend = memoryBackend();
  const first = await begin(backend);
  outgrow(first.run);
  const { diagnostics } = await first.run.finish("succeeded", {});
  await first.store.close();
  expect(diagnostics).toMatchObject([{ detail: expect.stringMatching(/at most 500 MiB\.\n.*"cairn state rm"/) }]);

  const { store, run } = await begin(backend);
  expect(namesIn(store.state.objects)).toHaveLength(200);
  for (const name of many(200).slice(1))
    run.record({ name: "APPLIED" }, [{ kind: "remove", key: `sim_thing.${name}` }]);
  expect((await run.finish("succeeded", {})).diagnostics).toEqual([]);
  expect(JSON.parse(backend.files.get("default") ?? "").resources).toMatchObject([{ instances: [{ dependencies }] }]);
});

test("a journal that fails under such a state still has its lost outcomes listed", async () => {
  let isFull = false;
  const beforeWrite = () => {
    if (isFull) throw new Error("the disk is full");
  };
  const { run } = await begin(memoryBackend({ beforeWrite }));
  intend(run, "last");
  await run.durable();
  isFull = true;
  outgrow(run);
  complete(run, "last");
  const { diagnostics } = await run.finish("failed", {});
  expect(diagnostics.at(-1)?.detail).toContain("sim_thing.last: created, id last-1");
});
