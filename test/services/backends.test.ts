import { rmSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { jsonLines, ProcessFolder } from "../support/cli.js";
import { pgStore, type Store, s3Store } from "./backend-stores.js";
import { APPLY, cloneOf, holdTerraform, PATIENCE, terraform } from "./team.js";

const localStore = async (): Promise<Store> => ({ block: "", environment: {}, names: async () => [] });

const REMOTE_STORES = [
  ["s3 with a lock file", () => s3Store("use_lockfile")],
  ["s3 with DynamoDB", () => s3Store("dynamodb_table")],
  ["pg", pgStore],
] as const;

describe.each(REMOTE_STORES)("%s", (_, newStore) => {
  test("a runner is killed and wiped, and a fresh clone resumes", async () => {
    const store = await newStore();
    const first = await cloneOf(store).initialise();
    await first.crashAt("create db", "after", `${APPLY} -var secret=hunter2`);
    rmSync(first.dir, { recursive: true });

    const second = await cloneOf(store, first).initialise();
    expect(JSON.parse(await second.succeed("status -json")).in_doubt).toMatchObject([{ address: "sim_thing.db" }]);
    expect((await second.run("resume -auto-approve -lock-timeout=30s")).status).toBe(3);
    await second.succeed("resolve -adopt=db-1 sim_thing.db");
    await second.succeed("resume -auto-approve");
    expect(second.objects()).toEqual(["app0-1", "db-1", "net-1"]);
    expect((await store.names()).filter((name) => name.includes("secret"))).toEqual([]);

    const third = await cloneOf(store, first).initialise();
    await third.succeed("plan -detailed-exitcode -var secret=hunter2");
    expect(jsonLines(await third.succeed("runs -json")).length).toBeGreaterThanOrEqual(5);
    await third.succeed("journal verify");
  });

  test("a runner that was presumed dead is fenced out, and its create is offered", async () => {
    const store = await newStore();
    const former = await cloneOf(store).initialise();
    const successor = await cloneOf(store, former).initialise();
    const held = await former.holdAt("create db", "after", APPLY);
    held.child.kill("SIGSTOP");
    expect((await successor.run("resume -auto-approve -lock-timeout=30s")).status).toBe(3);
    held.release();
    held.child.kill("SIGCONT");
    const { status, output } = await held.result;
    expect([status === 0, output]).toEqual([false, expect.stringMatching(/fenced out.*db-1/s)]);
    expect(former.objects()).toEqual(["db-1", "net-1"]);

    expect(JSON.parse(await successor.succeed("status -json")).in_doubt).toMatchObject([{ found_id: "db-1" }]);
    await successor.succeed("resolve -adopt=db-1 sim_thing.db");
    await successor.succeed("resume -auto-approve");
    await former.succeed(APPLY);
    await former.succeed("journal verify");
    expect(former.objects()).toEqual(["app0-1", "db-1", "net-1"]);
  });

  test("a local state moves in, and its workspaces and outputs are Terraform's too", async () => {
    const store = await newStore();
    const folder = cloneOf(store);
    const block = folder.read("backend.tf");
    folder.write("backend.tf", "");
    await (await folder.initialise()).succeed(APPLY);
    folder.write("backend.tf", block);
    await folder.succeed("init -force-copy");
    await terraform(folder, "plan -detailed-exitcode");
    await folder.succeed("workspace new blue");
    await folder.succeed(APPLY);
    await terraform(folder, "workspace new green");
    for (const listing of [await terraform(folder, "workspace list"), await folder.succeed("workspace list")]) {
      expect(listing.match(/(?<=^[ *] )\w+$/gm)).toEqual(["default", "blue", "green"]);
    }

    const [, type, settings] = /backend "(\w+)" (.*)/s.exec(store.block) ?? [];
    const reader = new ProcessFolder({
      "main.tf": `data "terraform_remote_state" "team" {\nbackend = "${type}"\nworkspace = "blue"\nconfig = ${settings}\n}
        output "db" { value = data.terraform_remote_state.team.outputs.db }`,
    });
    expect(await reader.succeed(APPLY, { environment: store.environment })).toContain('db = "db-2"');
    await folder.succeed("workspace delete -force blue");
    expect(await terraform(folder, "workspace list")).not.toContain("blue");
  });
});

describe.each([...REMOTE_STORES, ["local", localStore] as const])("%s, shared with Terraform", (name, newStore) => {
  test("the two take turns on one state, after either's init", async () => {
    const folder = cloneOf(await newStore());
    await terraform(folder, "init");
    await folder.succeed(APPLY);
    await terraform(folder, `${APPLY} -var size=2`);
    rmSync(folder.path(".terraform"), { recursive: true });
    await folder.initialise();
    await folder.succeed("plan -detailed-exitcode -var size=2");
    await folder.succeed(`${APPLY} -var size=3`);
    await terraform(folder, "plan -detailed-exitcode -var size=3");
    await terraform(folder, "destroy -auto-approve");
    expect([folder.objects(), await folder.succeed("state list")]).toEqual([[], ""]);
  });

  test("each respects the other's lock", async () => {
    const folder = await cloneOf(await newStore()).initialise();
    const finishTerraform = await holdTerraform(folder, "create db", APPLY);
    for (const words of [APPLY, "plan"]) expect((await folder.run(words)).stderr).toContain("The state is locked");
    await finishTerraform();

    const held = await folder.holdAt("create app1", "before", `${APPLY} -var size=2`);
    expect(await terraform(folder, APPLY, 1)).toContain("Error acquiring the state lock");
    expect((await folder.run(APPLY)).stderr).toContain("The state is locked");
    held.release();
    expect((await held.result).status).toBe(0);
    await terraform(folder, "plan -detailed-exitcode -var size=2");
  });

  test.runIf(name === "local")("a Terraform that waited for the lock never plans from the replaced file", async () => {
    const folder = await cloneOf(await newStore()).initialise();
    const held = await folder.holdAt("create db", "before", APPLY);
    let isWaiting = false;
    const waiting = folder.exec("terraform", [...APPLY.split(" "), "-lock-timeout=50s"], {
      onStart: (child) => child.stdout.on("data", (data) => (isWaiting ||= /Acquiring/.test(data))),
    });
    await vi.waitFor(() => expect(isWaiting).toBe(true), PATIENCE);
    held.release();
    await Promise.all([held.result, waiting]);
    expect(folder.objects()).toEqual(["app0-1", "db-1", "net-1"]);
  });
});

test.each(REMOTE_STORES)("%s: a lock is released by force under its id", async (_, newStore) => {
  const folder = await cloneOf(await newStore()).initialise();
  const finishTerraform = await holdTerraform(folder, "create db", APPLY);
  const [, id] = /force-unlock\s+([\w-]+)/.exec((await folder.run("plan")).stderr) ?? [];
  expect((await folder.run("force-unlock -force other")).stderr).toContain("another id");
  await folder.succeed(`force-unlock -force ${id}`);
  await folder.succeed("plan -lock-timeout=5s");
  // Terraform complains that its lock is gone.
  await finishTerraform().catch(() => undefined);
});

test("pg waits for the server's disk even where sessions are set not to", async () => {
  const store = await pgStore();
  const folder = await cloneOf(store).initialise();
  await folder.succeed(APPLY);
  await store.query("ALTER TABLE cairn_journal ADD CHECK (current_setting('synchronous_commit') <> 'off')");
  await folder.succeed(`${APPLY} -var size=2`, { environment: { PGOPTIONS: "-c synchronous_commit=off" } });
});

test("s3 finds a profile, assumes a role, and checks the account", async () => {
  const role = 'profile = "team"\nassume_role = { role_arn = "arn:aws:iam::111122223333:role/ci", duration = "15m" }';
  const folder = cloneOf(await s3Store("use_lockfile", role));
  folder.write("../home/.aws/credentials", "[team]\naws_access_key_id = a\naws_secret_access_key = b\n");
  const init = (account: string) =>
    folder.run(["init", `-plugin-dir=${folder.mirrors[0]}`, `-backend-config=allowed_account_ids=["${account}"]`]);
  expect((await init("123456789012")).stderr).toMatch(/account\s+111122223333/);
  expect(await init("111122223333")).toMatchObject({ status: 0, stderr: "" });
});
