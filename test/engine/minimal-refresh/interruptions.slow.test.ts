import { once } from "node:events";
import { readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { type Folder, jsonLines } from "../../support/cli.js";
import { APPLY, applied, drift, PLAN, TEN, thing, watched } from "./estate.js";

const LEASED = `ephemeral "sim_token" "t" { name = "t" }
provider "sim" {\nalias = "inner"\ntoken = ephemeral.sim_token.t.value\n}
${thing("app", "provider = sim.inner", "value = var.v")}`;

/** Interrupts a plan while the sim provider holds a call of it. */
async function interruptAt(folder: Folder, call: string) {
  const held = await folder.holdAt(call, "before", PLAN);
  held.child.kill("SIGINT");
  await held.printed(/interrupt/i);
  held.release();
  return held.result;
}

test("an interrupt during the reads closes each lease, and records no drifted object as seen unchanged", async () => {
  const folder = await applied(LEASED);
  drift(folder, "app-1", { tags: { by: "hand" } });
  const drifted = Date.now();
  expect((await interruptAt(folder, "read app")).status).toBe(1);
  expect(readdirSync(folder.cloud.path("tokens"))).toEqual([]);
  await folder.run("drift");
  const { between } = jsonLines(await folder.succeed("changes -json -address=sim_thing.app")).at(-1);
  expect(Date.parse(between.from)).toBeLessThanOrEqual(drifted);
});

test("an interrupt in a later pass closes the leases of both", async () => {
  const folder = await applied(
    LEASED +
      thing("net") +
      thing("user", 'value = "${var.v}${sim_thing.net.id}"') +
      thing("peer", "value = sim_thing.net.id"),
  );
  folder.cloud.delete("net-1");
  const start = folder.cloud.calls().length;
  expect((await interruptAt(folder, "read peer")).status).toBe(1);
  const leases = folder.cloud
    .calls()
    .slice(start)
    .filter((call) => call.endsWith(" t"));
  expect(leases).toEqual(["open t", "close t", "open t", "close t"]);
  await folder.succeed("replay");
});

test("a provider that outlives a killed plan is known, and the next run ends it", async () => {
  const folder = await applied(TEN);
  const words = `${APPLY} -minimal-refresh -var=v=2`;
  const held = await folder.holdAt("read n7", "before", words);
  await vi.waitFor(async () => expect(await folder.succeed("runs")).toContain("-minimal-refresh"), 30_000);
  held.child.kill("SIGKILL");
  await once(held.child, "exit");
  const orphans = async () => JSON.parse(await folder.succeed("status -json")).orphans.map(({ pid }) => pid);
  expect(await orphans()).toEqual(folder.providers());
  expect(folder.providers()).toHaveLength(1);
  held.release();
  expect(await folder.succeed(words)).toContain("0 added, 1 changed");
  expect(await orphans()).toEqual([]);
});

test("the resume of a killed apply reads nothing that the plan had left", async () => {
  const folder = await applied(TEN);
  await folder.crashAt("update n7", "after", `${APPLY} -minimal-refresh -var=v=2`);
  const { status, output, read } = await watched(folder, "resume -auto-approve");
  expect(status, output).toBe(0);
  expect(read.filter((name) => name !== "n7")).toEqual([]);
  expect(await folder.succeed("plan -var=v=2")).toContain("No changes");
});
