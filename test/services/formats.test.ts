import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import pg from "pg";
import { expect, test } from "vitest";
import { Fixture } from "../formats/fixture.js";
import { ProcessFolder } from "../support/cli.js";
import { variable } from "./backend-stores.js";

async function loadS3({ stored }: Fixture) {
  const endpoint = variable("CAIRN_TEST_AWS_ENDPOINT");
  const credentials = { accessKeyId: "test", secretAccessKey: "test" };
  const s3 = new S3Client({ endpoint, credentials, region: "us-east-1", forcePathStyle: true });
  const Bucket = "format-fixture";
  await s3.send(new CreateBucketCommand({ Bucket }));
  for (const [Key, Body] of stored) await s3.send(new PutObjectCommand({ Bucket, Key, Body }));
  return { AWS_ENDPOINT_URL: endpoint, AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test" };
}

async function loadPg({ stored }: Fixture) {
  const connectionString = variable("CAIRN_TEST_POSTGRES");
  const client = new pg.Client({ connectionString });
  await client.connect();
  await client.query(`CREATE SCHEMA format_fixture; SET search_path = format_fixture;
    CREATE TABLE states (id bigint PRIMARY KEY, name text UNIQUE, data text);
    CREATE TABLE cairn_journal (workspace text, name text COLLATE "C", data bytea NOT NULL, PRIMARY KEY (workspace, name))`);
  for (const [key, content] of stored) {
    await (key === "state"
      ? client.query("INSERT INTO states VALUES (1000000, 'default', $1)", [content.toString()])
      : client.query("INSERT INTO cairn_journal VALUES ('default', $1, $2)", [
          key.replace("state.journal/", ""),
          content,
        ]));
  }
  await client.end();
  return { PG_CONN_STR: connectionString };
}

test.each([
  ["s3", loadS3],
  ["pg", loadPg],
] as const)("format 1 on %s opens whole in a fresh clone and in the runner's, and resumes", async (name, load) => {
  const fixture = new Fixture(name);
  const environment = await load(fixture);
  const clone = new ProcessFolder({ "main.tf": fixture.read("main.tf") });
  Object.assign(clone.env, environment);
  Object.assign(fixture.env, environment);
  await fixture.expectWhole(await clone.initialise());
  await (await fixture.initialise()).expectResumable();
  expect(await clone.succeed("state list")).toContain("sim_thing.app[1]");
});
