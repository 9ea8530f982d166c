import { expect, it } from "vitest";
import { Folder } from "../support/cli.js";

const KEYED = `
variable "zone" { default = "a" }
variable "stages" {
  type    = list(string)
  default = ["prod", "test"]
}
resource "sim_thing" "db" {
  for_each = toset(var.stages)
  name     = each.key
  zone     = var.zone
}
module "m" {
  source   = "./m"
  for_each = toset(["prod"])
  zone     = var.zone
}
module "empty" { source = "./empty" }
`;
const MODULE = 'variable "zone" {}\nresource "sim_thing" "inner" {\n  name = "inner"\n  zone = var.zone\n}\n';

async function applied(files: Record<string, string>) {
  const folder = await new Folder(files).initialise();
  await folder.succeed("apply -auto-approve");
  return folder;
}

it("an exclusion that names nothing stops the run", async () => {
  const folder = await applied({ "main.tf": KEYED, "m/main.tf": MODULE, "empty/main.tf": "" });
  for (const [command, address] of [
    ["destroy", "sim_thing.bd"],
    ["destroy", 'sim_thing.db["prdo"]'],
    ["apply", "module.n"],
    ["apply", 'sim_thing.db["prdo"]'],
    ["apply", 'module.m["prdo"]'],
    ["apply", "module.m.sim_thing.inner"],
  ]) {
    const { status, stderr } = await folder.run(`${command} -auto-approve -var=zone=b -exclude=${address}`);
    expect(stderr).toContain(`-exclude=${address} names nothing`);
    expect([status, folder.objects()]).toEqual([1, ["inner-1", "prod-1", "test-1"]]);
  }
  await folder.succeed(
    'apply -auto-approve -var=stages=["prod","new"] -exclude=sim_thing.db["new"] -exclude=module.empty',
  );
  expect(folder.objects()).toEqual(["inner-1", "prod-1"]);
});

it("a container is not deleted around an object that is excluded or has prevent_destroy", async () => {
  const files = (lifecycle: string) => `
variable "zone" { default = "a" }
resource "sim_named" "box" {
  name = "box"
  zone = var.zone
}
resource "sim_thing" "item" {
  name       = "item"
  container  = "box"
  ${lifecycle}
}`;
  const rule = 'cascade {\n  child = "sim_thing"\n  container = "sim_named"\n  match = { container = "id" }\n}\n';
  const folder = await applied({ "main.tf": files("depends_on = [sim_named.box]"), "rules.cairn.hcl": rule });
  expect((await folder.run("apply -auto-approve -var=zone=b -exclude=sim_thing.item")).stderr).toContain("is excluded");
  folder.write("main.tf", files("lifecycle { prevent_destroy = true }"));
  expect((await folder.run("apply -auto-approve -var=zone=b")).stderr).toMatch(/has\sprevent_destroy/);
  expect(folder.objects()).toEqual(["box", "item-1"]);
});
