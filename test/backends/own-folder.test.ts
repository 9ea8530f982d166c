import fs from "node:fs";
import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";

test("cairn's folder among the workspaces is not taken for one", async () => {
  const backend = 'backend "local" {\npath = "state/terraform.tfstate"\nworkspace_dir = "state"\n}';
  const folder = new Folder({ "main.tf": `terraform {\n${backend}\n}\nresource "terraform_data" "a" {}` });
  await (await folder.initialise()).succeed("apply -auto-approve");
  expect(await folder.succeed("workspace list")).not.toContain("cairn");
  expect((await folder.run("workspace delete terraform.tfstate.cairn")).status).toBe(1);
});

test("the lock on a linked state is no file of the module", async () => {
  const folder = new Folder({
    "main.tf": 'resource "terraform_data" "a" { input = fileset(path.module, "*") }',
    "../shared/state": "",
  });
  fs.symlinkSync("../shared/state", folder.path("terraform.tfstate"));
  await folder.succeed("plan -out=../saved");
  await folder.succeed("apply ../saved");
});
