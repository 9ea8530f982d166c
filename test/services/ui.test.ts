import { expect, test } from "vitest";
import { type Folder, ProcessFolder } from "../support/cli.js";
import { serve } from "../ui/served.js";
import { pgStore, type Store } from "./backend-stores.js";

function cloneOf({ block, environment }: Store): Promise<Folder> {
  const folder = new ProcessFolder({
    "main.tf": `terraform {\n${block}\n}
      variable "value" { default = "first" }
      resource "sim_thing" "a" {
        name  = "a"
        value = var.value
      }`,
  });
  Object.assign(folder.env, environment);
  return folder.initialise();
}

test("the page of a fresh clone has the team's history, and follows a teammate's apply", async () => {
  const store = await pgStore();
  const teammate = await cloneOf(store);
  await teammate.succeed("apply -auto-approve");
  const { ask } = await serve(await cloneOf(store));
  expect((await ask("runs")).runs).toMatchObject([{ status: "succeeded", counts: { added: 1 } }]);

  const newest = async () => {
    const [{ id, status }] = (await ask("runs")).runs;
    const { steps } = await ask("run", { run: id, after: 0 });
    return { status, states: steps.map(({ state }) => state) };
  };
  const seen = () => expect.poll(newest, { timeout: 60_000 });
  const held = await teammate.holdAt("update a", "before", "apply -auto-approve -var=value=second");
  await seen().toMatchObject({ status: "running", states: expect.arrayContaining(["applying"]) });
  held.release();
  await seen().toMatchObject({ status: "succeeded" });
  expect((await ask("runs")).runs).toHaveLength(2);
});
