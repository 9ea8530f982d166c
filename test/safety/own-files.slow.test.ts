import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../journal/database.js";
import { sha256 } from "../../journal/row.js";
import { Fixture } from "../formats/fixture.js";
import { Folder } from "../support/cli.js";
import { serveState } from "../support/state-server.js";

const APPLY = "apply -auto-approve";
const OWN = "terraform.tfstate.cairn";
const JOURNAL = "terraform.tfstate.journal";

const SECRET_AND_DATABASE = `
variable "password" {
  default   = "none"
  sensitive = true
}
resource "sim_thing" "net" { name = "net" }
resource "sim_thing" "db" {
  name   = "db"
  secret = var.password
  uses   = [sim_thing.net.id]
}
`;

/** Root heeds permissions only without this capability. */
const unprivileged =
  process.getuid() === 0 ? ["setpriv", "--inh-caps=-dac_override", "--bounding-set=-dac_override"] : [];

function staged(folder: Folder): string[] {
  const git = (...words: string[]) => execFileSync("git", words, { cwd: folder.dir, env: folder.env, stdio: "pipe" });
  git("init");
  git("add", "-A");
  return git("ls-files").toString().trim().split("\n");
}

const outsideDataFolder = (folder: Folder) => folder.files().filter((name) => !name.startsWith(".terraform/"));

async function onHttp(files: Record<string, string>) {
  const server = await serveState();
  const folder = new Folder({ ...files, "backend.tf": 'terraform {\n  backend "http" {}\n}\n' });
  folder.env.TF_HTTP_ADDRESS = server.address;
  return folder;
}

describe("git", () => {
  test("stages nothing of cairn's after a kill, and the journal outlives the data folder", async () => {
    const ignored = ".terraform/\n*.tfstate\n*.tfstate.backup\n";
    const folder = await new Folder({ "main.tf": SECRET_AND_DATABASE, ".gitignore": ignored }).initialise();
    await folder.crashAt("create db", "after", `${APPLY} -var password=hunter2`);
    // The lock's record is Terraform's kind of file, and holds no secret.
    expect(staged(folder)).toEqual([".gitignore", ".terraform.lock.hcl", ".terraform.tfstate.lock.info", "main.tf"]);
    fs.rmSync(folder.path(".terraform"), { recursive: true });
    expect((await (await folder.initialise()).run(APPLY)).status).toBe(3);
    expect(folder.objects()).toEqual(["db-1", "net-1"]);
  });

  test("stages no journal of a remote backend, even with no .gitignore", async () => {
    const folder = await (await onHttp({ "main.tf": SECRET_AND_DATABASE })).initialise();
    await folder.crashAt("create db", "after", `${APPLY} -var password=hunter2`);
    expect(staged(folder).filter((name) => /journal|cairn/.test(name))).toEqual([]);
  });
});

describe("under a remote backend", () => {
  test("the module stays as it was, so a hash of its files fits its plan", async () => {
    const hashing = `resource "sim_thing" "zip" {
      name  = "zip"
      value = join(",", [for name in fileset(path.module, "*") : "\${name} \${filesha1(name)}"])
    }`;
    const folder = await (await onHttp({ "main.tf": hashing })).initialise();
    const before = outsideDataFolder(folder);
    await folder.succeed("plan -out=../saved");
    await folder.succeed("apply ../saved");
    await folder.succeed("plan -detailed-exitcode");
    expect(outsideDataFolder(folder)).toEqual(before);
  });

  test("a read-only checkout applies, with its data folder elsewhere", async () => {
    const folder = await onHttp({ "main.tf": SECRET_AND_DATABASE });
    folder.env.TF_DATA_DIR = folder.path("../data");
    await folder.initialise();
    fs.chmodSync(folder.dir, 0o555);
    onTestFinished(() => fs.chmodSync(folder.dir, 0o755));
    await folder.succeed(APPLY, { under: unprivileged });
    expect(folder.objects()).toEqual(["db-1", "net-1"]);
  });

  test.each([".terraform", "../home/.local"])("a journal that cannot travel outlives the loss of %s", async (lost) => {
    const folder = await (await onHttp({ "main.tf": SECRET_AND_DATABASE })).initialise();
    await folder.crashAt("create db", "after", `${APPLY} -var password=hunter2`);
    fs.rmSync(folder.path(lost), { recursive: true });
    expect((await (await folder.initialise()).run("resume -auto-approve")).status).toBe(3);
    // By now each of the two has been made again from the other.
    fs.rmSync(folder.path(".terraform"), { recursive: true });
    await (await folder.initialise()).succeed("resolve -adopt=db-1 sim_thing.db");
    await folder.succeed("resume -auto-approve");
    await folder.succeed("journal verify");
    expect(folder.objects()).toEqual(["db-1", "net-1"]);
    expect(fs.readdirSync(folder.path("../home/.local/state/cairn")).join()).not.toContain("secret");
  });

  test("a data folder that a cache has set back does not set the journal back", async () => {
    const folder = await (await onHttp({ "main.tf": SECRET_AND_DATABASE })).initialise();
    await folder.succeed(`${APPLY} -target=sim_thing.net`);
    fs.cpSync(folder.path(".terraform/cairn"), folder.path("../cache"), { recursive: true });
    await folder.crashAt("create db", "after", APPLY);
    fs.rmSync(folder.path(".terraform/cairn"), { recursive: true });
    fs.renameSync(folder.path("../cache"), folder.path(".terraform/cairn"));
    expect([(await folder.run(APPLY)).status, folder.objects()]).toEqual([3, ["db-1", "net-1"]]);
  });
});

describe("file functions", () => {
  const LISTING = 'output "seen" { value = join(" ", fileset(path.module, "**")) }\n';

  test("see none of cairn's files, in a plan or in its apply, even through a link", async () => {
    const folder = new Folder({ "main.tf": LISTING, "cairn/notes": "a user's own" });
    fs.symlinkSync(`${OWN}/${JOURNAL}`, folder.path("link"));
    await folder.succeed("plan -out=../saved");
    expect(await folder.succeed("apply ../saved")).toContain('seen = "cairn/notes main.tf"');
    const ask = (expression: string) => folder.run("console", { input: `${expression}\n` });
    expect((await ask('fileexists("link")')).stdout).toBe("false\n");
    expect((await ask('filesha1("link")')).stderr).toMatch(/cairn's\s+own\s+files/);
  });

  test("that hash the whole folder cost no intent, whoever reads meanwhile", async () => {
    const hashing = `locals { hashes = [for name in fileset(path.module, "**") : filesha1(name)] }
      resource "sim_thing" "db" { name = length(local.hashes) > 0 ? "db" : "none" }`;
    const folder = await new Folder({ "main.tf": hashing }).initialise();
    const held = await folder.holdAt("create db", "after", APPLY);
    expect(await folder.succeed("status")).toContain("running");
    expect((await folder.run(APPLY)).stderr).toContain("The state is locked");
    folder.powerOff(held.child);
    await held.result;
    held.release();
    expect([(await folder.run(APPLY)).status, folder.objects()]).toEqual([3, ["db-1"]]);
  });
});

describe("a folder of format 1", () => {
  const loose = (folder: Folder) => folder.files().filter((name) => /journal/.test(name) && !/cairn\//.test(name));

  test("is moved whole by the first command, other workspaces and former backends too", async () => {
    const fixture = new Fixture("local");
    const remote = new Fixture("http");
    for (const name of loose(fixture))
      fixture.write(`terraform.tfstate.d/blue/${name}`, fs.readFileSync(fixture.path(name)));
    fs.copyFileSync(fixture.path("terraform.tfstate"), fixture.path("terraform.tfstate.d/blue/terraform.tfstate"));
    for (const name of loose(remote)) fs.copyFileSync(remote.path(name), fixture.path(name));
    await fixture.succeed("state list");
    expect(loose(fixture)).toEqual([]);
    expect(staged(fixture).filter((name) => /journal/.test(name))).toEqual([]);
    expect(fs.readdirSync(fixture.path("../home/.local/state/cairn")).join()).toContain("secret");
    fixture.env.TF_WORKSPACE = "blue";
    await fixture.expectWhole();
  });

  /** Kills the process just before its Nth change to a file, so every gap between two steps is tried. */
  const KILL_AT_STEP = `
    const fs = require("node:fs");
    let steps = Number(process.env.KILL_AT_STEP);
    for (const name of ["renameSync", "rmSync", "fsyncSync"]) {
      const original = fs[name];
      fs[name] = (...given) => (steps-- === 0 && process.kill(process.pid, "SIGKILL"), original(...given));
    }`;

  test("loses nothing to a kill at any step of the move", async () => {
    let step = 0;
    for (let wasKilled = true; wasKilled; step++) {
      const fixture = new Fixture("local");
      fixture.write("../kill.cjs", KILL_AT_STEP);
      const secrets = loose(fixture).filter((name) => name.includes("secret"));
      const contents = secrets.map((name) => fixture.read(name));
      const environment = { NODE_OPTIONS: `--require=${fixture.path("../kill.cjs")}`, KILL_AT_STEP: String(step) };
      wasKilled = (await fixture.run("state list", { environment })).status === null;
      expect(JSON.parse(await fixture.succeed("journal verify -json"))).toMatchObject(fixture.expected.verify);
      expect([loose(fixture), secrets.map((name) => fixture.read(`${OWN}/${name}`))]).toEqual([[], contents]);
    }
    expect(step).toBeGreaterThan(10);
  });

  test("that an earlier cairn has open is read where it lies, and not written", async () => {
    const fixture = await new Fixture("local").initialise();
    const fresh = new Fixture("local");
    for (const name of [".terraform", ".terraform.lock.hcl"]) {
      fs.cpSync(fixture.path(name), fresh.path(name), { recursive: true, verbatimSymlinks: true });
    }
    const earlier = connect(fresh.path(JOURNAL)).exec("PRAGMA schema_version");
    await fresh.expectWhole();
    expect((await fresh.run("resume -auto-approve")).stderr).toMatch(/earlier\s+cairn/);
    earlier.close();
    await fresh.expectResumable();
  });

  test("in which an earlier cairn has begun a second journal is refused while that one is unfinished", async () => {
    const folder = new Folder({ "main.tf": 'resource "terraform_data" "a" {}' });
    await folder.succeed(APPLY);
    const fixture = new Fixture("local");
    for (const name of loose(fixture)) fs.copyFileSync(fixture.path(name), folder.path(name));
    expect((await folder.run(APPLY)).stderr).toContain("two journals");
    expect(loose(folder)).toContain(JOURNAL);
  });

  test("in a read-only checkout is copied to the data folder once", async () => {
    const fixture = new Fixture("http");
    const { address } = await serveState(fixture.stored.get("state"));
    const [old, now] = ["http://127.0.0.1:8080/state", address].map((url) => sha256(url).slice(0, 12));
    for (const name of loose(fixture)) fs.renameSync(fixture.path(name), fixture.path(name.replace(old, now)));
    Object.assign(fixture.env, { TF_HTTP_ADDRESS: address, TF_DATA_DIR: fixture.path("../data") });
    await fixture.succeed(["init", "-backend=false", `-plugin-dir=${fixture.mirrors[0]}`]);
    fs.chmodSync(fixture.dir, 0o555);
    onTestFinished(() => fs.chmodSync(fixture.dir, 0o755));
    const under = unprivileged;
    await fixture.succeed(["init", `-plugin-dir=${fixture.mirrors[0]}`], { under });
    await fixture.succeed("resolve -adopt=db-1 sim_thing.db[0]", { under });
    await fixture.succeed("resume -auto-approve", { under });
    expect(fixture.objects()).toEqual(["app0-1", "app1-1", "db-1", "net-1"]);
  });
});
