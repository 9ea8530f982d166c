import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../journal/database.js";
import { Folder } from "../support/cli.js";
import { ALL, APPLY, chain, exportedIds, unwrapped } from "./project.js";

// These need no privileges. test/services has the same faults on a real small disk.

const JOURNAL = "terraform.tfstate.cairn/terraform.tfstate.journal";

describe("a disk with no room", () => {
  test("lets a plan run, and no apply begin", async () => {
    const folder = await chain();
    const under = ["prlimit", "--fsize=1000"];
    expect(await folder.succeed("plan", { under })).toContain("3 to add");
    const { status, stderr } = await folder.run(APPLY, { under });
    expect([status, folder.objects()]).toEqual([1, []]);
    expect(unwrapped(stderr)).toMatch(/journal cannot be opened.*disk has room/);
  });

  test("from the middle of a create starts nothing more, and prints the id that it could save nowhere", async () => {
    const folder = await chain();
    const held = await folder.holdAt("create db", "after", APPLY);
    execFileSync("prlimit", ["--fsize=0", `--pid=${held.child.pid}`]);
    held.release();
    const { status, stdout, stderr } = await held.result;
    expect([status, folder.objects()]).toEqual([1, ["db-1", "net-1"]]);
    expect(stderr.match(/The journal cannot be written/g)).toHaveLength(1);
    expect(unwrapped(stderr)).toMatch(/sim_thing\.db: created, id db-1.*Keep this list.*cairn resolve -adopt/);
    expect(stdout).toMatch(/not all recorded: 2 added.*\n"cairn status"/);

    expect((await folder.run(APPLY)).status).toBe(3);
    await folder.succeed("resolve -adopt=db-1 sim_thing.db");
    await folder.succeed(APPLY);
    expect(folder.objects()).toEqual(ALL);
  });
});

describe("a read-only folder", () => {
  /** Root heeds permissions only without this capability. */
  const under = process.getuid() === 0 ? ["setpriv", "--inh-caps=-dac_override", "--bounding-set=-dac_override"] : [];
  const protect = ({ dir }: Folder) => {
    fs.chmodSync(dir, 0o555);
    onTestFinished(() => fs.chmodSync(dir, 0o755));
  };

  test("lets no apply begin, and still shows the doubt of an earlier one", async () => {
    const folder = await chain();
    folder.cloud.faults = { "create db": "crash" };
    await folder.run(APPLY);
    folder.cloud.faults = {};
    protect(folder);
    const { status, stderr } = await folder.run("resume -auto-approve -in-doubt=retry", { under });
    expect([status, folder.objects()]).toEqual([1, ["net-1"]]);
    expect(unwrapped(stderr)).toMatch(/permission denied.*may use the file and its folder/);
    expect(await folder.succeed("plan", { under })).toContain("sim_thing.db is in doubt");
  });

  test("from the middle of a run costs only the export, which the next run makes", async () => {
    const folder = await chain();
    const held = await folder.holdAt("create db", "after", APPLY, { under });
    protect(folder);
    held.release();
    const { status, stderr } = await held.result;
    expect([status, unwrapped(stderr)]).toEqual([1, expect.stringMatching(/cannot be exported.*journal holds every/)]);
    fs.chmodSync(folder.dir, 0o755);
    await folder.succeed(APPLY);
    expect([folder.objects(), exportedIds(folder)]).toEqual([ALL, ALL]);
  });
});

test("a kill in the middle of an export leaves the earlier file whole, and the next run exports", async () => {
  const first = 'resource "terraform_data" "a" {}\n';
  const folder = new Folder({ "main.tf": first });
  await folder.succeed(APPLY);
  const before = folder.read("terraform.tfstate");
  folder.write("main.tf", `${first}resource "terraform_data" "b" { input = format("%200000s", "b") }`);
  // The export goes into a pipe that is too small for it, and so stands still part of the way through.
  const partial = folder.path("terraform.tfstate.cairn/terraform.tfstate.partial");
  execFileSync("mkfifo", [partial]);
  const pipe = fs.openSync(partial, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  onTestFinished(() => fs.closeSync(pipe));
  const { child, result } = folder.start(APPLY);
  await vi.waitFor(() => expect(fs.readSync(pipe, Buffer.alloc(1))).toBe(1), { timeout: 60_000 });
  child.kill("SIGKILL");
  await result;
  fs.rmSync(partial);
  fs.writeFileSync(partial, before.slice(0, 100));

  expect(folder.read("terraform.tfstate")).toBe(before);
  const { output } = await folder.run(APPLY);
  expect(output).toContain("0 added, 0 changed, 0 destroyed");
  expect(output).not.toContain("Warning");
  expect([exportedIds(folder).length, fs.existsSync(partial)]).toEqual([2, false]);
});

describe("a journal", () => {
  const edit = (path: string, sql: string) => connect(path).exec(sql).close();

  /** Overwrites a page that only appending needs. */
  function spoilIndex(path: string) {
    const database = connect(path);
    const page = database.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'events_by_address'").pluck().get();
    database.close();
    fs.writeFileSync(path, fs.readFileSync(path).fill(0xff, (page - 1) * 4096, page * 4096));
  }

  test.each([
    ["cut short", (path) => fs.truncateSync(path, 5000), /journal is damaged.*left as it is.*move it away/],
    ["damaged where only a write finds it", spoilIndex, /journal is damaged.*move it away/],
    ["from a newer cairn", (path) => edit(path, "PRAGMA user_version = 999"), /newer cairn.*Upgrade cairn/],
  ])("that is %s stops a destroy, until it is moved away", async (_, spoil, message) => {
    const folder = new Folder({ "main.tf": 'resource "terraform_data" "a" {}' });
    await folder.succeed(APPLY);
    const before = folder.read("terraform.tfstate");
    spoil(folder.path(JOURNAL));
    const { status, stderr } = await folder.run("destroy -auto-approve");
    expect([status, unwrapped(stderr)]).toEqual([1, expect.stringMatching(message)]);
    expect(folder.read("terraform.tfstate")).toBe(before);
    fs.renameSync(folder.path(JOURNAL), folder.path("old"));
    expect(await folder.succeed("destroy -auto-approve")).toContain("1 destroyed");
  });
});
