import fs from "node:fs";
import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";
import { serveState } from "../support/state-server.js";

const APPLY = "apply -auto-approve";
const OWN = ".terraform/cairn";
const MAIN = `
terraform {
  backend "http" {}
}
resource "sim_thing" "net" { name = "net" }
resource "sim_thing" "db" { name = "db" }
`;

/** A folder that has applied once, with a copy of its journal from then in ../cache. */
async function cached(): Promise<Folder> {
  const folder = new Folder({ "main.tf": MAIN });
  folder.env.TF_HTTP_ADDRESS = (await serveState()).address;
  await (await folder.initialise()).succeed(`${APPLY} -target=sim_thing.net`);
  fs.cpSync(folder.path(OWN), folder.path("../cache"), { recursive: true });
  return folder;
}

const journalName = (folder: Folder) =>
  fs.readdirSync(folder.path("../cache")).find((name) => name.endsWith(".journal"));

const loseJournal = (folder: Folder) => fs.rmSync(folder.path(OWN), { recursive: true });

function restoreCache(folder: Folder): void {
  loseJournal(folder);
  fs.cpSync(folder.path("../cache"), folder.path(OWN), { recursive: true });
}

async function expectInDoubt(folder: Folder, words = APPLY): Promise<void> {
  expect([(await folder.run(words)).status, folder.objects()]).toEqual([3, ["db-1", "net-1"]]);
}

test("an old loose journal that a checkout brings back does not displace the spare", async () => {
  const folder = await cached();
  await folder.crashAt("create db", "after", APPLY);
  loseJournal(folder);
  const name = journalName(folder);
  fs.copyFileSync(folder.path(`../cache/${name}`), folder.path(name));
  await expectInDoubt(folder);
});

test("a journal that a cache has set back is put right without the lock too", async () => {
  const folder = await cached();
  await folder.crashAt("create db", "after", APPLY);
  restoreCache(folder);
  expect(await folder.succeed("status")).toContain("sim_thing.db");
  restoreCache(folder);
  await expectInDoubt(folder, `${APPLY} -lock=false`);
});

test("a cache from before a pruning does not displace the spare", async () => {
  const folder = await cached();
  await folder.succeed("journal prune -auto-approve -before=2999-01-01");
  await folder.crashAt("create db", "after", APPLY);
  restoreCache(folder);
  await expectInDoubt(folder);
});

test("a spare that has gone another way is named", async () => {
  const folder = await cached();
  await folder.crashAt("create db", "after", APPLY);
  restoreCache(folder);
  const environment = { XDG_STATE_HOME: folder.path("../elsewhere") };
  await folder.succeed(`${APPLY} -target=sim_thing.net`, { environment });
  const { output } = await folder.run(`${APPLY} -target=sim_thing.net`);
  const [, apart] = /A journal was set aside.*-journal=([^"]+)"/s.exec(output) ?? [];
  expect(await folder.succeed(["log", `-journal=${apart}`])).toContain("sim_thing.db");
});

test("a slow reader does not replace the journal that a run has restored meanwhile", async () => {
  const folder = await cached();
  loseJournal(folder);
  folder.write(
    "../slow.cjs",
    `const fs = require("node:fs");
     const rename = fs.renameSync;
     fs.renameSync = (from, to) => {
       if (to.endsWith(".journal")) {
         console.log("copied");
         Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
       }
       rename(from, to);
     };`,
  );
  const reader = folder.start("status", { environment: { NODE_OPTIONS: `--require=${folder.path("../slow.cjs")}` } });
  await reader.printed(/copied/);
  const held = await folder.holdAt("create db", "after", APPLY);
  const fileId = () => fs.statSync(folder.path(`${OWN}/${journalName(folder)}`)).ino;
  const inUse = fileId();
  await reader.result;
  expect(fileId()).toBe(inUse);
  held.release();
  expect((await held.result).status).toBe(0);
});
