import { expect, test } from "vitest";
import { openProject } from "../../src/index.js";
import { APPLY } from "../faults/project.js";
import { Folder } from "../support/cli.js";

const main = (more = "") => `resource "sim_thing" "db" {
  name = "db"
  ${more}
  provisioner "local-exec" { command = "echo first \${self.id} >> log" }
  provisioner "local-exec" { command = "test ! -e broken && echo second >> log" }
}
resource "sim_thing" "app" {
  name = "app"
  uses = [sim_thing.db.id]
  provisioner "local-exec" { command = "echo app >> log" }
}
`;

async function inDoubt() {
  const folder = await new Folder({ "main.tf": main() }).initialise();
  await folder.crashAt("create db", "after", APPLY);
  return folder;
}

async function expectProvisionedOnce(folder: Folder) {
  expect([folder.read("log"), folder.objects()]).toEqual(["first db-1\nsecond\napp\n", ["app-1", "db-1"]]);
  await folder.succeed("plan -detailed-exitcode");
}

const ADOPT = "resolve -adopt=db-1 sim_thing.db";

test.each([
  [[ADOPT, APPLY]],
  [[ADOPT, "resume -auto-approve"]],
  [["import sim_thing.db db-1", "refresh", "plan -out=tfplan", "apply tfplan"]],
])("an adopted object's provisioners run once, before its dependents: %j", async (commands) => {
  const folder = await inDoubt();
  for (const command of commands) await folder.succeed(command);
  await expectProvisionedOnce(folder);
});

test("they run where the apply itself asks about the doubt", async () => {
  const folder = await inDoubt();
  const project = openProject({ directory: folder.dir, environment: folder.env });
  expect((await project.apply({ answerDoubt: async () => ({ adopt: "db-1" }) })).status).toBe("succeeded");
  await expectProvisionedOnce(folder);
});

test("they run where an import block answers the doubt", async () => {
  const folder = await inDoubt();
  folder.write("import.tf", 'import {\n to = sim_thing.db\n id = "db-1"\n}');
  await folder.succeed("plan -out=tfplan");
  await folder.succeed("apply tfplan");
  await expectProvisionedOnce(folder);
});

test("they stay due through an update and a failure, and the object is never tainted", async () => {
  const folder = await inDoubt();
  await folder.succeed(ADOPT);
  folder.write("main.tf", main('value = "new"'));
  folder.write("broken", "");
  expect((await folder.run(APPLY)).status).toBe(1);
  expect(folder.read("terraform.tfstate")).not.toMatch(/tainted|provisioned/);
  folder.write("main.tf", main('value = "new"').replace("broken", "mended"));
  expect(await folder.succeed(APPLY)).toContain("its provisioners are still to run");
  await expectProvisionedOnce(folder);
});
