import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { defineProvider, openProject } from "../../src/index.js";
import { Folder } from "../support/cli.js";
import { commandViews, leaksIn, rowsOf } from "./views.js";

const TERRAFORM = `terraform {\n  required_providers {\n    loud = { source = "example/loud" }\n  }\n}`;

/** Its create fails, and quotes all that it was given. */
const loud = (spell: (text: string) => string) =>
  defineProvider({
    resources: {
      loud_thing: {
        attributes: {
          note: { type: "string", optional: true },
          key: { type: "string", optional: true, sensitive: true },
        },
        create: ({ note, key }) => {
          throw new Error(`refused <${spell(String(note))}> and <${spell(String(key))}>.`);
        },
        read: () => ({}),
        delete: () => {},
      },
    },
  });

const SPELLINGS: ((text: string) => string)[] = [
  (text) => text,
  (text) => text.toUpperCase(),
  (text) => JSON.stringify(text),
  (text) => JSON.stringify(JSON.stringify({ password: text })),
  (text) => JSON.stringify(text).replace(/[<>&]/g, (it) => `\\u00${it.charCodeAt(0).toString(16)}`),
  encodeURIComponent,
  (text) => Buffer.from(text).toString("base64"),
];

test("a provider's error is reported and recorded without a secret, however it spells it", async () => {
  const noise = fc.string({ unit: fc.constantFrom(..."a1 \"\\\n\t<&%/=+$'"), maxLength: 6 });
  const property = fc.asyncProperty(noise, fc.constantFrom(...SPELLINGS), async (middle, spell) => {
    const folder = new Folder({
      "main.tf": `${TERRAFORM}\nvariable "marked" {\n  sensitive = true\n}\nvariable "plain" {}\nresource "loud_thing" "a" {\n  note = var.marked\n  key = var.plain\n}`,
    });
    const variables = { marked: `hush${middle}hush`, plain: `shush${middle}shush` };
    const project = openProject({
      directory: folder.dir,
      environment: folder.env,
      providers: { "example/loud": loud(spell) },
    });
    const { diagnostics } = await project.apply({ variables });
    const told = diagnostics.map(({ summary, detail }) => `${summary} ${detail}`).join();
    expect(told).toMatch(/refused <.*\(sensitive value\).*> and <.*\(sensitive value\).*>/);
    expect(told + rowsOf(folder)).not.toMatch(/hush|aHVza|c2h1c2/i);
  });
  await fc.assert(property, { seed: 7, numRuns: 25 });
});

test("a provisioner, a function and a condition do not quote a secret that has lost its mark", async () => {
  const folder = new Folder({
    "main.tf": `variable "pw" {
      sensitive = true
    }
    resource "terraform_data" "a" {
      input = var.pw
    }
    resource "terraform_data" "command" {
      provisioner "local-exec" {
        command = "echo said $TF_VAR_pw; exit 1"
      }
    }
    resource "terraform_data" "function" {
      input = tonumber(terraform_data.a.output)
    }
    resource "terraform_data" "condition" {
      lifecycle {
        precondition {
          condition     = terraform_data.a.output == ""
          error_message = "It is \${terraform_data.a.output}."
        }
      }
    }`,
  });
  folder.env.TF_VAR_pw = "hush-one";
  const views = await commandViews(folder, ["apply -auto-approve", "plan -json", "state pull -at=last"]);
  expect(leaksIn({ ...views, rows: rowsOf(folder) }, /hush/)).toEqual([]);
  expect(views["apply -auto-approve"]).toContain("said (sensitive value)");
  expect(views["apply -auto-approve"]).toContain("It is (sensitive value).");
});

test("a provider's error does not quote a secret that its own block has worked out", async () => {
  const folder = await new Folder({
    "main.tf": `provider "sim" {\n  via = sensitive(strrev("hsuh-eno"))\n}\nresource "sim_thing" "a" {\n  name = "a"\n}`,
  }).initialise();
  const views = await commandViews(folder, ["apply -auto-approve"]);
  expect(views["apply -auto-approve"]).toContain("the gateway (sensitive value) does not exist");
  expect(leaksIn({ ...views, rows: rowsOf(folder) }, /hush|hsuh/)).toEqual([]);
});

describe("a snippet has no secret, in text or in JSON, of", () => {
  const VARIABLES =
    'variable "key" {\n  sensitive = true\n  default = null\n}\nvariable "names" {\n  type = list(string)\n  default = []\n}';
  const thing = (body: string) => `resource "sim_thing" "a" {\n  name = "a"\n  ${body}\n}`;
  const CASES: Record<string, Record<string, string>> = {
    "a neighbour in a variable file": {
      "main.tf": VARIABLES,
      "a.auto.tfvars.json": '{"key":"hush","names":"solo","other":"hush"}',
    },
    "a comment in a variable file": { "main.tf": VARIABLES, "terraform.tfvars": 'names = "solo" # hush\r\n' },
    "a variable file that does not parse": {
      "main.tf": VARIABLES,
      "a.auto.tfvars.json": '{"other":"hush" "names":[]}',
    },
    "a sensitive default of the wrong type": {
      "main.tf": 'variable "a" {\n  type = number\n  default = "hush"\n  sensitive = true\n}',
    },
    "an ephemeral default with no end": { "main.tf": 'variable "a" {\n  ephemeral = true\n  default = "hush\n}' },
    "a sensitive default with no quotes": { "main.tf": 'variable "a" {\n  sensitive = true\n  default = my hush\n}' },
    "a sensitive default in one line of JSON": {
      "main.tf.json": '{"variable":{"a":{"sensitive":true,"default":"hush"}},"output":{"b":{"value":"${var.c}"}}}',
    },
    "an argument of sensitive()": { "main.tf": 'locals {\n  a = tonumber(sensitive("hush"))\n}' },
    "a sensitive argument": { "main.tf": thing('secret = ["hush"]') },
    "a write-only argument": { "main.tf": thing('password = "hush${var.nothing}"') },
    "a local that feeds one": { "main.tf": `locals {\n  pw = "hush" + 1\n}\n${thing("secret = local.pw")}` },
    "a module's sensitive variable": {
      "main.tf": 'module "m" {\n  source = "./m"\n  pin = "hush"\n}',
      "m/main.tf": 'variable "pin" {\n  type = number\n  sensitive = true\n}',
    },
    "a provider's token": { "main.tf": `provider "sim" {\n  token = ["hush"]\n}\n${thing("")}` },
  };
  test.each(Object.keys(CASES))("%s", async (name) => {
    const folder = new Folder(CASES[name]);
    const init = await folder.run(["init", `-plugin-dir=${folder.mirrors[0]}`]);
    const views = await commandViews(folder, ["plan", "plan -json", "validate"]);
    expect(views.plan).toMatch(/ \d+: /);
    expect(leaksIn({ ...views, init: init.output }, /hush/)).toEqual([]);
  });

  test.each([
    'password = "hush',
    "password = hush",
    'pasword = "x"\npassword = ["hush"]',
    'adress = "http://me:hush@127.0.0.1:1"',
  ])("a backend's settings: %j", async (text) => {
    const folder = new Folder({ "main.tf": 'terraform {\n  backend "http" {}\n}', "backend.hcl": text });
    const { status, output } = await folder.run([
      "init",
      `-plugin-dir=${folder.mirrors[0]}`,
      "-backend-config=backend.hcl",
    ]);
    expect(status).toBe(1);
    expect(output).toContain("backend.hcl");
    expect(output).not.toContain("hush");
  });
});
