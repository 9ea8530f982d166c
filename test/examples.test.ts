import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, inject, it } from "vitest";
import { ProcessFolder } from "./support/cli.js";

function example(name: string) {
  const names = readdirSync(join("examples", name)).filter((file) => /\.(tf|hcl)$/.test(file));
  return new ProcessFolder(
    Object.fromEntries(names.map((file) => [file, readFileSync(join("examples", name, file), "utf8")])),
  );
}

it("applies the quickstart with no init, and then finds nothing to do", async () => {
  const folder = example("quickstart");
  expect(await folder.succeed("apply -auto-approve")).toContain("Resources: 3 added");
  expect(JSON.parse(await folder.succeed("output -json addresses"))).toEqual({ api: "10.0.32.251", web: "10.0.0.80" });
  expect(await folder.succeed("plan -detailed-exitcode")).toContain("No changes.");
});

it("resumes the apply that the README kills", async () => {
  const folder = example("resume");
  const killed = folder.start("apply -auto-approve -var seconds=3");
  await killed.printed(/sleep 3/);
  killed.child.kill("SIGKILL");
  await killed.result;
  expect((await folder.run("status")).output).toContain("terraform_data.database");
  expect((await folder.run("resume -auto-approve")).status).toBe(3);
  await folder.succeed("resolve -retry terraform_data.database");
  expect(await folder.succeed("resume -auto-approve")).toContain("Resources: 1 added, 0 changed, 0 destroyed");
  await folder.succeed("plan -detailed-exitcode");
});

it("converges the deferral example in one apply", async () => {
  const folder = example("deferral");
  expect(await folder.succeed("plan")).toContain("terraform_data.node[*]");
  expect(await folder.succeed("apply -auto-approve")).toContain("Resources: 3 added");
  expect(JSON.parse(await folder.succeed("output -json nodes"))).toEqual(["node in east", "node in west"]);
});

it("deletes only the group of the cascade example", async () => {
  const folder = example("cascade");
  await folder.succeed("apply -auto-approve");
  const output = await folder.succeed("destroy -auto-approve");
  expect(output.match(/^\S+(?=: Destroying)/gm)).toEqual(["terraform_data.group"]);
  expect(output).toContain("4 destroyed");
});

it("runs the embedding example against the built library", async () => {
  const program = join(inject("packageDirectory"), "embedding.mjs");
  cpSync("examples/embedding/main.mjs", program);
  const { stdout } = await promisify(execFile)(process.execPath, [program, example("embedding").dir]);
  expect(stdout).toContain("dns_zone.main: applying -> applied");
  expect(stdout).toContain("succeeded: 201 added, 0 destroyed, provider calls: 3");
  expect(stdout).toContain("succeeded: 0 added, 201 destroyed, provider calls: 1");
});
