import { existsSync, rmSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { ActionFolder, action, thing, trigger } from "../actions/folder.js";
import { Folder } from "../support/cli.js";
import { keptFiles, keptFilesHolding, runBlock, variables } from "./support.js";

const project = (type = "sim_named", more = {}) =>
  new Folder({
    "main.tf": `variable "net" {}
variable "value" { default = "one" }
resource "${type}" "db" {
  name  = "db"
  value = var.value
  uses  = [var.net]
}
resource "sim_named" "app" {
  name = "app"
  uses = [${type}.db.id]
}`,
    "tests/setup/main.tf": 'resource "sim_named" "net" { name = "net" }\noutput "id" { value = sim_named.net.id }',
    "tests/a.tftest.hcl": [
      runBlock("setup", 'module { source = "./tests/setup" }'),
      runBlock("create", variables({ net: "run.setup.id" })),
      runBlock("change", variables({ net: "run.setup.id", value: '"two"' })),
    ].join("\n"),
    ...more,
  }).initialise();

const CLEANUP = "test -cleanup -look-again=0s";

describe("a killed test", () => {
  const calls = ["create net", "create db", "create app", "update db", "delete app", "delete db", "delete net"];
  it.each(
    calls.flatMap((call) => [
      [call, "before"],
      [call, "after"],
    ]),
  )("leaves an empty cloud after -cleanup: %s, %s", async (call, moment) => {
    const folder = await project();
    await folder.crashAt(call, moment, "test");
    await folder.succeed(CLEANUP);
    expect(folder.objects()).toEqual([]);
    expect(folder.cloud.calls().filter((it) => it.startsWith("refused"))).toEqual([]);
    expect(keptFiles(folder)).toEqual([]);
  });

  it("is named by the next test, outlives the data folder, and survives a kill of the cleanup", async () => {
    const folder = await project();
    await folder.crashAt("create app", "after", "test");
    rmSync(folder.path(".terraform"), { recursive: true });
    await folder.initialise();
    expect(await folder.succeed("test -filter=none")).toMatch(
      /run "create":\n {2}- sim_named.db\n {2}- sim_named.app, whose create was cut off\n.*run "setup":\n {2}- sim_named.net\n/,
    );
    await folder.crashAt("delete db", "after", CLEANUP);
    await folder.succeed(CLEANUP);
    expect(folder.objects()).toEqual([]);
  });

  it("destroys nothing that it cannot show to be its own, and says how to answer", async () => {
    const folder = await project("sim_thing");
    await folder.crashAt("create db", "after", "test");
    const { status, stdout } = await folder.run(CLEANUP);
    expect(status).toBe(3);
    expect(folder.objects()).toEqual(["db-1", "net"]);
    const [, adopt] = /cairn (resolve -state=\S+ -adopt=ID sim_thing.db)/.exec(stdout);
    for (const words of [adopt.replace("=ID", "=db-1"), `status ${adopt.split(" ")[1]}`]) {
      const advice = await folder.succeed(words);
      expect(advice).toContain('"cairn test -cleanup" destroys');
      expect(advice).not.toMatch(/cairn (resume|abandon)/);
    }
    await folder.succeed(CLEANUP);
    expect(folder.objects()).toEqual([]);
  });

  it.each(["create", "destroy"])("needs no answer about a %s-time provisioner that was cut off", async (when) => {
    const command = "test -e began || { touch began; sleep 60; }";
    const folder = await new Folder({
      "main.tf": thing("db", `provisioner "local-exec" {\n when = ${when}\n command = "${command}"\n}`),
      "a.tftest.hcl": runBlock("a"),
    }).initialise();
    const started = folder.start("test");
    await vi.waitFor(() => expect(existsSync(folder.path("began"))).toBe(true), { timeout: 60_000 });
    folder.powerOff(started.child);
    await started.result;
    await folder.succeed(CLEANUP);
    expect(folder.objects()).toEqual([]);
  });

  it.each([
    ["before_create", 1],
    ["after_create", 1],
    ["before_destroy", 2],
    ["after_destroy", 2],
  ])("needs no answer about an action of %s, and names it", async (event, runs) => {
    const main = action("warm") + thing("net") + thing("db", "uses = [sim_thing.net.id]", trigger(event, "warm"));
    const folder = await ActionFolder.with(main, { "a.tftest.hcl": runBlock("a") });
    await folder.crashAt("run warm", "after", "test");
    const { status, output } = await folder.run(CLEANUP);
    expect(status, output).toBe(0);
    expect(output).toMatch(/outcome of some actions.*action.act_run.warm/s);
    expect(folder.deeds().filter((it) => it.startsWith("run"))).toEqual(Array(runs).fill("run warm"));
    expect(folder.objects()).toEqual([]);
  });

  it("is destroyed where it was made, and with an ephemeral value that is given again", async () => {
    const folder = await new Folder({
      "main.tf": `variable "region" {}
variable "via" {
 ephemeral = true
 default = "elsewhere"
}
provider "sim" {
  region = var.region
  via    = length(var.via) == 11 ? null : "nowhere"
}
resource "sim_named" "db" { name = "db" }`,
      "a.tftest.hcl": runBlock("a", variables({ region: "uuid()" })),
    }).initialise();
    await folder.crashAt("create db", "after", "test -var=via=sesame-seed");
    expect(keptFilesHolding(folder, "sesame-seed")).toEqual([]);
    expect(await folder.run(CLEANUP)).toMatchObject({ status: 1, stderr: expect.stringMatching(/var\.via/) });
    await folder.succeed(`${CLEANUP} -var=via=sesame-seed`);
    expect(folder.objects()).toEqual([]);
  });
});

it("leaves the objects of a test that is still running to it", async () => {
  const folder = await project();
  const held = await folder.holdAt("update db", "before", "test");
  expect(await folder.run(CLEANUP)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/a.tftest.hcl is still running/),
  });
  expect(await folder.succeed("test -filter=none")).not.toMatch(/left objects/);
  held.release();
  expect(await held.result).toMatchObject({ status: 0 });
  expect(folder.objects()).toEqual([]);
});

it("skips the rest after a signal, and still tears down", async () => {
  const folder = await project();
  const held = await folder.holdAt("create db", "after", "test");
  held.child.kill("SIGTERM");
  await held.printed(/Interrupted: no more runs/);
  held.release();
  expect(await held.result).toMatchObject({ status: 1, stdout: expect.stringMatching(/run "change"... skip/) });
  expect(folder.objects()).toEqual([]);
});

it("stops at a second signal, and says what is left", async () => {
  const folder = await project();
  const held = await folder.holdAt("create app", "after", "test");
  held.child.kill("SIGINT");
  await held.printed(/Interrupted: no more runs/);
  held.child.kill("SIGINT");
  expect(await held.result).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/left these objects[\s\S]*sim_named.net/),
  });
  held.release();
  await folder.succeed(CLEANUP);
  expect(folder.objects()).toEqual([]);
});
