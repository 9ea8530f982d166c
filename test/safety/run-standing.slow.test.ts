import { describe, expect, test } from "vitest";
import { observedStatusOf } from "../../src/history/liveness.js";
import type { StateStore } from "../../src/store/store.js";
import { FakeStore } from "../backends/fake-service.js";
import { begin, open } from "../backends/runs.js";
import { APPLY, chain } from "../faults/project.js";
import { Folder, jsonLines } from "../support/cli.js";
import { serveState } from "../support/state-server.js";
import { serve } from "../ui/served.js";

/** Makes cairn take itself for another machine's, whose processes it cannot see. */
const ELSEWHERE = `
  const [fs, os] = [require("node:fs"), require("node:os")];
  const { readFileSync } = fs;
  os.hostname = () => "elsewhere";
  fs.readFileSync = (path, ...rest) => (String(path).endsWith("/boot_id") ? "another" : readFileSync(path, ...rest));`;

function elsewhere(folder: Folder) {
  folder.write("../elsewhere.cjs", ELSEWHERE);
  return { environment: { NODE_OPTIONS: `--require=${folder.path("../elsewhere.cjs")}` } };
}

async function verdicts(folder: Folder, invocation = {}) {
  const status = JSON.parse(await folder.succeed("status -json", invocation));
  const runs = jsonLines(await folder.succeed("runs -json", invocation));
  return [status.run.status, runs.at(-1).status, status.in_doubt.length];
}

describe("a reader that cannot see the run's process", () => {
  test("judges it by its lock", async () => {
    const folder = await chain();
    const held = await folder.holdAt("create db", "after", APPLY, elsewhere(folder));
    expect(await verdicts(folder)).toEqual(["running", "running", 0]);
    expect(await folder.succeed("status")).not.toContain("resolve");
    folder.powerOff(held.child);
    await held.result;
    held.release();
    expect(await verdicts(folder)).toEqual(["interrupted", "interrupted", 1]);

    const successor = folder.start("resume", { input: null });
    await successor.printed(/Enter a value/);
    expect(await verdicts(folder)).toEqual(["interrupted", "interrupted", 1]);
  });

  test("says that it cannot tell where there is no lock", async () => {
    const folder = await chain();
    await folder.holdAt("create db", "after", `${APPLY} -lock=false`, elsewhere(folder));
    expect((await verdicts(folder)).slice(0, 2)).toEqual(["unfinished", "unfinished"]);
    expect(await folder.succeed("status")).toContain("cannot tell whether it is still running");
  });

  test("and that follows a shared journal notices when the lease runs out", async () => {
    const shared = new FakeStore();
    const { run } = await begin(shared.machine());
    await run.durable();
    const { journal }: StateStore = await open(shared.machine(), { access: "read", history: true });
    const standing = () => {
      const summary = journal.run(run.id);
      return observedStatusOf(journal, { ...summary, facts: { ...summary.facts, processSpace: "another" } });
    };
    expect(standing()).toBe("running");
    shared.expireLeases();
    await expect.poll(standing, { timeout: 30_000 }).toBe("interrupted");
  });
});

test("a failed export is told by status, runs and the page, and resume makes up for it", async () => {
  const server = await serveState();
  const folder = new Folder({ "main.tf": 'terraform {\n backend "http" {}\n}\nresource "terraform_data" "a" {}' });
  folder.env.TF_HTTP_ADDRESS = server.address;
  await folder.succeed("init");
  server.refusesWrites = true;
  expect((await folder.run(APPLY)).status).toBe(1);
  expect(await folder.succeed("status")).toMatch(/: failed.*The state file is behind/s);
  expect(await folder.succeed("runs")).toContain("state file behind");
  expect(jsonLines(await folder.succeed("runs -json"))).toMatchObject([{ status: "failed", state_file_behind: true }]);
  expect((await (await serve(folder)).ask("runs")).runs).toMatchObject([{ status: "failed", stateFileBehind: true }]);
  server.refusesWrites = false;
  await folder.succeed("resume");
  expect(JSON.parse(server.content.toString()).resources).toHaveLength(1);
  expect(JSON.parse(await folder.succeed("status -json")).state_file_behind).toBe(false);
});
