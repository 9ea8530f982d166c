import { describe, expect, onTestFinished, test, vi } from "vitest";
import { byIds, SmallCloud } from "./small-cloud.js";

const block = (type: string, name: string, ...lines: string[]) =>
  `resource "${type}" "${name}" {\n${lines.join("\n")}\n}\n`;
const TAGGED = block("c_thing", "a", 'zone = "x"', 'setting = "on"', 'tags = { team = "red" }');
const NAMED = block("c_named", "a", 'name = "db"', 'zone = "x"', 'setting = "on"');
const CHILD =
  block("c_named", "net", 'name = "net"') + block("c_thing", "a", "parent = c_named.net.id", 'setting = "on"');
const after = (setting) => (setting === "on" ? "after" : undefined);
const before = (setting) => (setting === "on" ? "before" : undefined);
const RED = { zone: "x", setting: "on", tags: { team: "red" } };

describe("a new object is taken", () => {
  test.each([
    ["its name", NAMED, "db"],
    ["its tags", TAGGED, "thing-1"],
    ["its parent", CHILD, "thing-1"],
  ])("where %s ties it", async (_, resources, id) => {
    const cloud = new SmallCloud(resources);
    await cloud.killedApply(after);
    expect((await cloud.resume()).status).toBe("succeeded");
    expect(Object.values(await cloud.ids())).toContain(id);
    expect([cloud.calls, await cloud.pending()]).toEqual([[], []]);
  });

  test("beside a look-alike that was there before, and strangers that came since", async () => {
    const cloud = new SmallCloud(TAGGED);
    cloud.make("c_thing", RED);
    await cloud.killedApply(after);
    cloud.make("c_thing", { ...RED, zone: "y" });
    cloud.make("c_thing", { ...RED, tags: { team: "blue" } });
    expect((await cloud.resume()).status).toBe("succeeded");
    expect(await cloud.ids()).toEqual({ "c_thing.a": "thing-2" });
  });

  test("among the ids that a rule has read without an import", async () => {
    const cloud = new SmallCloud(TAGGED, 'lookup "c_thing" {\n data "c_all" "it" {}\n read_ids = data.c_all.it.ids\n}');
    cloud.make("c_thing", RED);
    await cloud.killedApply(after);
    cloud.make("c_thing", { ...RED, zone: "y" });
    expect((await cloud.resume()).status).toBe("succeeded");
    expect([await cloud.ids(), cloud.calls]).toEqual([{ "c_thing.a": "thing-2" }, []]);
  });

  test("for each of some twins, and the others are made", async () => {
    const cloud = new SmallCloud(block("c_thing", "a", "count = 3", 'tags = { team = "red" }'));
    let count = 0;
    cloud.together = 3;
    await cloud.killedApply(() => (count++ === 0 ? "before" : "after"));
    expect((await cloud.resume()).status).toBe("succeeded");
    expect(Object.values(await cloud.ids()).sort()).toEqual(["thing-1", "thing-2", "thing-3"]);
    expect(cloud.calls).toEqual(["create thing-3"]);
  });

  test("by the create that it is most like", async () => {
    const tags = 'tags = { team = "red" }';
    const cloud = new SmallCloud(block("c_thing", "a", tags) + block("c_thing", "b", tags, 'setting = "on"'));
    cloud.together = 2;
    await cloud.killedApply((setting) => after(setting) ?? "before");
    await cloud.resume();
    expect(await cloud.ids()).toEqual({ "c_thing.a": "thing-2", "c_thing.b": "thing-1" });
  });

  test.each([
    [0, "succeeded"],
    [-60_000, "in_doubt"],
    [60_000, "in_doubt"],
  ])("only if its generated name has the create's time: %d ms later", async (delay, status) => {
    const cloud = new SmallCloud(block("c_thing", "a", 'label_prefix = "web-"', 'setting = "on"'));
    await cloud.killedApply(after);
    const [{ time }] = (await cloud.project.status()).doubts;
    cloud.objects.get("thing-1").label = `web-${new Date(time + delay).toISOString().replace(/\D/g, "")}70000000a`;
    expect([(await cloud.resume()).status, cloud.calls]).toEqual([status, []]);
  });

  test("although it shows late", async () => {
    const cloud = new SmallCloud(NAMED);
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now());
    onTestFinished(() => clock.mockRestore());
    await cloud.killedApply(after);
    const object = cloud.objects.get("db");
    cloud.objects.clear();
    const onLookWait = () => cloud.objects.set("db", object);
    expect((await cloud.resume({ lookAgainMilliseconds: 20, onLookWait })).status).toBe("succeeded");
    expect(cloud.calls).toEqual([]);
  });

  test("by a destroy, which then deletes it", async () => {
    const cloud = new SmallCloud(TAGGED);
    await cloud.killedApply(after);
    expect((await cloud.project.apply({ mode: "destroy", lookAgainMilliseconds: 0 })).status).toBe("succeeded");
    expect(cloud.objects.size).toBe(0);
  });
});

describe("a create waits for a person", () => {
  const nothing = () => {};
  test.each([
    ["earlier", NAMED, before, (cloud) => cloud.make("c_named", { name: "db", zone: "x" }), nothing],
    ["earlier", TAGGED, before, (cloud) => cloud.make("c_thing", RED), nothing],
    ["several", TAGGED, after, nothing, (cloud) => cloud.make("c_thing", RED)],
    ["untied", block("c_thing", "a", 'setting = "on"'), after, nothing, nothing],
    ["untied", TAGGED, before, nothing, (cloud) => cloud.make("c_thing", { ...RED, tags: { team: "red", by: "b" } })],
    ["untied", CHILD, before, nothing, (cloud) => cloud.make("c_thing", { parent: "net", setting: "off" })],
    ["unfit", NAMED, before, nothing, (cloud) => cloud.make("c_named", { name: "db", zone: "y" })],
    ["unfit", NAMED, before, nothing, (cloud) => cloud.make("c_named", { name: "db", zone: "x", tags: { by: "b" } })],
    ["no_way", block("c_key", "a", 'setting = "on"'), before, nothing, nothing],
    ["only_offered", block("c_key", "a", 'name = "k"', 'setting = "on"'), before, nothing, nothing],
  ])("%#: %s", async (verdict, resources, cut, earlier, later) => {
    const cloud = new SmallCloud(resources);
    earlier(cloud);
    await cloud.killedApply(cut);
    later(cloud);
    expect((await cloud.resume()).status).toBe("in_doubt");
    expect([await cloud.verdicts(), cloud.calls]).toEqual([[verdict], []]);
  });

  const refuse = () => {
    throw new Error("access denied");
  };

  test("where the first look failed, which does not fail the create", async () => {
    const cloud = new SmallCloud(NAMED);
    cloud.onRead = refuse;
    await cloud.killedApply(after);
    cloud.onRead = nothing;
    await cloud.resume();
    expect((await cloud.project.status()).doubts).toMatchObject([
      {
        foundId: "db",
        firstLook: { error: expect.stringContaining("access denied") },
        secondLook: { verdict: "no_first_look" },
      },
    ]);
  });

  test("where the first look took too long, which does not hold the create up", async () => {
    const cloud = new SmallCloud(NAMED);
    cloud.onRead = () => new Promise(() => {});
    await cloud.killedApply(after, { lookTimeoutMilliseconds: 20 });
    expect(cloud.objects.has("db")).toBe(true);
    const [{ firstLook }] = (await cloud.project.status()).doubts;
    expect(firstLook.error).toBe("There was no answer within 0.02 seconds");
  });

  test("where the second look fails, until one does not", async () => {
    const cloud = new SmallCloud(NAMED);
    await cloud.killedApply(before);
    cloud.onRead = refuse;
    await cloud.resume();
    expect([await cloud.verdicts(), cloud.calls]).toEqual([["look_failed"], []]);
    cloud.onRead = nothing;
    expect((await cloud.resume()).status).toBe("succeeded");
  });

  test("where the provider has been pointed at another place", async () => {
    const at = (host: string) => `${NAMED}provider "c" { host = "${host}" }\n`;
    const cloud = new SmallCloud(at("staging"));
    await cloud.killedApply(after);
    cloud.folder.write("main.tf", at("production"));
    await cloud.project.apply({ lookAgainMilliseconds: 0 });
    expect([await cloud.verdicts(), cloud.calls]).toEqual([["elsewhere"], []]);
  });

  test("where its object is not ready after an hour", async () => {
    const cloud = new SmallCloud(TAGGED, byIds("ready = false"));
    await cloud.killedApply(after);
    const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 2 * 3_600_000);
    const { status } = await cloud.resume().finally(() => later.mockRestore());
    expect([status, await cloud.verdicts()]).toEqual(["in_doubt", ["never_ready"]]);
  });

  test("where looking is off", async () => {
    const cloud = new SmallCloud(NAMED);
    const reads = [];
    cloud.onRead = (id) => reads.push(id);
    await cloud.killedApply(after, { look: false });
    expect([(await cloud.resume({ look: false })).status, reads]).toEqual(["in_doubt", []]);
  });

  test("where its rule only offers", async () => {
    const cloud = new SmallCloud(TAGGED, byIds("offer_only = true"));
    await cloud.killedApply(after);
    await cloud.resume();
    expect(await cloud.verdicts()).toEqual(["only_offered"]);
    expect((await cloud.project.resolve([], "adopt-found")).status).toBe("succeeded");
    expect(await cloud.ids()).toEqual({ "c_thing.a": "thing-1" });
  });
});

test("an object that has left the state since the kill is not new", async () => {
  const twin = (name: string) => TAGGED.replace('"a"', `"${name}"`);
  const cloud = new SmallCloud(twin("old"));
  await cloud.project.apply();
  cloud.folder.write("main.tf", twin("old") + twin("a"));
  await cloud.killedApply(before);
  cloud.folder.write("main.tf", twin("a"));
  await cloud.project.editState("state rm", (state) => `${state.objects.delete("c_thing.old")}`);
  await cloud.project.apply({ lookAgainMilliseconds: 0 });
  expect(await cloud.ids()).toEqual({ "c_thing.a": "thing-2" });
});

test.each([
  [0, 5, []],
  [3600, 0, ["create thing-1"]],
])(
  "a rule's long wait counts from the killed run: a resume after %d s waits %d minutes",
  async (later, minutes, calls) => {
    const cloud = new SmallCloud(TAGGED, byIds('shows_within = "5m"'));
    await cloud.killedApply(before);
    const stop = new AbortController();
    let seconds = 0;
    const onLookWait = (_addresses, _reason, milliseconds) => {
      seconds = milliseconds / 1000;
      stop.abort();
    };
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + later * 1000);
    await cloud.project.resume({ signal: stop.signal, onLookWait }).finally(() => clock.mockRestore());
    expect([Math.ceil(seconds / 60), cloud.calls]).toEqual([minutes, calls]);
  },
);

describe("a create that is safe to repeat", () => {
  const RULE = 'lookup "c_named" {\n repeat = true\n import_id = planned.name\n}';

  test("is repeated by a resume, with no look at all", async () => {
    const cloud = new SmallCloud(NAMED, RULE);
    const reads = [];
    cloud.onRead = (id) => reads.push(id);
    await cloud.killedApply(before);
    expect([(await cloud.resume()).status, reads, cloud.calls]).toEqual(["succeeded", [], ["create db"]]);
  });

  const SETTING = block("c_named", "net", 'name = "net"') + NAMED.replace('zone = "x"', "parent = c_named.net.id");

  test.each(["on", "half"])("is not left behind by a destroy of its parent, as %s", async (setting) => {
    const cloud = new SmallCloud(SETTING, RULE);
    await cloud.killedApply(after);
    cloud.objects.get("db").setting = setting;
    await cloud.project.apply({ mode: "destroy", lookAgainMilliseconds: 0 });
    expect(cloud.calls).toEqual(["delete db", "delete net"]);
  });

  test("makes a destroy ask where it has no parent, since its object may be from before", async () => {
    const cloud = new SmallCloud(NAMED, RULE);
    cloud.make("c_named", { name: "db", zone: "x", setting: "on" });
    await cloud.killedApply(before);
    const { status } = await cloud.project.apply({ mode: "destroy", lookAgainMilliseconds: 0 });
    expect([status, cloud.calls]).toEqual(["in_doubt", []]);
  });

  test("keeps what it may use from a new plan that would delete that", async () => {
    const cloud = new SmallCloud(CHILD, 'lookup "c_thing" {\n repeat = true\n}');
    await cloud.killedApply(after);
    cloud.folder.write("main.tf", block("c_thing", "a", 'setting = "on"'));
    expect([(await cloud.project.apply()).status, cloud.calls]).toEqual(["in_doubt", []]);
  });

  test("is held where it cannot be looked for, and its arguments have changed", async () => {
    const cloud = new SmallCloud(TAGGED, 'lookup "c_thing" {\n repeat = true\n}');
    await cloud.killedApply(before);
    cloud.folder.write("main.tf", TAGGED.replace('"x"', '"y"'));
    expect([(await cloud.project.apply()).status, cloud.calls]).toEqual(["in_doubt", []]);
    const asked = [];
    await cloud.project.apply({ answerDoubt: async ({ address }) => asked.push(address.name) && "wait" });
    expect(asked).toEqual(["a"]);
    cloud.folder.write("main.tf", TAGGED);
    expect([(await cloud.project.apply()).status, cloud.calls]).toEqual(["succeeded", ["create thing-1"]]);
  });
});

describe("what was cut off", () => {
  const USER = block("c_named", "user", 'name = "user"', "parent = c_thing.a.id");
  const KEY_RULE = 'lookup "c_key" {\n data "c_all" "it" { type = "c_key" }\n import_ids = data.c_all.it.ids\n}';
  const withLine = (line: string) => TAGGED.replace("\n}", `\n${line}\n}`);

  test.each(["resume", "apply"])("is updated by %s before its users start, whatever it ignores", async (command) => {
    const cloud = new SmallCloud(withLine('password = "hunter2"\nlifecycle { ignore_changes = [setting] }') + USER);
    await cloud.killedApply(after);
    cloud.objects.get("thing-1").setting = null;
    expect((await cloud.project[command]({ lookAgainMilliseconds: 0 })).status).toBe("succeeded");
    expect(cloud.calls).toEqual(["update thing-1 with password", "create user"]);
    expect(cloud.objects.get("thing-1").setting).toBe("on");
    cloud.objects.get("thing-1").setting = "ignored from now on";
    expect(await cloud.pending()).toEqual([]);
  });

  test("gets its provisioners although its block has moved", async () => {
    const resources = withLine('provisioner "local-exec" { command = "touch provisioned" }');
    const cloud = new SmallCloud(resources);
    await cloud.killedApply(after);
    cloud.folder.write("main.tf", `${resources.replace('"a"', '"b"')}moved {\n from = c_thing.a\n to = c_thing.b\n}\n`);
    expect((await cloud.project.apply({ lookAgainMilliseconds: 0 })).status).toBe("succeeded");
    expect([cloud.calls, cloud.folder.read("provisioned")]).toEqual([[], ""]);
  });

  test("is not replaced for an argument that no read returns", async () => {
    const cloud = new SmallCloud(withLine('seed = "abc"'));
    await cloud.killedApply(after);
    await cloud.resume();
    expect([cloud.calls, await cloud.pending()]).toEqual([[], []]);
  });

  test("stays in doubt while it is not ready", async () => {
    const cloud = new SmallCloud(TAGGED + USER, byIds('ready = found.status == "ready"'));
    await cloud.killedApply(after);
    cloud.objects.get("thing-1").status = "starting";
    const stop = new AbortController();
    const waits = [];
    const onLookWait = (...given) => waits.push(given.slice(0, 2)) && stop.abort();
    await cloud.resume({ signal: stop.signal, onLookWait });
    expect([waits, await cloud.ids()]).toEqual([[[["c_thing.a"], "not_ready"]], {}]);
  });

  test.each([
    ["its rule says so", "thing", TAGGED + USER, byIds("replace = true")],
    ["it has lost a secret", "key", (TAGGED + USER).replaceAll("c_thing", "c_key"), KEY_RULE],
  ])("is replaced, once that is approved, where %s", async (_, kind, resources, rules) => {
    const cloud = new SmallCloud(resources, rules);
    await cloud.killedApply(after);
    const shown = [];
    const refusal = await cloud.resume({ approve: async ({ changes }) => !shown.push(...changes) });
    expect([refusal.status, cloud.calls]).toEqual(["cancelled", []]);
    expect(shown).toMatchObject([{ action: "delete-create", reason: "replace_because_create_cut_off" }]);
    expect((await cloud.resume()).status).toBe("succeeded");
    expect([cloud.calls, await cloud.pending()]).toEqual([[`delete ${kind}-1`, `create ${kind}-2`, "create user"], []]);
  });

  test.each(["resume", "apply"])("is deleted first by %s, within a replacement that creates first", async (command) => {
    const resources = withLine("lifecycle { create_before_destroy = true }");
    const cloud = new SmallCloud(resources.replace('"x"', '"old"'), byIds("replace = true"));
    await cloud.project.apply();
    cloud.folder.write("main.tf", resources);
    await cloud.killedApply(after);
    expect((await cloud.project[command]({ lookAgainMilliseconds: 0 })).status).toBe("succeeded");
    expect(cloud.calls).toEqual(["delete thing-2", "create thing-3", "delete thing-1"]);
  });

  test("is not replaced under prevent_destroy", async () => {
    const cloud = new SmallCloud(withLine("lifecycle { prevent_destroy = true }"), byIds("replace = true"));
    await cloud.killedApply(after);
    const { status, diagnostics } = await cloud.resume();
    expect([status, cloud.calls]).toEqual(["failed", []]);
    expect(diagnostics.map(({ summary }) => summary)).toContain("Instance cannot be destroyed");
  });

  test.each([
    [false, []],
    [true, ["delete thing-1", "create thing-2"]],
  ])("is replaced after a person's adoption only if they ask: %s", async (taint, calls) => {
    const cloud = new SmallCloud(TAGGED, byIds("replace = true"));
    await cloud.killedApply(after);
    await cloud.project.resolve("c_thing.a", { adopt: "thing-1", taint });
    expect([(await cloud.resume()).status, cloud.calls]).toEqual(["succeeded", calls]);
  });
});

test.each([
  [{ name: "payroll", zone: "x" }, "That object is not the planned c_thing.a", ["update thing-1"]],
  [{ name: "db", zone: "y" }, "Only a replacement could make that object fit c_thing.a", []],
])("an object like %j is adopted only by force", async (object, summary, calls) => {
  const cloud = new SmallCloud(NAMED.replace("c_named", "c_thing"));
  await cloud.killedApply(before);
  const adopt = cloud.make("c_thing", { ...object, setting: "on" });
  expect((await cloud.project.resolve("c_thing.a", { adopt })).diagnostics).toMatchObject([{ summary }]);
  expect((await cloud.project.resolve("c_thing.a", { adopt, force: true })).status).toBe("succeeded");
  expect([(await cloud.resume()).status, cloud.calls]).toEqual(["succeeded", calls]);
});

test("a rule whose match needs a secret is passed over, since it would turn the right object away", async () => {
  const rules = `${byIds("match = found.zone == planned.zone")}\n${byIds()}`;
  const cloud = new SmallCloud(TAGGED.replace('"x"', 'sensitive("x")'), rules);
  await cloud.killedApply(after);
  await cloud.project.resume({ lookAgainMilliseconds: 0 });
  expect([...cloud.objects.keys()]).toEqual(["thing-1"]);
});

test.each([
  ['lookup "c_thin" {}', "Unknown resource type"],
  ['lookup "c_thing" {\n import_id = planned.nome\n}', "Unsupported attribute"],
  ['lookup "c_thing" {\n import_id = var.name\n}', "Invalid reference"],
  ['lookup "c_thing" {\n when = found.name == "a"\n}', "Invalid reference"],
  ['lookup "c_thing" {\n import_ids = data.c_all.it.ids\n}', "Invalid reference"],
  ['lookup "c_thing" {\n data "c_none" "it" {}\n}', "Unknown data source"],
  ['lookup "c_thing" {\n list {}\n}', "No list resource"],
  ['lookup "c_thing" {\n import_id = "a"\n import_ids = []\n}', "Conflicting arguments"],
  ['lookup "c_thing" {\n shows_within = "soon"\n}', 'Invalid "shows_within"'],
])("the rule %j is refused at its place", async (rules, summary) => {
  const diagnostics = await new SmallCloud(TAGGED, rules).project.validate();
  expect(diagnostics).toMatchObject([{ summary, range: { file: { name: "rules.cairn.hcl" } } }]);
});
