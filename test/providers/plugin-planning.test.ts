// What versions 5.11 and 6.11 of the protocol add to planning.
import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { PLATFORM } from "../../src/install/providers/layout.js";
import { Folder } from "../support/cli.js";
import { installPlugin } from "./plugins.js";

async function usingMock(body: string): Promise<Folder> {
  const { executable, environment } = installPlugin("mock", "computes").options;
  const folder = new Folder({ "main.tf": `resource "mock_thing" "a" {\n${body}\n}` });
  Object.assign(folder.env, environment);
  const mirror = `plugins/registry.terraform.io/hashicorp/mock/1.0.0/${PLATFORM}`;
  cpSync(executable, folder.path(`${mirror}/terraform-provider-mock`));
  await folder.succeed("init -plugin-dir=plugins");
  return folder;
}

const attributesIn = (folder: Folder) =>
  JSON.parse(folder.read("terraform.tfstate")).resources[0].instances[0].attributes;

test("a saved plan keeps its private data, from which the provider plans the same random value again", async () => {
  const folder = await usingMock("");
  await folder.succeed("plan -out=tfplan");
  const { token } = JSON.parse(await folder.succeed("show -json tfplan")).resource_changes[0].change.after;
  await folder.succeed("apply tfplan");
  expect(attributesIn(folder).token).toBe(token);
});

test("the provider fills a computed block that is not configured, and a configured one overrules it", async () => {
  const folder = await usingMock("");
  expect(await folder.succeed("apply -auto-approve")).toContain("+ part (known after apply)");
  expect(attributesIn(folder).part).toEqual([{ size: "default" }]);
  await folder.succeed("plan -detailed-exitcode");
  folder.write("main.tf", 'resource "mock_thing" "a" {\npart { size = "own" }\n}');
  await folder.succeed("apply -auto-approve");
  expect(attributesIn(folder).part).toEqual([{ size: "own" }]);
});
