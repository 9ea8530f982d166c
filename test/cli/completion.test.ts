import fc from "fast-check";
import { expect, it } from "vitest";
import { Folder } from "../support/cli.js";

async function complete(COMP_LINE, { folder = new Folder({}), words = [], environment = {} } = {}) {
  const { status, stdout, stderr } = await folder.run(words, { environment: { COMP_LINE, ...environment } });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout.split("\n").filter(Boolean);
}

it.each([
  ["cairn res", ["resume", "resolve"]],
  ["cairn -ch", ["-chdir="]],
  ["cairn -chdir=", []],
  ['cairn -chdir="a b" stat', ["status", "state"]],
  ["cairn state pu", ["pull", "push"]],
  ["cairn apply -var='a=b c' -auto", ["-auto-approve"]],
  ["cairn plan --ou", ["--out="]],
  ["cairn plan -inp", ["-input=false"]],
  ["cairn plan -parallelism=a", ["-parallelism=auto"]],
  ["cairn plan -input=t", ["-input=true"]],
  ["cairn init -lockfile=r", ["-lockfile=readonly"]],
  ["cairn state push -fo", ["-force"]],
  ["cairn apply ", []],
  ["cairn completion f", ["fish"]],
])("%j is completed to %j", async (line, words) => {
  expect(await complete(line)).toEqual(words);
});

it("answers bash's complete -C: up to the cursor, and only what follows an equals sign", async () => {
  const asked = { words: ["terraform", "re", "="], environment: { COMP_POINT: "27" } };
  expect(await complete("terraform init -lockfile=re -upgrade", asked)).toEqual(["readonly"]);
});

it("offers the workspaces that need no quotes, and nothing where the backend cannot say", async () => {
  const folder = new Folder({ "app/main.tf": "", "remote/main.tf": 'terraform {\n  backend "http" {}\n}' });
  for (const name of ["prod", "$PATH"]) await folder.succeed(["-chdir=app", "workspace", "new", name]);
  expect(await complete("cairn -chdir=app workspace select ", { folder })).toEqual(["default", "prod"]);
  expect(await complete("cairn -chdir=remote workspace select ", { folder })).toEqual([]);
});

it("never runs the line that it completes", async () => {
  const folder = new Folder({ "main.tf": 'resource "terraform_data" "a" {}' });
  const word = fc.constantFrom("apply", "-auto-approve", "state", "'", '"', "\\", "-", "=", " ", "-chdir=");
  const property = fc.asyncProperty(fc.array(word), async (words) => {
    await complete(`cairn ${words.join(" ")}`, { folder, words: ["apply", "-auto-approve"] });
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
  expect((await folder.run("state list")).stdout).toBe("");
});

it("names the shells that it knows", async () => {
  expect((await new Folder({}).run("completion tcsh")).stderr).toContain("bash, zsh, fish");
});
