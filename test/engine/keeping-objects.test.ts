// `lifecycle { destroy = false }` in a resource, as the documentation of Terraform 1.16 describes it.
import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";

const APPLY = "apply -auto-approve";

const kept = (name: string, body = "", lifecycle = "") => `
  resource "sim_thing" "a" {
    name = "${name}"
    ${body}
    lifecycle {
      destroy = false
      ${lifecycle}
    }
  }`;

async function applied(text: string): Promise<Folder> {
  const folder = await new Folder({ "main.tf": text }).initialise();
  await folder.succeed(APPLY);
  return folder;
}

const namesIn = (folder: Folder): string[] =>
  folder.cloud
    .all()
    .map(({ name }) => name)
    .sort();
const storedIn = (folder: Folder) =>
  JSON.parse(folder.read("terraform.tfstate")).resources.flatMap(({ instances }) =>
    instances.map(({ attributes }) => attributes.name),
  );

test.each(["", "create_before_destroy = true", "prevent_destroy = true"])(
  "a replacement leaves the old object standing, with %j",
  async (lifecycle) => {
    const folder = await applied(kept("old", "", lifecycle));
    folder.write("main.tf", kept("new", "", lifecycle));
    const plan = await folder.succeed("plan -replace=sim_thing.a -out=tfplan");
    expect(plan).toContain("sim_thing.a must be replaced, but the existing object will not be destroyed");
    expect(plan).toContain("Plan: 1 to add, 0 to change, 0 to destroy.\nAlso: 1 to forget.");
    expect(folder.read("tfplan")).toMatch(/^cairn-plan 3 /);
    const { resource_changes } = JSON.parse(await folder.succeed("show -json tfplan"));
    expect(resource_changes[0].change.actions).toEqual(["create", "forget"]);
    await folder.succeed("apply tfplan");
    expect([namesIn(folder), storedIn(folder)]).toEqual([["new", "old"], ["new"]]);
    expect(await folder.succeed("why sim_thing.a")).toContain("old object left standing");
    expect(await folder.succeed("changes")).toMatch(/taken out of the state.*the old object of a replacement/s);
    await folder.succeed("plan -detailed-exitcode");
  },
);

test("a lower count and a destroy forget, and run no provisioner", async () => {
  const provisioner = 'provisioner "local-exec" {\nwhen = destroy\ncommand = "exit 1"\n}';
  const folder = await applied(kept("a${count.index}", `count = 2\n${provisioner}`));
  folder.write("main.tf", kept("a${count.index}", `count = 1\n${provisioner}`));
  await folder.succeed("plan -out=tfplan");
  const { planned_values } = JSON.parse(await folder.succeed("show -json tfplan"));
  expect(planned_values.root_module.resources).toHaveLength(1);
  await folder.succeed("apply tfplan");
  expect(storedIn(folder)).toEqual(["a0"]);
  expect(await folder.succeed("why sim_thing.a[1]")).toContain("its block has destroy = false");
  await folder.succeed("destroy -auto-approve");
  expect([namesIn(folder), storedIn(folder)]).toEqual([["a0", "a1"], []]);
});

test("a rollback to before the setting does not delete the object", async () => {
  const folder = await applied('provider "sim" {}\nresource "terraform_data" "other" {}');
  folder.write("main.tf", kept("a"));
  await folder.succeed(APPLY);
  expect((await folder.run("rollback -auto-approve")).stderr).toMatch(/destroy\s+=\s+false/);
  expect(namesIn(folder)).toEqual(["a"]);
});

test("a successor that cannot be made leaves the old object in the state", async () => {
  const folder = await applied(kept("old"));
  folder.write("main.tf", kept("new"));
  folder.cloud.faults = { "create new": "error" };
  expect((await folder.run(`${APPLY} -replace=sim_thing.a`)).status).toBe(1);
  expect(storedIn(folder)).toEqual(["old"]);
  folder.cloud.faults = {};
  await folder.succeed("resume -auto-approve");
  expect([namesIn(folder), storedIn(folder)]).toEqual([["new", "old"], ["new"]]);
});

test("a replacement that a kill cut off is finished without a delete", async () => {
  const folder = await applied(kept("old"));
  folder.write("main.tf", kept("new"));
  await folder.crashAt("create new", "after", `${APPLY} -replace=sim_thing.a`);
  const { id } = folder.cloud.all().find(({ name }) => name === "new");
  await folder.succeed(`resolve -adopt=${id} sim_thing.a`);
  await folder.succeed("resume -auto-approve");
  expect([namesIn(folder), storedIn(folder)]).toEqual([["new", "old"], ["new"]]);
});

test("an object that configures a provider stays in the state until that provider's deletes are done", async () => {
  const folder = await applied(`${kept("gateway")}
    provider "sim" {
      alias = "inner"
      via   = sim_thing.a.id
    }
    resource "sim_thing" "b" {
      provider = sim.inner
      name     = "inner"
    }`);
  folder.cloud.faults = { "delete inner": "error" };
  expect((await folder.run("destroy -auto-approve")).status).toBe(1);
  expect(storedIn(folder)).toEqual(["gateway", "inner"]);
  folder.cloud.faults = {};
  await folder.succeed("destroy -auto-approve");
  expect([namesIn(folder), storedIn(folder)]).toEqual([["gateway"], []]);
});

test("a container's delete may not take the object along, and a forgotten container covers no delete", async () => {
  const rules = 'cascade {\n child = "sim_thing"\n container = "sim_thing"\n match = { container = "id" }\n}';
  const child = await applied(
    `resource "sim_thing" "box" { name = "box" }${kept("a", "container = sim_thing.box.id")}`,
  );
  child.write("rules.cairn.hcl", rules);
  expect((await child.run("destroy -auto-approve")).stderr).toMatch(/has\s+destroy\s+=\s+false/);

  const box = await applied(`${kept("box")}\nresource "sim_thing" "b" {\nname = "b"\ncontainer = sim_thing.a.id\n}`);
  box.write("rules.cairn.hcl", rules);
  await box.succeed("destroy -auto-approve");
  expect(namesIn(box)).toEqual(["box"]);
});

test("nor may the delete of a container that destroyed_with names", async () => {
  const box = 'resource "sim_thing" "box" { name = "box" }';
  const child = (count: number) =>
    kept("a", `count = ${count}\ncontainer = sim_thing.box.id`, "destroyed_with = [sim_thing.box]");
  const folder = await applied(box + child(1));
  const expectRefused = async (words: string) =>
    expect((await folder.run(words)).stderr).toMatch(/also\s+deletes\s+sim_thing.a\[0\],\s+which\s+has\s+destroy/);
  await expectRefused("destroy -auto-approve");
  await expectRefused(`${APPLY} -replace=sim_thing.box`);
  folder.write("main.tf", box + child(0));
  await expectRefused(`${APPLY} -replace=sim_thing.box -minimal-refresh`);
  await folder.succeed(APPLY);
  expect([namesIn(folder), storedIn(folder)]).toEqual([["a", "box"], ["box"]]);
});
