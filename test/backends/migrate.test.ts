import { expect, test } from "vitest";
import { localBackend } from "../../src/backends/drivers/local/local.js";
import { migrateStates } from "../../src/backends/setup/migrate.js";
import { diagnosticsOf } from "../../src/syntax/diagnostic.js";
import { FakeStore } from "./fake-service.js";
import { apply, hostIn, interrupt, namesIn, open, scratchFolder } from "./runs.js";

async function migration() {
  const directory = scratchFolder();
  const source = localBackend(hostIn(directory));
  await apply(source, ["a"]);
  await interrupt(source, "b", "doubted");
  const store = new FakeStore();
  const target = store.machine();
  const options = { directory, forceCopy: true, report: () => {} };
  const run = (emptiesSource = true) => migrateStates({ source, target, emptiesSource }, options);
  return { source, store, target, run };
}

test("a migration that loses its store at any call is completed by the next", async () => {
  for (let cut = 0, isCut = true; isCut; cut++) {
    const { source, store, target, run } = await migration();
    let left = cut;
    Object.defineProperty(target.network, "isDown", { get: () => left-- <= 0 });
    await run().catch(diagnosticsOf);
    isCut = left < 0;
    left = Number.POSITIVE_INFINITY;
    store.expireLeases();
    await run();
    const { state } = await open(store.machine(), { access: "read" });
    const files = await Promise.all([target, source].map((backend) => backend.readState("default")));
    const found = [namesIn(state.doubts), ...files.map((file) => namesIn(file?.objects))];
    expect(found, `cut at call ${cut}`).toEqual([["doubted"], ["a", "b"], []]);
  }
});

test("a second attempt keeps what has been applied to the copy since the first", async () => {
  const { store, target, run } = await migration();
  await run(false);
  await apply(store.machine(), ["later"]);
  await run();
  expect(namesIn((await target.readState("default"))?.objects)).toEqual(["a", "b", "later"]);
});
