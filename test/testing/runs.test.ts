import { describe, expect, it } from "vitest";
import { Folder } from "../support/cli.js";
import { assertion, keptFiles, keptFilesHolding, outcomeOf, PLAN, runBlock, variables } from "./support.js";

const MAIN = `variable "v" { default = "x" }
variable "w" { default = "w" }
variable "n" {
  default = 1
  validation {
    condition     = var.n > 0
    error_message = "Too small."
  }
}
resource "terraform_data" "a" { input = var.v }
output "made" { value = terraform_data.a.output }
output "v" { value = var.v }
output "n" { value = var.n }
`;

const checkBlock = (condition) => `check "c" {\n${assertion(condition)}}\n`;

const POSTCONDITION = `resource "terraform_data" "p" {
  count = 2
  input = count.index
  lifecycle {
    postcondition {
      condition     = self.output == 0
      error_message = "Not the first."
    }
  }
}`;

// The statuses are those that Terraform 1.15.5 gives.
const SCENARIOS = {
  "a later run reads what a plan knew, and not what it did not": {
    test: [
      runBlock("a", PLAN),
      runBlock("b", PLAN, variables({ v: "run.a.v" }), assertion('var.v == "x"')),
      runBlock("c", PLAN, variables({ v: "run.a.made" })),
      runBlock("d"),
    ],
    runs: ["a pass", "b pass", "c error", "d skip"],
    errors: ["Reference to unknown value"],
  },
  "a file's variables read each other and earlier runs, and are worked out once": {
    test: [
      variables({ v: '"${var.id}!"', id: "uuid()", w: "run.a.v" }),
      runBlock("a", variables({ w: '"own"' })),
      runBlock("b", assertion('var.w == var.v && output.v == "${var.id}!"')),
    ],
    runs: ["a pass", "b pass"],
  },
  "a run's variable sees the file's of its own name, and no default of the module": {
    test: [
      variables({ v: '"f"' }),
      runBlock("a", variables({ v: '"${var.v}2"' }), assertion('output.v == "f2"')),
      runBlock("b", variables({ v: "var.w" })),
    ],
    runs: ["a pass", "b error"],
    errors: ["Reference to unavailable variable"],
  },
  "a variable block gives a type and a default": {
    words: '-var=list=["a"]',
    test: [
      'variable "list" { type = set(string) }\nvariable "v" { default = "file" }',
      runBlock("a", assertion('var.list == toset(["a"]) && output.v == "file"')),
    ],
    runs: ["a pass"],
  },
  "a declared variable with no value skips what needs it": {
    test: ['variable "list" {}', runBlock("a"), runBlock("b", variables({ v: "var.list" }))],
    runs: ["a pass", "b skip"],
    errors: ["Required variable not set"],
  },
  "a mistake in a variable that nothing reads fails the file": {
    test: [variables({ unused: '1 + "a"' }), runBlock("a")],
    runs: ["a pass"],
    errors: [expect.stringMatching(/operand/)],
  },
  "the test directory's variable files win, and only there": {
    words: "-var=v=flag",
    more: { "tests/x.auto.tfvars": 'v = "tests"', "a.tftest.hcl": runBlock("root", assertion('var.v == "flag"')) },
    test: [runBlock("inner", assertion('var.v == "tests"'))],
    runs: ["root pass", "inner pass"],
  },
  "assertions after an expected failure see what did not depend on it": {
    test: [
      runBlock("a", PLAN, variables({ n: 0 }), "expect_failures = [var.n]", assertion('output.v == "x" && var.n == 0')),
      runBlock("b", PLAN, variables({ n: 0 }), "expect_failures = [var.n]", assertion("output.n == 0")),
    ],
    runs: ["a pass", "b error"],
    errors: ["Unknown condition value"],
  },
  "an expected failure in the plan of an apply is an error": {
    test: [runBlock("a", variables({ n: 0 }), "expect_failures = [var.n]")],
    runs: ["a error"],
    errors: ["Invalid value for var.n"],
  },
  "an apply without its expected failure fails, and the next run goes on": {
    test: [runBlock("a", "expect_failures = [var.n]"), runBlock("b")],
    runs: ["a fail", "b pass"],
    errors: ["Missing expected failure"],
  },
  "a failure is expected of a block or of one instance": {
    more: { "more.tf": POSTCONDITION },
    test: [
      runBlock("a", "expect_failures = [terraform_data.p]", assertion("terraform_data.p[1].output == 1")),
      runBlock("b", PLAN, "expect_failures = [terraform_data.p[1]]"),
      runBlock("c", PLAN, "expect_failures = [terraform_data.p[0]]"),
    ],
    runs: ["a pass", "b pass", "c error"],
    errors: ["Postcondition failed", "Missing expected failure"],
  },
  "a check block that is false is an error": {
    more: { "more.tf": checkBlock('var.v == "y"') },
    test: [runBlock("a")],
    runs: ["a error"],
    errors: ['Check "c" failed'],
  },
  "a check block that a plan cannot decide is an error, unless it is expected": {
    more: { "more.tf": checkBlock('terraform_data.a.output == "x"') },
    test: [runBlock("a", PLAN, "expect_failures = [check.c]"), runBlock("b", PLAN)],
    runs: ["a pass", "b error"],
    errors: ['Check "c" is known only after apply'],
  },
  "an unknown count is an error": {
    more: { "more.tf": 'resource "terraform_data" "b" { count = length(terraform_data.a.id) > 0 ? 1 : 0 }' },
    test: [runBlock("a")],
    runs: ["a error"],
    errors: ["The count is not known yet"],
  },
  "an ephemeral output reaches assertions and later runs": {
    more: { "setup/main.tf": 'output "token" {\n value = "t"\n ephemeral = true\n}' },
    test: [
      runBlock("a", 'module { source = "./setup" }', assertion('output.token == "t"')),
      runBlock("b", assertion('run.a.token == "t"')),
    ],
    runs: ["a pass", "b pass"],
  },
  "a parallel run may read one that is written after it": {
    test: [
      "test { parallel = true }",
      runBlock("a", 'state_key = "a"', variables({ v: "run.b.made" })),
      runBlock("b", 'state_key = "b"'),
    ],
    runs: ["b pass", "a pass"],
  },
};

describe("cairn test", () => {
  it.each(Object.entries(SCENARIOS))("%s", async (_name, { test, more = {}, words = "", runs, errors = [] }) => {
    const folder = new Folder({ "main.tf": MAIN, "tests/main.tftest.hcl": test.join("\n"), ...more });
    expect(await outcomeOf(folder, words)).toMatchObject({ runs, errors, status: errors.length > 0 ? 1 : 0 });
  });

  it("applies round after round under -allow-deferral", async () => {
    const { more } = SCENARIOS["an unknown count is an error"];
    const folder = new Folder({
      "main.tf": MAIN,
      ...more,
      "a.tftest.hcl": runBlock("a", assertion("length(terraform_data.b) == 1")),
    });
    expect((await outcomeOf(folder, "-allow-deferral")).runs).toEqual(["a pass"]);
  });

  it("reads the JSON form, and a file with a BOM and CRLF", async () => {
    const check = { condition: '${output.made == "A"}', error_message: "No." };
    const folder = new Folder({
      "main.tf": MAIN,
      "a.tftest.json": JSON.stringify({
        variables: { v: '${upper("a")}' },
        run: { z: { command: "plan" }, y: { assert: [check] } },
      }),
      "b.tftest.hcl": `\ufeff${runBlock("saved", assertion('output.made == "x"'))}`.replaceAll("\n", "\r\n"),
    });
    expect((await outcomeOf(folder)).runs).toEqual(["z pass", "y pass", "saved pass"]);
    expect(keptFiles(folder)).toEqual([]);
  });

  it("gives a file's provider the file's values, under the name that each module has for it", async () => {
    const thing = (provider) =>
      `resource "sim_thing" "it" {\n provider = ${provider}\n name = "it"\n}\noutput "region" { value = sim_thing.it.region }\n`;
    const folder = await new Folder({
      "main.tf": `variable "home" { default = "default" }\n${thing("sim")}`,
      "names/main.tf": 'output "suffix" { value = "-2" }',
      "other/main.tf": `terraform {\n required_providers {\n other = { source = "hashicorp/sim" }\n}\n}\n${thing("other")}`,
      "a.tftest.hcl": [
        variables({ home: '"north"' }),
        'provider "sim" { region = "${var.home}${run.names.suffix}" }',
        runBlock("names", 'module { source = "./names" }'),
        runBlock("main", variables({ home: '"run"' }), assertion('output.region == "north-2"')),
        runBlock("other", 'module { source = "./other" }', assertion('output.region == "north-2"')),
      ].join("\n"),
    }).initialise();
    expect((await outcomeOf(folder)).runs).toEqual(["names pass", "main pass", "other pass"]);
    expect(folder.objects()).toEqual([]);
  });

  it("gives a mock to a called module although the root module does not name its provider", async () => {
    const folder = await new Folder({
      "main.tf": 'module "app" { source = "./app" }',
      "app/main.tf": 'resource "sim_thing" "it" { name = "it" }',
      "a.tftest.hcl": `mock_provider "sim" {}\n${runBlock("a")}`,
    }).initialise();
    expect((await outcomeOf(folder)).runs).toEqual(["a pass"]);
    expect(folder.cloud.calls()).toEqual([]);
  });

  it("initialises and tests a module that has an ephemeral output", async () => {
    const folder = await new Folder({
      "main.tf":
        'ephemeral "sim_token" "it" { name = "it" }\noutput "token" {\n value = ephemeral.sim_token.it.value\n ephemeral = true\n}',
      "a.tftest.hcl": runBlock("a", assertion("length(output.token) > 10"), assertion('output.token == ""')),
    }).initialise();
    expect(await outcomeOf(folder)).toMatchObject({ runs: ["a fail"], errors: ["Test assertion failed"] });
    expect(keptFilesHolding(folder, "EPHEMERAL-")).toEqual([]);
  });

  it("points a failed validation at the test's value, and masks a secret there", async () => {
    const folder = new Folder({
      "main.tf": `variable "key" {\n sensitive = true\n validation {\n condition = length(var.key) > 20\n error_message = "Short."\n}\n}`,
      "a.tftest.hcl": runBlock("a", PLAN, variables({ key: '"tangerine-42"' })),
    });
    const { stderr } = await folder.run("test");
    expect(stderr).toMatch(/on a.tftest.hcl line 4, in run "a":\n +4: key = "\(sensitive value\)"/);
    expect(stderr).not.toContain("tangerine");
  });

  it("needs no backend, and leaves the module's own alone", async () => {
    const folder = new Folder({
      "main.tf": `${MAIN}\nterraform {\n backend "s3" {}\n}`,
      "a.tftest.hcl": runBlock("a"),
    });
    expect(await folder.succeed("test")).toBe(
      'a.tftest.hcl... in progress\n  run "a"... pass\na.tftest.hcl... tearing down\na.tftest.hcl... pass\n\nSuccess! 1 passed, 0 failed.\n',
    );
  });

  it.each([
    [runBlock("a", "command = destroy"), /Invalid "command"[\s\S]*a.tftest.hcl line 2/],
    [runBlock("a") + runBlock("a"), /Duplicate run "a"/],
    [runBlock("a", "skip_cleanup = true"), /skip_cleanup is not supported/],
    [runBlock("a", "expect_failures = [local.x]"), /Invalid "expect_failures"/],
    [runBlock("a", 'module { source = "git::https://example.invalid/x" }'), /Unsupported module source/],
    [runBlock("a", 'module { source = "./gone" }'), /Cannot read the folder gone[\s\S]*line 2/],
    [runBlock("a", "providers = { sim = sim.gone }"), /no provider or mock_provider block for sim.gone/],
    [runBlock("a", variables({ v: "run.b.v" })) + runBlock("b"), /"a" needs the outputs of "b", which comes after it/],
    [runBlock("a", assertion('run.a.v == "x"')), /"a" needs its own outputs/],
    [variables({ v: "var.w", w: "var.v" }) + runBlock("a"), /A variable refers to itself/],
    [runBlock("a", variables({ v: "path.module" })), /only to var.NAME and to run.NAME.OUTPUT/],
  ])("explains a mistake, and makes nothing: %#", async (test, message) => {
    const folder = new Folder({ "main.tf": MAIN, "a.tftest.hcl": test });
    expect(await folder.run("test")).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    expect(keptFiles(folder)).toEqual([]);
  });
});
