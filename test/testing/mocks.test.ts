import { readFileSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { PLATFORM } from "../../src/install/providers/layout.js";
import { Folder } from "../support/cli.js";
import { assertion, outcomeOf, PLAN, runBlock, variables } from "./support.js";

const MOCK = 'mock_provider "sim" {}\n';
const THING = 'variable "name" { default = "web" }\nresource "sim_named" "web" { name = var.name }';
const override = (values = "{}") => `override_resource {\n target = sim_named.web\n values = ${values}\n}\n`;

const folderWith = (main: string, tests: string) => new Folder({ "main.tf": main, "a.tftest.hcl": tests }).initialise();

const warnings = ({ messages }) =>
  messages.filter(({ diagnostic }) => diagnostic?.severity === "warning").map(({ diagnostic }) => diagnostic.summary);

it("has one process validate for all the runs that mock a provider", async () => {
  const invalid = runBlock("c", variables({ name: '""' }));
  const folder = new Folder({ "main.tf": THING, "a.tftest.hcl": MOCK + runBlock("a") + runBlock("b", PLAN) + invalid });
  const launcher = `${folder.mirrors[0]}/registry.terraform.io/hashicorp/sim/1.0.0/${PLATFORM}/terraform-provider-sim_v1.0.0`;
  writeFileSync(launcher, readFileSync(launcher, "utf8").replace("exec", "echo started >> starts\nexec"));
  await folder.initialise();
  expect(await outcomeOf(folder)).toMatchObject({
    runs: ["a pass", "b pass", "c error"],
    errors: ["name must not be empty"],
  });
  expect(folder.read("starts")).toBe("started\n");
});

it("never has a real provider delete what a made-up id names", async () => {
  const folder = await folderWith(THING, runBlock("a", override('{ id = "web" }')) + runBlock("b"));
  const theirs = new Folder({ "main.tf": THING });
  theirs.env.SIM_DIR = folder.env.SIM_DIR;
  await (await theirs.initialise()).succeed("apply -auto-approve");
  expect((await outcomeOf(folder)).runs).toEqual(["a pass", "b pass"]);
  expect(folder.objects()).toEqual(["web"]);
});

it("warns of a real object that an override takes over, and of a target that does not exist", async () => {
  const stray = "override_module { target = module.absent }\n";
  const folder = await folderWith(THING, stray + runBlock("a") + runBlock("b", override(), stray));
  const outcome = await outcomeOf(folder);
  expect(warnings(outcome).sort()).toEqual([
    "A real object is left behind",
    "Invalid override target",
    "Invalid override target",
  ]);
});

it("keeps what it made up in a plan, also beside a value that only the apply gives", async () => {
  const main = `resource "terraform_data" "late" { input = 80 }
    resource "sim_named" "web" {
      name = "web"
      rule { port = terraform_data.late.output }
      rule { port = 443 }
    }`;
  const mock = `mock_provider "sim" {
      mock_resource "sim_named" {
        override_during = plan
        defaults        = { id = uuid() }
      }
    }\n`;
  const holds = assertion("length(sim_named.web.id) == 36 && length(toset(sim_named.web.rule[*].protocol)) == 2");
  expect((await outcomeOf(await folderWith(main, mock + runBlock("a", holds)))).runs).toEqual(["a pass"]);
});

it("asks nobody about a mocked create that a kill cut off", async () => {
  const folder = await folderWith(THING, MOCK + runBlock("a"));
  // Nothing holds a mock's call, so the process ends itself once the create's intent is durable.
  folder.write(
    "kill.cjs",
    `require("node:diagnostics_channel").subscribe("cairn:held-call", ({ isHeld }) => isHeld || process.kill(process.pid, "SIGKILL"));`,
  );
  const environment = { NODE_OPTIONS: `--require=${folder.path("kill.cjs")}` };
  expect((await folder.run("test", { environment })).status).toBe(null);
  expect(await folder.succeed("test -cleanup")).toMatch(/Cleanup complete/);
  expect(await folder.succeed("test -cleanup")).toBe("No test has left anything behind.\n");
});
