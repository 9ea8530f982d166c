import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { planFacts } from "../kit/lib/observe.mjs";
import { type Folder, jsonLines, ProcessFolder } from "../support/cli.js";
import { startMoto } from "./moto-project.js";

const ENGINES = ["cairn", "terraform"] as const;
type Engine = (typeof ENGINES)[number];

/** What the provider refuses in the configuration that either engine generates. A user deletes these lines. */
const REFUSED =
  /^ *(availability_zone_id|enable_lni_at_device_index|map_customer_owned_ip_on_launch|ipv6_netmask_length|recovery_period_in_days|signature_version) +=.*\n/gm;

const LISTED =
  "vpc subnet security_group iam_role iam_policy s3_bucket sns_topic dynamodb_table ssm_parameter ecr_repository";

const SUBNETS_BY_VPC = `
list "aws_subnet" "inside" {
  provider = aws
  for_each = toset(list.aws_vpc.all.data[*].identity.id)
  config {
    filter {
      name   = "vpc-id"
      values = [each.key]
    }
  }
}`;

async function onMoto(endpoint: string, files: Record<string, string>): Promise<Folder> {
  const folder = new ProcessFolder(files);
  Object.assign(folder.env, {
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_REGION: "eu-west-3",
    AWS_MAX_ATTEMPTS: "2",
    AWS_ENDPOINT_URL: endpoint,
    HTTP_PROXY: endpoint,
  });
  await folder.succeed(["init", ...folder.mirrors.map((mirror) => `-plugin-dir=${mirror}`)]);
  return folder;
}

async function run(folder: Folder, engine: Engine, words: string, expected = 0): Promise<string> {
  const { status, code, stdout, stderr } =
    engine === "cairn" ? await folder.run(words) : await folder.exec(engine, words.split(" "), { timeoutMs: 120_000 });
  expect(status ?? code, stdout + stderr).toBe(expected);
  return stdout;
}

async function expectAgreement<Answer>(ask: (engine: Engine) => Promise<Answer>): Promise<Answer> {
  const [ours, theirs] = await Promise.all(ENGINES.map(ask));
  expect(ours).toEqual(theirs);
  return ours;
}

const blocksIn = (text: string): string[] => text.match(/^(?:resource|import) .*?^\}\n/gms).sort();

const messagesOf = (output: string, pattern: RegExp) => jsonLines(output).filter(({ type }) => pattern.test(type));

test("what is generated and listed for sixteen AWS types is what Terraform generates and lists", async ({
  onTestFinished,
}) => {
  const endpoint = await startMoto(onTestFinished);
  const maker = await onMoto(endpoint, { "main.tf": readFileSync("test/services/adopted/main.tf", "utf8") });
  await maker.succeed("apply -auto-approve -parallelism=20");
  const imports = JSON.parse(maker.read("terraform.tfstate")).resources.map(
    ({ type, instances }) => `import {\n  to = ${type}.it\n  id = "${instances[0].attributes.id}"\n}\n`,
  );
  const files = { "providers.tf": 'provider "aws" {}', "main.tf": imports.join("") };
  const folders = { cairn: await onMoto(endpoint, files), terraform: await onMoto(endpoint, files) };

  const { blocks } = await expectAgreement(async (engine) => {
    const output = await run(folders[engine], engine, "plan -json -generate-config-out=new.tf", 1);
    const errors = messagesOf(output, /diagnostic/).filter(({ diagnostic }) => diagnostic.severity === "error");
    return {
      blocks: blocksIn(folders[engine].read("new.tf")),
      errors: errors.map(({ diagnostic }) => `${diagnostic.address} ${diagnostic.summary}`).sort(),
      changes: Object.fromEntries(
        messagesOf(output, /planned_change/).map(({ change }) => [
          change.resource.addr,
          [change.action, change.generated_config],
        ]),
      ),
    };
  });
  expect(blocks).toHaveLength(16);
  expect(blocks.join("")).not.toContain("quince");

  const { changes } = await expectAgreement(async (engine) => {
    const folder = folders[engine];
    const mended = folder
      .read("new.tf")
      .replace(REFUSED, "")
      .replace(/^ +value += null.*/m, 'value = "quince-nine"');
    folder.write("new.tf", mended);
    await run(folder, engine, "plan -out=saved");
    return planFacts(JSON.parse(await run(folder, engine, "show -json saved")));
  });
  expect(Object.keys(changes)).toHaveLength(16);

  const lists = LISTED.split(" ").map((type) => `list "aws_${type}" "all" { provider = aws }\n`);
  lists.push(SUBNETS_BY_VPC);
  const found = await expectAgreement(async (engine) => {
    const folder = folders[engine];
    folder.write("all.tfquery.hcl", lists.join(""));
    const output = await run(folder, engine, "query -json -generate-config-out=found.txt");
    const messages = messagesOf(output, /^list_/).map((message) => message[message.type]);
    // Terraform prints the secrets of an object.
    for (const { resource_type: type, resource_object: object } of messages)
      if (object && type === "aws_ssm_parameter" && engine === "terraform") object.value = null;
    messages.sort((a, b) => a.address.localeCompare(b.address));
    return { messages, blocks: blocksIn(folder.read("found.txt")) };
  });
  expect(new Set(found.messages.flatMap((it) => (it.identity ? it.address : []))).size).toBe(lists.length);
});
