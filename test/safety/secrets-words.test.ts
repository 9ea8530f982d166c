import { describe, expect, test } from "vitest";
import { Folder } from "../support/cli.js";
import { commandViews, leaksIn, rowsOf } from "./views.js";

const APPLY = "apply -auto-approve";
const PAST = ["state pull -at=last", "state diff 0", "log"];

const HOLDER = `variable "db" {
  sensitive = true
}
resource "terraform_data" "db" {
  input = var.db
}`;

const failing = (message: string) => `resource "terraform_data" "failing" {
  lifecycle {
    precondition {
      condition     = terraform_data.db.output == null
      error_message = "${message}"
    }
  }
}`;

describe("a sensitive value that is an ordinary word", () => {
  test("masks nothing else where anybody can read the word anyway", async () => {
    const folder = await new Folder({
      "main.tf": `${HOLDER}\nvariable "team" {}\nprovider "sim" {}`,
      "terraform.tfvars": `db = { user = "admin", stage = "prod", team = "billing", tls = "true", region = "eu-west-1", pw = "hush" }\nteam = "billing"`,
    }).initialise();
    await folder.succeed(APPLY);
    folder.write(
      "web.tf",
      `resource "sim_thing" "web" {
        name       = "prod-admin-\${var.team}"
        value      = "\${1 == 1} in \${join("-", ["eu", "west", 1])}"
        tags       = { stage = var.db.stage }
        depends_on = [terraform_data.db]
      }`,
    );
    const views = await commandViews(folder, ["plan -out=saved", "show saved", "apply saved", "show", ...PAST]);
    for (const name of ["plan -out=saved", "show saved", "state pull -at=last", "state diff 0"]) {
      expect(views[name], name).toContain('"prod-admin-billing"');
      expect(views[name], name).toContain('"true in eu-west-1"');
      expect(views[name], name).not.toContain('"prod"');
    }
    expect(await folder.succeed("plan -destroy")).toMatch(/id += "prod-admin-billing-\d"/);
    expect(leaksIn(views, /hush/)).toEqual([]);

    folder.write("failing.tf", failing("Ask the admin of prod about ${terraform_data.db.output.pw}."));
    expect((await folder.run("plan")).stderr).toContain("Ask the admin of prod about (sensitive value).");
  });

  test("masks nothing in show that an unrelated object has too", async () => {
    const web = 'resource "sim_thing" "web" {\n  name = "prod-web"\n}';
    const folder = await new Folder({ "main.tf": `${HOLDER}\n${web}` }).initialise();
    await folder.succeed(`${APPLY} -var=db=prod`);
    const shown = await folder.succeed("show");
    expect(shown).toContain('"prod-web"');
    expect(shown).not.toContain('"prod"');
  });

  const MENTIONS: Record<string, string> = {
    "a comment": "# It was hush.",
    "a sensitive default": 'variable "other" {\n  sensitive = true\n  default = "hush"\n}',
    "a local that feeds a sensitive argument": `locals {\n  pw = "hush"\n}\nresource "sim_thing" "a" {\n  name = "a"\n  secret = local.pw\n}`,
    "a variable that feeds a write-only argument": `variable "same" {}\nresource "sim_thing" "a" {\n  name = "a"\n  password = var.same\n}`,
    "the id of an import": `variable "same" {}\nimport {\n  to = sim_named.a\n  id = var.same\n}\nresource "sim_named" "a" {\n  name = var.db\n}`,
  };
  test.each(Object.keys(MENTIONS))("stays a secret though it is also %s", async (name) => {
    const folder = await new Folder({
      "main.tf": [HOLDER, MENTIONS[name], failing("It is ${terraform_data.db.output}.")].join("\n"),
      "terraform.tfvars": 'db = "hush"',
    }).initialise();
    folder.env.TF_VAR_same = "hush";
    const views = await commandViews(folder, [`${APPLY} -target=terraform_data.failing`, "log -json", ...PAST]);
    expect(views["log -json"]).toContain("It is (sensitive value).");
    expect(leaksIn({ ...views, rows: rowsOf(folder) }, /hush/)).toEqual([]);
  });

  test("stays a secret though an object holds it without a mark", async () => {
    const folder = new Folder({ "main.tf": 'resource "terraform_data" "old" {\n  input = "hush"\n}' });
    await folder.succeed(APPLY);
    folder.write("main.tf", [HOLDER, failing("It is ${terraform_data.db.output}.")].join("\n"));
    const views = await commandViews(folder, [`${APPLY} -var=db=hush -target=terraform_data.failing`, ...PAST]);
    expect(rowsOf(folder)).toContain("It is (sensitive value).");
    expect(leaksIn(views, /hush/)).toEqual([]);
  });
});

test("a secret that is no ordinary word is masked even where a file spells it", async () => {
  const folder = new Folder({ "main.tf": `${HOLDER}\nresource "terraform_data" "web" {\n  input = "hushXq7"\n}` });
  await folder.succeed(`${APPLY} -var=db=hushXq7`);
  expect(leaksIn(await commandViews(folder, ["show", ...PAST]), /hush/)).toEqual([]);
});
