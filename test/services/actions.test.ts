import { describe, expect, test } from "vitest";
import { action, addActionProvider, thing, trigger } from "../actions/folder.js";
import type { Folder } from "../support/cli.js";
import { pgStore, type Store, s3Store } from "./backend-stores.js";
import { cloneOf } from "./team.js";

const MAIN =
  action("first") +
  action("second") +
  action("third") +
  thing("base") +
  thing("web", "", trigger("after_create", "first second third"));
const WAIT = "-auto-approve -lock-timeout=60s";
const ONCE_EACH = ["run first", "run second", "run third"];

function clone(store: Store, teammate?: Folder): Promise<Folder> {
  const folder = cloneOf(store, teammate);
  folder.write("main.tf", MAIN);
  addActionProvider(folder);
  return folder.initialise();
}

const runsIn = ({ cloud }: Folder): string[] => cloud.calls().filter((call: string) => call.startsWith("run"));

describe.each([
  ["s3", () => s3Store("use_lockfile")],
  ["pg", pgStore],
])("on %s, an action that a kill has cut off", (_, open) => {
  test("is in doubt for a fresh clone, whose resume runs only the rest", async () => {
    const store = await open();
    const first = await clone(store);
    await first.crashAt("run second", "after", `apply ${WAIT}`);
    const second = await clone(store, first);
    expect((await second.run(`resume ${WAIT}`)).status).toBe(3);
    await second.succeed("resolve -ran action.act_run.second");
    await (await clone(store, first)).succeed(`resume ${WAIT}`);
    await first.succeed(`apply ${WAIT}`);
    expect(runsIn(first)).toEqual(ONCE_EACH);
  });

  test("stays in doubt when a backup is restored, and what follows it stays owed", async () => {
    const store = await open();
    const first = await clone(store);
    await first.succeed(`apply ${WAIT} -target=sim_thing.base`);
    const restore = await store.backUp();
    await first.crashAt("run second", "after", `apply ${WAIT}`);
    await restore();
    const { status, output } = await first.run(`apply ${WAIT}`);
    expect(status, output).toBe(3);
    expect(output).toContain("action.act_run.second (after_create of sim_thing.web), invoked: now in doubt");
    const second = await clone(store, first);
    await second.succeed("resolve -adopt=web-1 sim_thing.web");
    await second.succeed("resolve -ran action.act_run.second");
    await second.succeed(`apply ${WAIT}`);
    expect(runsIn(first)).toEqual(ONCE_EACH);
  });

  test("is not repeated once a backup from before its resume is restored", async () => {
    const store = await open();
    const folder = await clone(store);
    folder.cloud.faults = { "run second": "crash" };
    await folder.run(`apply ${WAIT}`);
    folder.cloud.faults = {};
    await folder.succeed("resolve -ran action.act_run.second");
    const restore = await store.backUp();
    await folder.succeed(`resume ${WAIT}`);
    await restore();
    expect((await folder.run(`resume ${WAIT}`)).stderr).toContain("can no longer be resumed");
    expect((await folder.run(`apply ${WAIT}`)).status).toBe(3);
    expect(runsIn(folder)).toEqual(ONCE_EACH);
  });
});
