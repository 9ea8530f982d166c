import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { ProcessFolder } from "../support/cli.js";
import { APPLY, unwrapped } from "./project.js";

test("loops within loops is refused, and nothing changes", async () => {
  const loops = "[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]]";
  const folder = new ProcessFolder({ "main.tf": `output "o" { value = ${loops} }` });
  const { status, stderr } = await folder.run(APPLY);
  expect([status, unwrapped(stderr)]).toEqual([1, expect.stringMatching(/Value too large.*limit/)]);
  expect(existsSync(folder.path("terraform.tfstate"))).toBe(false);
});
