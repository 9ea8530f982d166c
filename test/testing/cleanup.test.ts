import { readdirSync, rmSync } from "node:fs";
import { expect, it } from "vitest";
import { Folder } from "../support/cli.js";
import { keptFiles, outcomeOf, runBlock, variables } from "./support.js";

it("reports what a teardown could not destroy, until -cleanup has", async () => {
  const folder = await new Folder({
    "main.tf": 'resource "sim_thing" "db" {\n name = "db"\n lifecycle { prevent_destroy = true }\n}',
    "tests/a.tftest.hcl": runBlock("create"),
  }).initialise();
  const elsewhere = "-journal-dir=../kept";
  folder.cloud.faults = { "delete db": "error" };
  const { status, messages } = await outcomeOf(folder, elsewhere);
  expect(status).toBe(1);
  expect(messages.find(({ test_cleanup }) => test_cleanup).test_cleanup.failed_resources).toEqual([
    { instance: "sim_thing.db" },
  ]);
  expect(await folder.run(`test -cleanup ${elsewhere}`)).toMatchObject({
    status: 1,
    output: expect.stringMatching(/Cleanup incomplete/),
  });

  folder.cloud.faults = {};
  expect(await folder.succeed(`test ${elsewhere}`)).toMatch(
    /run "create":\n {2}- sim_thing.db\n\nRun "cairn test -cleanup -journal-dir=..\/kept"/,
  );
  expect(folder.objects()).toEqual(["db-1"]);
  const inputs = `../kept/${readdirSync(folder.path("../kept"), { recursive: true }).find((it) => /teardown$/.test(`${it}`))}`;
  const stored = folder.read(inputs);
  for (const damage of [() => folder.write(inputs, "{"), () => rmSync(folder.path(inputs))]) {
    damage();
    expect((await folder.run(`test -cleanup ${elsewhere}`)).stderr).toMatch(/last apply are missing or damaged/);
  }
  folder.write(inputs, stored);
  expect(await folder.succeed(`test -cleanup -filter=tests/b.tftest.hcl ${elsewhere}`)).toMatch(/No test/);
  rmSync(folder.path("tests"), { recursive: true });
  folder.write("main.tf", "this does not parse");
  expect(await folder.succeed(`test -cleanup ${elsewhere}`)).toMatch(/Cleanup complete! 1 object destroyed/);
  expect(folder.objects()).toEqual([]);
  expect(await folder.succeed(`test -cleanup ${elsewhere}`)).toBe("No test has left anything behind.\n");
  expect(keptFiles(folder)).toEqual([]);
});

it("keeps a state that a stuck one has read, and names the objects that it does not find", async () => {
  const folder = await new Folder({
    "main.tf":
      'variable "name" {}\nresource "sim_thing" "it" { name = var.name }\noutput "id" { value = sim_thing.it.id }',
    "a.tftest.hcl": [
      runBlock("apart", 'state_key = "apart"', variables({ name: '"apart"' })),
      runBlock("first", 'state_key = "first"', variables({ name: '"a"' })),
      runBlock("second", 'state_key = "second"', variables({ name: "run.first.id" })),
      runBlock("third", variables({ name: "run.second.id" })),
    ].join("\n"),
  }).initialise();
  folder.cloud.faults = Object.fromEntries(["apart", "a", "a-1", "a-1-1"].map((it) => [`delete ${it}`, "error"]));
  await folder.run("test");
  folder.cloud.faults = { "delete a-1-1": "error" };
  expect((await folder.run("test -cleanup")).stdout).toMatch(/run "first" are kept\s+What the run "third" has left/);
  expect(folder.objects()).toEqual(["a-1", "a-1-1", "a-1-1-1"]);

  folder.cloud.faults = {};
  folder.cloud.delete("a-1-1");
  const report = await folder.succeed("test -cleanup");
  expect(report.match(/has not found|sim_thing.it \(.*/g)).toEqual(["has not found", "sim_thing.it (id a-1-1)"]);
  expect(folder.objects()).toEqual([]);
});

it("names the objects that a teardown only forgets", async () => {
  const folder = await new Folder({
    "main.tf": 'resource "sim_thing" "db" {\n name = "db"\n lifecycle { destroy = false }\n}',
    "a.tftest.hcl": runBlock("create"),
  }).initialise();
  expect(await folder.succeed("test")).toMatch(/The teardown has forgotten objects[\s\S]*\n {2}sim_thing.db\n/);
  expect(folder.objects()).toEqual(["db-1"]);
});
