import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ProcessFolder } from "../support/cli.js";
import { APPLY } from "./team.js";

test.each(["data", "resource"])("an archive_file %s of the module holds nothing of cairn's", async (mode) => {
  const folder = new ProcessFolder({
    "main.tf": `${mode} "archive_file" "module" {
      type        = "zip"
      source_dir  = path.module
      output_path = "../module.zip"
      excludes    = [".terraform", ".terraform.tfstate.lock.info", "terraform.tfstate", "terraform.tfstate.backup"]
    }
    resource "terraform_data" "deployed" { input = ${mode === "data" ? "data." : ""}archive_file.module.output_sha }`,
    "cairn/handler.js": "",
    "other [1]/main.tf": 'resource "terraform_data" "a" {}',
  });
  await folder.init("cairn");
  await folder.exec("cairn", ["-chdir=other [1]", ...APPLY.split(" ")]);
  const packed = () => readFileSync(folder.path("../module.zip"), "latin1");

  await folder.succeed(APPLY);
  expect(packed()).toContain("cairn/handler.js");
  expect(packed()).toContain("other [1]/terraform.tfstate");
  expect(packed()).not.toContain(".cairn");

  await folder.succeed("plan -detailed-exitcode");
  expect(packed()).not.toContain(".cairn");
  expect(folder.read("terraform.tfstate")).not.toContain(".cairn");
});
