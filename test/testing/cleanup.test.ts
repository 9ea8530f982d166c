import { rmSync } from "node:fs";
import { expect, it } from "vitest";
import { Folder } from "../support/cli.js";
import { keptFiles, outcomeOf, runBlock } from "./support.js";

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
  expect(await folder.succeed(`test -cleanup -filter=tests/b.tftest.hcl ${elsewhere}`)).toMatch(/No test/);
  rmSync(folder.path("tests"), { recursive: true });
  folder.write("main.tf", "this does not parse");
  expect(await folder.succeed(`test -cleanup ${elsewhere}`)).toMatch(/Cleanup complete! 1 object destroyed/);
  expect(folder.objects()).toEqual([]);
  expect(await folder.succeed(`test -cleanup ${elsewhere}`)).toBe("No test has left anything behind.\n");
  expect(keptFiles(folder)).toEqual([]);
});

it("names the objects that a teardown only forgets", async () => {
  const folder = await new Folder({
    "main.tf": 'resource "sim_thing" "db" {\n name = "db"\n lifecycle { destroy = false }\n}',
    "a.tftest.hcl": runBlock("create"),
  }).initialise();
  expect(await folder.succeed("test")).toMatch(/The teardown has forgotten objects[\s\S]*\n {2}sim_thing.db\n/);
  expect(folder.objects()).toEqual(["db-1"]);
});
