import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { hostBlock, LOCK } from "../install/project.js";
import { publishModule, publishProvider, startServer } from "../install/server.js";
import { ProcessFolder } from "../support/cli.js";

/** Every kind of source, served from loopback or disk. Not Bitbucket's shorthand, for which OpenTofu calls its API. */
async function teamFolder() {
  const server = await startServer();
  for (const version of ["1.0.0", "1.2.0"]) await publishProvider(server, "acme/widget", version);
  const files = { "main.tf": "", "sub/main.tf": 'module "top" { source = "../" }' };
  await publishModule(server, "acme/vpc/aws", "1.0.0", files);
  await publishModule(server, "acme/vpc/aws", "2.0.0", files);
  const hosts = ["registry.terraform.io", "registry.opentofu.org"].map((host) => hostBlock(host, server));
  const folder = new ProcessFolder({ "../home/.terraformrc": hosts.join(""), "../repo.git/sub/main.tf": "" });
  const repository = folder.path("../repo.git");
  const rewrites = ["https://github.com/acme/", "ssh://git@example.invalid/acme/"];
  const rules = rewrites.map((prefix) => `insteadOf = ${prefix}\n`).join("");
  folder.write(
    "../home/.gitconfig",
    `[user]\nname = A\nemail = a@example.invalid\n[url "file://${folder.root}/"]\n${rules}`,
  );
  folder.env.HTTPS_PROXY = server.url;
  for (const words of ["init -q -b main", "add .", "commit -q -m first", "tag a/b"]) {
    execFileSync("git", words.split(" "), { cwd: repository, env: folder.env });
  }
  const sources = [
    "acme/vpc/aws//sub",
    `${server.url}/files/acme/vpc/aws/1.0.0.zip//sub?archive=zip`,
    `git::file://${repository}//sub?ref=a/b`,
    "github.com/acme/repo//sub?ref=a/b&depth=1",
    "github.com/acme/repo/sub",
    "git@example.invalid:acme/repo.git//sub?ref=a/b&depth=1",
    `${repository}/sub`,
  ];
  folder.write("main.tf", sources.map((source, index) => `module "m${index}" { source = "${source}" }\n`).join(""));
  folder.write("pinned.tf", 'module "pinned" {\n  source = "acme/vpc/aws"\n  version = "~> 1"\n}\n');
  folder.write(
    "versions.tf",
    'terraform {\n  required_providers {\n    widget = { source = "acme/widget", version = "<2, ~> 1" }\n  }\n}\n',
  );
  return { folder, server };
}

const outcome = (folder) => ({
  lock: folder.read(LOCK),
  modules: JSON.parse(folder.read(".terraform/modules/modules.json")).Modules.sort((a, b) =>
    a.Key.localeCompare(b.Key),
  ),
});

async function succeed(folder, engine, ...words) {
  const { code, stderr } = await folder.exec(engine, words);
  expect(code, stderr).toBe(0);
}

test("cairn writes the lock file and the module manifest that Terraform writes", async () => {
  const { folder } = await teamFolder();
  await succeed(folder, "terraform", "init");
  const expected = outcome(folder);
  for (const name of [LOCK, ".terraform"]) rmSync(folder.path(name), { recursive: true });
  await folder.succeed("init");
  expect(outcome(folder)).toEqual(expected);
  await succeed(folder, "terraform", "providers");
  await succeed(folder, "terraform", "init", "-lockfile=readonly");
});

test.each(["terraform", "tofu"])("cairn uses what %s installed as it is", async (engine) => {
  const { folder, server } = await teamFolder();
  await succeed(folder, engine, "init");
  const expected = outcome(folder);
  server.requests.length = 0;
  expect(await folder.succeed("init")).not.toContain("Fetching");
  expect(outcome(folder)).toEqual(expected);
  expect(server.requests).toEqual([]);
});
