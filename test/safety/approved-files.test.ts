import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { defineProvider, openProject } from "../../src/index.js";
import { APPLY } from "../faults/project.js";
import { Folder } from "../support/cli.js";
import { serveState } from "../support/state-server.js";

const MAIN = `terraform {
  required_providers {
    box = { source = "example/box" }
  }
}
variable "size" { default = "small" }
module "part" { source = "./part" }
resource "box_item" "a" {
  name = "one-\${var.size}"
}
`;

const FILES = { "main.tf": MAIN, "part/main.tf": 'locals { colour = "red" }\n' };

/** An apply that has failed, with a provider that would now succeed. */
async function failed(files: Record<string, string> = {}, options = {}, environment = {}) {
  const folder = new Folder({ ...FILES, ...files });
  const created = [];
  let isBroken = true;
  const box = defineProvider({
    resources: {
      box_item: {
        attributes: {
          name: { type: "string", required: true },
          key: { type: "string", optional: true, sensitive: true },
        },
        create: ({ name }) => {
          if (isBroken) throw new Error("refused");
          created.push(name);
          return {};
        },
        delete: () => {},
      },
    },
  });
  const open = (more) =>
    openProject({ directory: folder.dir, environment: { ...folder.env, ...more }, providers: { "example/box": box } });
  expect((await open(environment).apply(options)).diagnostics).toMatchObject([{ summary: expect.any(String) }]);
  isBroken = false;
  const resume = async (given = {}, more = {}) => {
    const { status, diagnostics } = await open(more).resume(given);
    return { status, created, said: diagnostics.map(({ summary, detail }) => `${summary}\n${detail}`).join("\n") };
  };
  return { folder, resume };
}

const stopped = (text: string) => ({ status: "failed", created: [], said: expect.stringContaining(text) });
const argument = (kind: string, text: string) => ({ variableArguments: [{ kind, text }] });

describe("resume stops, until it is told to go on as recorded, where", () => {
  test.each([
    ["a line has changed", "main.tf", MAIN.replace("one-", "two-"), '+   9:   name = "two-'],
    ["a file is new", "more.tf", "locals { n = 1 }", "more.tf was added"],
    ["a module has changed", "part/main.tf", 'locals { colour = "blue" }', '-   1: locals { colour = "red" }'],
    ["a module's file is gone", "part/main.tf", undefined, "part/main.tf was removed"],
    ["a file of rules is new", "own.cairn.hcl", "\n", "own.cairn.hcl was added"],
    ["a file no longer parses", "main.tf", `${MAIN}resource {`, "no longer load:\n  main.tf:11"],
    ["a new file does not parse", "more.tf", "resource {", "more.tf was added"],
    [
      "a variable file is new",
      "a.auto.tfvars",
      'size = "big"',
      'var.size was "small", and is "big", from a.auto.tfvars',
    ],
    ["a variable file does not parse", "terraform.tfvars", "size = = 1", "no longer load"],
  ])("%s", async (_, name, text, shown) => {
    const { folder, resume } = await failed();
    if (text === undefined) rmSync(folder.path(name));
    else folder.write(name, text);
    expect(await resume()).toEqual(stopped(shown));
    expect(await resume({ asRecorded: true })).toMatchObject({ status: "succeeded", created: ["one-small"] });
  });

  test("a value was taken out of a variable file", async () => {
    const { folder, resume } = await failed({ "terraform.tfvars": 'size = "big"' });
    folder.write("terraform.tfvars", "");
    expect(await resume()).toEqual(stopped('var.size was "big", and is "small", from its default'));
  });

  test("the -var-file of the approved command has changed, whether or not it is named again", async () => {
    const named = argument("file", "prod.tfvars");
    const { folder, resume } = await failed({ "prod.tfvars": 'size = "big"' }, named);
    folder.write("prod.tfvars", 'size = "huge"');
    for (const given of [{}, named]) expect(await resume(given)).toEqual(stopped("from prod.tfvars"));
    expect(await resume({ ...named, asRecorded: true })).toMatchObject({ status: "succeeded", created: ["one-big"] });
  });

  test("another value is given now", async () => {
    const { resume } = await failed({}, {}, { TF_VAR_size: "big" });
    expect(await resume({}, { TF_VAR_size: "huge" })).toEqual(stopped("from TF_VAR_size"));
    expect(await resume({ variables: { size: "huge" } })).toEqual(stopped("from the command"));
    expect(await resume()).toMatchObject({ status: "succeeded", created: ["one-big"] });
  });
});

describe("resume goes on where", () => {
  test("only line endings and a byte order mark differ", async () => {
    const { folder, resume } = await failed({ "terraform.tfvars": "size = <<EOT\nbig\nEOT\n" });
    for (const name of ["main.tf", "terraform.tfvars"])
      folder.write(name, `\uFEFF${folder.read(name).replaceAll("\n", "\r\n")}`);
    expect(await resume()).toEqual({ status: "succeeded", created: ["one-big\n"], said: "" });
  });

  test("a -var that overruled a file is not given again", async () => {
    const { resume } = await failed({ "terraform.tfvars": 'size = "big"' }, argument("value", "size=huge"));
    expect(await resume()).toEqual({ status: "succeeded", created: ["one-huge"], said: "" });
  });
});

test("the difference shows no secret, old or new", async () => {
  const version = (word: string, mark: string) => ({
    "secrets.tf": `variable "marked" {
  default   = "${word}1"
  sensitive = ${mark}
}
variable "feeds" {}
locals {
  far  = "${word}2"
  near = "\${local.far}\${var.feeds}"
  own  = sensitive("${word}3")
  open = "plain-${mark}"
}
# key = "${word}4"
resource "box_item" "b" {
  count = 0
  name  = "b"
  key   = <<-EOT
    ${word}5 \${local.near}
  EOT
  provisioner "local-exec" { command = "login ${word}6" }
}
module "locked" {
  source = "./locked"
  token  = "${word}7"
}`,
    "locked/main.tf": 'variable "token" { sensitive = true }',
    "more.tf.json": `{"variable": {"json": {"sensitive": true, "default": "${word}8"}}}`,
    "terraform.tfvars": `feeds = "${word}9"`,
  });
  const { folder, resume } = await failed(version("hunter", "false"));
  for (const [name, text] of Object.entries(version("swordfish", "true"))) folder.write(name, text);
  const { said } = await resume();
  for (const shown of [
    'far  = "(sensitive value)"',
    '"plain-true"',
    "more.tf.json was changed",
    "var.feeds has another value",
  ]) {
    expect(said).toContain(shown);
  }
  expect(said).not.toMatch(/hunter|swordfish/);
});

test("a later round is held to the same files and values", async () => {
  const folder = await new Folder({
    "terraform.tfvars": 'word = "new"',
    "main.tf": `variable "word" {}
resource "sim_thing" "pool" { name = "pool" }
resource "sim_thing" "worker" {
  count = length(sim_thing.pool.items)
  name  = "worker"
  value = var.word
}`,
  }).initialise();
  for (const [name, command] of [
    ["pool", APPLY],
    ["worker", "resume -auto-approve"],
  ]) {
    folder.cloud.faults = { [`create ${name}`]: "error" };
    expect((await folder.run(command)).status).toBe(1);
  }
  folder.cloud.faults = {};
  rmSync(folder.path("terraform.tfvars"));
  const { status, stderr } = await folder.run("resume -auto-approve");
  expect([status, stderr]).toEqual([1, expect.stringMatching(/var\.word is no longer set[\s\S]*resume -as-recorded/)]);
  await folder.succeed("resume -auto-approve -as-recorded");
  expect(folder.cloud.get("worker-1").value).toBe("new");
});

test("with nothing left to apply, resume still exports what only the journal holds", async () => {
  const served = await serveState();
  const folder = new Folder({
    "main.tf": `terraform {\n backend "http" { address = "${served.address}" }\n}\nresource "terraform_data" "a" {}`,
  });
  await folder.initialise();
  served.refusesWrites = true;
  expect((await folder.run(APPLY)).status).toBe(1);
  expect((await folder.run("resume -auto-approve")).status).toBe(1);
  served.refusesWrites = false;
  expect(await folder.succeed("resume -auto-approve")).toContain("has been exported");
  expect(JSON.parse(served.content.toString()).resources).toHaveLength(1);
  expect(await folder.succeed("resume -auto-approve")).not.toContain("Journal head");
});
