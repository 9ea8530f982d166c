import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, inject, test } from "vitest";
import { LEASED_STORES } from "./backend-stores.js";
import { cloneOf } from "./team.js";

/** The approval keeps the thread busy for longer than the lease, and then has another cairn try for the lock. */
const BUSY_PROGRAM = `
import { spawnSync } from "node:child_process";
const [library, command] = process.argv.slice(1);
const project = await (await import(library)).openProject({ directory: process.cwd() });
let rival;
const { status } = await project.apply({
  async approve() {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 8000);
    rival = spawnSync(process.execPath, [command, "plan"], { encoding: "utf8" }).stderr;
    return true;
  },
});
console.log(JSON.stringify({ status, rival }));
`;

test.each(LEASED_STORES)("%s: a busy run keeps its lock, and its program ends by itself", async (_, newStore) => {
  const folder = await cloneOf(await newStore()).initialise();
  const files = ["library/index.js", "cairn.js"].map((name) => join(inject("packageDirectory"), "dist", name));
  const words = ["--input-type=module", "-e", BUSY_PROGRAM, ...files];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, words, { cwd: folder.dir, env: folder.env });
  expect(JSON.parse(stdout)).toEqual({ status: "succeeded", rival: expect.stringContaining("The state is locked") });
  expect(stderr).toBe("");
});
