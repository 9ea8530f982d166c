import { expect, test } from "vitest";
import { Folder } from "../../support/cli.js";
import { assertion, PLAN, runBlock, variables } from "../../testing/support.js";
import { SECRET } from "../served.js";
import { open, textOf } from "./session.js";

test("the page that a failed test names opens at its failed assertion", async () => {
  const folder = await new Folder({
    "main.tf": 'variable "key" { sensitive = true }\nresource "sim_thing" "db" {\n name = "db"\n secret = var.key\n}',
    "a.tftest.hcl": [
      variables({ key: `"${SECRET}"` }),
      runBlock("wrong", assertion('sim_thing.db.name == "web"', '"The name is not web."')),
      runBlock("right", PLAN),
    ].join("\n"),
  }).initialise();
  const [, flags] = /To see its page: cairn ui (.*)/.exec((await folder.run("test")).stdout);
  const { page } = await open(folder, flags);
  await textOf(page.locator("body")).toContain("The name is not web.");
  expect(await page.content()).not.toContain(SECRET);
});
