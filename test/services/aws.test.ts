import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { BUILT_IN_RULES } from "../../src/graph/built-in-rules.js";
import { planFacts } from "../kit/lib/observe.mjs";
import { type Folder, ProcessFolder } from "../support/cli.js";
import { variable } from "./backend-stores.js";
import { deleteQueue } from "./moto-project.js";

/** A copy of a configuration, set up for the real AWS provider and moto. */
async function onMoto(source: string): Promise<Folder> {
  const folder = new ProcessFolder();
  cpSync(source, folder.dir, { recursive: true });
  const endpoint = variable("CAIRN_TEST_AWS_ENDPOINT");
  Object.assign(folder.env, {
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_MAX_ATTEMPTS: "2",
    AWS_ENDPOINT_URL: endpoint,
    HTTP_PROXY: endpoint,
  });
  await folder.succeed(["init", ...folder.mirrors.map((mirror) => `-plugin-dir=${mirror}`)]);
  return folder;
}

async function planOf(folder: Folder, engine: "cairn" | "terraform", flags = "") {
  const run = async (words: string): Promise<string> => {
    if (engine === "cairn") return folder.succeed(words);
    const { code, stdout, stderr } = await folder.exec(engine, words.split(" "), { timeoutMs: 120_000 });
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  };
  await run(`plan -lock=false -out=${engine}.plan ${flags}`.trim());
  return JSON.parse(await run(`show -json ${engine}.plan`));
}

/** Gives the addresses that change, once both engines agree on the plan. */
async function agreedChanges(folder: Folder): Promise<string[]> {
  const [ours, theirs] = await Promise.all([planOf(folder, "cairn"), planOf(folder, "terraform")]);
  expect(planFacts(ours)).toEqual(planFacts(theirs));
  return ours.resource_changes.filter(({ change }) => change.actions[0] !== "no-op").map(({ address }) => address);
}

const resourcesIn = (folder: Folder) => JSON.parse(folder.read("terraform.tfstate")).resources;

async function deleteQueues(folder: Folder): Promise<void> {
  const queues = resourcesIn(folder).flatMap(({ type, instances }) => (type === "aws_sqs_queue" ? instances : []));
  for (const { attributes } of queues) await deleteQueue(variable("CAIRN_TEST_AWS_ENDPOINT"), attributes);
}

test("the kit's AWS configuration plans as in Terraform, before and after its apply, and is destroyed", async () => {
  const folder = await onMoto("test/kit/aws");
  expect((await agreedChanges(folder)).length).toBeGreaterThanOrEqual(62);
  await folder.succeed("apply -parallelism=30 cairn.plan");
  // moto forgets the tags of a new bucket.
  expect((await agreedChanges(folder)).length).toBeLessThanOrEqual(8);
  await deleteQueues(folder);
  await folder.succeed("destroy -auto-approve -parallelism=30");
  expect(resourcesIn(folder)).toEqual([]);
});

test("built-in rules fit the provider's schema, and containers go without calls for their children", async () => {
  const folder = await onMoto("test/services/aws-containers");
  await folder.succeed("apply -auto-approve");
  const { resource_changes: changes } = await planOf(folder, "cairn", "-destroy");
  const addresses = (isWanted) => changes.filter(isWanted).map(({ address }) => address);
  const covered = addresses(({ action_reason }) => action_reason === "delete_because_container_destroyed");
  expect([covered.length, covered]).toEqual([7, addresses(({ name }) => name === "covered")]);
  await folder.succeed("apply cairn.plan");
  expect(resourcesIn(folder)).toEqual([]);

  // As the user's own, a rule that does not fit is an error.
  folder.write("built-in.cairn.hcl", BUILT_IN_RULES.get("registry.terraform.io/hashicorp/aws"));
  await folder.succeed("validate");
});
