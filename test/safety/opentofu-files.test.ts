import { renameSync, rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { Folder } from "../support/cli.js";

const thing = (name: string, more = "") => `resource "sim_thing" "${name}" {\n  name = "${name}"\n  ${more}\n}\n`;
const CALL = 'module "m" { source = "./m" }\n';
const APPLY = "apply -auto-approve";

async function applied(files: Record<string, string>) {
  const folder = await new Folder({ "main.tf": thing("web"), ...files }).initialise();
  await folder.succeed(APPLY);
  return folder;
}

async function expectRefusal(folder: Folder, file: string, words = APPLY) {
  const before = [folder.objects(), folder.read("terraform.tfstate")];
  const { status, stderr } = await folder.run(words);
  expect(stderr).toContain(`${file} is for OpenTofu`);
  expect([status, folder.objects(), folder.read("terraform.tfstate")]).toEqual([1, ...before]);
}

describe("nothing is deleted when a file is renamed for OpenTofu, and it holds", () => {
  const json = JSON.stringify({ resource: { sim_thing: { db: { name: "db" } } } });
  const counted = `${thing("db", "count = local.size")}locals { size = 1 }\n`;
  it.for([
    ["a resource", "db.tf", { "db.tf": thing("db") }],
    ["JSON", "db.tf.json", { "db.tf.json": json }],
    ["a module call", "call.tf", { "call.tf": CALL, "m/main.tf": thing("db") }],
    ["a resource of a child module", "m/db.tf", { "call.tf": CALL, "m/db.tf": thing("db"), "m/main.tf": "" }],
    ["all of a child module", "m/db.tf", { "call.tf": CALL, "m/db.tf": thing("db") }],
    ["an override that adds instances", "override.tf", { "db.tf": counted, "override.tf": "locals { size = 2 }" }],
    ["an output", "out.tf", { "out.tf": 'output "o" { value = 1 }' }],
  ] as const)("%s", async ([, file, files]) => {
    const folder = await applied(files);
    const renamed = file.replace(".tf", ".tofu");
    renameSync(folder.path(file), folder.path(renamed));
    await expectRefusal(folder, renamed);
  });
});

describe("a .tofu file", () => {
  it("stops a destroy of what it declares, and a plan if it does not parse", async () => {
    const folder = await applied({ "db.tf": thing("db") });
    renameSync(folder.path("db.tf"), folder.path("db.tofu"));
    await expectRefusal(folder, "db.tofu", "destroy -auto-approve");
    folder.write("db.tofu", `}\n${thing("db")}`);
    await expectRefusal(folder, "db.tofu", "plan");
    rmSync(folder.path("db.tofu"));
    await folder.succeed(APPLY);
    expect(folder.objects()).toEqual(["web-1"]);
  });

  it("keeps what it has more of than its twin, moves or forgets", async () => {
    const folder = await applied({ "db.tf": thing("db", "count = 2") });
    for (const [twin, text] of [
      ["", thing("db", "count = 2")],
      [thing("db", "count = 1"), thing("db", "count = 2")],
      ["", "removed {\n  from = sim_thing.db\n  lifecycle { destroy = false }\n}\n"],
      [thing("store", "count = 2"), "moved {\n  from = sim_thing.db\n  to = sim_thing.store\n}\n"],
    ]) {
      folder.write("db.tf", twin);
      folder.write("db.tofu", text);
      await expectRefusal(folder, "db.tofu");
    }
  });

  it("keeps an object that OpenTofu made from it from being replaced by its twin's", async () => {
    const folder = await applied({ "db.tf": thing("db", 'zone = "a"') });
    folder.write("db.tofu", folder.read("db.tf"));
    folder.write("db.tf", thing("db", 'zone = "b"'));
    expect(await folder.succeed("plan")).toContain("1 to destroy");
    const state = folder.read("terraform.tfstate");
    folder.write("terraform.tfstate", state.replaceAll("registry.terraform.io", "registry.opentofu.org"));
    await expectRefusal(folder, "db.tofu", "plan");
  });

  it("that alone declares the backend is refused", async () => {
    const folder = new Folder({ "main.tf": "", "backend.tofu": 'terraform {\n  backend "local" { path = "x" }\n}\n' });
    expect((await folder.run(APPLY)).stderr).toContain("The backend is declared only in backend.tofu");
  });

  it("that does no harm is passed over in silence", async () => {
    const folder = await applied({
      "versions.tf": 'terraform { required_version = ">= 1.0" }\n',
      "versions.tofu": 'terraform { required_version = ">= 1.8" }\n',
      "main.tofu": thing("web", "lifecycle { enabled = true }"),
      "extra.tofu": thing("extra"),
      "db.tf": thing("db"),
    });
    folder.write("db.tf", "");
    folder.write("main.tf", thing("web", 'zone = "b"'));
    expect((await folder.run(APPLY)).output).not.toContain("tofu");
    expect(folder.objects()).toEqual(["web-2"]);
    await folder.succeed("destroy -auto-approve");
    expect(folder.objects()).toEqual([]);
  });
});
