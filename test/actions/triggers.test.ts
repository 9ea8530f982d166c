import { describe, expect, test } from "vitest";
import { ActionFolder, action, thing, trigger, variable } from "./folder.js";

const EVENTS = ["before_create", "after_create", "before_update", "after_update", "before_destroy", "after_destroy"];
const everyEvent = EVENTS.map((event) => trigger(event, `slow_${event}`)).join("");
const everyAction = EVENTS.map((event) => action(`slow_${event}`, "caller.value")).join("");
const short = (deeds: string[]) => deeds.map((it) => it.replace("run slow_", ""));

describe("an action_trigger", () => {
  test("runs its actions around each change, and what depends on the object waits for them", async () => {
    const folder = await ActionFolder.with(
      variable("value", '"one"') +
        variable("zone", '"a"') +
        everyAction +
        thing("base") +
        thing("web", "value = var.value\nzone = var.zone\nuses = [sim_thing.base.id]", everyEvent) +
        thing("user", "zone = sim_thing.web.id\nvalue = sim_thing.web.value"),
    );
    expect(short(await folder.applied())).toEqual([
      "create base",
      "before_create one",
      "create web",
      "after_create one",
      "create user",
    ]);
    expect(short(await folder.applied("-var value=two"))).toEqual([
      "before_update two",
      "update web",
      "after_update two",
      "update user",
    ]);
    expect(short(await folder.applied("-var value=three -var zone=b"))).toEqual([
      "delete user",
      "before_destroy two",
      "delete web",
      "after_destroy two",
      "before_create three",
      "create web",
      "after_create three",
      "create user",
    ]);
    expect(await folder.succeed("destroy -auto-approve")).toContain("3 destroyed. Actions: 2 invoked.");
    expect(short(folder.deeds())).toEqual([
      "delete user",
      "before_destroy three",
      "delete web",
      "after_destroy three",
      "delete base",
    ]);
  });

  test("under create_before_destroy lets the old object go only after the new one's actions", async () => {
    const lifecycle = `create_before_destroy = true\n${everyEvent}`;
    const folder = await ActionFolder.with(
      variable("zone", '"a"') + everyAction + thing("web", "zone = var.zone\nvalue = var.zone", lifecycle),
    );
    await folder.applied();
    expect(short(await folder.applied("-var zone=b"))).toEqual([
      "before_create b",
      "create web",
      "after_create b",
      "before_destroy a",
      "delete web",
      "after_destroy a",
    ]);
  });

  test("keeps the order of its blocks and lists, heeds conditions and keys, and works in modules and JSON", async () => {
    const lifecycle =
      trigger("after_create", "slow each[count.index] slow") +
      trigger("after_create", "never", "condition = count.index > 5") +
      trigger("after_create", "json");
    const folder = await ActionFolder.with(
      'module "m" {\nsource = "./m"\nfor_each = toset(["x"])\nprefix = each.key\n}',
      {
        "m/main.tf":
          variable("prefix", '""') +
          action("slow", "caller.id") +
          action("never") +
          action("each", '"${var.prefix}${count.index}"', "count = 2") +
          thing("web", "count = 1", lifecycle),
        "m/more.tf.json": JSON.stringify({ action: { act_run: { json: { config: { name: "json", text: "old" } } } } }),
        "m/override.tf": action("json", "var.prefix"),
      },
    );
    expect(await folder.applied()).toEqual([
      "create web",
      "run slow web-1",
      "run each x0",
      "run slow web-1",
      "run json x",
    ]);
  });

  test("may run an action that refers to its caller by name, or to what depends on the caller", async () => {
    const folder = await ActionFolder.with(
      action("own", "sim_thing.web.id") +
        action("later", "local.user") +
        "locals {\nuser = sim_thing.user.id\n}\n" +
        thing("web", "", trigger("after_create", "own later")) +
        thing("user", "value = sim_thing.web.id"),
    );
    const deeds = await folder.applied();
    expect(deeds.toSorted()).toEqual(["create user", "create web", "run later user-1", "run own web-1"]);
  });

  test("under -target brings what its action needs, and -exclude cannot drop the action alone", async () => {
    const folder = await ActionFolder.with(
      action("tell", "sim_thing.topic.id") +
        thing("topic") +
        thing("web", "", trigger("before_create", "tell")) +
        thing("other", "", trigger("before_create", "tell")),
    );
    expect((await folder.run("plan -exclude=sim_thing.topic")).stderr).toContain("An action is left out of the run");
    expect(await folder.applied("-target=sim_thing.web")).toEqual(["create topic", "run tell topic-1", "create web"]);
  });

  test("waits for a later round where its action needs something deferred", async () => {
    const folder = await ActionFolder.with(
      action("gate", "sim_thing.item[0].id") +
        action("report", "sim_thing.item[0].id") +
        thing("pool", "", trigger("after_create", "report")) +
        thing("item", "count = min(1, length(sim_thing.pool.items))") +
        thing("web", "", trigger("before_create", "gate")),
    );
    const deeds = await folder.applied();
    expect(deeds.slice(0, 2)).toEqual(["create pool", "create item"]);
    expect(deeds.slice(2).filter((it) => it !== "run report item-1")).toEqual(["run gate item-1", "create web"]);
    expect(deeds).toHaveLength(5);
  });

  test("holds its change back while the provider lacks something for it", async () => {
    const folder = await ActionFolder.with(
      action("patient") +
        action("patient_after") +
        thing("base", "", trigger("after_create", "patient_after")) +
        thing("web", "", trigger("before_create", "patient")) +
        thing("user", "value = sim_thing.web.id"),
    );
    const alone = await folder.run("apply -auto-approve -target=sim_thing.web");
    expect([alone.status, folder.deeds()]).toEqual([1, []]);
    expect(await folder.applied()).toEqual([
      "create base",
      "run patient_after",
      "run patient",
      "create web",
      "create user",
    ]);
  });

  test("in a destroy sees each.value, and keeps what its action refers to until that has run", async () => {
    const lifecycle =
      trigger("before_destroy", "slow", "condition = each.value") + trigger("after_destroy", "slow_too");
    const folder = await ActionFolder.with(
      variable("webs", "{ kept = true, spare = false }") +
        action("slow", '"${local.backup} ${caller.name}"') +
        action("slow_too", "sim_thing.topic.id") +
        "locals {\nbackup = sim_thing.backup.id\n}\n" +
        thing("backup") +
        thing("topic") +
        thing("web", "for_each = var.webs\nname = each.key", lifecycle),
    );
    await folder.applied();
    await folder.succeed("destroy -auto-approve");
    const deeds = folder.deeds();
    const about = (name: string) => deeds.filter((deed) => deed.includes(name));
    expect(about("backup")).toEqual(["run slow backup-1 kept", "delete backup"]);
    expect(about("topic")).toEqual(["run slow_too topic-1", "run slow_too topic-1", "delete topic"]);
  });

  test("fires for an instance that count drops, and warns where its action has gone too", async () => {
    const folder = await ActionFolder.with(
      variable("n", "1") +
        action("backup", "caller.id") +
        action("own", "null", "count = var.n") +
        thing("web", "count = var.n", trigger("before_destroy", "backup own[count.index]")),
    );
    await folder.applied();
    const { output } = await folder.run("apply -auto-approve -var n=0");
    expect(output).toContain("An action will not run");
    expect(folder.deeds()).toEqual(["run backup web-1", "delete web"]);
  });
});

describe("an action that fails", () => {
  const failing = async (onFailure: string) => {
    const folder = await ActionFolder.with(
      action("bad") +
        action("next") +
        thing("web", "", trigger("after_create", "bad next", `on_failure = ${onFailure}`)) +
        thing("user", "value = sim_thing.web.id"),
    );
    folder.cloud.faults = { "run bad": "error" };
    const result = await folder.run("apply -auto-approve");
    folder.cloud.faults = {};
    return { folder, ...result };
  };

  test("halts what follows it, and no later plan repeats it", async () => {
    const { folder, status, stderr } = await failing("halt");
    expect([status, folder.deeds()]).toEqual([1, ["create web"]]);
    expect(stderr).toContain("could not run bad");
    expect(await folder.applied()).toEqual(["create user"]);
  });

  test("only warns under continue", async () => {
    const { folder, status, output } = await failing("continue");
    expect([status, folder.deeds()]).toEqual([0, ["create web", "run next", "create user"]]);
    expect(output).toContain("Warning: could not run bad");
  });

  test("taints a new object under taint, until a resume has run it", async () => {
    const { folder } = await failing("taint");
    expect(await folder.succeed("plan")).toContain("sim_thing.web is tainted");
    await folder.succeed("resume -auto-approve");
    expect(folder.deeds()).toEqual(["create web", "run bad", "run next", "create user"]);
    expect((await folder.run("plan -detailed-exitcode")).status).toBe(0);
  });
});

test("mistakes are told before anything is done", async () => {
  const folder = await ActionFolder.with(action("a") + thing("web"));
  const on = (event: string, more = "") => thing("web", "", trigger(event, "a", more));
  const mistakes = [
    [on("after_create"), "Reference to undeclared action"],
    [action("a") + on("after_apply"), "Invalid event"],
    [action("a", "null", "count = 1") + on("after_create"), "Reference to non-existent action instance"],
    [action("a") + on("after_create", 'condition = sim_thing.web.id != ""'), "Condition must be known"],
    [action("a", "sim_thing.web.id") + on("before_create"), "Dependency cycle"],
    [action("a", "var.e") + variable("e", '"x"', "ephemeral = true"), "Ephemeral value would be stored"],
    [action("invalid"), "invalid name"],
    [action("unplannable") + thing("web", "", trigger("after_create", "unplannable")), "unplannable name"],
    ['action "act_run" "a" {}', '"name" is required'],
    [`${action("a")}output "o" {\nvalue = action.act_run.a\n}`, "An action has no value"],
  ];
  for (const [main, expected] of mistakes) {
    folder.write("main.tf", main);
    expect((await folder.run("apply -auto-approve")).stderr).toContain(expected);
  }
  expect(folder.deeds()).toEqual([]);
});
