import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";

const PAIR = { "main.tf": 'resource "terraform_data" "a" {}\nresource "terraform_data" "b" {}' };

test("options that ask for other work than a saved plan holds are refused", async () => {
  const folder = new Folder(PAIR);
  await folder.succeed("plan -out=tfplan");
  for (const option of [
    "-destroy",
    "-refresh-only",
    "-target=terraform_data.a",
    "-exclude=terraform_data.a",
    "-replace=terraform_data.a",
  ]) {
    const { status, stderr } = await folder.run(`apply ${option} tfplan`);
    expect([status, stderr]).toEqual([1, expect.stringContaining(`without ${option.split("=")[0]}`)]);
  }
  expect(await folder.succeed("apply tfplan")).toContain("2 added");
});

test("the options that the plan was made with pass in silence", async () => {
  const folder = new Folder(PAIR);
  await folder.succeed("plan -out=tfplan -target=terraform_data.a -target=terraform_data.b");
  const output = await folder.succeed(
    "apply -refresh=true -destroy=false -target=terraform_data.b -target=terraform_data.a tfplan",
  );
  expect(output).toContain("2 added");
  expect(output).not.toContain("Warning");
});
