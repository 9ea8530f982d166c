import { expect, test } from "vitest";
import { openProject } from "../../src/index.js";
import { Folder } from "../support/cli.js";
import { withFailingToken } from "./failing-token.js";

/** A project in a folder, with every transition that it records. */
function watched(folder: Folder) {
  const project = openProject({ directory: folder.dir, environment: folder.env });
  const events = [];
  project.events.subscribe((event) => events.push(event));
  const of = (node: string) => events.filter((event) => event.node === node);
  const failuresOf = (node: string) =>
    of(node).flatMap(({ name, to, data }) => (name === "FAIL" ? [`${to}: ${data.errors[0].summary}`] : []));
  return { project, of, failuresOf };
}

test("a postcondition that fails on an update with nothing to write fails its node, and a resume checks it again", async () => {
  const folder = new Folder({
    "main.tf": `variable "word" {}
      resource "terraform_data" "a" { input = var.word }
      resource "terraform_data" "b" {
        input = length(terraform_data.a.output)
        lifecycle {
          postcondition {
            condition     = terraform_data.a.output == "old"
            error_message = "It is new."
          }
        }
      }`,
  });
  const { project, failuresOf } = watched(folder);
  expect((await project.apply({ variables: { word: "old" } })).status).toBe("succeeded");
  const variables = { word: "new" };
  expect((await project.apply({ variables })).status).toBe("failed");
  expect(failuresOf("terraform_data.b")).toEqual(["failed: Postcondition failed"]);
  expect((await project.status()).operations).toContainEqual(
    expect.objectContaining({ node: "terraform_data.b", state: "failed" }),
  );
  expect((await project.resume({ variables })).diagnostics).toMatchObject([{ summary: "Postcondition failed" }]);
});

test("an ephemeral resource whose postcondition fails is closed, and ends as failed", async () => {
  const folder = await withFailingToken("It is not empty.");
  const { project, of, failuresOf } = watched(folder);
  expect((await project.plan()).status).toBe("failed");
  expect(failuresOf("ephemeral.sim_token.key")).toEqual(["open: Postcondition failed"]);
  expect(of("ephemeral.sim_token.key").slice(-2)).toMatchObject([{ name: "CLOSE" }, { name: "CLOSED", to: "failed" }]);
  expect(await folder.succeed("why ephemeral.sim_token.key")).toContain("It is not empty.");
});

test("the message of an ephemeral resource's postcondition cannot give its value away", async () => {
  const folder = await withFailingToken(`It begins with \${substr(self.value, 0, 20)}.`);
  const { output } = await folder.run("apply -auto-approve");
  expect(output).toContain("Postcondition failed");
  for (const text of [output, ...folder.files().map((name) => folder.read(name))])
    expect(text).not.toContain("EPHEMERAL-");
});

test("an answer to a doubt that fails is recorded, and leaves the doubt open", async () => {
  const folder = await new Folder({ "main.tf": 'resource "sim_thing" "db" { name = "db" }' }).initialise();
  await folder.crashAt("create db", "after", "apply -auto-approve");
  const { project, failuresOf } = watched(folder);
  expect((await project.resolve("sim_thing.db", { adopt: "db-7" })).status).toBe("failed");
  expect(failuresOf("sim_thing.db (doubt)")).toEqual(["inDoubt: No such object to import"]);
  expect((await project.status()).doubts).toHaveLength(1);
  expect((await project.resolve("sim_thing.db", { adopt: "db-1" })).status).toBe("succeeded");
  expect((await project.resume()).status).toBe("succeeded");
  expect(folder.objects()).toEqual(["db-1"]);
});

test("a value that turns sensitive with nothing to write is so for its users, however long its postcondition takes", async () => {
  const folder = await new Folder({
    "main.tf": `terraform {
        required_providers { sim = { source = "hashicorp/sim" } }
      }
      variable "hide" { type = bool }
      locals { words = { false = "swordfish", true = sensitive("swordfish") } }
      resource "terraform_data" "a" {
        count = 2
        input = local.words[var.hide]
        lifecycle {
          postcondition {
            condition     = alltrue([for i in range(count.index) : provider::sim::shout("a") == "A!"])
            error_message = "It is quiet."
          }
        }
      }
      resource "terraform_data" "b" { input = terraform_data.a[0].input }
      output "hidden" { value = issensitive(terraform_data.a[1].input) }`,
  }).initialise();
  await folder.succeed("apply -auto-approve -var=hide=false");
  await folder.succeed("apply -auto-approve -var=hide=true");
  expect(await folder.succeed("output -json hidden")).toBe("true\n");
});
