import { describe, expect, test } from "vitest";
import { jsonLines } from "../../support/cli.js";
import { APPLY, applied, drift, PLAN, TEN, thing, watched } from "./estate.js";

test("drift in what a change needs is planned, with all that follows from it, and recorded once", async () => {
  const folder = await applied(
    thing("net") +
      thing("key") +
      thing("idle") +
      thing("app", 'value = "${var.v}${sim_thing.net.id}${data.sim_thing.idle.id}"') +
      thing("peer", 'value = "${sim_thing.net.id}${sim_thing.key.id}"') +
      'data "sim_thing" "idle" { name = element(["idle", sim_thing.idle.id], 0) }\n' +
      thing("other"),
  );
  folder.cloud.delete("net-1");
  folder.cloud.delete("key-1");
  const { stdout, read, calls } = await watched(folder, `${APPLY} -minimal-refresh -var=v=2`);
  expect(read).toEqual(["app", "idle", "key", "net", "peer"]);
  expect(calls.filter((call) => call.startsWith("lookup"))).toHaveLength(1);
  expect(stdout).toContain("2 added, 2 changed, 0 destroyed");
  const log = jsonLines(await folder.succeed("log -json -run=last"));
  expect(log.filter(({ node, event }) => node === "sim_thing.peer" && event === "PLANNED")).toHaveLength(1);
  expect(await folder.succeed("why sim_thing.peer")).toMatch(/sim_thing\.net/);
  await folder.succeed("replay");
});

describe("what is read", () => {
  const PAIR = thing("a", "count = 2");
  test.each([
    ["keys alone need no object", PAIR + thing("b", "count = length(sim_thing.a)", "value = var.v"), ["b0", "b1"]],
    [
      "an index into a splat",
      `${PAIR}locals { ids = sim_thing.a[*].id }\n${thing("b", "value = var.v", "uses = [local.ids[1]]")}`,
      ["a1", "b"],
    ],
    [
      "a for_each over another block",
      `resource "sim_thing" "a" {\nfor_each = toset(["x", "y"])\nname = each.key\n}
       resource "sim_thing" "b" {\nfor_each = sim_thing.a\nname = "b\${each.key}"\nvalue = each.key == "y" ? var.v : 0\n}`,
      ["by", "y"],
    ],
    [
      "an index that a loop gives",
      PAIR + thing("b", "value = var.v", "uses = [for i in [0] : sim_thing.a[i].id]"),
      ["a0", "a1", "b"],
    ],
    [
      "a delete, and what decides its count",
      thing("size", "value = 3") +
        thing("other") +
        thing("b", "count = sim_thing.size.value - var.v", "uses = [sim_thing.other.id]"),
      ["b1", "size"],
    ],
    ["nothing for an output", `${PAIR}output "all" { value = [var.v, sim_thing.a[*].id] }`, []],
  ])("%s", async (_, main, names) => {
    expect((await watched(await applied(main), PLAN)).read).toEqual(names);
  });

  test("moves, imports, replacements and targets", async () => {
    const folder = await applied(thing("a") + thing("b") + thing("c") + thing("d") + thing("e"));
    await folder.succeed("state rm sim_thing.c");
    const refactoring = `moved {\nfrom = sim_thing.b\nto = sim_thing.z\n}\nimport {\nto = sim_thing.c\nid = "c-1"\n}`;
    folder.write("main.tf", folder.read("main.tf").replace('"sim_thing" "b"', '"sim_thing" "z"') + refactoring);
    drift(folder, "d-1", { value: "other" });
    const { read, stdout } = await watched(folder, `${PLAN} -replace=sim_thing.d -exclude=sim_thing.e`);
    expect(read).toEqual(["b", "c", "d"]);
    expect(stdout).toMatch(/1 object was not read.*\n {2}sim_thing\.a\n/);
    expect((await watched(folder, `${PLAN} -destroy`)).read).toEqual(["a", "b", "d", "e"]);
  });
});

test("a provider's settings are needed, and its token stays open for the reads", async () => {
  const folder = await applied(
    `${thing("gate")}${thing("other")}
     ephemeral "sim_token" "t" {\nname = "t"\nvia = sim_thing.gate.id\n}
     provider "sim" {\nalias = "inner"\ntoken = ephemeral.sim_token.t.value\n}
     ${thing("app", "provider = sim.inner", "value = var.v")}`,
  );
  const { status, calls, read } = await watched(folder, PLAN);
  expect([status, read]).toEqual([0, ["app", "gate"]]);
  expect([calls[0], calls.at(-1), calls.length]).toEqual(["open t", "close t", 4]);
});

test("a failure is held against what is really there", async () => {
  const condition = 'condition = var.v == 1 || sim_thing.a.value == "open"\nerror_message = "It has no items."';
  const folder = await applied(
    thing("a", "lifecycle { ignore_changes = all }") +
      thing("other") +
      `output "o" {\nvalue = 1\nprecondition {\n${condition}\n}\n}`,
  );
  expect(await watched(folder, PLAN)).toMatchObject({ status: 1, read: ["a"] });
  drift(folder, "a-1", { value: "open" });
  expect(await watched(folder, PLAN)).toMatchObject({ status: 0, read: ["a"] });
});

test("a failed read of what is needed fails the plan", async () => {
  const folder = await applied(thing("a") + thing("b", "value = var.v", "uses = [sim_thing.a.id]"));
  folder.cloud.faults = { "read a": "error" };
  const { status, stderr } = await folder.run(PLAN);
  expect([status, stderr]).toEqual([1, expect.stringContaining("sim_thing.a")]);
  expect(stderr.match(/injected failure/g)).toHaveLength(1);
});

test("an object that has come to lie in a doomed container is not lost unseen", async () => {
  const rule = 'cascade {\ncontainer = "sim_named"\nchild = "sim_thing"\nmatch = { container = "id" }\n}';
  const folder = await applied(
    `resource "sim_named" "box" {\ncount = 2 - var.v\nname = "box"\n}\n${thing("kept", "lifecycle {\nprevent_destroy = true\nignore_changes = all\n}")}`,
    { "rules.cairn.hcl": rule },
  );
  drift(folder, "kept-1", { container: "box" });
  expect((await folder.run(PLAN)).stderr).toContain("An object goes with its container");
});

test("later rounds and a resume keep the setting", async () => {
  const folder = await applied(
    thing("other") +
      thing("net") +
      thing("pool", "size = var.v", "zone = var.v") +
      thing("app", "value = var.v") +
      thing("n", "count = var.v == 1 ? 0 : length(sim_thing.pool.items)", "value = sim_thing.net.id"),
  );
  folder.cloud.faults = { "update app": "error" };
  expect((await folder.run(`${APPLY} -minimal-refresh -var=v=2`)).status).toBe(1);
  folder.cloud.faults = {};
  folder.cloud.delete("net-1");
  const { output, status, read } = await watched(folder, "resume -auto-approve");
  expect(status, output).toBe(0);
  expect(read).not.toContain("other");
  expect(folder.cloud.get("n1-1").value).toBe("net-2");
  await folder.succeed("replay");
});

test("an unread object does not count as seen", async () => {
  const folder = await applied(TEN);
  drift(folder, "n3-1", { value: "other" });
  const drifted = Date.now();
  await folder.succeed(`${APPLY} -minimal-refresh -var=v=2`);
  expect((await folder.run("drift")).stdout).toContain("sim_thing.n[3]");
  const { between } = jsonLines(await folder.succeed("changes -json -address=sim_thing.n[3]")).at(-1);
  expect(Date.parse(between.from)).toBeLessThanOrEqual(drifted);
});

test("drift that keeps leading to more ends in a pass that reads everything", async () => {
  const positions = Array.from({ length: 12 }, (_, position) => position);
  const link = (at: number): string =>
    thing(`x${at}`, `value = "\${${at ? `sim_thing.u[${at - 1}].id` : "var.v"}}\${sim_thing.u[${at}].id}"`);
  const folder = await applied(thing("u", "count = 12") + thing("other") + positions.map(link).join(""));
  for (const position of positions) folder.cloud.delete(`u${position}-1`);
  const { stdout, read } = await watched(folder, PLAN);
  expect(stdout).toContain("12 to add, 12 to change");
  expect([read.length, new Set(read).size]).toEqual([25, 25]);
});

test("an object in doubt is read, although it looks unchanged", async () => {
  const folder = await applied(TEN);
  await folder.crashAt("update n7", "after", `${APPLY} -var=v=2`);
  const { stdout, read } = await watched(folder, "plan -minimal-refresh");
  expect(read).toEqual(["n7"]);
  expect(stdout).toContain("sim_thing.n[7] will be updated");
});

test("a debugged run reads everything, and says so", async () => {
  const folder = await applied(TEN);
  const { output } = await folder.run("debug plan -minimal-refresh", { input: "continue\ncontinue\n" });
  expect(output).toContain("Every object was read");
  expect(folder.cloud.calls().filter((call) => call.startsWith("read"))).toHaveLength(10);
});
