import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { CreateTableCommand, DeleteItemCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import {
  CreateBucketCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  ListObjectVersionsCommand,
  PutBucketVersioningCommand,
  PutObjectCommand,
  S3Client,
} from "@aws-sdk/client-s3";
import pg from "pg";

export interface Store {
  /** A backend block for a state of its own. */
  readonly block: string;
  readonly environment: Record<string, string>;
  /** The names of all that the store holds, earlier versions included. */
  names(): Promise<string[]>;
}

export interface BackedUpStore extends Store {
  /** Gives what puts the store back as it is now. */
  backUp(): Promise<() => Promise<void>>;
}

export function variable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: run these tests with scripts/test-services.sh`);
  return value;
}

const credentials = { accessKeyId: "test", secretAccessKey: "test" };

export async function s3Store(
  locking: "use_lockfile" | "dynamodb_table",
  extra = "",
): Promise<
  BackedUpStore & { readonly client: S3Client; readonly Bucket: string; forgetDigest(key: string): Promise<unknown> }
> {
  const endpoint = variable("CAIRN_TEST_AWS_ENDPOINT");
  const settings = { endpoint, credentials, region: "us-east-1" };
  const s3 = new S3Client({ ...settings, forcePathStyle: true });
  const Bucket = `b-${randomUUID()}`;
  await s3.send(new CreateBucketCommand({ Bucket }));
  await s3.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: "Enabled" } }));
  const dynamo = new DynamoDBClient(settings);
  await dynamo.send(
    new CreateTableCommand({
      TableName: Bucket,
      KeySchema: [{ AttributeName: "LockID", KeyType: "HASH" }],
      AttributeDefinitions: [{ AttributeName: "LockID", AttributeType: "S" }],
      BillingMode: "PAY_PER_REQUEST",
    }),
  );
  return {
    block: `backend "s3" {
      bucket = "${Bucket}"
      key = "team/app.tfstate"
      region = "us-east-1"
      encrypt = true
      use_path_style = true
      ${locking} = ${locking === "use_lockfile" ? "true" : `"${Bucket}"`}
      ${extra}
    }`,
    client: s3,
    backUp: () => backUpS3(s3, Bucket),
    forgetDigest: (key) =>
      dynamo.send(new DeleteItemCommand({ TableName: Bucket, Key: { LockID: { S: `${Bucket}/${key}-md5` } } })),
    Bucket,
    environment: { AWS_ENDPOINT_URL: endpoint, AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test" },
    names: async () =>
      ((await s3.send(new ListObjectVersionsCommand({ Bucket }))).Versions ?? []).map(({ Key }) => Key ?? ""),
  };
}

export async function pgStore(): Promise<BackedUpStore & { query(sql: string): Promise<pg.QueryResult> }> {
  const connectionString = variable("CAIRN_TEST_POSTGRES");
  const schema = `Team ${randomUUID()}`;
  async function query(sql: string): Promise<pg.QueryResult> {
    const client = new pg.Client({ connectionString });
    await client.connect();
    await client.query(`SET search_path = "${schema}"`);
    return client.query(sql).finally(() => client.end());
  }
  return {
    block: `backend "pg" { schema_name = "${schema}" }`,
    environment: { PG_CONN_STR: connectionString },
    query,
    backUp: () => backUpPg(connectionString, schema),
    names: async () =>
      (await query("SELECT workspace || '/' || name AS name FROM cairn_journal")).rows.map(({ name }) => name),
  };
}

/** Each kind of store whose lock has a lease, by its name. */
export const LEASED_STORES = [
  ["s3 with a lock file", () => s3Store("use_lockfile")],
  ["s3 with DynamoDB", () => s3Store("dynamodb_table")],
  ["pg", pgStore],
] as const;

async function backUpPg(server: string, schema: string) {
  const input = execFileSync("pg_dump", ["--clean", `--schema="${schema}"`, server]);
  return async () => void execFileSync("psql", ["--set=ON_ERROR_STOP=1", server], { input, stdio: "pipe" });
}

async function backUpS3(client: S3Client, Bucket: string) {
  const keys = async () => (await client.send(new ListObjectsV2Command({ Bucket }))).Contents.map(({ Key }) => Key);
  const saved = new Map();
  for (const Key of await keys()) {
    saved.set(Key, await buffer((await client.send(new GetObjectCommand({ Bucket, Key }))).Body));
  }
  return async () => {
    for (const Key of await keys()) await client.send(new DeleteObjectCommand({ Bucket, Key }));
    for (const [Key, Body] of saved) await client.send(new PutObjectCommand({ Bucket, Key, Body }));
  };
}
