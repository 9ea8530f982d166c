import { expect, test } from "vitest";
import { migration } from "./machines.js";
import { apply, namesIn } from "./runs.js";

test("a second attempt keeps what has been applied to the copy since the first", async () => {
  const { store, target, run } = await migration();
  await run(false);
  await apply(store.machine(), ["later"]);
  await run();
  expect(namesIn((await target.readState("default"))?.objects)).toEqual(["a", "b", "later"]);
});
