import { expect, test } from "vitest";
import type { Folder } from "../../support/cli.js";
import { APPLY, applied, PLAN, thing, watched } from "./estate.js";

const stateOf = (folder: Folder) => JSON.parse(folder.read("terraform.tfstate"));

const instancesOf = (state, name: string) => state.resources.find((it) => it.name === name).instances;

test("what is tainted, deposed, or stored by a provider that had fewer attributes is read", async () => {
  const names = ["deposed", "idle", "nested", "older", "tainted"];
  const folder = await applied(names.map((name) => thing(name, 'disk { label = "a" }')).join(""));
  const state = stateOf(folder);
  const [deposed, , nested, older, tainted] = names.map((name) => instancesOf(state, name));
  deposed.push({ ...deposed[0], deposed: "00000001", attributes: { ...deposed[0].attributes, id: "former-1" } });
  delete nested[0].attributes.disk[0].serial;
  delete older[0].attributes.region;
  tainted[0].status = "tainted";
  folder.write("terraform.tfstate", JSON.stringify({ ...state, serial: state.serial + 1 }));
  const { read, stdout } = await watched(folder, PLAN);
  expect(read).toEqual(["former", "nested", "older", "tainted"]);
  expect(stdout).toMatch(/2 objects were not read.*\n {2}sim_thing\.deposed\n {2}sim_thing\.idle\n/);
});

test("the apply of a saved plan reads nothing, and leaves an unread object as it was stored", async () => {
  const folder = await applied(thing("idle", 'secret = "s"', "rule { port = 1 }") + thing("app", "value = var.v"));
  const idle = () => JSON.stringify(instancesOf(stateOf(folder), "idle"));
  const before = idle();
  folder.cloud.delete("idle-1");
  await folder.succeed("plan -var=v=2 -out=saved", { environment: { TF_CLI_ARGS_plan: "-minimal-refresh" } });
  expect(await watched(folder, "apply saved")).toMatchObject({
    stdout: expect.stringContaining("1 object was not read"),
    calls: ["update app-1"],
  });
  await folder.succeed(`${APPLY} -minimal-refresh -var=v=3 -parallelism=auto`);
  expect(idle()).toBe(before);
});
