// What Terragrunt, Atlantis, Terratest, tfcmt, CDK for Terraform and terraform-exec look for, and the flags that they pass.
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { takeProgram } from "../../src/cli/program.js";
import { Folder } from "../support/cli.js";
import { atTerminal } from "./terminal.js";

const APPLY = "apply -auto-approve";
const DATA = 'variable "v" { default = 1 }\nresource "terraform_data" "a" { input = var.v }\n';
/** What a tool would take for a plan with nothing to do. */
const NOTHING_TO_DO = /No changes\.|0 to add, 0 to change, 0 to destroy/;

function asTerraform(files) {
  const folder = new Folder(files);
  folder.env.CAIRN_PROGRAM_NAME = "terraform";
  return folder;
}

const linesOf = (text) => text.split("\n");
const stateIn = (folder, name) => JSON.parse(folder.read(name));
const inputIn = (folder, name) => stateIn(folder, name).resources[0].instances[0].attributes.input.value;

describe("the name that cairn is called by", () => {
  it.each([
    ["/usr/bin/terraform", "Terraform"],
    ["/atlantis/bin/terraform1.15.5", "Terraform"],
    ["terraform-1.15", "Terraform"],
    ["/opt/terraform/cairn.js", "cairn"],
    ["terraformer", "cairn"],
  ])("takes %s for %s", (path, title) => expect(takeProgram(["node", path], {}).title).toBe(title));

  it.each([
    ["terraform1.15.5", "1.15.5"],
    ["terraform1.5.7", "1.16.7"],
  ])("has %s answer as %s", async (name, release) => {
    const output = await new Folder().succeed("version -json", { environment: { CAIRN_PROGRAM_NAME: name } });
    expect(JSON.parse(output).terraform_version).toBe(release);
  });

  it("comes from the launcher, whose variable no child gets", async () => {
    const folder = asTerraform({
      "main.tf": `resource "terraform_data" "a" {
        provisioner "local-exec" { command = "echo name=$CAIRN_PROGRAM_NAME." }
      }`,
    });
    const output = await folder.succeed(APPLY);
    expect(linesOf(output)).toContain("Terraform will perform the following actions:");
    expect(output).toContain("name=.");
  });

  it("decides the first line of the version, but for the flag that Terragrunt asks with", async () => {
    const [own, linked] = [new Folder(), asTerraform()];
    expect(await own.succeed("version")).toMatch(/^cairn v\d.*\n.*\n.* Terraform v1\.16\.7\n/);
    for (const output of [await own.succeed("-version"), await linked.succeed("version"), await linked.succeed("-v")]) {
      expect(output).toMatch(/^Terraform v1\.16\.7\non \w+_\w+\nprovided by cairn v\d/);
    }
  });
});

describe("the phrases", () => {
  it("tell of each step from init to destroy", async () => {
    const folder = asTerraform({ "main.tf": `${DATA}variable "o" { default = 1 }\noutput "o" { value = var.o }` });
    expect(await folder.succeed("init")).toContain("Terraform has been successfully initialized!");
    const planned = await folder.succeed("plan -input=false -refresh -out p -no-color");
    expect(planned).toMatch(
      /^Terraform will perform the following actions:\n[^─]*^ {2}# terraform_data\.a will be created\n {2}\+ resource [^─]*^Plan: 1 to add, 0 to change, 0 to destroy\.\n\nChanges to Outputs:\n[^─]*^─{5}/m,
    );
    expect(await folder.succeed("show -no-color p")).toContain("Terraform will perform the following actions:\n");
    expect(linesOf(await folder.succeed("apply -input=false p"))).toContain(
      "Apply complete! Resources: 1 added, 0 changed, 0 destroyed.",
    );
    for (const words of ["plan", "plan -target terraform_data.a"]) {
      expect(await folder.succeed(words)).toMatch(
        /: Refreshing state\.\.\..*\n+No changes\. Your infrastructure matches the configuration\.\n/,
      );
    }
    expect(await folder.succeed("plan -var o=2")).toMatch(
      /^Changes to Outputs:\n.*You can apply this plan .* without changing any real infrastructure/ms,
    );
    expect(await folder.succeed("apply -var v=2", { input: "yes\n" })).toContain(
      "Do you want to perform these actions?",
    );
    const destroyed = await folder.succeed("destroy", { input: "yes\n" });
    expect(destroyed).toContain("Do you really want to destroy all resources?");
    expect(destroyed).toContain("Destroy complete! Resources: 1 destroyed.");
  });

  it("open and close the outside changes, and name a move right below its title", async () => {
    const thing = 'resource "sim_thing" "a" { name = "a" }\n';
    const folder = await asTerraform({
      "main.tf": `${thing}resource "terraform_data" "old" { input = sim_thing.a.id }`,
    }).initialise();
    await folder.succeed(APPLY);
    folder.cloud.delete("a-1");
    folder.write(
      "main.tf",
      `${thing}resource "terraform_data" "new" { input = sim_thing.a.id }
      moved {
        from = terraform_data.old
        to   = terraform_data.new
      }`,
    );
    const planned = await folder.succeed("plan");
    expect(planned).toMatch(
      /^Note: Objects have changed outside of Terraform\n.*sim_thing\.a has been deleted.*^Unless you have made equivalent changes to your configuration.*^Terraform will perform/ms,
    );
    expect(planned).toContain("# terraform_data.new will be updated in-place\n  # (moved from terraform_data.old)\n");
  });

  it("do not let a plan that leaves work pass for one with nothing to do", async () => {
    const folder = asTerraform({
      "main.tf": 'resource "terraform_data" "a" { count = length(timestamp()) }',
    });
    const planned = await folder.succeed("plan");
    expect(planned).not.toMatch(NOTHING_TO_DO);
    expect(planned).toMatch(/^Plan: 1 deferred, .*^Warning: This plan is incomplete/ms);
  });

  it("cannot be forged at the start of a line by a value or a provisioner", async () => {
    const folder = asTerraform({
      "main.tf": `resource "terraform_data" "a" {
        input = "x\\nNo changes.\\nError: forged\\rPlan: 9 to add\\n-----\\n"
        provisioner "local-exec" { command = "printf '%s' '\${self.input}'" }
      }`,
    });
    expect(await folder.succeed(APPLY)).not.toMatch(/^(No changes|Error:|Plan: 9|-----)/m);
  });

  it.each([
    ["plan", {}, /Error: No configuration files/],
    ["plan", { "main.tf": 'resource "sim_thing" "a" {}' }, /Run\s+"terraform init"/],
    ["plan", { "main.tf": 'terraform {\n backend "http" {}\n}' }, /Run\s+"terraform init"/],
    [
      "plan",
      { "main.tf": 'terraform { required_version = "< 1" }' },
      /Error: Unsupported Terraform Core version.*required_version = "< 1"/s,
    ],
    [
      "plan -input=false",
      { "main.tf": 'variable "size" {}' },
      /Error: No value for required variable.*The root module input variable\s"size"\sis\snot\sset,\sand\shas\sno\sdefault/s,
    ],
    ["workspace select blue", {}, /Workspace "blue" doesn't exist\./],
    ["workspace new default", {}, /Workspace "default" already exists/],
    ["show notes", { notes: "text" }, /Error: Failed to read the given file as a state or plan file/],
    ["force-unlock -force 1", {}, /Failed to unlock state: /],
  ])("name the error of `%s` in %j", async (words, files, phrase) => {
    expect(await asTerraform(files).run(words)).toMatchObject({ status: 1, stderr: expect.stringMatching(phrase) });
  });

  it("name a lock's holder", async () => {
    const folder = await new Folder({ "main.tf": 'resource "sim_thing" "a" { name = "a" }' }).initialise();
    const held = await folder.holdAt("create a", "before", APPLY);
    const { stderr } = await folder.run("plan");
    held.release();
    await held.result;
    const facts = ["ID", "Path", "Operation", "Who", "Version", "Created"].map((name) => ` +${name}: +.+\n`);
    expect(stderr).toContain("Error: Error acquiring the state lock");
    expect(stderr).toMatch(new RegExp(`Lock Info:\n${facts.join("")}`));
  });

  it("stay plain lines at a terminal", async () => {
    const { output } = await atTerminal(asTerraform({ "main.tf": DATA }), "apply", ["yes"]);
    expect(output).toContain("terraform_data.a: Creating...");
  });
});

describe("the flags", () => {
  it("are taken as terraform-exec and Terratest spell them", async () => {
    const folder = new Folder({ "main.tf": DATA, "a.tfvars": "v = 2" });
    const locking = "-no-color -lock-timeout=0s -lock=true";
    const files = "-backup=- -state=terraform.tfstate -state-out=terraform.tfstate";
    const run = `-input=false ${locking} -var-file=a.tfvars -var v=3`;
    const planning = "--parallelism=10 -refresh=true -target=terraform_data.a -allow-deferral";
    for (const words of [
      "init -no-color -input=false -backend=true -get=true -upgrade=false -reconfigure -ignore-remote-version",
      "get -no-color -update=false",
      "fmt -no-color -write=false -list=true -diff=false -recursive",
      `plan ${run} ${planning} -refresh=false -out=p`,
      `apply -auto-approve ${run} ${files} ${planning} p`,
      `refresh ${run} ${files}`,
      `taint ${locking} -allow-missing terraform_data.a`,
      `untaint ${locking} -allow-missing terraform_data.a`,
      `state mv ${locking} ${files} -backup-out=- -dry-run terraform_data.a terraform_data.b`,
      `state rm ${locking} -backup=- -ignore-remote-version terraform_data.a`,
      `import ${run} ${files} -config=${folder.dir} terraform_data.a x`,
      `destroy -auto-approve ${run} ${files} ${planning}`,
      `workspace new ${locking} blue`,
      "workspace -no-color select -or-create green",
      `workspace delete ${locking} -force blue`,
    ]) {
      const { status, output } = await folder.run(words);
      expect({ words, status, output }).toEqual({ words, status: 0, output: expect.not.stringMatching(/no effect/) });
    }
  });

  it("write to -state-out, and leave the state that is read", async () => {
    const folder = new Folder({ "main.tf": DATA });
    await folder.succeed(`${APPLY} -state-out=first`);
    expect(existsSync(folder.path("terraform.tfstate"))).toBe(false);
    const first = folder.read("first");
    await folder.succeed("plan -state=first -var v=2 -out=p");
    expect(await folder.succeed("apply -state=first -state-out=second p")).toContain("0 added, 1 changed");
    expect([folder.read("first"), inputIn(folder, "second")]).toEqual([first, "2"]);
    expect(stateIn(folder, "second").lineage).toBe(stateIn(folder, "first").lineage);

    const again = await folder.run(`${APPLY} -state=first -state-out=second`);
    expect([again.status, inputIn(folder, "second")]).toEqual([1, "2"]);
    expect(again.stderr).toContain("-state=second");
    await folder.succeed("taint -state=second -state-out=first terraform_data.a");
    expect([folder.read("first"), folder.read("second")].map((text) => text.includes("tainted"))).toEqual([
      true,
      false,
    ]);
  });

  it("import with the configuration of another folder, into the state of this one", async () => {
    const folder = new Folder({
      "terraform.tfvars": "size = 1",
      "code/main.tf": `variable "size" {}
        module "m" {
          source = "./m"
          count  = path.root == "code" ? var.size : 0
        }`,
      "code/m/main.tf": 'resource "terraform_data" "a" {}',
    });
    symlinkSync("code", folder.path("link"));
    await folder.succeed("import -config=link module.m[0].terraform_data.a x");
    rmSync(folder.path("code"), { recursive: true });
    expect(await folder.succeed("state list")).toBe("module.m[0].terraform_data.a\n");
    expect(await folder.succeed("why module.m[0].terraform_data.a")).toContain("import");
    expect((await folder.run("import -config=code terraform_data.a x")).stderr).toContain(
      "Cannot read the folder code",
    );
  });

  it("draw a saved plan, a destroy and a cycle", async () => {
    const folder = new Folder({ "main.tf": `${DATA}resource "terraform_data" "b" { input = terraform_data.a.id }` });
    const [forward, backward] = [
      '"terraform_data.b" -> "terraform_data.a"',
      '"terraform_data.a" -> "terraform_data.b"',
    ];
    await folder.succeed("plan -out=p");
    const destroy = await folder.succeed("graph -type=plan-destroy -module-depth=1");
    expect([destroy.includes(forward), destroy.includes(backward)]).toEqual([false, true]);
    folder.write("main.tf", folder.read("main.tf").replace("var.v", "terraform_data.b.id"));
    const saved = await folder.succeed("graph -plan=p -draw-cycles");
    expect([saved.includes(`${forward};`), saved.includes(backward)]).toEqual([true, false]);
    const red = linesOf(await folder.succeed("graph -type=plan -draw-cycles")).filter((line) => line.includes('"red"'));
    expect(red).toEqual([expect.stringContaining(backward), expect.stringContaining(forward)]);
  });
});
