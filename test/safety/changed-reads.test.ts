import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { encodePlan, openProject } from "../../src/index.js";
import { APPLY } from "../faults/project.js";
import { Folder } from "../support/cli.js";

const behindUnknown = (expression: string) => `resource "terraform_data" "net" {}
resource "terraform_data" "web" { input = [terraform_data.net.id == "" ? null : ${expression}] }`;

async function applyAfterEdit(main: string, edit = (folder) => folder.write("data/a", "edited")) {
  const folder = new Folder({ "main.tf": main, "data/a": "reviewed", "outer.tftpl": '${file("data/a")}' });
  const project = openProject({ directory: folder.dir, environment: folder.env });
  const { plan } = await project.plan();
  edit(folder);
  return { ...(await project.applyPlan(plan)), saved: encodePlan(plan) };
}

describe("a file that changes after the plan stops what uses it", () => {
  const remove = (folder) => rmSync(folder.path("data/a"));
  test.each([
    ['core::file("data/a")'],
    ['filebase64sha256("data/a")'],
    ['templatefile("data/a", { id = terraform_data.net.id })'],
    ['templatefile("outer.tftpl", {})'],
    ['try(file("data/a"), "fallback")'],
    ['try(file("data/a"), "fallback")', remove],
    ['fileexists("data/a")', remove],
    ['can(file("data/a"))', remove],
    ['can(regex("reviewed", file("data/a")))'],
    ['fileset("data", "*")', (folder) => folder.write("data/b", "")],
  ])("%s", async (expression, edit = undefined) => {
    const { diagnostics, state } = await applyAfterEdit(behindUnknown(expression), edit);
    expect(diagnostics).toMatchObject([{ summary: "A file has changed since the plan", range: expect.anything() }]);
    expect([...state.objects.keys()]).toEqual(["terraform_data.net"]);
  });
});

describe("a changed file stops nothing that its new content does not reach", () => {
  const build = (folder) => folder.write("built.zip", "built");
  test.each([
    ['fileexists("built.zip") && !true ? filebase64sha256("built.zip") : "none"', "none", build],
    ['false && fileexists("built.zip")', false, build],
    ['try(fileexists("built.zip"), false)', false, build],
    ['true ? "pinned" : filesha1("data/a")', "pinned", undefined],
    ['try(true ? "pinned" : filesha1("data/a"), "fallback")', "pinned", undefined],
    ['can(file("data/a"))', true, undefined],
  ])("%s", async (expression, expected, edit) => {
    const main = `${behindUnknown(`(${expression})`)}\noutput "got" { value = terraform_data.web.output[0] }`;
    const { diagnostics, state } = await applyAfterEdit(main, edit);
    expect(diagnostics).toEqual([]);
    expect(state.outputs.get("got").value).toMatchObject({ value: expected });
  });
});

test("a module's output that the plan knew keeps its value, through a plan file too", async () => {
  const folder = new Folder({
    "main.tf": `module "m" { source = "./m" }\n${behindUnknown("module.m.text")}
output "got" { value = terraform_data.web.output[0] }`,
    "m/main.tf": 'output "text" { value = file("${path.module}/a") }',
    "m/a": "reviewed",
  });
  await folder.succeed("plan -out=saved");
  folder.write("m/a", "edited");
  await folder.succeed("apply saved");
  expect((await folder.run("output -raw got")).stdout).toBe("reviewed");
});

test("the plan holds neither the content nor its plain hash, and the error no secret path", async () => {
  const { saved, diagnostics } = await applyAfterEdit(behindUnknown('file(sensitive("data/a"))'));
  expect(diagnostics[0].detail).toContain("file((sensitive value))");
  const hashes = (["hex", "base64"] as const).map((form) => createHash("sha256").update("reviewed").digest(form));
  for (const trace of ["reviewed", ...hashes]) expect(saved).not.toContain(trace);
});

test("an output that the plan knew keeps its value", async () => {
  const { status, state } = await applyAfterEdit('output "text" { value = file("data/a") }');
  expect([status, state.outputs.get("text").value]).toMatchObject(["succeeded", { value: "reviewed" }]);
});

test("a resume is held to the same files, but for a provider's settings and the state file", async () => {
  const folder = await new Folder({
    script: "reviewed",
    region: "north",
    "main.tf": `provider "sim" { region = file("region") }
locals { hashes = [for name in fileset(".", "*") : filesha1(name) if name != "region"] }
resource "sim_thing" "net" { name = "net" }
resource "sim_thing" "web" {
  name  = "web"
  value = "\${sim_thing.net.id} \${file("script")}"
}`,
  }).initialise();
  folder.cloud.faults = { "create web": "error" };
  expect((await folder.run(APPLY)).status).toBe(1);
  folder.cloud.faults = {};
  folder.write("script", "edited");
  expect((await folder.run("resume -auto-approve")).stderr).toContain("A file has changed since the plan");
  folder.write("script", "reviewed");
  folder.write("region", "south");
  await folder.succeed("resume -auto-approve");
  expect(folder.cloud.get("web-1")).toMatchObject({ value: "net-1 reviewed", region: "south" });
});

test("a file that one round rewrites is read anew for what was deferred", async () => {
  const folder = new Folder({
    a: "old",
    "main.tf": `resource "terraform_data" "writer" {
  input = "a"
  provisioner "local-exec" { command = "printf new > a" }
}
locals { text = file(terraform_data.writer.input) }
module "m" {
  source = "./m"
  count  = terraform_data.writer.id == "" ? 0 : 1
  text   = local.text
  path   = terraform_data.writer.input
}
output "got" { value = module.m[0].both }`,
    "m/main.tf": `variable "text" {}
variable "path" {}
locals { text = file(var.path) }
resource "terraform_data" "user" { input = "\${var.text} \${local.text}" }
output "both" { value = terraform_data.user.output }`,
  });
  await folder.succeed(APPLY);
  expect((await folder.run("output -raw got")).stdout).toBe("new new");
});
