import { describe, expect, test } from "vitest";
import { jsonLines } from "../support/cli.js";
import { shelfWith, VAULT } from "./shelf.js";

const OBJECTS = [{ name: "ab", text: "c" }, { name: "ac" }, { name: "cd" }, { name: "far", room: "w" }];

const list = (name: string, ...lines: string[]): string =>
  `list "shelf_item" "${name}" {\n${["provider = shelf", ...lines].join("\n")}\n}\n`;

describe("query", () => {
  test("makes each list from variables, locals, resources and other lists, and stores nothing", async () => {
    const folder = await shelfWith(OBJECTS, {
      "main.tf": 'resource "shelf_item" "it" { name = "zz" }',
      "a.tfquery.hcl": [
        'variable "start" {}\nlocals { start = var.start }\n',
        list("a", "include_resource = true", "limit = 1", "config { prefix = local.start }"),
        list("b", "for_each = toset(list.shelf_item.a.data[*].state.text)", "config { prefix = each.key }"),
        list("none", "config { prefix = shelf_item.it.name }"),
      ].join(""),
      "b.tfquery.json": JSON.stringify({
        provider: { shelf: { alias: "w", room: "w" } },
        list: { shelf_item: { c: { provider: "shelf.w", count: 1 } } },
      }),
    });
    const before = folder.files();
    const { status, stdout, output } = await folder.run("query -var start=a");
    expect([status, stdout.split("\n").filter((line) => line.startsWith("list."))]).toEqual([
      0,
      [
        "list.shelf_item.a   name=ab,room=<null>   the ab",
        'list.shelf_item.b["c"]   name=cd,room=<null>   the cd',
        "list.shelf_item.c[0]   name=far,room=w   the far",
      ],
    ]);
    expect(output).toContain("Nothing was found for list.shelf_item.none");
    expect(folder.files()).toEqual(before);
  });

  test("generates blocks that import, under names that are free", async () => {
    const folder = await shelfWith(OBJECTS, {
      "main.tf": 'resource "shelf_item" "all_0" { name = "new" }',
      "a.tfquery.hcl":
        list("all", "limit = 2") + list("some", 'for_each = toset(["c"])', "config { prefix = each.key }"),
    });
    await folder.succeed("query -generate-config-out=new.tf");
    expect(folder.read("new.tf").match(/(?<=to += shelf_item\.).*/g)).toEqual(["all_0-2", "all_1", "some_0_0"]);
    await folder.succeed("fmt -check new.tf");
    expect(await folder.succeed("plan")).toContain("3 to import, 1 to add, 0 to change");
    expect((await folder.run("query -generate-config-out=new.tf")).output).toContain("already exists");
  });

  test("streams Terraform's messages, with no secret in them", async () => {
    const folder = await shelfWith([VAULT, { name: "v-quince-8", secret: "quince-8" }], {
      "a.tfquery.hcl": list("a", 'config {\nprefix = "v"\npass = "quince-9"\n}'),
    });
    const output = await folder.succeed("query -json -generate-config-out=new.tf");
    expect(output + folder.read("new.tf")).not.toContain("quince");
    const [, start, first, second, end] = jsonLines(output);
    const about = { address: "list.shelf_item.a", resource_type: "shelf_item" };
    expect(start.list_start).toEqual({
      ...about,
      input_config: { pass: null, prefix: "v" },
      sensitive_attribute_paths: [".pass"],
    });
    expect(first.list_resource_found).toMatchObject({
      ...about,
      display_name: "the vault",
      identity: { name: "vault", room: null },
      identity_version: 0,
      resource_object: { secret: null, one: { label: "plain", key: null } },
      config: expect.stringContaining('resource "shelf_item" "a_0" {'),
      import_config: expect.stringContaining('name = "vault"'),
    });
    expect(second.list_resource_found.display_name).toBe("the v-(sensitive value)");
    expect(end.list_complete).toEqual({ ...about, total: 2 });
  });

  test("points at mistakes, which only validate -query also sees", async () => {
    const folder = await shelfWith(OBJECTS, {});
    const refusal = async (text: string, words = "query") => {
      folder.write("a.tfquery.hcl", text);
      const { status, output } = await folder.run(words);
      expect(status, output).toBe(1);
      return output;
    };
    expect(await refusal("")).toContain("No resources to query");
    expect(await refusal('output "a" { value = 1 }')).toContain("Unsupported block type");
    expect(await refusal('list "shelf_item" "a" {}')).toContain('"provider" is required');
    expect(await refusal(list("a", "limit = -1"))).toMatch(/Invalid limit.*line 3/s);
    expect(await refusal(list("a", "config { prefix = timestamp() }"))).toContain("cannot be made yet");
    expect(await refusal(list("a", 'config {\nprefix = "refused"\npass = "quince-9"\n}') + list("b"))).toMatch(
      /^(?!.*quince).*list\.shelf_item\.b.*cannot list with/s,
    );
    expect(await refusal(list("a", 'config { prefix = "!" }'), "validate -query")).toMatch(
      /prefix is invalid.*line 3/s,
    );
    await folder.succeed("validate");
    folder.write("main.tf", 'module "m" { source = "./m" }');
    folder.write("m/a.tfquery.hcl", list("a"));
    expect(await refusal(list("a"))).toContain("List in a called module");
  });
});
