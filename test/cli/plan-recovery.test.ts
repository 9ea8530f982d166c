import { expect, it } from "vitest";
import { Folder, jsonLines } from "../support/cli.js";

const MAIN = `
resource "terraform_data" "harmless" {}
resource "sim_named" "named" {
  name = "named-\${terraform_data.harmless.id}"
}
resource "sim_thing" "guessed" {
  name = "guessed"
}
resource "sim_thing" "secret" {
  name = sensitive("hidden")
}
resource "sim_thing" "put" {
  name = "put"
}
resource "sim_thing" "offered" {
  name = "offered"
}
resource "sim_thing" "bare" {
  name = "listed"
}
resource "sim_thing" "tagged" {
  name = "listed"
  tags = { owner = terraform_data.harmless.id }
}
resource "sim_thing" "child" {
  name = "listed"
  uses = [sim_thing.put.id]
}
resource "sim_thing" "unnamed" {
  name = terraform_data.harmless.id
}
resource "sim_thing" "later" {
  count = length(sim_thing.put.items)
  name  = "later"
}
`;

const RULES = `
lookup "sim_thing" {
  when   = planned.name == "put" && planned.id == null
  repeat = true
}
lookup "sim_thing" {
  when       = planned.name == "offered"
  import_id  = planned.name
  offer_only = true
}
lookup "sim_thing" {
  when       = planned.name == "listed"
  import_ids = []
}
`;

const prepared = () => new Folder({ "main.tf": MAIN, "rules.cairn.hcl": RULES }).initialise();

async function outlooks(folder: Folder, flags = "") {
  const messages = jsonLines(await folder.succeed(`plan -recovery -json ${flags}`));
  const planned = messages.filter(({ type }) => type === "planned_recovery").map(({ recovery }) => recovery);
  return Object.fromEntries(planned.map((it) => [it.resource.resource_name, `${it.settled_by}: ${it.reason}`]));
}

it("tells who would settle each create, and why, without a look", async () => {
  const folder = await prepared();
  expect(await outlooks(folder)).toEqual({
    harmless: "cairn: harmless",
    named: "cairn: name",
    put: "cairn: repeatable",
    tagged: "cairn: tags",
    guessed: "person: guess",
    secret: "person: no_way",
    offered: "person: offer_only",
    bare: "person: untied",
    child: "unknown: parent_unknown",
    unnamed: "unknown: rule_unknown",
    later: "unknown: deferred",
  });
  expect(await outlooks(folder, "-look=false")).toMatchObject({ named: "person: look_off", put: "cairn: repeatable" });
  expect(folder.cloud.calls()).toEqual([]);

  const text = await folder.succeed("plan -recovery");
  expect(text).toContain("Of 11 creates, cairn would settle 4 alone after a kill, 4 would need a person, and 3 cannot");
  expect(text).toMatch(/since there is no way to look for the object:\n {2}sim_thing\.secret\n[\s\S]*A lookup rule/);
  expect(await folder.succeed("plan")).not.toContain("Recovery");
});

it("counts the create of a replacement, and a parent that is in the state", async () => {
  const folder = await prepared();
  await folder.succeed("apply -auto-approve");
  expect(await outlooks(folder, "-replace=sim_thing.child")).toEqual({ child: "cairn: parent" });
  expect(await folder.succeed("plan -recovery -destroy")).toContain("The plan creates nothing.");
});
