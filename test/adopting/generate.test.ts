import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Folder, jsonLines } from "../support/cli.js";
import { importOf, shelfWith, VAULT } from "./shelf.js";

const GENERATE = "plan -generate-config-out=new.tf";

describe("plan -generate-config-out", () => {
  test("writes what can be configured, and a saved plan of it imports", async () => {
    const item = { name: "a", room: "w", text: "", arn: "arn", size: 2, part: [{ label: "p", serial: "s" }] };
    const folder = await shelfWith([item], {
      "main.tf": `provider "shelf" {\n alias = "w"\n room = "w"\n}
        import {\n to = shelf_item.a\n identity = { name = "a" }\n provider = shelf.w\n}`,
    });
    const messages = jsonLines(await folder.succeed(`${GENERATE} -json`));
    const { generated_config: block } = messages.find(({ type }) => type === "planned_change").change;
    expect(folder.read("new.tf")).toContain(`\n# __generated__ by cairn\n${block}\n`);
    expect(block.split("\n").filter((line) => !line.includes("= null"))).toEqual([
      'resource "shelf_item" "a" {',
      "  provider = shelf.w",
      '  name     = "a"',
      "  size     = 2",
      "  part {",
      '    label = "p"',
      "  }",
      "}",
    ]);
    expect(block).toContain("text     = null\n");
    await folder.succeed("fmt -check new.tf");

    folder.write("../shelf.json", JSON.stringify([{ ...item, text: null }]));
    folder.write("new.tf", "");
    expect(await folder.succeed("plan -generate-config-out=other.tf -out=saved")).toContain("config will be generated");
    const [{ change }] = JSON.parse(await folder.succeed("show -json saved")).resource_changes;
    expect(change).toMatchObject({ actions: ["no-op"], generated_config: block });
    expect(await folder.succeed("apply saved")).toContain("1 imported, 0 added, 0 changed");
    await folder.succeed("plan -detailed-exitcode");
  });

  test("asks a provider that has the capability", async () => {
    const folder = await shelfWith(
      [
        { name: "a", secret: "quince-1" },
        { name: "b", text: "refused" },
      ],
      {
        "main.tf": importOf("a") + importOf("b"),
      },
    );
    const { status, output } = await folder.run(GENERATE, { environment: { SHELF_GENERATES: "1" } });
    expect([status, output]).toEqual([1, expect.stringContaining("cannot generate")]);
    expect(folder.read("new.tf")).toMatch(/chosen += "chosen"[^}]*secret += null # sensitive[^}]*text += "generated"/);
    expect(folder.read("new.tf")).not.toContain('"b"');
  });

  test("writes a block that the provider refuses too, and points at its line", async () => {
    const folder = await shelfWith([{ name: "a" }, { name: "b", text: "invalid" }], {
      "main.tf": importOf("b") + importOf("a"),
    });
    const { status, output } = await folder.run(GENERATE);
    const line = folder.read("new.tf").split("\n").indexOf('  text     = "invalid"') + 1;
    expect([status, output]).toEqual([
      1,
      expect.stringContaining(`on new.tf line ${line}, in resource "shelf_item" "b"`),
    ]);
    expect(output).toContain("1 to import");
  });

  test("tells no secret, and its saved plan does not erase one", async () => {
    const folder = await shelfWith([VAULT, { name: "b", id: "quince-8", secret: "quince-8" }], {
      "main.tf": importOf("vault") + importOf("b", "quince-8"),
    });
    const messages = await folder.succeed(`${GENERATE} -json -out=saved`);
    const written = folder.read("new.tf");
    expect(messages + written).not.toContain("quince");
    expect(written).toMatch(/from "vault".*"plain".*"outer".*"inside"/s);
    expect(await folder.succeed("log")).not.toContain("quince");
    expect(await folder.succeed("log -json")).not.toMatch(/quince-[3-68]/);
    const { status, output } = await folder.run("apply saved");
    expect([status, output]).toEqual([1, expect.stringContaining("shelf_item.b, shelf_item.vault")]);
    expect(await folder.succeed("show -json")).not.toContain("shelf_item");
  });

  test("withholds what the state has as sensitive", async () => {
    const folder = await new Folder({
      "main.tf": `
        resource "terraform_data" "source" { input = sensitive("quince-1") }
        resource "sim_named" "a" {
          name  = "a"
          value = sensitive("quince-2")
          zone  = "copy of quince-2"
          tags  = { short = sensitive("q3") }
          ports = { web = { number = sensitive(4711) } }
          disk { label = terraform_data.source.output }
          disk { label = "plain" }
          rule { port = sensitive(4712) }
        }`,
    }).initialise();
    await folder.succeed("apply -auto-approve");
    const imports = ["sim_named.a", "terraform_data.source"].map((to) => `import {\n to = ${to}\n id = "a"\n}\n`);
    folder.write("main.tf", imports.join(""));
    // The plan fails, since required arguments are withheld too.
    await folder.run(GENERATE);
    expect(folder.read("new.tf")).not.toMatch(/quince|q3|471/);
    expect(folder.read("new.tf")).toMatch(/name += "a".*label = "plain".*port += null # sensitive.*"source"/s);
  });

  test("refuses what it cannot generate or write", async () => {
    const folder = await shelfWith([{ name: "a" }], { "main.tf": importOf("a") });
    const refusal = async (words: string, main?: string) => {
      if (main) folder.write("main.tf", main);
      const { status, output } = await folder.run(words);
      expect([status, existsSync(folder.path("new.tf"))]).toEqual([1, false]);
      return output.replace(/\s+/g, " ");
    };
    symlinkSync("new.tf", folder.path("link"));
    expect(await refusal("plan -generate-config-out=link")).toContain("already exists");
    expect(await refusal("plan -generate-config-out=no/new.tf")).toContain("Cannot write no/new.tf");
    expect(await refusal("plan -generate-config-out=new.tf.json")).toContain("not JSON");
    expect(await refusal(`${GENERATE} -out=./new.tf`)).toContain("the same file");
    expect(await refusal(`${GENERATE} -destroy`)).toContain("in a destroy plan");
    expect(existsSync(folder.path("../shelf.json.calls"))).toBe(false);
    expect(await refusal("plan")).toContain("-generate-config-out=generated.tf");
    expect(await refusal(GENERATE, importOf("a[0]", "a"))).toContain("not for for_each or an instance key");
    const waiting = `resource "terraform_data" "x" {}\n${importOf("a", "${terraform_data.x.id}")}`;
    expect(await refusal(GENERATE, waiting)).toContain("waits for the id of its import block");
  });

  test("leaves a file that appears while it plans", async () => {
    const folder = await new Folder({ "main.tf": 'resource "sim_named" "a" { name = "a" }' }).initialise();
    await folder.succeed("apply -auto-approve");
    await folder.succeed("state rm sim_named.a");
    folder.write("main.tf", 'import {\n to = sim_named.a\n id = "a"\n}');
    const held = await folder.holdAt("read a", "before", GENERATE);
    folder.write("../theirs", "mine");
    symlinkSync("../theirs", folder.path("new.tf"));
    held.release();
    expect(await held.result).toMatchObject({ status: 1, output: expect.stringContaining("already exists") });
    expect(readFileSync(folder.path("../theirs"), "utf8")).toBe("mine");
  });
});
