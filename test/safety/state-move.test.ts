import { expect, it } from "vitest";
import { Folder } from "../support/cli.js";

const MODULE = `
variable "name" {}
resource "sim_thing" "none" {
  count = 0
  name  = "none"
}
resource "sim_thing" "net" { name = "\${var.name}net" }
resource "sim_thing" "app" {
  name     = "\${var.name}app"
  uses     = concat([sim_thing.net.id], sim_thing.none[*].id)
  delay_ms = 200
}
output "id" { value = sim_thing.app.id }
`;

const main = (repetition: string, used: string) => `
module "old" {
  source = "./m"
  ${repetition}
}
resource "sim_thing" "user" {
  name     = "user"
  uses     = ${used}
  delay_ms = 200
}`;

async function applied(text: string) {
  const folder = await new Folder({ "main.tf": text, "m/main.tf": MODULE }).initialise();
  await folder.succeed("apply -auto-approve");
  return folder;
}

const dependenciesIn = (folder: Folder) =>
  Object.fromEntries(
    JSON.parse(folder.read("terraform.tfstate")).resources.map(({ module, name, instances }) => [
      [module, name].filter(Boolean).join("."),
      (instances[0].dependencies ?? []).join(" ").replaceAll(/module\.|sim_thing\./g, ""),
    ]),
  );

it("state mv renames stored dependencies, so that a destroy keeps its order", async () => {
  const folder = await applied(main('name = "a"', "[module.old.id]"));
  await folder.succeed("state mv module.old module.new");
  await folder.succeed("state mv module.new.sim_thing.net sim_thing.base");
  expect(dependenciesIn(folder)).toEqual({
    base: "",
    "module.new.app": "new.none base",
    user: "new.app new.none base",
  });
  folder.write("main.tf", "locals {}\n");
  await folder.succeed("destroy -auto-approve");
  expect(folder.objects()).toEqual([]);
});

it("an instance of a module that moves out does not depend on those that stay", async () => {
  const folder = await applied(main('count = 2\n  name = "n${count.index}"', "module.old[*].id"));
  await folder.succeed("state mv module.old[1] module.new");
  expect(dependenciesIn(folder)).toMatchObject({
    "module.old[0].app": "old.net old.none",
    "module.new.app": "new.net new.none",
    user: "new.app new.net old.app old.net old.none",
  });
});
