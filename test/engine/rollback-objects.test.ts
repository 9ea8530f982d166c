import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseTarget } from "../../src/config/address-text.js";
import { moveObjects } from "../../src/state/edit-move.js";
import { Estate, flag, item, said } from "./rollback-project.js";

const PROTECTED = "lifecycle { prevent_destroy = true }";
const moved = (from: string, to: string) => `moved {\n  from = ${from}\n  to = ${to}\n}\n`;
const imported = (name: string) => `import {\n  to = box_item.${name}\n  id = "${name}-0"\n}\n${item(name)}`;
const forgotten = (name: string) => `removed {\n  from = box_item.${name}\n  lifecycle { destroy = false }\n}\n`;
const valued = (value: string) => item("z", `value = "${value}"`);

const stateMove = (estate: Estate, from: string, to: string) =>
  estate.project.editState("state mv", (state) => `${moveObjects(state, parseTarget(from), parseTarget(to)).length}`);

const stateRemove = (estate: Estate, key: string) =>
  estate.project.editState("state rm", (state) => `${state.objects.delete(key)}`);

async function started(files: Parameters<Estate["apply"]>[0]) {
  const estate = new Estate();
  estate.cloud.set("old-0", { id: "old-0", name: "old", value: null, region: null });
  const run = await estate.apply(files);
  return { estate, run, ids: await estate.ids() };
}

describe("an object moves back", () => {
  test("through moved blocks, into and out of a module and a count, and by a state mv", async () => {
    const { estate, run, ids } = await started(item("a") + item("b") + item("c"));
    const call = `module "part" { source = "./part" }\n${moved("box_item.a", "module.part.box_item.a")}`;
    const part = `${estate.folder.read("versions.tf")}${item("a")}`;
    await estate.apply({ "main.tf": call + item("b", "count = 1") + item("c"), "part/main.tf": part });
    await stateMove(estate, "box_item.c", "box_item.d");
    const result = await estate.rollback({ run });
    expect(result).toMatchObject({ status: "succeeded", calls: [] });
    expect(result.said).toContain("Objects have their earlier addresses again");
    expect(await estate.ids()).toEqual(ids);
  });

  test("where a new one has taken its address, which the recorded moved block names too", async () => {
    const { estate, ids } = await started(item("a") + moved("box_item.b", "box_item.a"));
    await stateMove(estate, "box_item.a", "box_item.b");
    await estate.apply(item("a", "", "b") + item("new", "", "a"));
    expect(await estate.rollback()).toMatchObject({ status: "succeeded", calls: ["delete new"] });
    expect(await estate.ids()).toEqual(ids);
  });

  test("after another tool has moved it, or it was forgotten and imported elsewhere", async () => {
    const { estate, run, ids } = await started(item("a") + item("b"));
    await stateRemove(estate, "box_item.b");
    estate.write(item("b", "", "d"));
    await estate.project.import("box_item.d", ids["box_item.b"]);
    estate.rewriteState(([first]) => Object.assign(first, { name: "c" }));
    expect(await estate.rollback({ run })).toMatchObject({ status: "succeeded", calls: [] });
    expect(await estate.ids()).toEqual(ids);
  });

  test("after any series of moves and replacements", async () => {
    const step = fc.record({ from: fc.nat(2), to: fc.nat(4), by: fc.constantFrom("block", "edit", "replace") });
    const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 5 }), async (steps) => {
      const labels = ["l0", "l1", "l2"];
      const files = () => labels.map((label, index) => item(`n${index}`, "", label)).join("");
      const { estate, run } = await started(files());
      for (const { from, to, by } of steps.filter(({ to }) => !labels.includes(`l${to}`))) {
        if (labels.includes(`l${to}`)) continue;
        const [source, destination] = [`box_item.${labels[from]}`, `box_item.l${to}`];
        labels[from] = `l${to}`;
        if (by === "edit") await stateMove(estate, source, destination);
        else
          await estate.apply(files() + moved(source, destination), { replace: by === "replace" ? [destination] : [] });
      }
      expect(await estate.rollback({ run })).toMatchObject({ status: "succeeded", calls: [] });
      for (const [key, id] of Object.entries(await estate.ids())) expect(id).toContain(`n${key.at(-1)}-`);
    });
    await fc.assert(property, { seed: 14, numRuns: 8 });
  });
});

describe("an object that cairn did not create", () => {
  test.each(["block", "command"])("is forgotten, and not deleted, after an import %s", async (way) => {
    const { estate, run } = await started(valued("1"));
    if (way === "block") await estate.apply(valued("1") + imported("old"));
    else {
      estate.write(valued("1") + item("old"));
      await estate.project.import("box_item.old", "old-0");
    }
    const result = await estate.rollback({ run });
    expect(result).toMatchObject({ status: "succeeded", calls: [] });
    expect(result.said).toMatch(/forgotten, and not deleted\n.*\n {2}box_item.old/);
    expect(Object.keys(await estate.ids())).toEqual(["box_item.z"]);
  });

  test("is forgotten also under a key of a block that stays, and its replacement is deleted", async () => {
    const { estate, run } = await started(item("old", "count = 0"));
    estate.write(item("old", "count = 2"));
    estate.cloud.set("old-00", { ...estate.cloud.get("old-0"), id: "old-00" });
    await estate.project.import("box_item.old[0]", "old-0");
    await estate.project.import("box_item.old[1]", "old-00");
    await estate.apply({}, { replace: ["box_item.old[1]"] });
    expect(await estate.rollback({ run })).toMatchObject({ status: "succeeded", calls: ["delete old"] });
    expect([[...estate.cloud.keys()], await estate.ids()]).toEqual([["old-0"], {}]);
  });

  test("is named before it is deleted, where another tool added it", async () => {
    const { estate } = await started(valued("1"));
    const attributes = { id: "old-0", name: "old", value: null };
    estate.rewriteState((all) => all.push({ ...all[0], name: "old", instances: [{ schema_version: 0, attributes }] }));
    expect((await estate.rollback()).said).toMatch(/another tool added are destroyed\n.*\n {2}box_item.old/);
  });
});

test("a create is called a duplicate where its object was forgotten, and -exclude avoids it", async () => {
  const { estate, run } = await started(item("a") + item("b") + item("c") + valued("1"));
  await stateRemove(estate, "box_item.b");
  await estate.apply(forgotten("a") + valued("2"));
  const warnings = [];
  await estate.rollback({ run, approve: async (_, __, ___, found) => !warnings.push(...found) });
  expect(warnings.find(({ summary }) => summary.includes("duplicates")).detail).toMatch(
    /:\n {2}box_item.a\n {2}box_item.b$/,
  );
  const excludes = ["box_item.a", "box_item.b"];
  expect(await estate.rollback({ run, excludes })).toMatchObject({ calls: ["create c", "update z"] });
});

test("a recorded import block takes a forgotten object back, and gives way to a create for a deleted one", async () => {
  const { estate, run } = await started(imported("old"));
  await estate.apply(forgotten("old"));
  expect(await estate.rollback({ run })).toMatchObject({ status: "succeeded", calls: [] });
  await estate.apply(valued("1"));
  expect(await estate.rollback({ run })).toMatchObject({ status: "succeeded", calls: ["create old", "delete z"] });
});

describe("guards hold:", () => {
  const refused = { status: "failed", calls: [], said: expect.stringContaining("prevent_destroy") };

  test("the recorded prevent_destroy", async () => {
    const { estate } = await started(item("a", PROTECTED));
    await estate.apply(item("other", "", "a"));
    expect(await estate.rollback()).toMatchObject(refused);
  });

  test("today's prevent_destroy, applied or not, and also where today's files do not load", async () => {
    const { estate } = await started(valued("1"));
    await estate.apply(valued("2") + item("db", PROTECTED));
    expect(await estate.rollback()).toMatchObject(refused);
    estate.write("resource {");
    expect(await estate.rollback()).toMatchObject(refused);
    estate.write(item("db", PROTECTED, "renamed") + moved("box_item.db", "box_item.renamed"));
    expect(await estate.rollback()).toMatchObject(refused);
    expect(await estate.rollback({ excludes: ["box_item.db"] })).toMatchObject({ calls: ["update z"] });
  });

  test("today's prevent_destroy on an object that has moved, and would be replaced", async () => {
    const { estate } = await started(item("a"));
    await estate.apply(item("b") + moved("box_item.a", "box_item.b"));
    estate.write(item("b", PROTECTED));
    expect(await estate.rollback()).toMatchObject(refused);
  });

  test("a recorded condition", async () => {
    const check = 'lifecycle {\n precondition {\n condition = box_item.z.id == "z-1"\n error_message = "No."\n }\n }';
    const { estate } = await started(valued("1") + item("a", check));
    await estate.apply(valued("2"), { replace: ["box_item.z"] });
    expect(await estate.rollback()).toMatchObject({
      status: "failed",
      calls: [],
      said: expect.stringContaining("No."),
    });
  });

  test("a doubt, which waits, and whose object is deleted once it is adopted", async () => {
    const { estate } = await started(valued("1"));
    await estate.fail("create b lost", valued("2") + item("b"), "in_doubt");
    expect(await estate.rollback()).toMatchObject({ status: "in_doubt", calls: ["update z"] });
    await estate.project.resolve("box_item.b", { adopt: "b-2" });
    expect(await estate.rollback()).toMatchObject({ status: "succeeded", calls: ["delete b"] });
  });
});

test("a rollback of several rounds moves once, and resumes although the folder differs", async () => {
  const second = item("b", "for_each = toset([box_item.a.id])");
  const { estate } = await started(item("a") + second + item("c") + item("d"));
  await stateMove(estate, "box_item.c", "box_item.e");
  await stateMove(estate, "box_item.d", "box_item.c");
  await estate.apply(item("c", "", "e") + item("d", "", "c"));
  estate.fault = "create a";
  expect(await estate.rollback()).toMatchObject({ status: "failed", calls: [] });
  estate.fault = undefined;
  const resumed = await estate.project.resume();
  expect([resumed.status, estate.calls]).toEqual(["succeeded", ["create a", "create b"]]);
  expect(said(resumed)).toMatch(/still asks for the newer configuration\n.*\n {2}main.tf differs/);
});

describe("objects of a provider configuration that the recorded one lacks", () => {
  const west = (region: string) =>
    `provider "box" {\n  alias = "west"\n  region = ${region}\n}\n${item("w", "provider = box.west")}`;
  const fed = `variable "where" {}\nlocals { region = var.where }\n${west("local.region")}`;

  test("are deleted through today's block, or the last applied one", async () => {
    const { estate, run } = await started(valued("1"));
    await estate.apply({ "west.tf": fed, "terraform.tfvars": 'where = "west"' });
    const result = await estate.rollback();
    expect(result).toMatchObject({ calls: ["delete w"], said: expect.stringContaining("are borrowed") });
    await estate.apply();
    estate.write({ "west.tf": undefined });
    expect(await estate.rollback({ run })).toMatchObject({ status: "succeeded", calls: ["delete w"] });
  });

  test("are not sought with a default that the last apply did not use", async () => {
    const { estate } = await started(valued("1"));
    await estate.apply({ "west.tf": fed.replace("{}", '{ default = "east" }') }, flag("where=west"));
    expect((await estate.rollback()).said).toContain("does not hold var.where");
    expect(await estate.rollback(flag("where=west"))).toMatchObject({ calls: ["delete w"] });
  });

  test("are not sought with no settings, where it lacks the whole provider", async () => {
    const estate = new Estate();
    const head = estate.folder.read("versions.tf");
    await estate.apply({ "versions.tf": "", "main.tf": 'resource "terraform_data" "a" {}' });
    await estate.apply({ "versions.tf": head, "box.tf": `provider "box" { region = "west" }\n${item("w")}` });
    expect(await estate.rollback()).toMatchObject({ status: "succeeded", calls: ["delete w"] });
  });

  test("stop the rollback where the block needs an object, or a value that differs", async () => {
    const { estate, run } = await started(`variable "where" { default = "east" }\n${valued("1")}`);
    await estate.apply({ "west.tf": west("box_item.z.value") });
    expect((await estate.rollback()).said).toMatch(/lacks provider.*west, which made box_item.w, and box_item.z/);
    expect(await estate.rollback({ excludes: ["box_item.w"] })).toMatchObject({ status: "succeeded" });
    estate.write({ "west.tf": west("var.where"), "terraform.tfvars": 'where = "1"' });
    expect((await estate.rollback({ run })).said).toContain("It reads var.where");
  });
});

test.each([{}, { minimalRefresh: true }])(
  "objects that the recorded provider settings miss are named: %j",
  async (options) => {
    const inRegion = (region: string) => `provider "box" { region = "${region}" }\n${item("a")}`;
    const { estate } = await started(inRegion("east"));
    await estate.apply(inRegion("west"));
    expect((await estate.rollback(options)).said).toMatch(
      /not found with the recorded provider settings\n.*\n {2}box_item.a/,
    );
  },
);
