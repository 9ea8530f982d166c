import { expect, test } from "vitest";
import { defineProvider, openProject } from "../../src/index.js";
import { withAttributes } from "../../src/providers/shape.js";
import { stringValue } from "../../src/values/construct.js";
import { Folder } from "../support/cli.js";
import { byIds, SmallCloud } from "./small-cloud.js";

const block = (type: string, name: string, ...lines: string[]) =>
  `resource "${type}" "${name}" {\n${lines.join("\n")}\n}\n`;
const after = (setting) => (setting === "on" ? "after" : undefined);
const before = (setting) => (setting === "on" ? "before" : undefined);
const TAGS = 'tags = { team = "red" }';
const ON = 'setting = "on"';
const NOW = { lookAgainMilliseconds: 0 };
const FIRST = "lifecycle { create_before_destroy = true }";

test.each(["resume", "apply"])("%s replaces a half-made object whose user is replaced too", async (command) => {
  const resources = (zone: string) =>
    block("c_thing", "a", `zone = "${zone}"`, ON, TAGS, FIRST) + block("c_key", "user", "zone = c_thing.a.id", FIRST);
  const cloud = new SmallCloud(resources("old"), byIds("replace = true"));
  await cloud.project.apply();
  cloud.folder.write("main.tf", resources("new"));
  await cloud.killedApply(after);
  expect((await cloud.project[command](NOW)).diagnostics).toEqual([]);
  expect(cloud.calls).toEqual(["delete thing-3", "create thing-4", "create key-5", "delete key-2", "delete thing-1"]);
});

test("a parent does not tie an object that has a text where the plan has none", async () => {
  const cloud = new SmallCloud(
    block("c_named", "net", 'name = "net"') + block("c_thing", "a", "parent = c_named.net.id", ON),
  );
  await cloud.killedApply(before);
  cloud.make("c_thing", { parent: "net", name: "payroll" });
  await cloud.resume();
  expect([await cloud.verdicts(), cloud.calls]).toEqual([["untied"], []]);
});

test("tags do not tie an object whose name cannot be compared", async () => {
  const cloud = new SmallCloud(block("c_thing", "a", 'name = sensitive("ours")', ON, TAGS));
  await cloud.killedApply(before);
  cloud.make("c_thing", { name: "payroll", tags: { team: "red" } });
  await cloud.resume();
  expect([await cloud.verdicts(), cloud.calls]).toEqual([["untied"], []]);
});

test("an object that outlives its delete is not new", async () => {
  const cloud = new SmallCloud(block("c_thing", "old", TAGS));
  await cloud.project.apply();
  const old = cloud.objects.get("thing-1");
  cloud.folder.write("main.tf", block("c_thing", "a", ON, TAGS));
  await cloud.killedApply(before);
  expect(cloud.objects.size).toBe(0);
  cloud.objects.set("thing-1", old);
  await cloud.resume();
  expect([await cloud.verdicts(), cloud.calls]).toEqual([["earlier"], []]);
});

test("what a parent has brought with it is not new, although a list was made just before", async () => {
  const cloud = new SmallCloud(
    block("c_thing", "other") +
      block("c_named", "net", 'name = "net"') +
      block("c_thing", "a", "parent = c_named.net.id", ON),
  );
  const make = cloud.make.bind(cloud);
  cloud.make = (type, given) => {
    if (type === "c_named") make("c_thing", { parent: "net" });
    return make(type, given);
  };
  await cloud.killedApply(before);
  await cloud.resume();
  expect([await cloud.verdicts(), cloud.calls]).toEqual([["earlier"], []]);
});

test("a create that is safe to repeat is held under another configuration of its provider", async () => {
  const resources = (...more: string[]) => `provider "c" {\n alias = "b"\n}\n${block("c_thing", "a", ON, ...more)}`;
  const cloud = new SmallCloud(resources(), 'lookup "c_thing" {\n repeat = true\n}');
  await cloud.killedApply(after);
  cloud.folder.write("main.tf", resources("provider = c.b"));
  expect([(await cloud.project.apply(NOW)).status, cloud.calls]).toEqual(["in_doubt", []]);
});

test("a rule whose match needs an unmarked copy of a secret is passed over", async () => {
  const resources =
    'variable "name" {\n sensitive = true\n default = "Zq81-kkPw0-xx7"\n}\n' +
    block("terraform_data", "echo", "input = var.name") +
    block("c_thing", "a", "parent = terraform_data.echo.output", ON, TAGS);
  const cloud = new SmallCloud(resources, byIds("match = found.parent == planned.parent"));
  await cloud.killedApply(after);
  await cloud.resume();
  expect([await cloud.verdicts(), cloud.calls]).toEqual([["no_way"], []]);
});

/** A cloud whose objects have a `serial` and no `id`. `create` is given the means to make one. */
function withoutIds(resources: string, create, wrap = (provider) => provider) {
  const objects = new Map();
  const make = ({ tags, script }) => {
    const serial = `s${objects.size + 1}`;
    return objects.set(serial, { serial, tags, script }).get(serial);
  };
  const d_thing = {
    attributes: {
      serial: { type: "string", computed: true },
      tags: { type: { map: "string" } },
      script: { type: "string", forcesReplacement: true },
      // No read returns it.
      note: { type: "string" },
    },
    create: (wanted) => create(() => make(wanted)),
    update() {},
    delete() {},
    read: ({ serial }) => objects.get(serial) ?? null,
    import: (serial) => ({ serial }),
    find: () => [...objects.keys()],
  } as const;
  const factory = defineProvider({ resources: { d_thing } });
  const main = `terraform {\n required_providers {\n d = { source = "example/d" }\n }\n}\n${resources}`;
  const { dir: directory, env: environment } = new Folder({ "main.tf": main });
  const providers = { "example/d": { ...factory, start: async () => wrap(await factory.start()) } };
  const project = openProject({ directory, environment, providers });
  const serials = async () =>
    [...(await project.state()).objects.values()].map(({ attributes }) => JSON.parse(attributes).serial).sort();
  return { project, serials };
}

test("a twin's object that has no id is known to be in the state", async () => {
  let count = 0;
  const cloud = withoutIds(block("d_thing", "a", "count = 2", TAGS, 'note = "n"'), (make) => {
    if (count++ === 0) throw new Error("timed out");
    return make();
  });
  await cloud.project.apply(NOW);
  expect(await cloud.serials()).toEqual(["s1"]);
  await cloud.project.resume(NOW);
  expect(await cloud.serials()).toEqual(["s1", "s2"]);
});

test("an argument that is planned as its digest does not make the object a stranger's", async () => {
  const digesting = (provider) => ({
    ...provider,
    plan(request) {
      const script = stringValue(`digest of ${request.configuration.entries.get("script").value}`);
      const proposed = withAttributes(request.proposed, { script });
      return provider.plan({ ...request, proposed }).then((reply) => ({ ...reply, legacyTypeSystem: true }));
    },
  });
  const create = (make) => {
    make();
    throw new Error("timed out");
  };
  const cloud = withoutIds(block("d_thing", "a", TAGS, 'script = "boot"'), create, digesting);
  await cloud.project.apply(NOW);
  expect([(await cloud.project.resume(NOW)).status, await cloud.serials()]).toEqual(["succeeded", ["s1"]]);
});
