import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";

const runOf = (source: string) => `run "prepare" {\n  module {\n    source = "${source}"\n  }\n}`;

const problems = async (folder: Folder, flags = "") =>
  JSON.parse((await folder.run(`validate -json ${flags}`)).stdout).diagnostics.map(
    ({ severity, summary, range }) => `${severity}: ${summary} (${range?.filename})`,
  );

test("validate checks the modules that runs name, each once", async () => {
  const folder = new Folder({
    "main.tf": "",
    "setup/main.tf": 'resource "terraform_data" "a" { nope = 1 }',
    "checks/a.tftest.hcl": runOf("./setup"),
    "checks/b.tftest.hcl": runOf("./setup"),
  });
  expect(await problems(folder)).toEqual([]);
  expect(await problems(folder, "-test-directory=checks")).toEqual(["error: Unsupported argument (setup/main.tf)"]);
  expect(await problems(folder, "-test-directory=checks -no-tests")).toEqual([]);
  expect(await problems(folder, "-test-directory=absent")).toEqual([
    "warning: Test directory does not exist (undefined)",
  ]);
});

test("validate finds stray overrides, undeclared providers and mistakes in mock data files", async () => {
  const folder = new Folder({
    "main.tf": 'resource "terraform_data" "a" {}',
    "a.tftest.hcl": `override_resource { target = terraform_data.a[3] }
      override_module { target = module.absent }
      run "one" {
        providers = { terraform = terraform.absent }
      }`,
  });
  expect(await problems(folder)).toEqual([
    "warning: Invalid override target (a.tftest.hcl)",
    "error: Undeclared provider configuration (a.tftest.hcl)",
  ]);
  folder.write("a.tftest.hcl", 'mock_provider "terraform" { source = "./mocks/" }');
  expect(await problems(folder)).toEqual(["error: Cannot read the folder mocks (a.tftest.hcl)"]);
  folder.write("mocks/a.tfmock.hcl", 'mock_data "a" {}');
  folder.write("mocks/b.tfmock.json", '{"mock_data": {"a": {}}}');
  expect(await problems(folder)).toEqual(["error: Duplicate mock_data block (mocks/b.tfmock.json)"]);
});

test("providers lists what each run's module needs", async () => {
  const folder = new Folder({
    "main.tf": "",
    "setup/main.tf": 'resource "sim_thing" "a" { name = "a" }',
    "tests/a.tftest.hcl": runOf("./setup"),
  });
  expect(await folder.succeed("providers")).toContain(
    "└── test.tests.a\n    └── run.prepare\n        └── provider[registry.terraform.io/hashicorp/sim]",
  );
});

test("init and providers lock take in the providers that only a run's module needs", async () => {
  const folder = new Folder({
    "main.tf": "",
    "setup/main.tf": 'resource "sim_thing" "a" { name = "a" }',
    "checks/a.tftest.hcl": runOf("./setup"),
  });
  await folder.succeed(`providers lock -fs-mirror=${folder.mirrors[0]} -test-directory=checks`);
  expect(folder.read(".terraform.lock.hcl")).toContain("hashicorp/sim");
  await folder.succeed(`init -plugin-dir=${folder.mirrors[0]} -test-directory=checks`);
  expect(await problems(folder, "-test-directory=checks")).toEqual([]);
  await folder.succeed("get");
  expect(folder.read(".terraform/modules/modules.json")).toContain('"Key":"test.checks.a.prepare"');
});
