import { describe, expect, test } from "vitest";
import { Folder, jsonLines } from "../support/cli.js";

const APPLY = "apply -auto-approve";

const ROOT = `
module "region" {
  source   = "./region"
  for_each = toset(["a", "b"])
  name     = each.key
}
resource "sim_thing" "global" {
  name = "global"
  uses = [for region in module.region : region.last]
}`;

/** A chain that passes through a local, a plain module, a repeated module and back. */
const FILES = {
  "main.tf": ROOT,
  "region/main.tf": `
variable "name" {}
resource "sim_thing" "net" { name = "\${var.name}net" }
locals { net = sim_thing.net.id }
module "db" {
  source = "../part"
  name   = "\${var.name}db"
  uses   = local.net
}
module "app" {
  source = "../part"
  count  = 2
  name   = "\${var.name}app\${count.index}"
  uses   = module.db.id
}
resource "sim_thing" "dns" {
  name = "\${var.name}dns"
  uses = module.app[*].id
}
output "last" { value = sim_thing.dns.id }`,
  "part/main.tf": `
variable "name" {}
variable "uses" {}
resource "sim_thing" "it" {
  count = 1
  name  = var.name
  uses  = [var.uses]
}
resource "sim_thing" "tag" {
  name = "\${var.name}tag"
  uses = [sim_thing.it[0].id]
}
output "id" { value = sim_thing.tag.id }`,
};

const namesIn = (folder: Folder, prefix = "") =>
  folder
    .objects()
    .map((id) => id.replace(/-\d+$/, ""))
    .filter((name) => name.startsWith(prefix))
    .sort();

const whole = (region: string) =>
  ["app0", "app0tag", "app1", "app1tag", "db", "dbtag", "dns", "net"].map((name) => region + name);

describe("a failure in one module instance", () => {
  test.each([
    ["anet", []],
    ["adb", ["anet"]],
    ["aapp0", ["aapp1", "aapp1tag", "adb", "adbtag", "anet"]],
  ])("at the create of %s skips only what uses it there", async (name, made) => {
    const folder = await new Folder(FILES).initialise();
    folder.cloud.faults = { [`create ${name}`]: "error" };
    expect((await folder.run(APPLY)).status).toBe(1);
    expect(namesIn(folder)).toEqual([...made, ...whole("b")]);
    folder.cloud.faults = {};
    await folder.succeed("resume -auto-approve");
    expect(namesIn(folder)).toEqual([...whole("a"), ...whole("b"), "global"]);
    await folder.succeed("plan -detailed-exitcode");
    await folder.succeed("journal verify");
  });

  test.each(["destroy -auto-approve", APPLY])("at a delete of %s keeps only what that object uses", async (words) => {
    const folder = await new Folder(FILES).initialise();
    await folder.succeed(APPLY);
    if (words === APPLY) folder.write("main.tf", "");
    folder.cloud.faults = { "delete aapp0tag": "error" };
    expect((await folder.run(words)).status).toBe(1);
    expect(namesIn(folder)).toEqual(["aapp0", "aapp0tag", "adb", "adbtag", "anet"]);
  });

  test("in a named value is recorded, and the other instance goes on", async () => {
    const check = `variable "uses" {\n validation {\n condition = var.uses != "anet-1"\n error_message = "Not there."\n}\n}`;
    const part = FILES["part/main.tf"].replace('variable "uses" {}', check);
    const folder = await new Folder({ ...FILES, "part/main.tf": part }).initialise();
    expect((await folder.run(APPLY)).output).toContain("Not there.");
    expect(namesIn(folder)).toEqual(["anet", ...whole("b")]);
    expect(await folder.succeed("log")).toContain("Invalid value for var.uses");
  });

  test("at a read leaves the other instance planned", async () => {
    const folder = await new Folder(FILES).initialise();
    await folder.succeed(APPLY);
    folder.cloud.faults = { "read anet": "error" };
    const { status, stdout } = await folder.run("plan");
    expect(status).toBe(1);
    expect(stdout).toContain('module.region["b"].sim_thing.dns: Refreshing state');
    expect(stdout).not.toContain('module.region["a"].sim_thing.dns: Refreshing state');
  });

  test("leaves a condition that it kept from being checked unknown", async () => {
    const condition = `lifecycle {\n postcondition {\n condition = self.id != ""\n error_message = "No id."\n}\n}`;
    const region = FILES["region/main.tf"].replace("uses = module.app[*].id", `uses = module.app[*].id\n${condition}`);
    const folder = await new Folder({ ...FILES, "region/main.tf": region }).initialise();
    folder.cloud.faults = { "create anet": "error" };
    await folder.run(APPLY);
    expect(JSON.parse(folder.read("terraform.tfstate")).check_results).toMatchObject([{ status: "unknown" }]);
  });
});

test("one instance is finished while a call of the other hangs", async () => {
  const folder = await new Folder(FILES).initialise();
  const held = await folder.holdAt("create anet", "before", APPLY);
  await held.printed(/module.region\["b"\].sim_thing.dns: Creation complete/);
  expect(namesIn(folder)).toEqual(whole("b"));
  folder.powerOff(held.child);
});

test("depends_on a module still waits for all its instances", async () => {
  const after = 'resource "sim_thing" "after" {\n name = "zafter"\n depends_on = [module.region]\n}';
  const folder = await new Folder({ ...FILES, "after.tf": after }).initialise();
  folder.cloud.faults = { "create adns": "error" };
  await folder.run(APPLY);
  expect([namesIn(folder, "b"), namesIn(folder, "z")]).toEqual([whole("b"), []]);
});

test("instances that feed each other are created and deleted in that order", async () => {
  const folder = await new Folder({
    "main.tf": `module "m" {\n source = "./m"\n count = 2\n name = "m\${count.index}"\n peer = module.m[0].hub\n}`,
    "m/main.tf": `variable "name" {}\nvariable "peer" {}
      resource "sim_thing" "hub" { name = "\${var.name}hub" }
      resource "sim_thing" "spoke" {\n name = "\${var.name}spoke"\n uses = [var.peer]\n delay_ms = var.name == "m1" ? 100 : 0\n}
      output "hub" { value = sim_thing.hub.id }`,
  }).initialise();
  await folder.succeed(APPLY);
  await folder.succeed("destroy -auto-approve");
  expect(folder.objects()).toEqual([]);
});

test("a block that is deferred in one instance defers what uses it in all", async () => {
  const folder = await new Folder({
    "main.tf": `module "m" {\n source = "./m"\n count = 2\n index = count.index\n}`,
    "m/main.tf": `variable "index" {}
      resource "sim_thing" "seed" {\n name = "seed\${var.index}"\n size = 1\n}
      resource "sim_thing" "leaf" {\n count = var.index == 0 ? length(sim_thing.seed.items) : 1\n name = "leaf\${var.index}"\n}
      resource "sim_thing" "user" {\n name = "user\${var.index}"\n uses = sim_thing.leaf[*].id\n}`,
  }).initialise();
  await folder.succeed("plan -out=saved");
  const [{ deferred_changes }] = jsonLines(await folder.succeed("show -json saved"));
  expect(deferred_changes.map(({ resource_change }) => resource_change.address)).toEqual([
    "module.m[0].sim_thing.leaf[*]",
    "module.m[0].sim_thing.user",
    "module.m[1].sim_thing.user",
  ]);
  await folder.succeed(APPLY);
  expect(folder.objects()).toHaveLength(6);
  await folder.succeed("plan -detailed-exitcode");
});

describe("an apply in which one instance of a call fails", () => {
  const PART = `variable "name" {}\nvariable "uses" { default = [] }
    resource "sim_thing" "it" {\n name = var.name\n uses = var.uses\n}
    resource "sim_thing" "extra" { name = "\${var.name}x" }
    output "id" { value = sim_thing.it.id }`;
  const call = (name: string, rest = "") =>
    `module "${name}" {\n source = "./part"\n for_each = toset(["a", "b"])\n name = "${name}\${each.key}"\n ${rest}\n}\n`;
  const user = (rest: string) => `resource "sim_thing" "user" {\n name = "user"\n ${rest}\n}`;

  test.each([
    ["another by a constant", user('uses = [module.net["b"].id]'), "neta", ["user"]],
    ["it by a constant", user('uses = [module.net["b"].id, module.net["a"].id]'), "neta", []],
    ["another in depends_on", user('depends_on = [module.net["b"]]'), "neta", []],
    ["a key that the call lacks", user('uses = try([module.net["c"].id], [])'), "neta", []],
    ["each by its own key", call("user", "uses = [module.net[each.key].id]"), "netax", ["userax", "userb", "userbx"]],
    [
      "each by a key that only looks like its own",
      call("user", 'uses = [for each in [{ key = "a" }] : module.net[each.key].id]'),
      "neta",
      ["userax", "userbx"],
    ],
  ])("treats what names %s by the instances that it may use", async (_, rest, failing, made) => {
    const folder = await new Folder({ "main.tf": call("net") + rest, "part/main.tf": PART }).initialise();
    folder.cloud.faults = { [`create ${failing}`]: "error" };
    expect((await folder.run(APPLY)).status).toBe(1);
    expect(namesIn(folder, "user")).toEqual(made);
    folder.cloud.faults = {};
    await folder.succeed("resume -auto-approve");
    await folder.succeed("plan -detailed-exitcode");
  });
});

test("instances that once fed each other are deleted in that order after their call is gone", async () => {
  const part = (name: string, rest: string) =>
    `resource "sim_thing" "${name}" {\n name = "\${var.name}${name}"\n${rest}\n}`;
  const folder = await new Folder({
    "main.tf": `module "m" {\n source = "./m"\n count = 2\n name = "m\${count.index}"\n peer = module.m[0].hub\n}`,
    "m/main.tf": `variable "name" {}\nvariable "peer" {}\n${part("hub", "")}\n${part("spoke", "uses = [var.peer]")}
      output "hub" { value = sim_thing.hub.id }`,
  }).initialise();
  await folder.succeed(APPLY);
  folder.write("main.tf", "");
  folder.cloud.faults = { "delete m1spoke": "error" };
  expect((await folder.run(APPLY)).output).not.toContain("module.m[0].sim_thing.hub: Destroying");
  expect(namesIn(folder)).toEqual(["m0hub", "m1hub", "m1spoke"]);
});
