import { mkdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { Folder } from "../support/cli.js";

const MAIN = 'resource "terraform_data" "network" {}\n';

async function applied(): Promise<Folder> {
  const folder = new Folder({ "main.tf": MAIN });
  await folder.succeed("apply -auto-approve");
  return folder;
}

describe("a mistake", () => {
  it("in the name of a plan file replaces no configuration, state or journal", async () => {
    const folder = await applied();
    for (const name of ["main.tf", "terraform.tfstate", "terraform.tfstate.cairn/terraform.tfstate.journal"]) {
      expect((await folder.run(`plan -out=${name}`)).stderr).toContain("That would replace");
    }
    expect(await folder.succeed("plan")).toContain("No changes");
  });

  it("in a target is pointed out, but not a target that only the state has", async () => {
    const folder = await applied();
    expect(await folder.succeed("plan -destroy -target=terraform_data.netwrk")).toMatch(
      /-target=terraform_data.netwrk names nothing.*"terraform_data.network"/s,
    );
    folder.write("main.tf", "locals {}\n");
    expect(await folder.succeed("plan -target=terraform_data.network")).not.toContain("names nothing");
  });

  it("in the line endings does not turn a file into one comment", async () => {
    const folder = new Folder({ "main.tf": `# The network\n${MAIN}`.replaceAll("\n", "\r") });
    expect(await folder.run("plan")).toMatchObject({ status: 1, stderr: expect.stringContaining("line endings") });
  });

  it("in the selected workspace can be undone", async () => {
    const folder = new Folder({ "main.tf": MAIN, ".terraform/environment": "../up" });
    expect((await folder.run("plan")).stderr).toContain("Invalid workspace name");
    await folder.succeed("workspace select default");
    await folder.succeed("plan");
  });

  it.each([
    ["terraform.tfstate", "plan"],
    ["terraform.tfstate.journal", "plan"],
    ["saved", "apply saved"],
  ])("that makes %s a folder is named", async (name, words) => {
    const folder = new Folder({ "main.tf": MAIN });
    mkdirSync(folder.path(name));
    expect((await folder.run(words)).stderr).toMatch(/where\sa\sfile\sshould\sbe/);
  });

  it("that asks to replace in a destroy is refused", async () => {
    const { stderr } = await new Folder({ "main.tf": MAIN }).run("plan -destroy -replace=terraform_data.network");
    expect(stderr).toContain("Conflicting options");
  });
});
