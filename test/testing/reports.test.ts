import { describe, expect, it } from "vitest";
import { Folder } from "../support/cli.js";
import { assertion, keptFiles, keptFilesHolding, outcomeOf, PLAN, runBlock, variables } from "./support.js";

const MAIN = `variable "password" { sensitive = true }
variable "plain" { default = "open-value" }
resource "sim_thing" "db" {
  name   = "db"
  value  = var.plain
  secret = var.password
}
resource "terraform_data" "copy" { input = var.password }
output "password" {
  value     = var.password
  sensitive = true
}
output "names" { value = [sim_thing.db.name] }
`;

describe("a failed run", () => {
  it("can be opened in the debugger after its teardown, until its file runs again", async () => {
    const failing = variables({ password: '"tangerine-42"' }) + runBlock("wrong", assertion('output.names == ["web"]'));
    const folder = await new Folder({ "main.tf": MAIN, "a.tftest.hcl": failing, "b.tftest.hcl": "" }).initialise();
    const { stdout, stderr } = await folder.run("test");
    expect(stderr).toMatch(/the left side is \[ "db", \]\n.*the right side is \[ "web", \]/);
    const [, debug] = /To debug "wrong": cairn (debug \S+ \S+)/.exec(stdout);
    const session = await folder.succeed(debug, {
      input: "continue\nprint sim_thing.db.value\nprint sim_thing.db.secret\n",
    });
    expect(session).toContain('"open-value"');
    expect((await folder.run(debug, { input: "continue\n" })).stderr).toMatch(
      /Test assertion failed\s+on a.tftest.hcl line 6/,
    );
    expect(session).toContain("(sensitive value)");
    expect(await folder.succeed(debug.replace("debug", "show").replace("-run=", ""))).toContain(
      "Test assertion failed",
    );
    expect(await folder.succeed(`journal verify ${debug.split(" ")[1]}`)).toMatch(/redact/);
    expect(keptFilesHolding(folder, "tangerine-42")).toEqual([]);
    expect(folder.objects()).toEqual([]);

    await folder.succeed("test -cleanup");
    await folder.succeed("test -filter=b.tftest.hcl");
    expect(keptFiles(folder)).not.toEqual([]);
    folder.write("a.tftest.hcl", failing.replace("web", "db"));
    await folder.succeed("test");
    expect(keptFiles(folder)).toEqual([]);
  });

  it("shows no secret in any view, wherever the secret came from", async () => {
    const folder = await new Folder({
      "main.tf": MAIN,
      "setup/main.tf": 'output "key" {\n value = sensitive(upper("mandarin-7"))\n sensitive = true\n}',
      "a.tftest.hcl": [
        'variable "token" { sensitive = true }',
        variables({ password: '"tangerine-42"' }),
        runBlock("setup", 'module { source = "./setup" }'),
        runBlock("planned", PLAN, variables({ plain: "run.setup.key" }), assertion('sim_thing.db.value == "other"')),
        runBlock(
          "applied",
          variables({ plain: "var.token" }),
          assertion("[sim_thing.db.value, terraform_data.copy.output] == []", "var.token"),
        ),
        runBlock("broken", variables({ plain: '[{ password = "tangerine-42" }]', password: '"clementine-9"' })),
      ].join("\n"),
    }).initialise();
    const environment = { TF_VAR_token: "satsuma-1234" };
    const secrets = /tangerine-42|MANDARIN-7|satsuma-1234|clementine-9/;
    const { runs, messages } = await outcomeOf(folder, "-verbose -junit-xml=report.xml", { environment });
    expect(runs).toEqual(["setup pass", "planned fail", "applied fail", "broken error"]);
    expect(messages.find(({ test_plan }) => test_plan).test_plan.resource_changes[0].change.after).toMatchObject({
      name: "db",
      secret: null,
    });
    expect(JSON.stringify(messages) + folder.read("report.xml")).not.toMatch(secrets);
    expect((await folder.run("test -verbose", { environment })).output).not.toMatch(secrets);
    for (const secret of secrets.source.split("|")) expect(keptFilesHolding(folder, secret), secret).toEqual([]);
  });

  it.each([
    [
      "a.tftest.hcl",
      variables({ key: '"tangerine-42"' }) +
        runBlock("a", assertion("var.key == 0")) +
        runBlock("b", PLAN, variables({ key: '"clementine-9"' })),
    ],
    [
      "a.tftest.json",
      JSON.stringify({
        variables: { key: "tangerine-42" },
        run: {
          a: { assert: { condition: "${var.key == 0}", error_message: "No." } },
          b: { variables: { key: "clementine-9" } },
        },
      }),
    ],
  ])("has never recorded the connection credentials that %s sets", async (name, text) => {
    const connection = 'connection {\n host = "localhost"\n password = var.key\n}';
    const folder = new Folder({
      "main.tf": `variable "key" {}\nresource "terraform_data" "a" {\n${connection}\n}`,
      [name]: text,
    });
    const { state, run } = (await outcomeOf(folder)).journalOf("a");
    expect([...keptFilesHolding(folder, "tangerine"), ...keptFilesHolding(folder, "clementine")]).toEqual([]);
    const { stderr } = await folder.run(`debug -state=${state} -run=${run}`, { input: "continue\n" });
    expect(stderr).toContain("Test assertion failed");
  });

  it("masks a secret that one of the file's own expressions has read", async () => {
    const declared = 'variable "token" { sensitive = true }\n';
    const folder = new Folder({
      "main.tf": 'variable "n" { default = 1 }',
      "a.tftest.hcl": declared + runBlock("a", variables({ n: "var.token + 1" })),
      "b.tftest.hcl": declared + variables({ n: "file(var.token)" }) + runBlock("b"),
    });
    const { output } = await folder.run("test -var=token=satsuma-1234");
    expect(output.match(/var.token has a sensitive value/g)).toHaveLength(2);
    expect(output).not.toContain("satsuma");
  });

  it("keeps its journal readable where a secret is one of the journal's own words", async () => {
    const folder = await new Folder({
      "main.tf": MAIN,
      "a.tftest.hcl": runBlock("a", assertion("output.names == []")),
    }).initialise();
    const { journalOf, errors } = await outcomeOf(folder, "-var=password=succeeded");
    expect(errors).toEqual(["Test assertion failed"]);
    expect(await folder.succeed(`runs -state=${journalOf("a").state}`)).toMatch(/succeeded/);
  });
});

it("keeps users' text as text in a JUnit report", async () => {
  const folder = new Folder({
    "main.tf": 'output "n" { value = 1 }',
    'a&"b.tftest.hcl':
      runBlock("a", assertion("output.n == 2", '"<x>]]>\\u0001"')) +
      runBlock("b", assertion("output.m")) +
      runBlock("c"),
  });
  await folder.run("test -junit-xml=report.xml");
  const report = folder.read("report.xml");
  expect(report).toContain('<testsuite name="a&#38;&#34;b.tftest.hcl" tests="3" skipped="1" failures="1" errors="1">');
  expect(report).toContain('<failure message="1 of 1 assertions failed: &#60;x&#62;]]&#62;\ufffd">');
  expect(report.replace(/<!\[CDATA\[.*?\]\]>/gs, "")).not.toMatch(/<x>|\]\]>/);
  expect(report).toContain('Previous testcase "b" ended in error');
});

it("shows an expected failure only under -verbose, and without the secret that failed", async () => {
  const folder = new Folder({
    "main.tf": `variable "key" {
      sensitive = true
      validation {
        condition     = length(var.key) > 20
        error_message = "The key is too short."
      }
    }`,
    "a.tftest.hcl": runBlock("short", PLAN, "expect_failures = [var.key]"),
  });
  const invocation = { environment: { TF_VAR_key: "short-secret" } };
  expect(await outcomeOf(folder, "", invocation)).toMatchObject({ status: 0, errors: [] });
  expect(await outcomeOf(folder, "-verbose", invocation)).toMatchObject({ status: 0, errors: [expect.any(String)] });
  const { output } = await folder.run("test -verbose", invocation);
  expect(output).toContain("The key is too short.");
  expect(output).not.toContain("short-secret");
});
