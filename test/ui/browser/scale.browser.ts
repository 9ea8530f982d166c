import { expect, test } from "vitest";
import { ProcessFolder } from "../../support/cli.js";
import { LARGE_FILES, tourOf } from "./large-run.mjs";
import { open } from "./session.js";

test("every node of 5,000 can be reached, and the page draws only what is in view", async () => {
  const folder = new ProcessFolder(LARGE_FILES);
  await folder.succeed("apply -auto-approve");
  const { page, served } = await open(folder);
  for (const [name, act] of tourOf(page, served.url.href)) {
    await act();
    expect(await page.locator("*").count(), name).toBeLessThan(3000);
  }
});
