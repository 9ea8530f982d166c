import { describe, expect, test } from "vitest";
import type { RunUpdate } from "../../src/ui/protocol/run-update.js";
import { withFailingToken } from "../engine/failing-token.js";
import { Folder } from "../support/cli.js";
import { HOSTILE_KEYS, hostile, SECRET, serve, shop } from "./served.js";

async function latestRun({ ask }: Awaited<ReturnType<typeof serve>>) {
  const [{ id: run, lastSeq: seq, status }] = (await ask("runs")).runs;
  const update: Required<RunUpdate> = await ask("run", { run, after: 0 });
  const names = update.shape.nodes.map(({ name }) => name);
  const states = Object.fromEntries(update.steps.map(({ node, state }) => [names[node], state]));
  const detail = (node: string, at = seq) => ask("node", { run, node, seq: at });
  return { ...update, run, seq, status, names, states, detail };
}

describe("the queries", () => {
  test("give the error of an ephemeral resource that failed while it was open", async () => {
    const folder = await withFailingToken("It is not empty.");
    await folder.run("plan");
    const { detail } = await latestRun(await serve(folder));
    expect((await detail("ephemeral.sim_token.key")).errors).toMatchObject([{ detail: "It is not empty." }]);
  });

  test("tell the look that has settled a doubt", async () => {
    const folder = await new Folder({ "main.tf": 'resource "sim_named" "db" { name = "db" }' }).initialise();
    await folder.crashAt("create db", "after", "apply -auto-approve");
    await folder.succeed("resume -auto-approve");
    const { detail, states } = await latestRun(await serve(folder));
    expect(states["sim_named.db"]).toBe("applied");
    expect((await detail("sim_named.db")).transitions.flatMap(({ remark }) => remark ?? [])).toEqual([
      "looked by its identity: a new object is tied to the create by its unique name",
      "taken on the look's evidence",
    ]);
  });

  test("keep the instances of a module apart in what a failure skipped", async () => {
    const folder = await new Folder({
      "main.tf": `module "region" {
          source   = "./region"
          for_each = toset(["a", "b", "c"])
          name     = each.key
        }`,
      "region/main.tf": `variable "name" {}
        resource "sim_thing" "net" { name = "\${var.name}net" }
        resource "sim_thing" "db" { name = "db-\${sim_thing.net.id}" }`,
    }).initialise();
    folder.cloud.faults = { "create anet": "error", "create bnet": "error" };
    await folder.run("apply -auto-approve");
    const { detail, states } = await latestRun(await serve(folder));
    expect(states['module.region["c"].sim_thing.db']).toBe("applied");
    for (const region of ['module.region["a"]', 'module.region["b"]']) {
      const { skipped } = (await detail(`${region}.sim_thing.net`)).waits;
      expect(skipped.filter((node) => !node.endsWith("(expand)"))).toEqual([`${region}.sim_thing.db`]);
    }
  });

  test("tell a run, and each node as of any moment", async () => {
    const served = await serve(await shop());
    const { run, seq, states, steps, phases, detail } = await latestRun(served);
    expect(phases.map(({ name }) => name)).toEqual(["plan", "apply"]);
    expect(states).toMatchObject({
      "sim_thing.cdn": "failed",
      "sim_thing.dns": "skipped",
      "sim_thing.bucket": "unchanged",
    });

    const database = await detail("sim_thing.database");
    expect(database.transitions.map(({ to }) => to)).toEqual(["planning", "planned", "applying", "applied"]);
    expect(database.changes).toContainEqual({
      path: "zone",
      before: '"eu-1a-private"',
      after: '"eu-1b-private"',
      forcesReplacement: true,
    });
    expect(JSON.stringify(database.why)).toContain("var.zone");
    expect(database.stored).toContainEqual({ path: "id", text: '"database-2"' });
    const early = await detail("sim_thing.database", database.transitions[0].seq);
    expect(early).toMatchObject({
      changes: [],
      why: [],
      stored: expect.arrayContaining([{ path: "id", text: '"database-1"' }]),
    });

    const idAt = async (at: number) =>
      (await detail("sim_thing.database", at)).changes.find(({ path }) => path === "id");
    expect(await idAt(database.transitions[2].seq)).toMatchObject({
      before: '"database-1"',
      after: "(known after apply)",
    });
    expect(await idAt(seq)).toMatchObject({ before: '"database-1"', after: '"database-2"' });
    expect(await detail("sim_thing.bucket")).toMatchObject({
      why: [],
      earlier: [{ text: expect.stringContaining("created") }],
    });

    const cdn = await detail("sim_thing.cdn");
    expect(cdn.errors).toMatchObject([{ summary: "injected failure: update cdn", place: "main.tf:42" }]);
    expect((await detail("sim_thing.cdn", cdn.transitions[1].seq)).errors).toEqual([]);
    expect(JSON.stringify((await detail("sim_thing.dns")).why)).toContain("sim_thing.cdn");

    const entry = (summary: string, action?: string) => ({ address: "sim_thing.database", summary, action });
    expect(await served.ask("state", { run, seq })).toContainEqual(entry('id = "database-2"', "update"));
    expect(await served.ask("state", { run, seq: steps[0].seq })).toContainEqual(entry('id = "database-1"'));

    const rest = await served.ask("run", { run, after: steps.at(-3)?.seq ?? 0 });
    expect(rest.steps).toEqual(steps.slice(-2));
    expect(rest.shape).toBeUndefined();
  });

  test("mask sensitive values unless -show-sensitive is given", async () => {
    const folder = await shop();
    await folder.run(`apply -auto-approve -var=zone=eu-1b -var=password=new-${SECRET}`);
    const everything = async (flags: string) => {
      const served = await serve(folder, flags);
      const { run, seq, names, detail, shape, steps } = await latestRun(served);
      const details = await Promise.all(names.map((name) => detail(name)));
      return JSON.stringify([await served.ask("runs"), shape, steps, details, await served.ask("state", { run, seq })]);
    };
    const masked = await everything("");
    expect(masked).not.toContain(SECRET);
    const diff = (before: string, after: string) => JSON.stringify({ path: "secret", before, after }).slice(0, -1);
    expect(masked).toContain(diff("(sensitive value)", "(sensitive value)"));
    expect(await everything("-show-sensitive")).toContain(diff(`"${SECRET}"`, `"new-${SECRET}"`));
  });

  test("file instances with any key under their block", async () => {
    const { shape, names, detail } = await latestRun(await serve(await hostile()));
    const items = shape.nodes.filter(({ block }) => shape.blocks[block].name === "terraform_data.item");
    expect(items.map(({ title }) => JSON.parse(title)[0]).sort()).toEqual(HOSTILE_KEYS.toSorted());
    for (const { name } of items) expect((await detail(name)).transitions).toHaveLength(4);
    expect(names).toContain("terraform_data.__proto__");
  });

  test("tell the rounds of a deferred apply, and what an edit of the state did", async () => {
    const folder = new Folder({
      "main.tf": `resource "terraform_data" "a" { input = ["east"] }
        resource "terraform_data" "b" { for_each = toset(terraform_data.a.output) }`,
    });
    await folder.succeed("apply -auto-approve");
    const served = await serve(folder);
    const { phases, states, detail } = await latestRun(served);
    expect(phases.map(({ name }) => name)).toEqual(["plan", "apply", "plan 2", "apply 2"]);
    expect(states).toMatchObject({ "terraform_data.b[*]": "expanded", 'terraform_data.b["east"]': "applied" });
    const deferral = (await detail("terraform_data.b[*]")).transitions.find(({ to }) => to === "deferred");
    expect(JSON.stringify((await detail("terraform_data.b[*]", deferral.seq)).why)).toContain("terraform_data.a");

    const { revision } = await served.ask("runs");
    expect(await served.ask("runs", { known: revision })).toBeNull();
    await folder.succeed("state rm terraform_data.b");
    expect((await served.ask("runs", { known: revision })).runs).toHaveLength(2);
    expect(await latestRun(served)).toMatchObject({
      names: ['terraform_data.b["east"]'],
      summary: expect.stringContaining("1"),
    });
  });

  test("follow a run in another process until it is killed, and then its resume", async () => {
    const folder = await new Folder({
      "main.tf": `resource "sim_named" "a" { name = "a" }
        resource "sim_named" "b" { name = "b-\${sim_named.a.id}" }
        resource "sim_named" "c" { name = "c-\${sim_named.b.id}" }`,
    }).initialise();
    const served = await serve(folder);
    const held = await folder.holdAt("create b-a", "before", "apply -auto-approve");
    const live = await latestRun(served);
    expect(live).toMatchObject({ status: "running", states: { "sim_named.a": "applied", "sim_named.b": "applying" } });
    folder.powerOff(held.child);
    await held.result;
    held.release();
    expect((await latestRun(served)).status).toBe("interrupted");

    await folder.succeed("resume -auto-approve");
    const { criticalPath, names, shape, detail } = await latestRun(served);
    expect(shape.nodes.filter(({ name }) => name.startsWith("sim_named.b"))).toMatchObject([
      { initial: "inDoubt", action: "create" },
    ]);
    expect(criticalPath.map((node) => names[node])).toContain("sim_named.b");
    expect((await detail("sim_named.c")).changes).toContainEqual(expect.objectContaining({ after: '"c-b-a"' }));
  });
});
