// The `store` block, as the documentation of Terraform 1.16 describes it.
import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";

const storing = (settings: string, input = "var.token") => ({
  "main.tf": `
    variable "token" {
      ephemeral = true
      default   = "none"
    }
    variable "turn" { default = "1" }
    resource "terraform_data" "a" {
      store {
        input = ${input}
        ${settings}
      }
    }`,
});

const attributesIn = (folder: Folder) =>
  JSON.parse(folder.read("terraform.tfstate")).resources[0].instances[0].attributes;

async function apply(folder: Folder, options = "") {
  await folder.succeed(`apply -auto-approve ${options}`);
  const { id, store } = attributesIn(folder);
  return { id, output: store.output?.value, sensitive: store.sensitive_output?.value };
}

test("without a version the output follows the input", async () => {
  const folder = new Folder(storing(""));
  const { id } = await apply(folder, "-var=token=first-token");
  await folder.succeed("plan -detailed-exitcode -var=token=first-token");
  expect(await apply(folder, "-var=token=second-token")).toEqual({ id, output: "second-token" });
  expect(attributesIn(folder).store.input).toBeNull();
});

test("a version holds the value, which is taken at the apply and shown nowhere", async () => {
  const folder = new Folder(storing("sensitive = true\nversion = var.turn"));
  await folder.succeed("plan -out=tfplan -var=token=planned-token");
  expect(await folder.succeed("show -json tfplan")).not.toContain("planned-token");
  await folder.succeed("apply -var=token=first-token tfplan");
  await folder.succeed("plan -detailed-exitcode -var=token=second-token");
  const { id, sensitive } = await apply(folder, "-var=token=second-token");
  expect(sensitive).toBe("first-token");
  expect(await apply(folder, "-var=token=third-token -var=turn=2")).toEqual({ id, sensitive: "third-token" });
  for (const command of ["show", "plan -var=turn=3", "log", "changes", "why terraform_data.a", "plan -destroy"])
    expect(await folder.succeed(command), command).not.toMatch(/(first|second|third)-token/);
});

test("replace makes a new object of each new value", async () => {
  const folder = new Folder(storing("replace = true"));
  const first = await apply(folder, "-var=token=first-token");
  expect(await apply(folder, "-var=token=first-token")).toEqual(first);
  const second = await apply(folder, "-var=token=second-token");
  expect([second.id === first.id, second.output]).toEqual([false, "second-token"]);
});

test("turning sensitive on moves the value that a version holds", async () => {
  const folder = new Folder(storing("version = 1"));
  const { id } = await apply(folder, "-var=token=first-token");
  folder.write("main.tf", storing("version = 1\nsensitive = true")["main.tf"]);
  expect(await apply(folder, "-var=token=second-token")).toEqual({ id, sensitive: "first-token" });
});

test.each(['sensitive("hush-hush")', '{ key = sensitive("hush-hush") }'])(
  "views mask the output of %s",
  async (input) => {
    const folder = new Folder(storing("", input));
    expect(await folder.succeed("apply -auto-approve")).not.toContain("hush-hush");
    await folder.succeed("plan -detailed-exitcode");
    for (const command of ["show", "changes", "plan -destroy", "state show terraform_data.a"])
      expect(await folder.succeed(command), command).not.toContain("hush-hush");
  },
);

test("a state that needs no store has none, whoever wrote it", async () => {
  const folder = new Folder(storing(""));
  const { id } = await apply(folder);
  folder.write("main.tf", 'resource "terraform_data" "a" {}');
  expect(await folder.succeed("apply -auto-approve")).toContain("0 added, 1 changed, 0 destroyed");
  expect(attributesIn(folder).store).toBeNull();
  await folder.succeed("plan -detailed-exitcode");
  await folder.succeed("apply -auto-approve");
  expect(attributesIn(folder)).toEqual({ id, input: null, output: null, triggers_replace: null });
  expect(await folder.succeed("show -json")).not.toContain("store");
});

test("the null store that Terraform 1.16 writes hides no object from a command that upgrades nothing", async () => {
  const folder = new Folder({
    "main.tf": `
      resource "terraform_data" "a" { input = "held" }
      resource "terraform_data" "b" {}
      output "a" { value = terraform_data.a.output }`,
  });
  await folder.succeed("apply -auto-approve");
  const state = folder.read("terraform.tfstate").replaceAll('"triggers_replace"', '"store": null, "triggers_replace"');
  const taken = new Folder({ "main.tf": folder.read("main.tf"), "terraform.tfstate": state });
  expect(await taken.succeed("console", { input: "terraform_data.a.output" })).toBe('"held"\n');
  const { resource } = JSON.parse(await taken.succeed("state show -json terraform_data.a"));
  expect(resource.values).toMatchObject({ output: "held", store: null });
  await taken.succeed("plan -detailed-exitcode");
  await taken.succeed("apply -auto-approve -target=terraform_data.b");
  expect(await taken.succeed("destroy -auto-approve")).toContain("2 destroyed");
});
