import { describe, expect, test } from "vitest";
import { ActionFolder, action, thing, trigger, variable } from "./folder.js";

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
    expect(await folder.succeed("plan")).toContain("second will be invoked only if its doubt is answered with -retry");
    await folder.succeed(["resolve", "-ran", SECOND]);
    expect(await folder.succeed("status")).toContain("3 done, 2 left.");
    expect(await folder.succeed("why action.act_run.second")).toContain("it was said to have run");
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
    expect((await folder.run("apply -auto-approve -state-out=copy.tfstate")).stderr).toContain("is owed actions");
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

  test("is no longer owed once another tool has replaced its object", async () => {
    const folder = await cutOff();
    await folder.succeed("resolve -ran action.act_run.second");
    const file = JSON.parse(folder.read("terraform.tfstate").replaceAll("web-1", "web-2"));
    folder.write("terraform.tfstate", JSON.stringify({ ...file, serial: file.serial + 1 }));
    expect(await folder.applied("-refresh=false")).toEqual(["create user"]);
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

describe("what is owed", () => {
  const row = (event: string, more = "") =>
    variable("v", '"1"') +
    action("first") +
    action("slow") +
    action("drain") +
    thing("web", "value = var.v", trigger(event, "first slow") + more);

  async function loseFirst(folder: ActionFolder, words: string): Promise<void> {
    folder.cloud.faults = { "run first": "crash" };
    expect((await folder.run(words)).status).toBe(3);
    folder.cloud.faults = {};
    await folder.succeed("resolve -ran action.act_run.first");
    folder.deeds();
  }

  test("outlasts a later update that fails", async () => {
    const folder = await ActionFolder.with(row("after_update"));
    await folder.applied();
    await loseFirst(folder, "apply -auto-approve -var v=2");
    folder.cloud.faults = { "update web": "error" };
    expect((await folder.run("apply -auto-approve -var v=3")).status).toBe(1);
    expect(await folder.applied("-var v=2")).toEqual(["run slow"]);
  });

  test("includes the rest of a row that a resume has taken up again", async () => {
    const folder = await ActionFolder.with(row("after_create"));
    folder.cloud.faults = { "run first": "error" };
    expect((await folder.run("apply -auto-approve")).status).toBe(1);
    await loseFirst(folder, "resume -auto-approve");
    expect(await folder.applied()).toEqual(["run slow"]);
  });

  test("for a new object runs before the object that it replaces is drained", async () => {
    const more = `create_before_destroy = true\n${trigger("before_destroy", "drain")}`;
    const folder = await ActionFolder.with(row("after_create", more));
    await folder.applied();
    await loseFirst(folder, "apply -auto-approve -replace=sim_thing.web");
    expect(await folder.applied()).toEqual(["run slow", "run drain", "delete web"]);
  });

  test("for a create that made nothing does not run for the object that it was to replace", async () => {
    const folder = await ActionFolder.with(row("after_create", "create_before_destroy = true"));
    await folder.applied();
    await folder.crashAt("create web", "before", "apply -auto-approve -replace=sim_thing.web");
    await folder.succeed("resolve -retry sim_thing.web");
    expect(await folder.applied()).toEqual([]);
  });

  test("is not run a second time by the same saved plan", async () => {
    const folder = await ActionFolder.with(row("before_update"));
    await folder.applied();
    await folder.succeed("plan -out=saved -var v=2");
    await loseFirst(folder, "apply saved");
    expect((await folder.run("apply saved")).stderr).toContain("The saved plan is partly applied");
    await folder.succeed("resume -auto-approve");
    expect(folder.deeds()).toEqual(["run slow", "update web"]);
  });
});
