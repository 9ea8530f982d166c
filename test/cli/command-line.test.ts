import { describe, expect, it } from "vitest";
import { commandHelp } from "../../src/cli/help.js";
import { COMMANDS } from "../../src/cli/table/commands.js";
import { Folder, jsonLines } from "../support/cli.js";

const GREETING = `
variable "name" { default = "nobody" }
resource "terraform_data" "a" { input = var.name }
output "name" { value = var.name }
`;

describe("finding the command", () => {
  it.each([
    ["-help", 0, /Usage: cairn[\s\S]*state mv/],
    ["", 1, /Usage: cairn/],
    ["plan -help", 0, /-detailed-exitcode/],
    ["-help state mv", 0, /SOURCE DESTINATION/],
    ["state", 1, /Subcommands:[\s\S]*state list/],
    ["version", 0, /^cairn v\d/],
    ["-version", 0, /^Terraform v1\.16\.7\n.*\nprovided by cairn v\d/],
    ["aply", 1, /Did you mean "apply"/],
    ["state lst", 1, /Did you mean "state list"/],
    ["stacks", 1, /does not support "stacks"/],
    ["providers mirror", 1, /Too few arguments/],
    ["-chdir=nowhere plan", 1, /Cannot work in the folder nowhere/],
  ])("answers `cairn %s`", async (words, status, text) => {
    expect(await new Folder().run(words)).toMatchObject({ status, output: expect.stringMatching(text) });
  });

  it.each([...COMMANDS])("has help for %s that names every flag", (name, command) => {
    for (const flag of Object.keys(command.flags ?? {})) expect(commandHelp(name, command)).toContain(`  -${flag}`);
  });

  it("answers as Terraform 1.16 in JSON", async () => {
    const version = JSON.parse(await new Folder().succeed("version -json"));
    expect(version).toMatchObject({ terraform_version: expect.stringMatching(/^1\.16\./), provider_selections: {} });
  });
});

describe("the environment", () => {
  it("adds TF_CLI_ARGS before the typed words", async () => {
    const folder = new Folder({ "main.tf": GREETING });
    const environment = { TF_CLI_ARGS_apply: `-auto-approve -var "name=two words"` };
    expect(await folder.succeed("apply", { environment })).toContain('name = "two words"');
    expect(await folder.succeed("apply -var name=typed", { environment })).toContain('name = "typed"');
    expect((await folder.run("plan", { environment: { TF_CLI_ARGS: "'" } })).stderr).toContain("TF_CLI_ARGS");
  });

  it("works in the folder of -chdir, and keeps its own files in TF_DATA_DIR", async () => {
    const folder = new Folder({ "stack/main.tf": GREETING });
    await folder.succeed("-chdir=stack workspace new blue", { environment: { TF_DATA_DIR: "elsewhere" } });
    expect(folder.read("stack/elsewhere/environment").trim()).toBe("blue");
  });

  it("logs the journal's events to TF_LOG_PATH", async () => {
    const folder = new Folder({ "main.tf": GREETING });
    await folder.succeed("apply -auto-approve", { environment: { TF_LOG: "debug", TF_LOG_PATH: "trace.log" } });
    expect(folder.read("trace.log")).toMatch(/\[DEBUG\] .*"APPLIED".*terraform_data\.a/);
  });

  it("asks for a missing variable unless TF_INPUT or -input forbids it", async () => {
    const folder = new Folder({ "main.tf": GREETING.replace('default = "nobody"', "") });
    expect((await folder.run("plan", { input: "ann\n", environment: { TF_INPUT: "0" } })).status).toBe(1);
    expect((await folder.run("plan -input=false", { input: "ann\n" })).status).toBe(1);
    expect((await folder.run("plan")).stderr).toContain("var.name");
    expect(await folder.succeed("apply", { input: "ann\nyes\n" })).toContain('name = "ann"');
  });
});

describe("output", () => {
  it("finishes an apply whose reader has gone", async () => {
    const folder = new Folder({ "main.tf": 'resource "terraform_data" "a" { count = 300 }' });
    const { child, result } = folder.start("apply -auto-approve");
    child.stdout.destroy();
    expect((await result).status).toBe(0);
    expect(JSON.parse(folder.read("terraform.tfstate")).resources[0].instances).toHaveLength(300);
  });

  it("writes all of a large output before it exits", async () => {
    const folder = new Folder({
      "main.tf": 'output "big" { value = join("", [for n in range(1000) : format("%1000d", n)]) }',
    });
    await folder.succeed("apply -auto-approve");
    expect(await folder.succeed("output -raw big")).toHaveLength(1_000_000);
  });

  it("puts errors on standard error, or into the stream under -json", async () => {
    const folder = new Folder({ "main.tf": 'output "a" { value = local.missing }' });
    expect(await folder.run("plan")).toMatchObject({ status: 1, stderr: expect.stringMatching(/main\.tf.*1/) });
    const { stdout, stderr } = await folder.run("plan -json");
    expect(stderr).toBe("");
    expect(jsonLines(stdout)).toContainEqual(
      expect.objectContaining({ "@level": "error", diagnostic: expect.objectContaining({ range: expect.anything() }) }),
    );
  });

  it("lets no control sequence of a provisioner through", async () => {
    const provisioner = `provisioner "local-exec" { command = "printf '\\\\033[31mred'" }`;
    const folder = new Folder({ "main.tf": `resource "terraform_data" "a" {\n${provisioner}\n}` });
    const printed = await folder.succeed("apply -auto-approve");
    expect(printed).toContain("terraform_data.a (local-exec): \\u001b[31mred");
    expect(printed).not.toContain("\u001b");
  });
});
