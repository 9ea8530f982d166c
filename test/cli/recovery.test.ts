import { describe, expect, it } from "vitest";
import { Folder } from "../support/cli.js";

const CHAIN = `
resource "sim_thing" "db" {
  name   = "db"
  secret = "swordfish"
}
resource "sim_thing" "app" {
  name = "app"
  uses = [sim_thing.db.id]
}
`;

const prepared = () => new Folder({ "main.tf": CHAIN }).initialise();

describe("after a crash", () => {
  it("says what is known and what to type, until the object is adopted", async () => {
    const folder = await prepared();
    await folder.crashAt("create db", "after", "apply -auto-approve");
    const status = await folder.succeed("status");
    expect(status).toMatch(/sim_thing\.db is in doubt[\s\S]*name = "db"[\s\S]*cairn resolve -adopt=ID sim_thing\.db/);
    expect(status).not.toContain("swordfish");
    expect(JSON.parse(await folder.succeed("status -json")).in_doubt).toEqual([
      { address: "sim_thing.db", action: "create", next: "try" },
    ]);
    expect(await folder.run("resume -auto-approve")).toMatchObject({
      status: 3,
      stdout: expect.stringContaining("cairn resolve"),
    });

    expect((await folder.run("resolve sim_thing.db")).stderr).toContain("Give one answer");
    expect(await folder.succeed("resolve -adopt=db-1 sim_thing.db")).toContain("cairn resume");
    expect(await folder.succeed("resume", { input: "yes\n" })).toMatch(/create +sim_thing\.app[\s\S]*Apply complete!/);
    expect(folder.objects().sort()).toEqual(["app-1", "db-1"]);
    expect(await folder.succeed("resume")).toContain("Nothing to resume");
  });

  it("carries a doubt along with state mv, and keeps its workspace from being deleted", async () => {
    const folder = await prepared();
    await folder.succeed("workspace new blue");
    await folder.crashAt("create db", "after", "apply -auto-approve");
    await folder.succeed("state mv sim_thing.db sim_thing.renamed");
    expect(JSON.parse(await folder.succeed("status -json")).in_doubt).toMatchObject([{ address: "sim_thing.renamed" }]);
    await folder.succeed("workspace select default");
    expect((await folder.run("workspace delete blue")).stderr).toContain("sim_thing.renamed");
  });
});

describe("signals", () => {
  it.each(["SIGINT", "SIGTERM", "SIGHUP"])("%s lets the running call finish, and starts no other", async (signal) => {
    const folder = await prepared();
    const held = await folder.holdAt("create db", "before", "apply -auto-approve");
    held.child.kill(signal);
    await held.printed(/Interrupted/);
    held.release();
    expect(await held.result).toMatchObject({ status: 1, stdout: expect.stringContaining("cairn resume") });
    expect(await folder.succeed("state list")).toBe("sim_thing.db\n");
  });

  it("a second one gives up on the call", async () => {
    const folder = await prepared();
    const held = await folder.holdAt("create db", "after", "apply -auto-approve");
    held.child.kill("SIGINT");
    await held.printed(/Interrupted/);
    held.child.kill("SIGINT");
    const { status, stdout } = await held.result;
    expect(status).toBe(3);
    expect(stdout).toContain("Stopping the providers");
    expect(folder.providers()).toEqual([]);
  });
});
