import { once } from "node:events";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { openProject } from "../../src/engine/project.js";
import { unlessMissing } from "../../src/system/files.js";
import { ALL, APPLY, chain, exportedIds, unwrapped } from "../faults/project.js";
import { Folder, type Started } from "../support/cli.js";

const JOURNAL = "terraform.tfstate.cairn/terraform.tfstate.journal";

/** Any lock on the file refuses the write lock that Terraform asks for. test/services has the real one try. */
function isKeptOut({ dir }: Folder): boolean {
  const { ino } = fs.statSync(`${dir}/terraform.tfstate`);
  return new RegExp(`POSIX .*:${ino} `).test(fs.readFileSync("/proc/locks", "utf8"));
}

function keeperOf({ child }: Started): number {
  const statusOf = (pid: string) => unlessMissing(() => fs.readFileSync(`/proc/${pid}/stat`, "utf8")) ?? "";
  const pids = fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return Number(pids.find((pid) => new RegExp(`\\(cairn-locks\\) . ${child.pid} `).test(statusOf(pid))));
}

describe("the lock on a local state", () => {
  test("outlives a configuration that reads that state", async () => {
    const folder = await chain();
    await folder.succeed(`${APPLY} -target=sim_thing.net`);
    folder.write(
      "own.tf",
      `data "terraform_remote_state" "own" { backend = "local" }
       resource "terraform_data" "size" { input = length(file("terraform.tfstate")) > 0 }`,
    );
    const held = await folder.holdAt("create db", "before", APPLY);
    expect(isKeptOut(folder)).toBe(true);
    held.release();
    await held.result;
    expect(isKeptOut(folder)).toBe(false);
  });

  test("and the journal's log outlive a program that reads every file during its own apply", async () => {
    const folder = await chain();
    await folder.succeed(`${APPLY} -target=sim_thing.net`);
    const project = openProject({ directory: folder.dir, environment: folder.env });
    const { status } = await project.apply({
      async approve() {
        expect((await project.status()).doubts).toEqual([]);
        for (const name of folder.files()) fs.readFileSync(folder.path(name));
        expect(isKeptOut(folder)).toBe(true);
        expect((await folder.run(APPLY)).stderr).toContain("The state is locked");
        await folder.succeed("status");
        expect(fs.existsSync(folder.path(`${JOURNAL}-wal`))).toBe(true);
        return true;
      },
    });
    expect([status, exportedIds(folder)]).toEqual(["succeeded", ALL]);
    await folder.succeed("journal verify");
  });

  test("that is lost with its keeper lets nothing new start", async () => {
    const folder = await chain();
    const held = await folder.holdAt("create db", "after", APPLY);
    const keeper = keeperOf(held);
    process.kill(keeper, "SIGKILL");
    await expect.poll(() => fs.existsSync(`/proc/${keeper}`)).toBe(false);
    held.release();
    const { status, stderr } = await held.result;
    expect([status, folder.objects(), exportedIds(folder)]).toEqual([1, ["db-1", "net-1"], ["db-1", "net-1"]]);
    expect(stderr).toContain("The lock has been lost");
  });

  test("is free by the time that a killed run's output ends, however slow its keeper is", async () => {
    const folder = await chain();
    const held = await folder.holdAt("create db", "after", APPLY);
    const keeper = keeperOf(held);
    process.kill(keeper, "SIGSTOP");
    held.child.kill("SIGKILL");
    await once(held.child, "exit");
    const whileKept = [(await folder.run(APPLY)).stderr, held.child.stderr.closed];
    process.kill(keeper, "SIGCONT");
    expect(whileKept).toEqual([expect.stringContaining("The state is locked"), false]);
    await held.result;
    expect(isKeptOut(folder)).toBe(false);
  });
});

describe("an export", () => {
  test("refuses a file that has changed, and the next run shows both sides", async () => {
    const folder = await chain();
    await folder.succeed(`${APPLY} -target=sim_thing.net`);
    const held = await folder.holdAt("create db", "before", APPLY);
    const theirs = folder.read("terraform.tfstate").replaceAll('"net"', '"theirs"');
    folder.write("terraform.tfstate", theirs);
    held.release();
    const { status, stderr } = await held.result;
    expect([status, unwrapped(stderr)]).toEqual([1, expect.stringContaining("somebody else changed it")]);
    expect((await folder.run(APPLY)).stderr).toContain("have both changed");
    expect(folder.read("terraform.tfstate")).toBe(theirs);
  });

  test.each([
    ["", "-lock=false"],
    ["-lock=false", ""],
  ])("after two runs that overlap (%j, %j) is made up for by the next", async (first, second) => {
    const main = 'resource "sim_thing" "a" { name = "a" }\nresource "sim_thing" "b" { name = "b" }';
    const folder = await new Folder({ "main.tf": main }).initialise();
    const held = await folder.holdAt("create a", "after", `${APPLY} ${first} -target=sim_thing.a`);
    await folder.run(`${APPLY} ${second} -target=sim_thing.b`);
    held.release();
    await held.result;
    await folder.succeed(APPLY);
    expect([folder.objects(), exportedIds(folder)]).toEqual([
      ["a-1", "b-1"],
      ["a-1", "b-1"],
    ]);
    await folder.succeed("journal verify");
  });
});

test("a side record that a kill has torn is named, and costs nothing else", async () => {
  const folder = await chain();
  await folder.crashAt("create db", "after", APPLY);
  const torn = `${JOURNAL}.outcomes-X.partial`;
  folder.write(torn, "");
  expect(await folder.succeed("status")).toContain("sim_thing.db");
  expect(await folder.succeed("resolve -adopt=db-1 sim_thing.db")).toContain("outcomes-X.partial");
  expect(folder.files()).not.toContain(torn);
});

test("a signal is served in the middle of a plan that only evaluates", async () => {
  const folder = new Folder({ "main.tf": 'resource "terraform_data" "n" { count = 20000 }' });
  const { child, result } = folder.start("plan", { environment: { TF_LOG: "debug", TF_LOG_PATH: "../trace" } });
  // The trace gets each event as it is committed, and a commit too needs the event loop to turn.
  const trace = () => unlessMissing(() => folder.read("../trace")) ?? "";
  await expect.poll(trace, { timeout: 60_000, interval: 10 }).toContain('"PLANNED"');
  child.kill("SIGTERM");
  expect((await result).status).toBe(1);
  expect(trace()).toContain('"SKIP"');
});

test("a folder with rules and no configuration plans no deletes", async () => {
  const folder = new Folder({ "main.tf": 'resource "terraform_data" "a" {}', "rules.cairn.hcl": "" });
  await folder.succeed(APPLY);
  fs.rmSync(folder.path("main.tf"));
  expect((await folder.run(APPLY)).stderr).toContain("No configuration files");
});
