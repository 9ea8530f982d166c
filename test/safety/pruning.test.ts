import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { Folder, jsonLines } from "../support/cli.js";

const PRUNE = "journal prune -before=2999-01-01";

async function withTwoRuns() {
  const folder = new Folder({ "main.tf": 'variable "v" {}\nresource "terraform_data" "a" { input = var.v }' });
  for (const value of ["one", "two"]) await folder.succeed(`apply -auto-approve -var=v=${value}`);
  const runs = async (flags = "") => jsonLines(await folder.succeed(`runs -json ${flags}`));
  return { folder, runs, before: await runs() };
}

test("pruning shows the runs, and drops them only after a yes", async () => {
  const { folder, runs, before } = await withTwoRuns();
  for (const [flags, input, expected] of [
    ["-dry-run -auto-approve", "", 0],
    ["", "", 1],
    ["-archive=kept", "no\n", 1],
  ] as const) {
    const { status, stdout } = await folder.run(`${PRUNE} ${flags}`, { input });
    expect([status, before.filter(({ id }) => stdout.includes(id)).length]).toEqual([expected, 2]);
    expect(await runs()).toEqual(before);
  }
  expect(folder.files()).not.toContain("kept");
  expect(await folder.succeed(PRUNE, { input: "yes\n" })).toContain("Dropped 2 runs");
  expect(await runs()).toMatchObject([{ operation: "journal prune" }]);
});

test("an archive keeps what was dropped, verifies, and is never replaced", async () => {
  const { folder, runs, before } = await withTwoRuns();
  await folder.succeed(`${PRUNE} -auto-approve -archive=first`);
  expect([await runs("-journal=first"), statSync(folder.path("first")).mode & 0o777]).toEqual([before, 0o600]);
  await folder.succeed(`journal verify -journal=first -head=${before[0].head}`);
  expect(await folder.succeed("why terraform_data.a -journal=first")).toMatch(/"one" → "two"/);

  expect((await folder.run(`${PRUNE} -auto-approve -archive=first`)).stderr).toContain("exists already");
  expect((await folder.run(`${PRUNE} -auto-approve -archive=missing/second`)).status).toBe(1);
  expect(await runs()).toHaveLength(1);
  await folder.succeed(`${PRUNE} -auto-approve -archive=second`);
  await folder.succeed("journal verify -journal=second");
  expect((await folder.run("journal verify -journal=third")).stderr).toContain("does not exist");
});
