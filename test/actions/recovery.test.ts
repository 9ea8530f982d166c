import { describe, expect, test } from "vitest";
import { ActionFolder, action, thing, trigger } from "./folder.js";

const MAIN =
  action("first") +
  action("second") +
  action("third") +
  thing("web", "", trigger("after_create", "first second third")) +
  thing("user", "value = sim_thing.web.id");
const SECOND = "action.act_run.second (after_create of sim_thing.web)";

/** A folder whose apply has lost the provider in the second action, which has done its work. */
async function cutOff(how = "crash"): Promise<ActionFolder> {
  const folder = await ActionFolder.with(MAIN);
  folder.cloud.faults = { "run second": how };
  expect((await folder.run("apply -auto-approve")).status).toBe(3);
  folder.cloud.faults = {};
  expect(folder.deeds()).toEqual(["create web", "run first", "run second"]);
  return folder;
}

describe("an action that was cut off", () => {
  test("by a kill is a doubt that nothing repeats, and a resume goes on once it is said to have run", async () => {
    const folder = await ActionFolder.with(MAIN);
    await folder.crashAt("run second", "after", "apply -auto-approve");
    expect(folder.deeds()).toEqual(["create web", "run first", "run second"]);
    expect((await folder.run("status")).output).toContain(`cairn resolve -ran '${SECOND}'`);
    expect((await folder.run("resume -auto-approve")).status).toBe(3);
    expect(folder.deeds()).toEqual([]);
    await folder.succeed(["resolve", "-ran", SECOND]);
    await folder.succeed("resume -auto-approve");
    expect(folder.deeds()).toEqual(["run third", "create user"]);
    expect((await folder.run("plan -detailed-exitcode")).status).toBe(0);
  });

  test("runs again in the resume after -retry", async () => {
    const folder = await cutOff("silence");
    await folder.succeed("resolve -retry action.act_run.second");
    await folder.succeed("plan -out=saved");
    await folder.succeed("resume -auto-approve");
    expect(folder.deeds()).toEqual(["run second", "run third", "create user"]);
    expect((await folder.run("apply saved")).stderr).toContain("Saved plan is stale");
  });

  test("holds a plain apply and a destroy back, and an apply then runs what is owed, even after a move", async () => {
    const folder = await cutOff();
    for (const command of ["apply", "destroy"]) expect((await folder.run(`${command} -auto-approve`)).status).toBe(3);
    expect(folder.deeds()).toEqual([]);
    const moved = "moved {\nfrom = sim_thing.web\nto = sim_thing.site\n}\n";
    folder.write("main.tf", MAIN.replace('"sim_thing" "web"', '"sim_thing" "site"').replace(".web.", ".site.") + moved);
    expect((await folder.run("apply -auto-approve")).status).toBe(3);
    await folder.succeed("resolve -ran action.act_run.second");
    expect((await folder.run("status")).output).toContain("action.act_run.third (after_create of sim_thing.site)");
    expect(await folder.succeed("plan")).toContain("after_create is still owed for sim_thing.site");
    expect(await folder.applied()).toEqual(["run third", "create user"]);
    expect(await folder.applied()).toEqual([]);
  });

  test("follows its object through state mv, with what is owed", async () => {
    const folder = await cutOff();
    await folder.succeed("state mv sim_thing.web sim_thing.site");
    folder.write("main.tf", MAIN.replace('"sim_thing" "web"', '"sim_thing" "site"').replace(".web.", ".site."));
    await folder.succeed(["resolve", "-retry", SECOND.replace("web", "site")]);
    expect(await folder.applied()).toEqual(["run second", "run third", "create user"]);
  });

  test("leaves a warning where the configuration no longer asks for what is owed", async () => {
    const folder = await cutOff();
    await folder.succeed("resolve -ran action.act_run.second");
    folder.write("main.tf", thing("web"));
    expect((await folder.run("apply -auto-approve")).output).toContain("An action that is owed will not run");
    expect((await folder.run("plan")).output).not.toContain("owed");
  });
});

test("the after_create of an object that a kill left in doubt runs once the object is adopted", async () => {
  const folder = await ActionFolder.with(
    action("before") +
      action("after", "caller.id") +
      thing("web", "", trigger("before_create", "before") + trigger("after_create", "after")),
  );
  await folder.crashAt("create web", "after", "apply -auto-approve");
  expect((await folder.run("apply -auto-approve")).status).toBe(3);
  expect(folder.deeds()).toEqual(["run before", "create web"]);
  await folder.succeed("resolve -adopt=web-1 sim_thing.web");
  expect(await folder.applied()).toEqual(["run after web-1"]);
});

test("a resumed destroy keeps a failed after_destroy ahead of the deletes that wait for it", async () => {
  const folder = await ActionFolder.with(
    action("slow", "caller.id") +
      thing("base") +
      thing("web", "uses = [sim_thing.base.id]", trigger("after_destroy", "slow")),
  );
  await folder.applied();
  folder.cloud.faults = { "run slow": "error" };
  expect((await folder.run("destroy -auto-approve")).status).toBe(1);
  folder.cloud.faults = {};
  await folder.succeed("resume -auto-approve");
  expect(folder.deeds()).toEqual(["delete web", "run slow web-1", "delete base"]);
});
