import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { ProcessFolder } from "../support/cli.js";

const APPLY = "apply -auto-approve";

const CONFIGURATION = `
terraform {
  backend "local" { path = "disk/terraform.tfstate" }
}
resource "sim_thing" "net" { name = "net" }
resource "sim_thing" "db" {
  name = "db"
  uses = [sim_thing.net.id]
}
resource "sim_thing" "app" {
  name = "app"
  uses = [sim_thing.db.id]
}`;

/** A project whose state and journal lie on a small disk of their own. */
async function onSmallDisk() {
  const folder = new ProcessFolder({ "main.tf": CONFIGURATION });
  const disk = folder.path("disk");
  mkdirSync(disk);
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]);
  onTestFinished(() => void execFileSync("umount", ["--lazy", disk]));
  const filler = folder.path("disk/filler");
  const remount = (mode: string) => void execFileSync("mount", ["-o", `remount,${mode}`, disk]);
  const faults = {
    full: {
      begin: () => expect(() => writeFileSync(filler, Buffer.alloc(5 << 20))).toThrow(/ENOSPC/),
      end: () => rmSync(filler),
    },
    "read-only": { begin: () => remount("ro"), end: () => remount("rw") },
  };
  return { folder: await folder.initialise(), faults };
}

test.each([
  ["full", false],
  ["full", true],
  ["read-only", false],
  ["read-only", true],
] as const)(
  "a %s disk, journal present %s, stops an apply but neither a plan nor a reader",
  async (fault, hasJournal) => {
    const { folder, faults } = await onSmallDisk();
    if (hasJournal) await folder.crashAt("create db", "before", APPLY);
    const before = folder.objects();
    faults[fault].begin();
    const { status, stderr } = await folder.run(APPLY);
    expect([status, stderr, folder.objects()]).toEqual([1, expect.stringMatching(/Error: The .* cannot be/), before]);
    expect(await folder.succeed("plan")).toContain("sim_thing.app");
    expect(JSON.parse(await folder.succeed("status -json")).in_doubt).toHaveLength(hasJournal ? 1 : 0);
  },
);

test("a disk that fills during a create starts nothing more, and loses no id", async () => {
  const { folder, faults } = await onSmallDisk();
  const held = await folder.holdAt("create db", "after", APPLY);
  faults.full.begin();
  held.release();
  const { status, stderr } = await held.result;
  expect([status, stderr]).toEqual([1, expect.stringContaining("sim_thing.db: created, id db-1")]);
  const [, rescued] = /(\/\S+\/errored\.tfstate)/.exec(stderr);
  expect([folder.objects(), readFileSync(rescued, "utf8")]).toEqual([
    ["db-1", "net-1"],
    expect.stringContaining("db-1"),
  ]);
  faults.full.end();
  await folder.succeed("resolve -adopt=db-1 sim_thing.db");
  await folder.succeed("resume -auto-approve");
  expect(folder.objects()).toEqual(["app-1", "db-1", "net-1"]);
});
