import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../journal/database.js";
import { localBackend } from "../../src/backends/drivers/local/local.js";
import { currentWorkspace, selectWorkspace } from "../../src/backends/workspace.js";
import { apply, begin, hostIn, many, open, scratchFolder } from "./runs.js";
import { filesUnder, holdersOf } from "./scrambler.js";

const JOURNAL = ".cairn/terraform.tfstate.journal";

function project() {
  const directory = scratchFolder();
  const path = (name = "") => join(directory, `terraform.tfstate${name}`);
  return { directory, path, backend: localBackend(hostIn(directory)) };
}

describe("files", () => {
  test("the backup is the state before the last run that changed it", async () => {
    const { backend, path } = project();
    await apply(backend, ["a"]);
    expect(fs.existsSync(path(".backup"))).toBe(false);
    const first = fs.readFileSync(path(), "utf8");
    await apply(backend, ["b"]);
    await apply(backend, []);
    expect(fs.readFileSync(path(".backup"), "utf8")).toBe(first);
  });

  test("a symbolic link stays one, and the file keeps its mode", async () => {
    const { backend, path, directory } = project();
    const target = join(directory, "elsewhere.json");
    fs.symlinkSync("elsewhere.json", path());
    await apply(backend, ["a"]);
    fs.chmodSync(target, 0o640);
    await apply(backend, ["b"]);
    expect([fs.lstatSync(path()).isSymbolicLink(), fs.statSync(target).mode & 0o777]).toEqual([true, 0o640]);
    expect(fs.readFileSync(target, "utf8")).toContain("b-1");
  });

  test("reading creates no file, and a run that exports nothing leaves no state file", async () => {
    const { backend, directory, path } = project();
    await (await open(backend, { access: "read" })).close();
    expect(fs.readdirSync(directory)).toEqual([]);
    await (await open(backend)).close();
    expect(fs.existsSync(path())).toBe(false);
  });

  test("a plan goes on where no journal can be made, and an apply does not begin", async () => {
    const { backend, path } = project();
    fs.mkdirSync(path(`${JOURNAL}-new-${process.pid}`), { recursive: true });
    const store = await open(backend, { access: "plan" });
    expect((await store.beginRun("plan", {}).finish("succeeded", {})).diagnostics).toEqual([]);
    await expect(open(backend)).rejects.toThrow(/The journal cannot be opened/);
  });

  test("the lock file's registry is used for a provider that the state does not name yet", async () => {
    const { backend, path, directory } = project();
    const lock = (host: string) =>
      fs.writeFileSync(join(directory, ".terraform.lock.hcl"), `provider "${host}/hashicorp/sim" {}`);
    lock("registry.opentofu.org");
    await apply(backend, ["a"]);
    lock("registry.terraform.io");
    await apply(backend, ["b"]);
    expect(fs.readFileSync(path(), "utf8").match(/registry\.[\w.]+/g)).toEqual(Array(2).fill("registry.opentofu.org"));
  });

  test("what is pruned is in no file, though it was still in the write-ahead log", async () => {
    const { backend, directory } = project();
    const { store, run } = await begin(backend);
    run.record({ name: "run.inputs", values: { configuration: "old literal" } }, [{ kind: "supersede" }]);
    await run.finish("succeeded", {});
    const pruning = store.beginRun("prune", {});
    await pruning.prune(Number.MAX_SAFE_INTEGER);
    await pruning.finish("succeeded", {});
    expect(holdersOf("old literal", filesUnder(directory))).toEqual([]);
  });
});

describe("a journal that cannot be used", () => {
  const setVersion = (path: string) => {
    const database = connect(path);
    database.pragma("user_version = 999");
    database.close();
  };
  test.each([
    ["cut to nothing", (path: string) => fs.truncateSync(path, 0), /damaged.*zero bytes.*move it away/s],
    ["cut inside a page", (path: string) => fs.truncateSync(path, fs.statSync(path).size - 100), /damaged.*cut short/],
    ["cut between pages", (path: string) => fs.truncateSync(path, 8 * 4096), /damaged.*move it away/s],
    ["overwritten", (path: string) => fs.writeFileSync(path, "x".repeat(4096)), /damaged/],
    ["from a newer cairn", setVersion, /newer cairn.*format 999/],
  ])("%s is refused and left as it is", async (_, spoil, message) => {
    const { backend, path } = project();
    await apply(backend, many(50));
    spoil(path(JOURNAL));
    const before = fs.readFileSync(path(JOURNAL));
    for (const access of ["write", "plan", "read"] as const)
      await expect(open(backend, { access })).rejects.toThrow(message);
    expect(fs.readFileSync(path(JOURNAL)).equals(before)).toBe(true);
    fs.renameSync(path(JOURNAL), path(".damaged"));
    expect((await open(backend)).state.objects.size).toBe(50);
  });
});

describe("the lock", () => {
  test.each([
    ["cairn's", `${JOURNAL}-lock`],
    ["one on the state file, like Terraform's,", ""],
  ])("%s dies with its process", async (_, name) => {
    const { backend, path } = project();
    fs.mkdirSync(path(".cairn"));
    const script = `globalThis.held = require("better-sqlite3")(process.argv[1]).exec("BEGIN EXCLUSIVE");
      console.log("held"); setInterval(() => {}, 1000)`;
    const child = spawn(process.execPath, ["-e", script, path(name)]);
    onTestFinished(() => void child.kill("SIGKILL"));
    await once(child.stdout, "data");
    await expect(open(backend)).rejects.toThrow(/locked/);
    child.kill("SIGKILL");
    await once(child, "exit");
    await apply(backend, ["a"]);
  });
});

describe("workspaces", () => {
  test("lie where Terraform puts them", async () => {
    const { backend, directory } = project();
    await backend.createWorkspace("blue");
    const store = await backend.open("__proto__", { access: "write", operation: "apply" });
    await store.beginRun("run", {}).finish("succeeded", {});
    await store.close();
    expect(fs.existsSync(join(directory, "terraform.tfstate.d/__proto__/terraform.tfstate"))).toBe(true);
    await backend.deleteWorkspace("blue");
    expect(await backend.listWorkspaces()).toEqual(["default", "__proto__"]);
    selectWorkspace(directory, "blue");
    expect([currentWorkspace(directory, {}), currentWorkspace(directory, { TF_WORKSPACE: "red" })]).toEqual([
      "blue",
      "red",
    ]);
  });
});
