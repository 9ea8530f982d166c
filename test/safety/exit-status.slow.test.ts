import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { openProject } from "../../src/index.js";
import { APPLY, chain, unwrapped } from "../faults/project.js";
import { Folder, jsonLines, type Started } from "../support/cli.js";

const DEFERRED = `
resource "sim_thing" "pool" { name = "pool" }
resource "sim_thing" "worker" {
  count = length(sim_thing.pool.items)
  name  = "worker\${count.index}"
}`;

const LEFT = [{ address: "sim_thing.worker[*]", reason: "instance_count_unknown" }];

async function planned() {
  const folder = await new Folder({ "main.tf": DEFERRED }).initialise();
  await folder.succeed("plan -out=tfplan");
  return folder;
}

describe("a saved plan that leaves work deferred", () => {
  test("exits with 4, and every view lists what is left until it is done", async () => {
    const folder = await planned();
    const { status, stdout } = await folder.run("apply tfplan");
    expect([status, stdout]).toEqual([4, expect.stringMatching(/sim_thing\.worker\[\*\][\s\S]*incomplete.* 1 added/)]);
    for (const view of ["status", "runs", "resume -auto-approve"]) {
      expect(await folder.succeed(view)).toContain("sim_thing.worker[*], which waited for count");
    }
    expect(JSON.parse(await folder.succeed("status -json"))).toMatchObject({
      run: { status: "deferred" },
      resumable: false,
      deferred: LEFT,
    });
    expect(jsonLines(await folder.succeed("runs -json")).at(-1)).toMatchObject({ status: "deferred", deferred: LEFT });
    expect(folder.objects()).toEqual(["pool-1"]);

    await folder.succeed("plan -out=tfplan");
    await folder.succeed("apply tfplan");
    expect(JSON.parse(await folder.succeed("status -json"))).toMatchObject({
      run: { status: "succeeded" },
      deferred: [],
    });
  });

  test("exits with 4 from a resume too, and the stream names what is left", async () => {
    const folder = await planned();
    folder.cloud.faults = { "create pool": "error" };
    expect((await folder.run("apply tfplan")).status).toBe(1);
    folder.cloud.faults = {};
    const { status, stdout } = await folder.run("resume -auto-approve -json");
    expect([status, folder.objects()]).toEqual([4, ["pool-1"]]);
    expect(jsonLines(stdout).filter(({ type }) => type === "deferred_change")).toMatchObject([
      { deferred: { change: { resource: { addr: "sim_thing.worker[*]" } } } },
    ]);
    expect(jsonLines(await folder.succeed("runs -json")).at(-1)).toMatchObject({ deferred: LEFT });
  });

  test("is no success for a program", async () => {
    const folder = await planned();
    const project = openProject({ directory: folder.dir, environment: folder.env });
    expect((await project.applyPlan((await project.plan()).plan)).status).toBe("deferred");
    expect((await project.status()).deferred).toMatchObject(LEFT);
  });
});

test("a plan is incomplete while a create is in doubt, even one whose block is gone", async () => {
  const folder = await new Folder({ "main.tf": 'resource "sim_thing" "db" { name = "db" }' }).initialise();
  await folder.crashAt("create db", "after", APPLY);
  folder.write("main.tf", "");
  const { status, stdout } = await folder.run("plan -out=tfplan -detailed-exitcode");
  expect([status, stdout]).toEqual([2, expect.stringMatching(/sim_thing\.db is in doubt[\s\S]*plan is incomplete/)]);
  expect(stdout).not.toContain("No changes");
  expect(JSON.parse(await folder.succeed("show -json tfplan"))).toMatchObject({
    complete: false,
    in_doubt: [{ address: "sim_thing.db", action: "create" }],
  });
});

describe("a second signal that leaves a call in doubt gives status 3", () => {
  async function signalTwice(held: Started) {
    held.child.kill("SIGTERM");
    await held.printed(/Interrupted/);
    held.child.kill("SIGTERM");
    return held.result;
  }

  test("in a destroy, and in its resume", async () => {
    const folder = await chain();
    await folder.succeed(APPLY);
    for (const command of ["destroy", "resume"]) {
      const held = await folder.holdAt("delete db", "before", `${command} -auto-approve`);
      expect((await signalTwice(held)).status).toBe(3);
      held.release();
      expect(JSON.parse(await folder.succeed("status -json")).run.status).toBe("in_doubt");
    }
  });

  test("where the run cannot even end, since its store has gone silent", async () => {
    const server = createServer((request, response) => request.method === "GET" && response.end());
    onTestFinished(() => void server.close().closeAllConnections());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address() as AddressInfo;
    const folder = await chain();
    folder.write("backend.tf", `terraform {\n backend "http" { address = "http://127.0.0.1:${port}/state" }\n}`);
    await folder.initialise();
    const { status, stderr } = await signalTwice(await folder.holdAt("create db", "after", APPLY));
    expect([status, unwrapped(stderr)]).toEqual([3, expect.stringContaining("Stopped by force")]);
  });
});
