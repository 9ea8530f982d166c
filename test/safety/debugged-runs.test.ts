import { describe, expect, test } from "vitest";
import { Folder } from "../support/cli.js";

const STAGED = {
  "main.tf": `variable "stage" { default = "test" }
resource "terraform_data" "a" { input = var.stage }
output "stage" { value = terraform_data.a.output }`,
};

describe("a script's refused command ends a live run before any write", () => {
  test.each(["break terraform_data.misspelt", "brake terraform_data.a", "break terraform_data.a if ("])(
    "%s",
    async (line) => {
      const folder = new Folder(STAGED);
      const { status, stdout } = await folder.run("debug apply -auto-approve", { input: `${line}\ncontinue\n` });
      expect([status, stdout]).toEqual([1, expect.not.stringContaining("continue")]);
      expect((await folder.run("state list")).stdout).toBe("");
    },
  );

  test("and leaves a saved plan fit to be applied", async () => {
    const folder = new Folder({ ...STAGED, "known.tf": 'output "known" { value = 1 }' });
    await folder.succeed("plan -out=tfplan");
    expect((await folder.run("debug apply tfplan", { input: "break misspelt.a\ncontinue\n" })).status).toBe(1);
    expect(await folder.succeed("apply tfplan")).toContain("1 added");
  });

  test("and gives a failing status even after the last write", async () => {
    const { status, stdout } = await new Folder(STAGED).run("debug apply -auto-approve", {
      input: "step\nstep\nprint nope\n",
    });
    expect([status, stdout]).toEqual([1, expect.stringContaining("1 added")]);
  });
});

test("a debugged command takes the environment's arguments for the command itself, and then its own", async () => {
  const folder = new Folder(STAGED);
  const debug = (words: string, environment) => folder.succeed(`debug ${words}`, { input: "continue\n", environment });
  expect(await debug("plan", { TF_CLI_ARGS_plan: "-var=stage=prod" })).toContain('"prod"');
  expect(await debug("apply", { TF_CLI_ARGS_apply: "-auto-approve -var=stage=prod" })).toContain('stage = "prod"');
  const both = { TF_CLI_ARGS_apply: "-auto-approve -var=stage=prod", TF_CLI_ARGS_debug_apply: "-var=stage=own" };
  expect(await debug("apply", both)).toContain('stage = "own"');
  expect(await debug("destroy", { TF_CLI_ARGS_destroy: "-auto-approve" })).toContain("1 destroyed");
});
