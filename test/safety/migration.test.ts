import { mkdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";
import { serveState } from "../support/state-server.js";

const APPLY = "apply -auto-approve";
const RESOURCES = 'resource "terraform_data" "a" { input = "first" }\n';
const ELSEWHERE = 'backend "local" {\npath = "new.tfstate"\nworkspace_dir = "spaces"\n}';

const useBackend = (folder: Folder, block: string) => folder.write("backend.tf", `terraform {\n${block}\n}\n`);
const init = (folder: Folder, words = "-force-copy") => `init -plugin-dir=${folder.mirrors[0]} ${words}`;

async function applied() {
  const folder = new Folder({ "main.tf": RESOURCES });
  await folder.succeed(APPLY);
  return folder;
}

test("a copy whose write was refused is completed, and the source is emptied", async () => {
  const [folder, server] = await Promise.all([applied(), serveState()]);
  useBackend(folder, `backend "http" { address = "${server.address}" }`);
  server.refusesWrites = true;
  expect((await folder.run(init(folder))).status).toBe(1);
  server.refusesWrites = false;
  await folder.succeed(init(folder));
  expect(String(server.content)).toContain("first");
  expect(folder.read("terraform.tfstate")).not.toContain("first");
});

test("a source that could not be emptied is emptied by the next attempt", async () => {
  const folder = await applied();
  useBackend(folder, ELSEWHERE);
  rmSync(folder.path("terraform.tfstate.backup"), { force: true });
  mkdirSync(folder.path("terraform.tfstate.backup"));
  expect((await folder.run(init(folder))).status).toBe(1);
  rmSync(folder.path("terraform.tfstate.backup"), { recursive: true });
  await folder.succeed(init(folder));
  const files = ["terraform.tfstate", "terraform.tfstate.backup", "new.tfstate"];
  expect(files.map((name) => folder.read(name).includes("first"))).toEqual([false, true, true]);
});

test("a state that is its own target is never emptied", async () => {
  const folder = await applied();
  useBackend(folder, ELSEWHERE);
  await folder.succeed(init(folder));
  folder.write("backend.tf", "");
  await folder.succeed(init(folder));
  useBackend(folder, 'backend "local" { path = "./terraform.tfstate" }');
  await folder.succeed(init(folder));
  expect(folder.read("terraform.tfstate")).toContain("first");
});

test("only a plain no leaves the state behind", async () => {
  const folder = await applied();
  useBackend(folder, ELSEWHERE);
  for (const input of ["", "y\n"])
    expect((await folder.run(init(folder, ""), { input })).stderr).toContain("needs an answer");
  expect((await folder.run("plan")).stderr).toContain("not initialised");
  expect(await folder.succeed(init(folder, ""), { input: "no\n" })).toContain("stays with the old backend");
  expect(folder.read("terraform.tfstate")).toContain("first");
});

test("an empty workspace comes along, and stays selected", async () => {
  const folder = await applied();
  await folder.succeed("workspace new blue");
  useBackend(folder, ELSEWHERE);
  await folder.succeed(init(folder));
  expect(await folder.succeed("workspace show")).toBe("blue\n");
});

test("a create that was in doubt is not made again after a migration", async () => {
  const folder = await new Folder({ "main.tf": 'resource "sim_thing" "db" { name = "db" }' }).initialise();
  await folder.crashAt("create db", "after", APPLY);
  useBackend(folder, ELSEWHERE);
  await folder.succeed(init(folder));
  expect((await folder.run(APPLY)).status).toBe(3);
  await folder.succeed("resolve -adopt=db-1 sim_thing.db");
  await folder.succeed(APPLY);
  expect(folder.objects()).toEqual(["db-1"]);
});
