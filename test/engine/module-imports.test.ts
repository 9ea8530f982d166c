// `import` blocks inside modules, as the changelog of Terraform 1.16 describes them.
import { expect, test } from "vitest";
import { decodePlan, encodePlan } from "../../src/plan/file.js";
import { Folder } from "../support/cli.js";

const APPLY = "apply -auto-approve";

const CHILD = `
  variable "id" {}
  resource "terraform_data" "a" {}
  import {
    to = terraform_data.a
    id = var.id
  }`;

const calling = (body: string, rest = "") => `module "m" {\nsource = "./m"\n${body}\n}\n${rest}`;

async function idsIn(folder: Folder): Promise<Record<string, string>> {
  const { resources } = JSON.parse(await folder.succeed("state pull"));
  const inModules = resources.filter(({ module }) => module);
  return Object.fromEntries(
    inModules.map(({ module, instances }) => [module, instances.map((it) => it.attributes.id).join()]),
  );
}

test.each(["", "-minimal-refresh"])("each instance of a module imports with its own values %s", async (option) => {
  const folder = new Folder({
    "main.tf": calling('for_each = toset(["x", "y"])\nid = "${each.key}-id"'),
    "m/main.tf": CHILD,
  });
  expect(await folder.succeed("validate")).not.toContain("Warning");
  expect(await folder.succeed(`plan -out=tfplan ${option}`)).toContain("Plan: 2 to import, 0 to add");
  await folder.succeed("apply tfplan");
  expect(await idsIn(folder)).toEqual({ 'module.m["x"]': "x-id", 'module.m["y"]': "y-id" });
  expect(await folder.succeed(["why", 'module.m["x"].terraform_data.a'])).toMatch(/import block.*m\/main\.tf/s);
  await folder.succeed("plan -detailed-exitcode");
  folder.write("main.tf", calling('for_each = toset([])\nid = "none"'));
  expect(await folder.succeed(APPLY)).toContain("2 destroyed");
});

test("the caller's import wins over the module's own", async () => {
  const outer = 'import {\nto = module.m[1].terraform_data.a\nid = "outer"\n}';
  const folder = new Folder({ "main.tf": calling('count = 2\nid = "inner"', outer), "m/main.tf": CHILD });
  await folder.succeed(APPLY);
  expect(await idsIn(folder)).toEqual({ "module.m[0]": "inner", "module.m[1]": "outer" });
});

test("a module imports into the modules that it calls, with for_each, and under -target", async () => {
  const folder = new Folder({
    "main.tf": calling("count = 2\nprefix = count.index"),
    "m/main.tf": `
      variable "prefix" {}
      locals { ids = { p = "\${var.prefix}p", q = "\${var.prefix}q" } }
      module "n" { source = "./n" }
      import {
        for_each = local.ids
        to       = module.n.terraform_data.a[each.key]
        id       = each.value
      }`,
    "m/n/main.tf": 'resource "terraform_data" "a" { for_each = toset(["p", "q"]) }',
  });
  await folder.succeed(`${APPLY} -target=module.m[1]`);
  expect(await idsIn(folder)).toEqual({ "module.m[1].module.n": "1p,1q" });
});

test.each([
  ["id", "id = terraform_data.first.output", "module.m"],
  ["instances", "for_each = toset([terraform_data.first.output])\nid = each.key", 'module.m["late"]'],
])("an import waits for its module's %s, and creates nothing meanwhile", async (_, body, module) => {
  const folder = new Folder({
    "main.tf": calling(body, 'resource "terraform_data" "first" { input = "late" }'),
    "m/main.tf": CHILD,
  });
  await folder.succeed(APPLY);
  expect(await idsIn(folder)).toEqual({ [module]: "late" });
});

test("an instance whose id is known imports, although another one waits", async () => {
  const first = 'resource "terraform_data" "first" { input = "late" }';
  const body = 'count = 2\nid = count.index == 0 ? "early" : terraform_data.first.output';
  const folder = new Folder({ "main.tf": calling(body, first), "m/main.tf": CHILD });
  await folder.succeed(APPLY);
  expect(await idsIn(folder)).toEqual({ "module.m[0]": "early", "module.m[1]": "late" });
});

test.each([
  ["validate", CHILD.replace("to = terraform_data.a", "to = terraform_data.b"), "Declare module.m.terraform_data.b"],
  ["validate", CHILD.replace("to = terraform_data.a", "to = terraform_data.a[0]"), "Invalid import address"],
  ["validate", `${CHILD}\nimport {\nto = terraform_data.a\nid = "b"\n}`, "Duplicate import"],
  ["plan", CHILD.replace("var.id", "sensitive(var.id)"), "Invalid import id"],
])("%s refuses a module's mistaken import, case %#", async (command, text, message) => {
  const { status, stderr } = await new Folder({ "main.tf": calling('id = "x"'), "m/main.tf": text }).run(command);
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
  expect(stderr).toContain("m/main.tf");
});

test("a configuration that an earlier release recorded keeps its modules' imports ignored", async () => {
  const child = 'resource "terraform_data" "a" {}\nresource "terraform_data" "b" { input = terraform_data.a.id }';
  const folder = new Folder({ "main.tf": calling(""), "m/main.tf": child });
  await folder.succeed("plan -out=tfplan");
  const plan = decodePlan(folder.read("tfplan"));
  const circular = "import {\nto = terraform_data.a\nid = terraform_data.b.id\n}";
  const files = { ...plan.configuration.files, "m/main.tf": `${child}\n${circular}` };
  folder.write("tfplan", encodePlan({ ...plan, configuration: { ...plan.configuration, files } }));
  expect(await folder.succeed("apply tfplan")).toContain("2 added");
  folder.write("main.tf", calling("", 'resource "terraform_data" "later" {}'));
  await folder.succeed(APPLY);
  expect(await folder.succeed("rollback -auto-approve")).toContain("1 destroyed");
});
