import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { jsonLines } from "../support/cli.js";
import { ActionFolder, action, thing, trigger, variable } from "./folder.js";

test.each(["5", "6"])("-invoke runs one action and changes nothing else, in protocol %s", async (protocol) => {
  const folder = await ActionFolder.with(action("a", "each.key", 'for_each = toset(["x", "y"])') + thing("web"));
  folder.env.ACT_PROTOCOL = protocol;
  const planned = await folder.run('plan -detailed-exitcode -out=saved -invoke=action.act_run.a["x"]');
  expect(planned.status).toBe(2);
  expect(planned.stdout).toContain("Plan: 0 to add, 0 to change, 0 to destroy. Actions: 1 to invoke.");
  expect(folder.read("saved")).toMatch(/^cairn-plan 3 /);
  const messages = jsonLines(await folder.succeed("apply -json saved"));
  expect(messages.filter(({ type }) => type.includes("action")).map(({ type }) => type)).toEqual([
    "action_start",
    "action_progress",
    "action_complete",
  ]);
  expect(messages.find(({ type }) => type === "change_summary").changes.action_invocation).toBe(1);
  expect(folder.deeds()).toEqual(["run a x"]);
  expect((await folder.applied("-invoke=action.act_run.a")).sort()).toEqual(["run a x", "run a y"]);
});

test("-invoke runs an action that uses caller for each of its callers, or for those that -target names", async () => {
  const folder = await ActionFolder.with(
    action("a", "caller.name") + thing("web", 'count = 2\nname = "web${count.index}"', trigger("after_update", "a")),
  );
  expect((await folder.run("plan -invoke=action.act_run.a")).stderr).toContain("The action has no caller");
  await folder.applied();
  expect((await folder.applied("-invoke=action.act_run.a")).sort()).toEqual(["run a web0", "run a web1"]);
  expect(await folder.applied("-invoke=action.act_run.a -target=sim_thing.web[1]")).toEqual(["run a web1"]);
  for (const flags of [
    "-invoke=action.act_run.b",
    "-invoke=sim_thing.web",
    "-target=action.act_run.a",
    "-invoke=action.act_run.a -destroy",
  ])
    expect((await folder.run(`plan ${flags}`)).status, flags).toBe(1);
});

test("secrets reach the provider, and no view or file that must not hold them", async () => {
  const secretAction = 'action "act_run" "a" {\nconfig {\nname = "a"\ntext = var.text\npassword = var.password\n}\n}\n';
  const folder = await ActionFolder.with(
    `${secretAction}variable "text" {\nsensitive = true\n}\nvariable "password" {\nephemeral = true\n}\n` +
      thing("web", "", trigger("after_create, before_destroy", "a")),
  );
  Object.assign(folder.env, { TF_VAR_text: "sensitive-words", TF_VAR_password: "ephemeral-words" });
  const shown: string[] = [];
  for (const command of [
    "plan -out=saved",
    "show saved",
    "show -markdown saved",
    "apply saved",
    "destroy -auto-approve",
    "log",
    "changes",
  ])
    shown.push(await folder.succeed(command));
  expect(folder.deeds().filter((it) => it.startsWith("run"))).toEqual(
    Array(2).fill("run a sensitive-words ephemeral-words"),
  );
  expect(shown.join()).toContain("about to run a (sensitive");
  expect(shown.join()).not.toMatch(/(sensitive|ephemeral)-words/);
  const holding = (text: string) => folder.files().filter((name) => readFileSync(folder.path(name)).includes(text));
  expect([holding("ephemeral-words"), holding("sensitive-words")]).toEqual([[], ["saved"]]);
});

test("a secret that a saved plan has read is masked where an action prints only that part of an argument", async () => {
  const folder = await ActionFolder.with(
    action("split", '"key=${sim_thing.vault.secret}"') +
      thing("vault", 'secret = file("key.txt")') +
      thing("web", "", trigger("after_create", "split")),
    { "key.txt": "words-of-a-key" },
  );
  await folder.succeed("apply -auto-approve -target=sim_thing.vault");
  await folder.succeed("state rm sim_thing.vault");
  folder.write("import.tf", 'import {\nto = sim_thing.vault\nid = "vault-1"\n}');
  await folder.succeed("plan -out=saved");
  const shown = await folder.succeed("apply saved");
  expect(shown).toContain("the value is (sensitive value)");
  expect(shown).not.toContain("words-of-a-key");
});

test("a plan's JSON, its comment and the audit tell of actions", async () => {
  const folder = await ActionFolder.with(
    variable("value", '"one"') +
      action("a", "caller.id") +
      thing("web", "value = var.value", trigger("after_create", "a")),
  );
  expect(await folder.succeed("plan -out=saved")).toMatch(/^ +text += \(known after apply\)$/m);
  const { action_invocations, configuration } = JSON.parse(await folder.succeed("show -json saved"));
  expect(action_invocations).toEqual([
    {
      address: "action.act_run.a",
      type: "act_run",
      name: "a",
      config_values: { name: "a", password: null },
      config_sensitive: {},
      config_unknown: { text: true },
      provider_name: "registry.terraform.io/hashicorp/act",
      lifecycle_action_trigger: {
        triggering_resource_address: "sim_thing.web",
        action_trigger_event: "AfterCreate",
        action_trigger_block_index: 0,
        actions_list_index: 0,
      },
    },
  ]);
  expect(configuration.root_module.actions).toEqual([
    { address: "action.act_run.a", type: "act_run", name: "a", provider_config_key: "act" },
  ]);
  const node = "action.act_run.a (after_create of sim_thing.web)";
  expect(await folder.succeed("show -markdown saved")).toContain(node);
  await folder.succeed("apply saved");
  expect(await folder.succeed("log -address=action.act_run.a")).toMatch(
    /invoking → invoked +action.act_run.a \(after_create/,
  );
  expect(await folder.succeed("changes")).toMatch(/action.act_run.a invoked.*after_create of sim_thing.web.*"web-1"/s);
  expect(await folder.succeed("show last")).toContain(node);
  expect((await folder.run("drift")).status).toBe(0);
  expect(await folder.succeed("graph")).not.toContain("action.");
  expect(await folder.succeed("why action.act_run.a")).toMatch(/was invoked.*sim_thing.web names it for after_create/s);
});

test("a rollback passes over an -invoke, and runs the actions that its own changes trigger", async () => {
  const main = (value: string): string =>
    action("a", `"${value}"`) + thing("web", `value = "${value}"`, trigger("after_update", "a"));
  const folder = await ActionFolder.with(main("one"));
  await folder.applied();
  folder.write("main.tf", main("two"));
  await folder.applied();
  folder.cloud.faults = { "run a": "crash" };
  expect((await folder.run("apply -auto-approve -invoke=action.act_run.a")).status).toBe(3);
  folder.cloud.faults = {};
  folder.deeds();
  await folder.succeed("resolve -ran action.act_run.a");
  await folder.succeed("rollback -auto-approve");
  expect(folder.deeds()).toEqual(["update web", "run a one"]);
});

test("the debugger pauses before an action, and shows the arguments that are known by then", async () => {
  const folder = await ActionFolder.with(action("a", "caller.id") + thing("web", "", trigger("after_create", "a")));
  const input = "break action.act_run.a\ncontinue\ndiff\nquit\n";
  const { stdout } = await folder.run("debug apply -auto-approve", { input });
  expect(stdout).toMatch(/before invoking action.act_run.a .*text += "web-1"/s);
  expect(folder.deeds()).toEqual(["create web"]);
  await folder.succeed("resume -auto-approve");
  expect(folder.deeds()).toEqual(["run a web-1"]);
});

test("an override file merges the arguments of an action, and replaces the triggers of a resource", async () => {
  const folder = await ActionFolder.with(action("a") + action("b") + thing("web", "", trigger("after_create", "b")), {
    "override.tf": `action "act_run" "a" {\nconfig {\ntext = "over"\n}\n}\n${thing("web", "", trigger("before_create", "a"))}`,
  });
  expect(await folder.applied()).toEqual(["run a over", "create web"]);
});

test("an action of a mock provider is never run", async () => {
  const folder = await ActionFolder.with(action("a") + thing("web", "", trigger("after_create, before_destroy", "a")), {
    "main.tftest.hcl": 'mock_provider "act" {}\nrun "it" {}\n',
  });
  await folder.succeed("test");
  expect(folder.deeds()).toEqual(["create web", "delete web"]);
});
