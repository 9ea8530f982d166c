import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Folder, jsonLines } from "../support/cli.js";
import { block, inline, newKey, provisioned, sshServer } from "../support/ssh.js";

const APPLY = "apply -auto-approve";
const password = "SECRET-word";

/** The files that cairn has written and that hold the text. */
const holders = (folder: Folder, text: string) =>
  folder.files().filter((name) => !/\.tf(\.json)?$/.test(name) && readFileSync(folder.path(name)).includes(text));

const lastRun = async (folder: Folder): Promise<string> =>
  jsonLines(await folder.succeed("runs -json")).sort((a, b) => b.first_seq - a.first_seq)[0].id;

const WAYS: Record<string, (resource: (password: string, ...lines: string[]) => string) => Record<string, string>> = {
  "a literal": (resource) => ({ "main.tf": resource('"SECRET-word"') }),
  "a heredoc": (resource) => ({ "main.tf": resource("trimspace(<<-EOT\n  SECRET-word\n  EOT\n)") }),
  "a template": (resource) => ({ "main.tf": `${resource('"SECRET-${local.end}"')}locals { end = "word" }` }),
  "a default": (resource) => ({ "main.tf": `${resource("var.p")}variable "p" { default = "SECRET-word" }` }),
  "an optional member's default": (resource) => ({
    "main.tf": `${resource("var.p.word")}variable "p" {
      type    = object({ word = optional(string, "SECRET-word") })
      default = {}
    }`,
  }),
  "a member of each.value": (resource) => ({
    "main.tf": `${resource("each.value.pass", "for_each = merge(local.hosts)")}
      locals { hosts = { a = { size = "public-size", pass = "SECRET-word" } } }`,
  }),
  "a module's argument, from another's output": (resource) => ({
    "main.tf": 'module "vault" { source = "./vault" }\nmodule "m" {\nsource = "./m"\np = module.vault.p\n}',
    "vault/main.tf": 'output "p" { value = true ? "SECRET-word" : null }',
    "m/main.tf": `${resource("var.p")}variable "p" {}`,
  }),
  "a text that is decoded": (resource) => ({ "main.tf": resource('yamldecode("p: SECRET-word").p') }),
  "a local in JSON": (resource) => ({
    "main.tf": resource("local.p"),
    "locals.tf.json": '{"locals": {"p": "SECRET-word"}}',
  }),
};

test.each(Object.keys(WAYS))("a password from %s is not recorded, and a rollback takes today's", async (way) => {
  const folder = new Folder();
  const server = await sshServer(folder, { password });
  const resource = (expression: string, ...lines: string[]) =>
    `${block(
      'resource "terraform_data" "a"',
      { triggers_replace: "one" },
      block("connection", server.connection, `password = ${expression}`),
      inline("echo ran >> log", "echo SECRE''T-word"),
      ...lines,
    )}\n`;
  const write = (version: string) => {
    for (const [name, text] of Object.entries(WAYS[way](resource)))
      folder.write(
        name,
        (version === "two" && !name.endsWith("json") ? "# Shifted.\n" : "") + text.replace('"one"', `"${version}"`),
      );
  };
  write("one");
  await folder.succeed("get");
  const outputs = [await folder.succeed(APPLY)];
  const first = await lastRun(folder);
  write("two");
  outputs.push(await folder.succeed(APPLY), await folder.succeed(`rollback -auto-approve ${first}`));
  expect(outputs[2]).toContain("Some credentials have today's values");
  expect(readFileSync(join(server.home, "log"), "utf8")).toBe("ran\n".repeat(3));
  expect(outputs.join()).not.toContain("SECRET-");
  expect(holders(folder, "SECRET-")).toEqual([]);
  await folder.succeed(`show ${first}`);
  if (way.includes("each.value")) expect(holders(folder, "public-size")).not.toEqual([]);
});

test("a rollback asks for a key that today's files lack, or says how to give it", async () => {
  const [folder, key] = [new Folder(), newKey()];
  const { connection } = await sshServer(folder, key);
  folder.write("main.tf", provisioned({ ...connection, private_key: key.privateKey }, inline("echo ran")));
  await folder.succeed(APPLY);
  const rollback = `rollback -auto-approve ${await lastRun(folder)}`;
  folder.write("main.tf", "");
  await folder.succeed(APPLY);
  const { stderr } = await folder.run(rollback);
  expect(stderr).toContain("The journal does not hold terraform_data.a.connection.private_key");
  expect(stderr).toContain("TF_VAR_withheld_credential_1");
  const asked = await folder.run(rollback, { input: "no key\n" });
  expect(asked.stderr).toContain("holds no private key");
  const environment = { TF_VAR_withheld_credential_1: key.privateKey };
  expect(await folder.succeed(rollback, { environment })).toContain("(remote-exec): ran");
  expect(holders(folder, key.privateKey.split("\n")[1])).toEqual([]);
});

test("a plain variable that feeds a password is not recorded, and a resume still has both kinds", async () => {
  const folder = new Folder();
  const server = await sshServer(folder, { password });
  const connection = {
    ...server.connection,
    bastion_host: "127.0.0.1",
    bastion_password: password,
    password: "${var.p}",
  };
  folder.write("main.tf", `${provisioned(connection, inline("test -e go || ! touch go"))}variable "p" {}`);
  expect((await folder.run(APPLY, { environment: { TF_VAR_p: password } })).status).toBe(1);
  expect(holders(folder, password).filter((name) => !name.includes(".secret-"))).toEqual([]);
  const resumed = await folder.run("resume -auto-approve");
  expect(resumed.status, resumed.output).toBe(0);
  expect(holders(folder, password)).toEqual([]);
});

test("neither a snippet nor the journal has a password that is overridden, or in a removed block", async () => {
  const folder = new Folder({
    "main.tf": `${provisioned({ host: "h", password: "SECRET-1" })}
      removed {
        from = terraform_data.b
        connection { password = "SECRET-2" }
      }`,
    "override.tf": provisioned({ host: "h", password: 987654321 }),
  });
  await folder.succeed(APPLY);
  expect([...holders(folder, "SECRET-"), ...holders(folder, "987654321")]).toEqual([]);
  folder.write(
    "main.tf",
    folder
      .read("main.tf")
      .replace('"SECRET-2"', '"SECRET-2${var.no}"')
      .replace("from =", 'provisioner "file" { when = destroy }\nfrom ='),
  );
  const { stderr } = await folder.run("validate");
  expect(stderr).toContain('password = "(sensitive value)${var.no}"');
});

test.each([
  ["a local", "local.p", { "p.tf": 'locals { p = "SECRET-1" }' }],
  ["a template", "local.p", { "p.tf": 'locals { p = "SECRET-1${{ a = 1 }["a"]}" }' }],
  ["a number", "local.p", { "p.tf": "locals { p = 987654321 }" }],
  ["a local in JSON", "local.p", { "p.tf.json": '{"locals": {"p": "SECRET-1"}}' }],
  ["a default that is converted", "var.p", { "p.tf": 'variable "p" {\ntype = number\ndefault = "987654321"\n}' }],
  ["a default in JSON", "var.p", { "p.tf.json": '{"variable": {"p": {"default": "SECRET-1"}}}' }],
])("no view of the past works anything out from the stand-in for %s", async (_, password, files) => {
  const [[name, text]] = Object.entries(files);
  const connection = block("connection", { host: "h" }, `password = ${password}`);
  const folder = new Folder({
    "main.tf": 'module "m" { source = "./m" }',
    "m/main.tf": block('resource "terraform_data" "a"', {}, `input = sha1(${password})`, connection),
    [`m/${name}`]: text,
  });
  await folder.succeed("get");
  await folder.succeed(APPLY);
  folder.write(`m/${name}`, text.replace("1", "2"));
  await folder.succeed(APPLY);
  const { output } = await folder.run("console -at=last -scope=module.m", { input: `sha1(${password})\n` });
  expect(output).toContain("(not in the journal)");
  expect(output).toContain(`module.m.${password} spells out a connection's credential`);
  expect(await folder.succeed("why module.m.terraform_data.a")).toContain(`module.m.${password} may have changed`);
});

test("a redaction that shifts a password's stand-in leaves it unknown, and its neighbours known", async () => {
  const text = (note: string) =>
    `# ${note}\nlocals {\np = "SECRET-1"\nsize = "a text that is long enough to come under the old place"\n}\n${provisioned({ host: "h", password: "${local.p}" })}`;
  const leaked = "a-token-that-is-much-longer-than-its-placeholder";
  const folder = new Folder({ "main.tf": text(leaked) });
  await folder.succeed(APPLY);
  const first = await lastRun(folder);
  folder.write("main.tf", text("Gone."));
  await folder.succeed("journal redact -auto-approve", { input: leaked });
  const answer = await folder.succeed(`console -at=${first}`, { input: "[local.p, local.size]\n" });
  expect(answer).toMatch(/\(not in the journal\),\s+"a text/);
});

test.each([
  ["each.value.password", "for_each = { for it in local.hosts : it.name => { password = it.word } }"],
  ["each.value", "for_each = { for it in local.hosts : it.name => it.word }"],
  ["[for word in [for it in local.hosts : it.word] : word][0]", ""],
  ["one(local.hosts[*].word)", ""],
])("of a list's members, the password %s is withheld and no other: %s", async (password, repetition) => {
  const connection = block("connection", { host: "h" }, `password = ${password}`);
  const folder = new Folder({
    "main.tf": `${block('resource "terraform_data" "a"', {}, repetition, connection)}
      locals { hosts = [{ name = "web", size = "public-size", word = "SECRET-word" }] }`,
  });
  await folder.succeed(APPLY);
  expect(holders(folder, "SECRET-")).toEqual([]);
  expect(holders(folder, "public-size")).not.toEqual([]);
});
