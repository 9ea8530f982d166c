import { describe, expect, test } from "vitest";
import { Folder, jsonLines } from "../support/cli.js";

const placesOf = (diagnostics, severity) =>
  diagnostics.filter((it) => it.severity === severity).map(({ range }) => `${range.filename}:${range.start.line}`);

async function check(files: Record<string, string>, severity = "error") {
  const folder = await new Folder(files).initialise();
  const validated = JSON.parse((await folder.run("validate -json")).stdout).diagnostics;
  const planned = jsonLines((await folder.run("plan -json")).stdout).flatMap((it) => it.diagnostic ?? []);
  return { validate: placesOf(validated, severity).sort(), plan: placesOf(planned, severity).sort() };
}

const moved = (from, to) => `moved {\nfrom = terraform_data.${from}\nto = terraform_data.${to}\n}\n`;
const imported = (to, id = '"x"') => `import {\nto = ${to}\nid = ${id}\n}\n`;
const JOB = 'resource "terraform_data" "a" {}\n';

describe("what Terraform's validate leaves to the plan", () => {
  test.each([
    ["two moves from one address", moved("a", "b") + moved("a", "c"), 5],
    ["a move to the same address", moved("a", "a"), 1],
    ["a removed resource that is still declared", `${JOB}removed { from = terraform_data.a }`, 1],
    ["an import that has no resource block", imported("terraform_data.a"), 2],
    [
      "a trigger that is not declared",
      'resource "terraform_data" "a" {\nlifecycle { replace_triggered_by = [terraform_data.b] }\n}',
      2,
    ],
  ])("%s", async (_name, text, line) => {
    expect(await check({ "main.tf": text })).toEqual({ validate: [], plan: [`main.tf:${line}`] });
  });

  test("a destroy refuses a removed module that is still called", async () => {
    const text = 'module "m" { source = "./m" }\nremoved { from = module.m }';
    const { status, stderr } = await new Folder({ "main.tf": text, "m/main.tf": "" }).run("plan -destroy");
    expect([status, stderr]).toEqual([1, expect.stringContaining("Removed but still declared")]);
  });
});

test.each([
  ["an import into a module that lacks the block", imported("module.m.terraform_data.a"), 2],
  ["an import with a key that its block cannot have", JOB + imported("terraform_data.a[0]"), 3],
  ["an import whose id is no string", JOB + imported("terraform_data.a", "[]"), 4],
  [
    "an output's precondition that is always false",
    'output "a" {\nvalue = 1\nprecondition {\ncondition = path.root == ""\nerror_message = "No."\n}\n}',
    4,
  ],
])("validate refuses %s", async (_name, text, line) => {
  expect(await check({ "main.tf": text })).toEqual({ validate: [`main.tf:${line}`], plan: [`main.tf:${line}`] });
});

test.each([
  ["[]", []],
  ["[1]", ["main.tf:5"]],
])("a wrong reference in a dynamic block over %s counts only if it is evaluated", async (elements, plan) => {
  const text = `resource "sim_thing" "a" {
name = "a"
dynamic "rule" {
for_each = var.rules
content { port = sim_thing.b.nope }
}
}
resource "sim_thing" "b" { name = "b" }
variable "rules" { default = ${elements} }`;
  expect(await check({ "main.tf": text })).toEqual({ validate: [], plan });
});

test("a deprecated output draws a warning where its value is used, and not where it is only passed on", async () => {
  const files = {
    "m/main.tf": 'output "old" {\nvalue = 1\ndeprecated = "Use new."\n}\noutput "new" { value = 1 }',
    "main.tf": `locals { whole = module.one }
output "a" { value = local.whole.old }
output "b" { value = local.whole.new }
locals { old = module.one.old }
output "c" { value = local.old }
output "d" { value = module.many[*].old }
output "e" { value = [for it in module.many : it.new] }
output "f" { value = jsonencode(module.one) }
output "g" { value = length(module.many) + lookup(module.one, "new") }
module "one" { source = "./m" }
module "many" {
source = "./m"
count = 1
}
output "h" { value = { for name, it in module.one : name => it if name != "old" } }`,
  };
  const validate = ["main.tf:2", "main.tf:4", "main.tf:8"];
  expect(await check(files, "warning")).toEqual({ validate, plan: [...validate, "main.tf:6"].sort() });
});

test("a module's output that only holds a deprecated part draws a warning where that part is used", async () => {
  const files = {
    "m/n/main.tf": 'output "old" {\nvalue = 1\ndeprecated = "Use new."\n}\noutput "new" { value = 1 }',
    "m/main.tf": 'module "n" { source = "./n" }\noutput "whole" { value = module.n }',
    "main.tf": `module "m" { source = "./m" }
output "a" { value = module.m.whole.new }
output "b" { value = module.m.whole.old }`,
  };
  expect(await check(files, "warning")).toEqual({ validate: ["main.tf:3"], plan: ["main.tf:3"] });
});

describe.each([
  ["a reference to its own block", "count.index == 0 ? null : terraform_data.a[count.index - 1].id"],
  ["an infinite number", "[1 / 0]"],
])("%s", (_name, input) => {
  test.each([
    [0, []],
    [1, ["main.tf:3"]],
  ])("is refused only by a plan that has an instance: count = %i", async (count, plan) => {
    const text = `resource "terraform_data" "a" {\ncount = ${count}\ninput = ${input}\n}`;
    expect(await check({ "main.tf": text })).toEqual({ validate: [], plan });
  });
});

test("validate refuses a variable file that does not parse, and asks for no value", async () => {
  const files = { "main.tf": 'variable "a" {}\nvariable "b" {}', "terraform.tfvars": "a = = 1" };
  expect((await check(files)).validate).toEqual(["terraform.tfvars:1"]);
});

test("an alias that the root module expects from a caller passes validate, and stops a plan and a destroy", async () => {
  const text = `resource "terraform_data" "a" { provider = terraform.other }
terraform {
required_providers {
terraform = { source = "terraform.io/builtin/terraform", configuration_aliases = [terraform.other] }
}
}`;
  expect(await check({ "main.tf": text })).toEqual({ validate: [], plan: ["main.tf:1"] });

  const folder = new Folder({ "main.tf": text, "provider.tf": 'provider "terraform" { alias = "other" }' });
  expect((await folder.run("apply -auto-approve")).status).toBe(0);
  folder.write("provider.tf", "");
  const { status, stderr } = await folder.run("destroy -auto-approve");
  expect([status, stderr]).toEqual([1, expect.stringContaining("Provider configuration is missing")]);
});
