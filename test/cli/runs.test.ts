import { statSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { Folder, jsonLines } from "../support/cli.js";

const PAIR = `
variable "size" { default = "small" }
resource "terraform_data" "a" { triggers_replace = var.size }
resource "terraform_data" "b" { input = terraform_data.a.id }
output "size" { value = var.size }
output "big" { value = 12345678901234567890123 }
output "hidden" {
  value     = "swordfish"
  sensitive = true
}
`;

const DEFERRED = `
resource "terraform_data" "first" {}
resource "terraform_data" "second" { for_each = toset([terraform_data.first.id]) }
`;

describe("apply and destroy", () => {
  it("print the lines that scripts look for", async () => {
    const folder = new Folder({ "main.tf": PAIR });
    const created = await folder.succeed("apply -auto-approve");
    expect(created).toMatch(/^Plan: 2 to add, 0 to change, 0 to destroy\.$/m);
    expect(created).toMatch(
      /^terraform_data\.a: Creating\.\.\.\nterraform_data\.a: Creation complete after \d+s \[id=/m,
    );
    expect(created).toMatch(/^Apply complete! Resources: 2 added, 0 changed, 0 destroyed\.$/m);
    expect(created).toMatch(/^Journal head: [0-9a-f]{64}/m);
    expect(created).not.toContain("swordfish");
    expect(await folder.succeed("apply -auto-approve -var size=large")).toContain("1 added, 1 changed, 1 destroyed.");
    expect(await folder.succeed("destroy -auto-approve")).toMatch(/^Destroy complete! Resources: 2 destroyed\.$/m);
  });

  it.each(["", "y\n", "YES\n", "no\n"])("change nothing on the answer %j", async (input) => {
    const folder = new Folder({ "main.tf": PAIR });
    expect(await folder.run("apply", { input })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("cancelled"),
    });
    expect(await folder.succeed("state pull")).not.toContain("terraform_data");
  });

  it("stop asking when interrupted", async () => {
    const { child, printed, result } = new Folder({ "main.tf": PAIR }).start("apply", { input: null });
    await printed(/Enter a value/);
    child.kill("SIGINT");
    expect((await result).status).toBe(1);
  });

  it("ask once for each round", async () => {
    const folder = new Folder({ "main.tf": DEFERRED });
    const printed = await folder.succeed("apply", { input: "yes\r\nyes\r\n" });
    expect(printed.match(/Enter a value/g)).toHaveLength(2);
    expect(printed).toContain("2 added");
  });

  it("use the state file and the backup that are named", async () => {
    const folder = new Folder({ "main.tf": PAIR });
    await folder.succeed("apply -auto-approve -state=other.tfstate");
    await folder.succeed("destroy -auto-approve -state=other.tfstate -backup=before.json");
    expect(JSON.parse(folder.read("before.json")).resources).toHaveLength(2);
    expect(JSON.parse(folder.read("other.tfstate")).resources).toHaveLength(0);
    expect(() => folder.read("terraform.tfstate")).toThrow();
  });

  it("record the command without the values of -var", async () => {
    const folder = new Folder({ "main.tf": PAIR });
    await folder.succeed("apply -auto-approve -var size=large");
    expect(JSON.parse(await folder.succeed("status -json")).run.command).toBe(
      "cairn apply -auto-approve -var=size=...",
    );
  });
});

describe("saved plans", () => {
  it("are private, can be shown, and apply once", async () => {
    const folder = new Folder({ "main.tf": PAIR, tfplan: "readable by all" });
    expect((await folder.run("plan -out=tfplan -detailed-exitcode")).status).toBe(2);
    expect(statSync(folder.path("tfplan")).mode & 0o777).toBe(0o600);
    expect(await folder.succeed("show tfplan")).toContain("Plan: 2 to add");
    expect(JSON.parse(await folder.succeed("show -json tfplan")).resource_changes).toHaveLength(2);
    expect(await folder.succeed("apply tfplan")).toContain("2 added");
    expect((await folder.run("apply tfplan")).status).toBe(1);
    await folder.succeed("plan -detailed-exitcode");
  });
});

describe("the stream of messages", () => {
  it("needs approval beforehand", async () => {
    const { status, stdout } = await new Folder({ "main.tf": PAIR }).run("apply -json");
    expect([status, ...jsonLines(stdout).map(({ type }) => type)]).toEqual([1, "version", "diagnostic"]);
  });

  it("tells of a replacement as Terraform does", async () => {
    const folder = new Folder({ "main.tf": PAIR });
    await folder.succeed("apply -auto-approve");
    const text = await folder.succeed("apply -auto-approve -json -var size=large");
    const messages = jsonLines(text);
    const about = (address) => messages.filter(({ hook, change }) => (hook ?? change)?.resource.addr === address);
    expect(about("terraform_data.a").map(({ type, hook, change }) => [type, (hook ?? change).action])).toEqual([
      ["refresh_start", undefined],
      ["refresh_complete", undefined],
      ["planned_change", "replace"],
      ["apply_start", "delete"],
      ["apply_complete", "delete"],
      ["apply_start", "create"],
      ["apply_complete", "create"],
    ]);
    expect(about("terraform_data.b").at(-1).hook).toEqual({
      resource: {
        addr: "terraform_data.b",
        module: "",
        resource: "terraform_data.b",
        implied_provider: "terraform",
        resource_type: "terraform_data",
        resource_name: "b",
        resource_key: null,
      },
      action: "update",
      id_key: "id",
      id_value: expect.any(String),
      elapsed_seconds: expect.any(Number),
    });
    expect(messages.filter(({ type }) => type === "change_summary").map(({ changes }) => changes)).toMatchObject([
      { add: 1, change: 1, remove: 1, operation: "plan" },
      { add: 1, change: 1, remove: 1, operation: "apply" },
    ]);
    expect(messages.at(-1).outputs.hidden).toEqual({ sensitive: true, type: "string" });
    expect(text).toContain('"value":12345678901234567890123');
  });
});

describe("output", () => {
  it("prints each form", async () => {
    const folder = new Folder({ "main.tf": PAIR });
    expect(await folder.succeed("output -json")).toBe("{}\n");
    await folder.succeed("apply -auto-approve");
    expect(await folder.succeed("output")).toBe(
      'big = 12345678901234567890123\nhidden = <sensitive>\nsize = "small"\n',
    );
    expect(await folder.succeed("output size")).toBe('"small"\n');
    expect(await folder.succeed("output -raw hidden")).toBe("swordfish");
    expect(await folder.succeed("output -json big")).toBe("12345678901234567890123\n");
    expect((await folder.run("output sise")).stderr).toContain('Did you mean "size"');
  });
});
