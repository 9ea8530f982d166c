import { execFileSync } from "node:child_process";
import { readdirSync, renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Folder } from "../support/cli.js";
import { ALL, APPLY, chain, exportedIds, unwrapped } from "./project.js";

/** A project whose provider is this shell script. */
function withProvider(script: string) {
  const folder = new Folder({ "main.tf": 'resource "sim_thing" "a" { name = "a" }' });
  for (const name of readdirSync(folder.mirrors[0], { recursive: true, encoding: "utf8" })) {
    if (name.includes("terraform-provider-"))
      folder.write(`../mirror/${name}`, `#!/bin/sh\ntouch "$SIM_DIR/pids/$$"\n${script}\n`);
  }
  return folder.initialise();
}

describe("a provider", () => {
  test("that exits at once is shown with its last words", async () => {
    const folder = await withProvider("printf 'no \\033[2Jlibsim.so\\n' >&2; exit 127");
    const { status, stderr } = await folder.run(APPLY);
    expect([status, unwrapped(stderr)]).toEqual([1, expect.stringMatching(/status 127.*no \\u001b\[2Jlibsim\.so/)]);
  });

  test("that never shakes hands can be interrupted, and is ended", async () => {
    const folder = await withProvider("exec sleep 600");
    const started = folder.start(APPLY);
    await expect.poll(() => folder.providers(), { timeout: 60_000 }).toHaveLength(1);
    started.child.kill("SIGINT");
    await started.printed(/Interrupted/);
    started.child.kill("SIGINT");
    const { status, stderr } = await started.result;
    expect([status, stderr]).toEqual([1, expect.stringContaining("Stopped by force")]);
    await expect.poll(() => folder.providers()).toEqual([]);
  });

  test("that dies in a create leaves a doubt, and says what is known and what to type", async () => {
    const folder = await chain();
    folder.cloud.faults = { "create db": "crash" };
    const { status, output } = await folder.run(APPLY);
    expect([status, exportedIds(folder)]).toEqual([3, ["net-1"]]);
    for (const part of [
      "exited with status 2 during the call ApplyResourceChange",
      "It may or may not exist",
      "Done and recorded: 1 added",
      "cairn resolve -retry sim_thing.db",
    ]) {
      expect(unwrapped(output)).toContain(part);
    }
  });

  test("that is frozen in a create is ended after the second signal, and the create is in doubt", async () => {
    const folder = await chain();
    const held = await folder.holdAt("create db", "after", APPLY);
    for (const pid of folder.providers()) process.kill(pid, "SIGSTOP");
    held.child.kill("SIGTERM");
    await held.printed(/Interrupted/);
    held.child.kill("SIGTERM");
    expect((await held.result).output).toContain("cairn resolve -adopt=ID sim_thing.db");
    expect([folder.providers(), exportedIds(folder)]).toEqual([[], ["net-1"]]);
  });
});

describe("a provider that outlives a killed cairn", () => {
  test("is named by status, and ended before its create is allowed again", async () => {
    const folder = await chain();
    const held = await folder.holdAt("create db", "before", APPLY);
    held.child.kill("SIGKILL");
    await held.result;
    const [orphan] = folder.providers();
    expect(unwrapped(await folder.succeed("status"))).toContain(`still running as process ${orphan}`);
    await folder.succeed("resolve -retry sim_thing.db");
    expect(folder.providers()).toEqual([]);
    held.release();
    await folder.succeed("resume -auto-approve");
    expect(folder.objects()).toEqual(ALL);
  });

  test("is ended by the next apply also where it was only planning", async () => {
    const folder = await chain();
    await folder.succeed(APPLY);
    // The provider reads an object, and this one is a pipe that nobody writes to.
    const object = folder.cloud.path("objects", "db-1");
    renameSync(object, folder.path("saved"));
    execFileSync("mkfifo", [object]);
    const { child, result, printed } = folder.start("plan");
    await printed(/sim_thing\.db: Refreshing/);
    child.kill("SIGKILL");
    await result;
    renameSync(folder.path("saved"), object);
    expect(folder.providers()).toHaveLength(1);
    await folder.succeed(APPLY);
    expect(folder.providers()).toEqual([]);
  });
});

describe("the lock", () => {
  test("lets one of several racing applies in at a time, so nothing is created twice", async () => {
    const folder = await chain();
    const results = await Promise.all([1, 2, 3].map(() => folder.run(`${APPLY} -lock-timeout=2m`)));
    const added = results.map(({ output }) => /(\d) added/.exec(output)?.[1] ?? output);
    expect([added.sort(), folder.objects()]).toEqual([["0", "0", "3"], ALL]);
  });

  test("names its holder once the timeout is over, and is free as soon as that is killed", async () => {
    const folder = await chain();
    const held = await folder.holdAt("create net", "before", APPLY);
    const waiting = folder.start(`${APPLY} -lock-timeout=2m`);
    const { status, stderr } = await folder.run("destroy -auto-approve -lock-timeout=100ms");
    expect([status, stderr]).toEqual([1, expect.stringContaining(`process ${held.child.pid}`)]);
    await waiting.printed(/Waiting for the lock/);
    folder.powerOff(held.child);
    expect([(await waiting.result).status, folder.objects()]).toEqual([3, []]);
  });
});

test("an apply whose terminal has gone, with both its streams, still ends its providers and finishes", async () => {
  const folder = await chain();
  const held = await folder.holdAt("create db", "before", APPLY, { environment: { TF_LOG: "debug" } });
  held.child.stdout.destroy();
  held.child.stderr.destroy();
  held.release();
  expect([(await held.result).status, exportedIds(folder), folder.providers()]).toEqual([0, ALL, []]);
});
