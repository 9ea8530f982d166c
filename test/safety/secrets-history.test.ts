import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openProject } from "../../src/engine/project.js";
import { defineProvider } from "../../src/index.js";
import { Folder } from "../support/cli.js";
import { serve } from "../ui/served.js";
import { commandViews, debuggerView, leaksIn, pageViews, rowsOf, runsOf } from "./views.js";

const APPLY = "apply -auto-approve";
const withVariable = (sensitive: boolean, rest = 'resource "terraform_data" "db" {\n  input = var.pw\n}') =>
  `variable "pw" {\n  default = "hush-one"\n  sensitive = ${sensitive}\n}\n${rest}`;

describe("a masked state", () => {
  test("is JSON, and is taken neither by push nor as the state file", async () => {
    const folder = new Folder({ "main.tf": withVariable(true) });
    await folder.succeed(APPLY);
    const real = folder.read("terraform.tfstate");
    const pulled = await folder.run("state pull -at=last");
    expect(pulled.stderr).toBe("");
    const masked = JSON.parse(pulled.stdout);
    expect(masked).toMatchObject({ version: "4, masked", serial: JSON.parse(real).serial });
    // The second is as the first release printed it.
    for (const state of [masked, { ...masked, version: 4 }]) {
      folder.write("masked", JSON.stringify(state));
      expect(await folder.run("state push -force masked")).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("This state is masked"),
      });
      expect(folder.read("terraform.tfstate")).toBe(real);
      folder.write("terraform.tfstate", JSON.stringify(state));
      expect((await folder.run(APPLY)).stderr).toContain("This state is masked");
      folder.write("terraform.tfstate", real);
    }
  });

  test("with nothing to mask is a state, even where a value reads like the placeholder", async () => {
    const folder = new Folder({ "main.tf": 'resource "terraform_data" "a" {\n  input = "(sensitive value)"\n}' });
    await folder.succeed(APPLY);
    folder.write("pulled", await folder.succeed("state pull -at=last"));
    expect(JSON.parse(folder.read("pulled")).version).toBe(4);
    await folder.succeed("state push pulled");
  });
});

describe("the past", () => {
  test("is masked once a plan has seen the declaration, and the present is shown again once that is taken back", async () => {
    const folder = new Folder({ "main.tf": withVariable(false) });
    await folder.succeed(APPLY);
    const [first] = await runsOf(folder);
    const page = await serve(folder);
    const node = async () =>
      JSON.stringify(await page.ask("node", { run: first.id, seq: first.last_seq, node: "terraform_data.db" }));
    expect(await node()).toContain("hush-one");
    folder.write("main.tf", withVariable(true));
    await folder.succeed("plan");
    expect(await node()).not.toContain("hush");
    expect(await folder.succeed("state pull -at=last")).not.toContain("hush");

    await folder.succeed(APPLY);
    folder.write("main.tf", withVariable(false));
    await folder.succeed(APPLY);
    const runs = await runsOf(folder);
    const views = await commandViews(folder, [
      `state pull -at=${first.id}`,
      `state pull -at=${runs[2].id}`,
      `state diff ${runs[2].id}`,
    ]);
    expect(leaksIn(views, /hush/)).toEqual([]);
    expect(await folder.succeed("state pull -at=last")).toContain("hush-one");
  });

  test("stays masked when it is restored", async () => {
    const folder = new Folder({ "main.tf": withVariable(false) });
    await folder.succeed(`${APPLY} -var=pw=hush-given`);
    folder.write("main.tf", withVariable(true));
    await folder.succeed(`${APPLY} -var=pw=hush-given`);
    const [first] = await runsOf(folder);
    const views = await commandViews(folder, [
      `state restore -auto-approve -at=${first.id}`,
      "state pull -at=last",
      "state diff 0",
    ]);
    expect(leaksIn(views, /hush/)).toEqual([]);
    expect(views["state diff 0"]).toContain("terraform_data.db");
  });

  test("of an attribute follows its object through a state mv, whatever its value was", async () => {
    const block = (name: string, value: string) =>
      `resource "terraform_data" "${name}" {\n  input = { pin = ${value}, user = "visible" }\n}`;
    const folder = new Folder({ "main.tf": block("old", '"hush-one"') });
    await folder.succeed(APPLY);
    await folder.succeed("state mv terraform_data.old terraform_data.new");
    folder.write("main.tf", block("new", 'sensitive("hush-two")'));
    await folder.succeed(APPLY);
    const runs = await runsOf(folder);
    const views = {
      ...(await commandViews(folder, [
        `state pull -at=${runs[0].id}`,
        `state diff 0 ${runs[0].id}`,
        "why terraform_data.new",
      ])),
      debugger: await debuggerView(folder, runs[0].id, ["terraform_data.old"], 2),
    };
    expect(leaksIn(views, /hush/)).toEqual([]);
    expect(views.debugger).toContain('pin = "(sensitive value)", user = "visible"');
  });

  test("has no id or identity that was made from a secret, and keeps an id that was only stored as one", async () => {
    const rest = `resource "sim_named" "a" {\n  name = var.pw\n}\nresource "sim_thing" "net" {\n  name = "network"\n}\nresource "sim_thing" "copy" {\n  name = "copy"\n  secret = sim_thing.net.id\n}`;
    const folder = await new Folder({ "main.tf": withVariable(false, rest) }).initialise();
    await folder.succeed(APPLY);
    folder.write("main.tf", withVariable(true, rest));
    await folder.succeed(APPLY);
    const [first] = await runsOf(folder);
    const views = await commandViews(folder, [
      "log",
      "log -json",
      `replay -run=${first.id}`,
      `state pull -at=${first.id}`,
      "plan",
      "destroy -auto-approve",
    ]);
    expect(leaksIn(views, /hush/)).toEqual([]);
    expect(views.log).toContain("id network-1");
  });
});

describe("a sensitive output of a remote state", () => {
  const upstream = (secret: string) =>
    JSON.stringify({
      version: 4,
      outputs: { pw: { value: secret, type: "string", sensitive: true }, zone: { value: "visible", type: "string" } },
    });
  const READER = `data "terraform_remote_state" "up" {\n  backend = "local"\n  config = { path = "up.json" }\n}`;
  const USER = `resource "terraform_data" "db" {\n  input = { url = "db://\${data.terraform_remote_state.up.outputs.pw}", zone = data.terraform_remote_state.up.outputs.zone }\n}`;

  test("is masked in every view, with its copies, and the state has no mark that Terraform's lacks", async () => {
    const output = `output "plain" {\n  value = data.terraform_remote_state.up.outputs.pw\n}`;
    const folder = new Folder({ "main.tf": [READER, USER, output].join("\n"), "up.json": upstream("hush-one") });
    const unapplied = await commandViews(folder, ["plan -out=saved", "show saved", "why terraform_data.db"]);
    const planned = await pageViews(folder, await runsOf(folder), ["terraform_data.db"]);
    await folder.succeed("apply saved");
    folder.write("up.json", upstream("hush-two"));
    const rotation = await commandViews(folder, ["plan"]);
    const live = (await folder.run("debug plan", { input: "step\nstep\nprint data.terraform_remote_state.up\n" }))
      .output;
    await folder.succeed(APPLY);
    const applies = (await runsOf(folder)).filter(({ operation }) => operation === "apply");
    const addresses = ["terraform_data.db", "data.terraform_remote_state.up", "output.plain"];
    const views = {
      ...unapplied,
      ...planned,
      ...rotation,
      ...(await commandViews(folder, [
        `state diff ${applies[0].id}`,
        "state diff 0",
        "state pull -at=last",
        "why terraform_data.db",
        "why output.plain",
        "show",
      ])),
      ...(await pageViews(folder, applies, addresses)),
      live,
      debugger: await debuggerView(folder, applies[1].id, addresses.slice(0, 2), 2),
    };
    expect(leaksIn(views, /hush/)).toEqual([]);
    for (const name of ["plan -out=saved", "state diff 0", "live"]) expect(views[name], name).toContain("visible");
    const state = JSON.parse(folder.read("terraform.tfstate"));
    expect(state.resources.map(({ instances }) => instances[0].sensitive_attributes)).toEqual([[], []]);
    expect(state.outputs.plain).toEqual({ value: "hush-two", type: "string" });

    folder.write("main.tf", [READER, USER].join("\n"));
    await folder.succeed(APPLY);
    folder.write("main.tf", "");
    expect(await folder.succeed("plan")).not.toContain("hush");
  });

  test("is masked where another tool read it, which does not say that it is one", async () => {
    const folder = new Folder({ "main.tf": [READER, USER].join("\n"), "up.json": upstream("hush-one") });
    await folder.succeed(APPLY);
    const other = new Folder({
      "main.tf": folder.read("main.tf"),
      "terraform.tfstate": folder.read("terraform.tfstate"),
    });
    await other.succeed("taint terraform_data.db");
    expect(await other.succeed("state diff 0")).toMatch(/outputs += \(sensitive value\)/);
    expect(await other.succeed("state diff 0")).not.toContain("hush");
  });
});

describe("the id of an import", () => {
  const vault = defineProvider({
    resources: {
      vault_password: {
        attributes: { result: { type: "string", computed: true, sensitive: true } },
        create: () => ({ result: "drawn" }),
        read: () => ({}),
        delete: () => {},
        import: (id) => {
          if (id.includes("wrong")) throw new Error(`${JSON.stringify(id)} is too weak`);
          return { result: id };
        },
      },
    },
  });
  const VAULT = `terraform {\n  required_providers {\n    vault = { source = "example/vault" }\n  }\n}\nresource "vault_password" "a" {}`;

  test("that is a sensitive variable's value is not recorded as the object's id", async () => {
    const folder = await new Folder({
      "main.tf": withVariable(true, 'resource "sim_named" "a" {\n  name = var.pw\n}'),
    }).initialise();
    for (const command of [APPLY, "state rm sim_named.a", "import sim_named.a hush-one"]) await folder.succeed(command);
    expect(rowsOf(folder)).not.toContain("hush");
  });

  test("is in no recorded command, progress line or error", async () => {
    const folder = await new Folder({ "main.tf": 'resource "sim_thing" "a" {\n  name = "a"\n}' }).initialise();
    const views = await commandViews(folder, ["import sim_thing.a hush=one", "runs", "log -json", "why sim_thing.a"]);
    await folder.crashAt("create a", "after", APPLY);
    views.resolve = (await folder.run("resolve -adopt=hush=x sim_thing.a")).output;
    expect(leaksIn({ ...views, rows: rowsOf(folder) }, /hush/)).toEqual([]);
    expect(await folder.succeed("runs")).toMatch(
      /cairn import sim_thing.a \.\.\.\n.*cairn resolve -adopt=\.\.\. sim_thing.a/s,
    );
  });

  test("is not told where it was made from a secret, by a doubt or by an import block", async () => {
    const named = 'resource "sim_named" "a" {\n  name = var.pw\n}';
    const folder = await new Folder({ "main.tf": withVariable(true, named) }).initialise();
    await folder.crashAt("create hush-one", "after", `${APPLY} -look=false`);
    const views = await commandViews(folder, [
      APPLY,
      "status",
      "resolve -adopt=hush-one sim_named.a",
      "state rm sim_named.a",
    ]);
    expect(views.status).toContain("-adopt=identity");
    folder.write("import.tf", 'import {\n  to = sim_named.a\n  id = "hush-one"\n}');
    const plans = await commandViews(folder, ["plan", "plan -json"]);
    expect(plans.plan).toContain("imported from (sensitive value)");
    expect(leaksIn({ ...views, ...plans, rows: rowsOf(folder) }, /hush/)).toEqual([]);
  });

  test("is not needed to adopt what was found, and to resume", async () => {
    const rest = `resource "sim_named" "a" {\n  name = var.pw\n}\nresource "sim_thing" "b" {\n  name = "b"\n  uses = [sim_named.a.id]\n}`;
    const folder = await new Folder({ "main.tf": withVariable(true, rest) }).initialise();
    await folder.crashAt("create hush-one", "after", `${APPLY} -look=false`);
    const views = await commandViews(folder, ["resume -auto-approve", "status", "status -json", "plan"]);
    expect(views["status -json"]).toMatch(/"found_id": ?"identity"/);
    expect(views.status).toContain("-adopt=identity");
    expect(views.plan).toContain("object with its identity");
    for (const command of ["resolve -adopt=identity sim_named.a", "resume -auto-approve", "plan -detailed-exitcode"])
      views[`then ${command}`] = await folder.succeed(command);
    expect(folder.cloud.get("b-1").uses).toEqual(["hush-one"]);
    expect(leaksIn({ ...views, rows: rowsOf(folder) }, /hush/)).toEqual([]);
  });

  test("is masked in a row that has it in full", async () => {
    const folder = new Folder({ "main.tf": VAULT });
    for (const id of ["hush wrong.one", "hush two"]) {
      const command = `cairn import -lock=true vault_password.a ${id}`;
      await openProject({
        directory: folder.dir,
        environment: folder.env,
        command,
        providers: { "example/vault": vault },
      }).import("vault_password.a", id);
    }
    rmSync(folder.path("main.tf"));
    const views = {
      ...(await commandViews(folder, [
        "runs",
        "runs -json",
        "log",
        "log -json",
        "why vault_password.a",
        "why -json vault_password.a",
      ])),
      ...(await pageViews(folder, await runsOf(folder), ["vault_password.a"])),
    };
    expect(leaksIn(views, /hush/)).toEqual([]);
    expect(views.runs).toContain("cairn import -lock=true vault_password.a ...");
    expect(views["log -json"]).toContain("is too weak");
  });
});
