import { expect, it } from "vitest";
import { Folder } from "../support/cli.js";

const MAIN = `
resource "terraform_data" "source" {
  input = { count = length("a"), tenth = pow(10, -1), large = pow(2, 62), huge = pow(2, 64) }
}
resource "terraform_data" "user" {
  input = [for number in values(terraform_data.source.input) : tostring(number / length("abc") + 1)]
}
output "large" { value = [pow(2, 62), tostring(terraform_data.source.input.large)] }
`;

it("arithmetic on an attribute gives one result in a saved plan, its apply and the next plan", async () => {
  const folder = new Folder({ "main.tf": MAIN });
  await folder.succeed("plan -out=saved");
  expect(await folder.succeed("apply saved")).toContain('"4611686018427387904"');
  await folder.succeed("plan -detailed-exitcode");
});

it("a quotient of a plugin's whole numbers has the digits that Terraform gives it", async () => {
  const folder = await new Folder({
    "main.tf": `resource "sim_thing" "a" {
  name = "a"
  size = 10
}
resource "sim_thing" "b" {
  name  = "b"
  value = sim_thing.a.size / length("seven..")
}`,
  }).initialise();
  await folder.succeed("plan -out=saved");
  await folder.succeed("apply saved");
  expect(folder.cloud.get("b-1").value).toBe("1.4285714285714285714");
  await folder.succeed("plan -detailed-exitcode");
});
