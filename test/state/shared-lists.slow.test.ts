import { expect, test } from "vitest";
import { many } from "../backends/runs.js";
import { JOURNAL, redacted } from "../redaction/folder.js";
import { Folder } from "../support/cli.js";

test("an estate with long lists is saved, applied, redacted and destroyed in order", async () => {
  const blocks = many(300).map((name) => `resource "terraform_data" "${name}" {}`);
  const folder = new Folder({
    "main.tf": `module "base" { source = "./base" }
resource "terraform_data" "user" {
  count      = 350
  depends_on = [module.base]
}`,
    "base/main.tf": `${blocks.join("\n")}\nresource "terraform_data" "correcthorsebattery" {}`,
  });
  await folder.succeed("apply -auto-approve");
  const state = folder.read("terraform.tfstate");
  expect(await folder.succeed("state pull -at=last -show-sensitive")).toBe(state);
  expect(folder.read(JOURNAL).split("module.base.terraform_data.n299").length).toBeLessThan(700);

  await folder.succeed("plan -destroy -out=saved");
  expect(folder.read("saved")).toMatch(/^cairn-plan 2 /);
  const output = await folder.succeed("apply saved");
  expect(output.search(/base\S+ Destroying/)).toBeGreaterThan(output.lastIndexOf("]: Destruction complete"));

  await redacted(folder, "correcthorsebattery");
  await folder.succeed("journal verify");
  expect(folder.read(JOURNAL)).not.toContain("correcthorsebattery");
  expect(await folder.succeed("changes")).toContain("user[349]");
});
