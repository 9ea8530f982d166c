// No recording backs these: they follow the changelog and the documentation of Terraform 1.16.
import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";

test.each([
  [">= 1.16", 0],
  ["= 1.16.2", 0],
  ["~> 1.15.0", 0],
  ["= 1.15.5", 0],
  [">= 1.17", 1],
  ["~> 1.14.0", 1],
])("required_version = %s ends validate with %i", async (constraint, status) => {
  const folder = new Folder({ "main.tf": `terraform { required_version = "${constraint}" }` });
  expect((await folder.run("validate")).status).toBe(status);
});

test("state show -json gives the object as show -json does, or its error in the same document", async () => {
  const folder = new Folder({ "main.tf": 'resource "terraform_data" "a" {\ncount = 1\ninput = sensitive("x")\n}' });
  await folder.succeed("apply -auto-approve");
  const [resource] = JSON.parse(await folder.succeed("show -json")).values.root_module.resources;
  const shown = JSON.parse(await folder.succeed("state show -json terraform_data.a[0]"));
  expect(shown).toEqual({ format_version: "1.0", resource, diagnostics: [] });
  for (const address of ["terraform_data.b", "terraform_data.a[0].id"]) {
    const { status, stdout, stderr } = await folder.run(`state show -json ${address}`);
    expect([status, stderr, JSON.parse(stdout).diagnostics]).toMatchObject([1, "", [{ severity: "error" }]]);
  }
});

test("workspace list -json marks the current one, and only select mends an invalid selection", async () => {
  const folder = new Folder({ "main.tf": "" });
  await folder.succeed("workspace new dev");
  expect(JSON.parse(await folder.succeed("workspace list -json"))).toEqual({
    format_version: "1.0",
    workspaces: [
      { name: "default", is_current: false },
      { name: "dev", is_current: true },
    ],
    diagnostics: [],
  });
  folder.write(".terraform/environment", "../elsewhere");
  const { status, stdout } = await folder.run("workspace list -json");
  const failure = { workspaces: [], diagnostics: [{ summary: "Invalid workspace name" }] };
  expect([status, JSON.parse(stdout)]).toMatchObject([1, failure]);
  await folder.succeed("workspace select dev");
});

test("graph -format=mermaid draws modules, cycles and ids that need escaping", async () => {
  const folder = new Folder({
    "main.tf": `
      resource "terraform_data" "a--b" { input = module.m.id }
      module "m" { source = "./m" }`,
    "m/main.tf": 'resource "terraform_data" "c-d" {}\noutput "id" { value = terraform_data.c-d.id }',
  });
  expect((await folder.succeed("graph -format=mermaid")).split("\n")).toEqual([
    "flowchart LR",
    '  terraform_data.a_45_-b["terraform_data.a--b"]',
    '  subgraph cluster_module.m["module.m"]',
    '    module.m.terraform_data.c-d["terraform_data.c-d"]',
    "  end",
    "  terraform_data.a_45_-b --> module.m.terraform_data.c-d",
    "",
  ]);
  folder.write("main.tf", 'locals {\na = local.b\nb = local.a\n}\nresource "terraform_data" "a" {}');
  const cyclic = await folder.succeed("graph -format=mermaid -type=plan -draw-cycles");
  expect(cyclic).toContain("linkStyle 0,1 stroke:red");
  expect(cyclic).toContain('["provider[#quot;terraform.io/builtin/terraform#quot;]"]');
});

test.each([
  ['contains(["a", null], null)', "true"],
  ['contains(["a", null], tostring(null))', "true"],
  ['contains(toset(["a"]), null)', "false"],
  ['contains([timestamp() == "" ? 1 : null], null)', "true"],
  ["merge(true ? null : { a = 1 }, true ? null : { a = 2 })", "{}"],
  ["keys(merge(true ? null : { a = 1 }))", "[]"],
])("%s is %s", async (expression, result) => {
  expect((await new Folder({ "main.tf": "" }).succeed("console", { input: expression })).trim()).toBe(result);
});

test("init refuses -upgrade with a read-only lock file before it installs a module", async () => {
  const folder = new Folder({ "main.tf": 'module "m" { source = "./missing" }' });
  const { stderr } = await folder.run(`init -upgrade -lockfile=readonly -plugin-dir=${folder.mirrors[0]}`);
  expect(stderr).toContain("Conflicting options");
});

test.each([
  ["my_team/thing", true],
  ["_team/thing", false],
  ["team/my_thing", false],
])("the provider source %s is valid: %s", async (source, isValid) => {
  const text = `terraform {\nrequired_providers {\nthing = { source = "registry.test/${source}" }\n}\n}`;
  const { output } = await new Folder({ "main.tf": text }).run("providers");
  expect(!output.includes("Invalid provider source")).toBe(isValid);
});
