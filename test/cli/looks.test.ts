import { describe, expect, it, vi } from "vitest";
import { Folder, jsonLines } from "../support/cli.js";
import { atTerminal } from "./terminal.js";

const chain = (type: string, delay = 0) => `
resource "${type}" "db" {
  name  = "db"
  value = "wanted"
}
resource "sim_thing" "app" {
  name = "app"
  uses = [${type}.db.id]
  delay_ms = ${delay}
}
`;
const RESUME = "resume -auto-approve -look-again=0s";

/** Diagnostics are wrapped, so their sentences are compared on one line. */
const flat = (text: string) => text.replace(/\s+/g, " ");
const doubtsIn = async (folder: Folder) => JSON.parse(await folder.succeed("status -json")).in_doubt;

async function killed(type: string, moment: "before" | "after", rules = "", flags = "") {
  const folder = await new Folder({ "main.tf": chain(type), "rules.cairn.hcl": rules }).initialise();
  await folder.crashAt("create db", moment, `apply -auto-approve ${flags}`);
  return folder;
}

/** Two objects fit the lost create, and no first look tells which is new. */
async function withTwins() {
  const rule =
    'lookup "sim_thing" {\n when = planned.name == "db"\n import_ids = ["db-1", "db-7"]\n id_form = "NAME-NUMBER"\n}';
  const folder = await killed("sim_thing", "after", rule, "-look=false");
  folder.cloud.put({ ...folder.cloud.get("db-1"), id: "db-7", value: "other" });
  return folder;
}

describe("a doubt that cairn settles", () => {
  it("is promised a look, and its object is taken and finished", async () => {
    const folder = await killed("sim_named", "after");
    folder.cloud.put({ ...folder.cloud.get("db"), value: "half" });
    const status = flat(await folder.succeed("status"));
    expect(status).toContain("looks for it by its identity");
    expect(status).not.toContain("resolve");
    expect(await doubtsIn(folder)).toEqual([
      { address: "sim_named.db", action: "create", next: "look", first_look: { way: "identity", seen: 0 } },
    ]);
    const plan = await folder.succeed("plan");
    expect(plan).toContain("an apply looks for its object first");
    expect(plan).not.toContain("resolve");

    expect(await folder.succeed(RESUME)).toMatch(
      /sim_named\.db: Found, tied to its create by its unique name, and taken \[id=db\]\nsim_named\.db: Modifying/,
    );
    const why = await folder.succeed("why sim_named.db");
    expect(why).toMatch(/was created[\s\S]*before the create: no other object was there[\s\S]*by its unique name/);
    expect(why).toMatch(/value is "half", and was planned as "wanted"[\s\S]*cairn took the object db[\s\S]*finish/);
    expect(why).not.toMatch(/adopted|answered/);
    expect(await folder.succeed("log -address=sim_named.db")).toMatch(
      /before the create[\s\S]*unique name[\s\S]*taken on the look's evidence[\s\S]*finishes a create/,
    );
    expect(await folder.succeed("debug -run=last", { input: "step\nwhere\n" })).toMatch(
      /Looks and recovery:\n.*unique name\n.*look's evidence\n.*finishes a create/,
    );
  });

  it("is created again after a wait, where nothing is found", async () => {
    const folder = await killed("sim_named", "before");
    // On a slow machine the time could be over before the look begins.
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now());
    const resumed = folder.succeed("resume -auto-approve -json -look-again=300ms");
    const messages = jsonLines(await resumed.finally(() => clock.mockRestore()));
    expect(messages.filter(({ type }) => type.startsWith("look_"))).toMatchObject([
      { type: "look_wait", wait: { addresses: ["sim_named.db"], reason: "late", seconds: 1 } },
      { type: "look_complete", hook: { resource: { addr: "sim_named.db" }, decision: "repeat", way: "identity" } },
    ]);
    expect(await folder.succeed("why sim_named.db")).toContain("cairn allowed another try on that evidence");
  });

  it("is repeated, where a rule says that this is safe", async () => {
    const folder = await killed("sim_thing", "before", 'lookup "sim_thing" {\n repeat = true\n}');
    const status = flat(await folder.succeed("status"));
    expect(status).toContain("a resume repeats it");
    expect(status).not.toContain("resolve");
    expect(await folder.succeed("plan")).not.toContain("holds back");
    await folder.succeed(RESUME);
    expect(await folder.succeed("why sim_thing.db")).toContain("cairn repeated the create");
  });

  it("has its half-made object replaced only once that is approved too", async () => {
    // The dependent is slow, so that the progress bar is drawn while it runs.
    const rules = 'lookup "sim_named" {\n replace = true\n}';
    const folder = await new Folder({ "main.tf": chain("sim_named", 400), "rules.cairn.hcl": rules }).initialise();
    await folder.crashAt("create db", "after", "apply -auto-approve");
    const refused = await folder.run("resume", { input: "yes\nno\n" });
    expect(refused.stdout).toMatch(/taken to be replaced[\s\S]*its create was cut off[\s\S]*want to replace it\?/);
    expect(refused.stdout).not.toContain("Plan:");
    expect(folder.cloud.calls()).not.toContain("delete db");
    expect(await folder.succeed("why sim_named.db")).toContain("its half-made object is to be replaced");

    const resumed = await atTerminal(folder, RESUME, []);
    expect(resumed).toMatchObject({ status: 0, output: expect.stringContaining("1/2 done") });
    expect(await folder.succeed("why sim_named.db")).toMatch(/was created[\s\S]*half-made object was deleted/);
  });
});

describe("a doubt that waits", () => {
  it("says why, with the look's error", async () => {
    const folder = await killed("sim_named", "after");
    folder.cloud.faults = { "import db": "error" };
    const { status, stdout } = await folder.run(RESUME);
    expect(status).toBe(3);
    expect(flat(stdout)).toContain("the look failed (injected failure: import db)");
    expect(stdout).toContain("providers/hashicorp/sim/latest/docs/resources/named");
  });

  it("shows its candidates, and -adopt-found takes only a sole one", async () => {
    const folder = await withTwins();
    const several = await folder.run("resolve -adopt-found -look-again=0s");
    expect(several.status).toBe(3);
    expect(several.stdout).toMatch(/1\. db-1 is as planned\n +2\. db-7 differs.*\n +value is "other"/);
    expect(several.stdout).toContain("An ID has the form NAME-NUMBER.");
    expect(await doubtsIn(folder)).toMatchObject([
      {
        next: "ask",
        last_look: { way: "import_ids", verdict: "no_first_look" },
        id_form: "NAME-NUMBER",
        candidates: [
          { id: "db-1", differences: [] },
          { id: "db-7", differences: [{ attribute: "value", planned: '"wanted"', found: '"other"' }] },
        ],
      },
    ]);
    expect(await folder.succeed("why sim_thing.db")).toMatch(/is in doubt[\s\S]*no look before[\s\S]*db-7 differs/);

    folder.cloud.delete("db-7");
    expect(await folder.succeed("resolve -adopt-found -look-again=0s")).toContain("Adopted the object db-1 as");
    expect(await folder.succeed("log -run=last")).toContain("adopted by a person");
  });

  it("is answered from a list at a terminal", async () => {
    const folder = await withTwins();
    expect((await atTerminal(folder, "resolve -look-again=0s", ["wait"])).status).toBe(3);
    const { status, output } = await atTerminal(folder, "resolve -look-again=0s sim_thing.db", ["3", "taint 2"]);
    expect(status).toBe(0);
    expect(output).toMatch(
      /2\. db-7[\s\S]*1 to 2:[\s\S]*none of the choices[\s\S]*db-7 as sim_thing\.db, to be replaced/,
    );
    await folder.succeed(RESUME);
    expect(folder.objects().sort()).toEqual(["app-1", "db-1", "db-2"]);
  });

  it("takes an object of another name only by force", async () => {
    const folder = await killed("sim_thing", "after");
    folder.cloud.put({ ...folder.cloud.get("db-1"), id: "payroll-1", name: "payroll" });
    expect(await folder.run("resolve -adopt=payroll-1 sim_thing.db")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("-force"),
    });
    expect(await folder.succeed("resolve -adopt=payroll-1 -force sim_thing.db")).toContain("Adopted the object");
  });

  it("is retried together with others", async () => {
    const folder = await new Folder({
      "main.tf": 'resource "sim_thing" "a" {\n count = 2\n name = "a"\n}',
    }).initialise();
    folder.cloud.faults = { "create a": "lost" };
    expect((await folder.run("apply -auto-approve")).status).toBe(3);
    expect(await folder.succeed("resolve -retry sim_thing.a[0] sim_thing.a[1]")).toMatch(
      /a\[0\] is no longer in doubt[\s\S]*a\[1\] is no longer in doubt/,
    );
    expect(await doubtsIn(folder)).toEqual([]);
  });
});

it.each([
  ["resolve -adopt=x -retry a.b", "-adopt and -retry cannot go together"],
  ["resolve -adopt-found -retry a.b", "-adopt-found and -retry cannot go together"],
  ["resolve -adopt-found -force", "-force needs -adopt=ID"],
  ["resolve -retry -taint a.b", "-taint needs -adopt=ID"],
  ["resolve -adopt=x a.b a.c", "-adopt takes one address"],
  ["resolve -adopt= a.b", "Missing value for -adopt"],
  ["resolve -retry", "-retry needs an address"],
  ["resolve", "Give one answer"],
  ["resolve -adopt-found", "No create is in doubt"],
  ["resume -look-again=soon", "Invalid value for -look-again"],
])("refuses %s", async (words, message) => {
  expect(await new Folder().run(words)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});

it("makes no look under -look=false, with a saved plan too", async () => {
  const folder = await new Folder({ "main.tf": chain("sim_named") }).initialise();
  await folder.succeed("plan -out=saved");
  expect(await folder.succeed("apply -look=false -look-again=1m saved")).not.toContain("Warning");
  expect(folder.cloud.calls()).toEqual(["create db", "create app-1"]);
});

it("masks in a recorded look what becomes secret later", async () => {
  const configuration = (sensitive: boolean) => `
    variable "name" {
      default   = "hushed-name"
      sensitive = ${sensitive}
    }
    variable "value" {
      default   = "hushed-plan"
      sensitive = ${sensitive}
    }
    resource "sim_named" "db" {
      name  = var.name
      value = var.value
    }`;
  const folder = await new Folder({ "main.tf": configuration(false) }).initialise();
  await folder.crashAt("create hushed-name", "after", "apply -auto-approve");
  folder.cloud.put({ ...folder.cloud.get("hushed-name"), value: "hushed-found" });
  folder.cloud.faults = { "import hushed-name": "error" };
  await folder.run(RESUME);
  folder.cloud.faults = {};
  await folder.succeed(RESUME);
  expect(await folder.succeed("log -json")).toMatch(/import hushed-name[\s\S]*hushed-plan.*hushed-found/);

  folder.write("main.tf", configuration(true));
  await folder.succeed("plan");
  for (const words of ["log", "log -json", "why sim_named.db"]) {
    const shown = await folder.succeed(words);
    expect(shown).toContain("import (sensitive value)");
    expect(shown).not.toContain("hushed");
  }
});
