import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { ProcessFolder } from "../support/cli.js";

const chainOfLocals = (length) =>
  Array.from({ length }, (_, index) => `  step${index + 1} = local.step${index} + 1`)
    .toReversed()
    .join("\n");

test("a chain of 5,000 locals overflows no stack", async () => {
  const folder = new ProcessFolder({
    "main.tf": `variable "start" { default = 0 }
      resource "terraform_data" "first" { input = var.start }
      locals {
        ${chainOfLocals(5000)}
        step0 = terraform_data.first.output
      }
      resource "terraform_data" "last" { input = local.step5000 }
      output "end" { value = terraform_data.last.output }`,
  });
  expect(await folder.succeed("apply -auto-approve")).toContain("end = 5000");
  await folder.succeed("plan -var=start=1 -target=terraform_data.last -out=saved");
  expect(await folder.succeed("show -json saved")).toContain('"actions":["update"]');
  expect(await folder.succeed("console", { input: "local.step5000" })).toBe("5000\n");
  expect(await folder.succeed("destroy -auto-approve")).toContain("2 destroyed");
});

test("a plan that changes nothing adds under 500 bytes per object to the journal", async () => {
  const count = 500;
  const folder = new ProcessFolder({
    "main.tf": `resource "terraform_data" "many" {
      count = ${count}
      input = format("%01000d", count.index)
    }`,
  });
  const journalBytes = () => statSync(folder.path("terraform.tfstate.cairn/terraform.tfstate.journal")).size;
  await folder.succeed("apply -auto-approve");
  const before = journalBytes();
  expect(await folder.succeed("plan")).toContain("No changes");
  const added = (journalBytes() - before) / count;
  expect(added).toBeGreaterThan(0);
  expect(added).toBeLessThan(500);
});
