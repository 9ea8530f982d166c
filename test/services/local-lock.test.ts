import { existsSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { ProcessFolder } from "../support/cli.js";
import { APPLY, PATIENCE, terraform } from "./team.js";

const MAIN = `
resource "sim_thing" "net" { name = "net" }
resource "sim_thing" "db" {
  name = "db"
  uses = [sim_thing.net.id]
}
`;

test("Terraform is kept out while a configuration reads its own state", async () => {
  const folder = await new ProcessFolder({ "main.tf": MAIN }).initialise();
  await terraform(folder, "init");
  await folder.succeed(`${APPLY} -target=sim_thing.net`);
  // One read comes before the run's first export, and one after it.
  folder.write(
    "own.tf",
    `data "terraform_remote_state" "early" { backend = "local" }
     data "terraform_remote_state" "late" {
       backend    = "local"
       depends_on = [terraform_data.exported]
     }
     resource "sim_thing" "app" { name = data.terraform_remote_state.late.backend == "local" ? "app" : "none" }
     resource "terraform_data" "exported" {
       provisioner "local-exec" { command = "until grep -q db-1 terraform.tfstate; do sleep 0.05; done" }
     }`,
  );
  const expectKeptOut = async () =>
    expect(await terraform(folder, APPLY, 1)).toContain("Error acquiring the state lock");

  folder.cloud.faults = { "create app": "before" };
  const apply = folder.start("apply", { input: null });
  await apply.printed(/Enter a value/);
  await expectKeptOut();
  apply.child.stdin.end("yes\n");
  await expect.poll(() => existsSync(folder.cloud.path("trapped")), PATIENCE).toBe(true);
  folder.cloud.faults = {};
  await expectKeptOut();
  rmSync(folder.cloud.path("trapped"));

  expect((await apply.result).status).toBe(0);
  await terraform(folder, "plan -detailed-exitcode");
  expect(folder.objects()).toEqual(["app-1", "db-1", "net-1"]);
});

test("a Terraform that waits for the lock does not plan from a replaced file once cairn is killed", async () => {
  const folder = await new ProcessFolder({ "main.tf": MAIN }).initialise();
  await terraform(folder, "init");
  const apply = folder.start("apply", { input: null });
  await apply.printed(/Enter a value/);
  let printed = "";
  const waiting = folder.exec("terraform", [...APPLY.split(" "), "-lock-timeout=50s"], {
    onStart: (child) => child.stdout.on("data", (text) => (printed += text)),
  });
  await expect.poll(() => printed, PATIENCE).toContain("Acquiring state lock");

  folder.cloud.faults = { "create db": "before" };
  apply.child.stdin.end("yes\n");
  await expect.poll(() => folder.read("terraform.tfstate"), PATIENCE).toContain("net-1");
  await setTimeout(1000);
  process.kill(-apply.child.pid, "SIGKILL");
  folder.cloud.faults = {};

  expect((await waiting).code).toBe(1);
  expect(folder.objects()).not.toContain("net-2");
});
