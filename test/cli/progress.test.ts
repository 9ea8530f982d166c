import { PassThrough } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { Subject } from "rxjs";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { Context } from "../../src/cli/context.js";
import { Progress } from "../../src/cli/progress/progress.js";
import { HeldLog } from "../../src/engine/planning/minimal/held-log.js";

function watch(isTTY) {
  const writes = [];
  const stdout = Object.assign(new PassThrough(), { isTTY, rows: 8, write: (text) => writes.push(text) });
  const context = new Context({ argv: [], stdout, stderr: new PassThrough(), env: {}, cwd: () => "/" });
  const events = new Subject();
  const progress = new Progress(context, events, true);
  const send = (name, node, to, data, from) =>
    events.next({ name, node, address: node, from, to, data, time: Date.now() });
  progress.changes = Array(4).fill({ action: "delete-create" });
  send("walk.started", undefined, undefined, { phase: "apply" });
  return { writes, progress, send };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

describe("in a pipe", () => {
  it("reminds of a slow call every ten seconds, and ends it after its provisioners", () => {
    const { writes, send } = watch(false);
    send("APPLY", "t.a", "applying", { action: "create" });
    vi.advanceTimersByTime(21_000);
    send("WRITTEN", "t.a", "written", { id: "a-1" });
    send("PROVISION", "t.a", "provisioning", { provisioner: "local-exec" });
    send("PROVISIONED", "t.a", "written");
    send("APPLIED", "t.a", "applied");
    vi.advanceTimersByTime(20_000);
    expect(writes.join("").trimEnd().split("\n")).toEqual([
      "t.a: Creating...",
      "t.a: Still creating... [10s elapsed]",
      "t.a: Still creating... [20s elapsed]",
      "t.a: Provisioning with 'local-exec'...",
      "t.a: Creation complete after 21s [id=a-1]",
    ]);
  });

  it("counts the objects of a plan that prints nothing else, until the plan is shown", () => {
    const { writes, send, progress } = watch(false);
    send("walk.started", undefined, undefined, { phase: "plan" });
    for (const node of ["t.a", "t.b"]) send("PLAN", node, "planning", {});
    vi.advanceTimersByTime(11_000);
    progress.standAside();
    vi.advanceTimersByTime(30_000);
    expect(writes.join("")).toBe("Still planning... [2 objects so far, 10s elapsed]\n");
  });

  it("counts each object of a minimal refresh once, before the journal has it", () => {
    const { writes, send, progress } = watch(false);
    send("walk.started", undefined, undefined, { phase: "plan" });
    const held = new HeldLog(undefined);
    for (const node of ["t.a", "t.b", "t.a"]) held.record({ name: "PLAN", node, to: "planning" });
    vi.advanceTimersByTime(11_000);
    progress.stop();
    expect(writes.join("")).toBe("Still planning... [2 objects so far, 10s elapsed]\n");
  });

  it("tells of a provisioner that failed, although the node goes on", () => {
    const { writes, send } = watch(false);
    send("PROVISION", "t.a", "preparing", { provisioner: "local-exec" });
    send("PROVISIONED", "t.a", "planned", { errors: [{ summary: "It failed" }] });
    vi.advanceTimersByTime(100);
    expect(writes.join("")).toContain("t.a: (local-exec) Provisioning errored");
  });

  it("gathers many lines into one write", () => {
    const { writes, send } = watch(false);
    for (let index = 0; index < 100; index++) send("COVERED", `t.a[${index}]`, "destroyed", { container: "t.group" });
    vi.advanceTimersByTime(100);
    expect(writes).toHaveLength(1);
    expect(writes[0].match(/Destroyed with t\.group/g)).toHaveLength(100);
  });
});

describe("at a terminal", () => {
  it("counts a create whose object was adopted as done", () => {
    const { writes, send } = watch(true);
    send("ADOPT", "t.a", "written", { action: "create" }, "planned");
    vi.advanceTimersByTime(100);
    expect(writes.join("")).toContain("1/8 done");
  });

  it("shows the running nodes that fit and a bar, and erases them at the end", () => {
    const { writes, send, progress } = watch(true);
    for (let index = 0; index < 7; index++) send("APPLY", `t.a[${index}]`, "applying", { action: "create" });
    send("APPLIED", "t.a[0]", "applied");
    vi.advanceTimersByTime(3000);
    const frame = stripVTControlCharacters(writes.at(-1));
    expect(frame).toMatch(/3s {2}creating t\.a\[1\][\s\S]*and 2 more\r\n█+░+ 1\/8 done/);
    progress.stop();
    expect(writes.at(-1)).toBe("\u001b[J");
  });

  it("prints plain lines while a provisioner may prompt, and then goes on", () => {
    const { writes, send } = watch(true);
    send("APPLY", "t.a", "applying", { action: "create" });
    vi.advanceTimersByTime(100);
    send("PROVISION", "t.a", "provisioning", { provisioner: "local-exec" });
    writes.length = 0;
    send("APPLY", "t.b", "applying", { action: "create" });
    vi.advanceTimersByTime(10_000);
    expect(writes.join("")).toMatch(/t\.b: Creating.*t\.a: Still creating/s);
    expect(writes.join("")).not.toContain("done");
    send("PROVISIONED", "t.a", "written");
    vi.advanceTimersByTime(100);
    expect(writes.at(-1)).toContain("0/8 done");
  });
});
