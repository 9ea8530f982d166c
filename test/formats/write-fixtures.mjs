// Makes a release write everything that it stores, and packs that for the tests of later releases.
// Usage, from the root of that release's built checkout:
//   scripts/test-services.sh --run unshare --uts sh -c 'hostname ci && node THIS-FILE OUTPUT-FOLDER'
import assert from "node:assert/strict";
import fs from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { CreateBucketCommand, GetObjectCommand, ListObjectsV2Command, S3Client } from "@aws-sdk/client-s3";
import pg from "pg";
import { create as createTar } from "tar";
import { Workspace } from "../kit/lib/workspace.mjs";

const CONFIGURATION = `variable "password" { sensitive = true }
variable "size" { default = 1 }
variable "apps" { default = 0 }
resource "sim_thing" "net" {
  name  = "net"
  value = "size \${var.size}"
}
resource "sim_thing" "db" {
  count = min(var.apps, 1)
  name  = "db"
  uses  = [sim_thing.net.id]
}
resource "sim_thing" "app" {
  count  = var.apps
  name   = "app\${count.index}"
  secret = var.password
  uses   = sim_thing.db[*].id
}
output "net" { value = sim_thing.net.id }
`;
const APPLY = "apply -auto-approve -var password=hunter2";
const output = path.resolve(process.argv[2]);

async function cairn(folder, words, expected = 0) {
  const { code, stdout, stderr } = await folder.exec("cairn", words.split(" "));
  assert.equal(code, expected, stdout + stderr);
  return stdout;
}

async function clone(backend, environment, teammate) {
  const folder = new Workspace({ "main.tf": `${CONFIGURATION}terraform {\n${backend}\n}\n` });
  Object.assign(folder.env, environment, { CAIRN_LOCK_LEASE_SECONDS: "2" });
  if (teammate) [folder.cloud, folder.env.SIM_DIR] = [teammate.cloud, teammate.cloud.dir];
  await cairn(folder, `init -plugin-dir=${folder.mirrors[0]}`);
  return folder;
}

/** A pruned run, a finished one, a plan and a failed one. */
async function makeHistory(folder) {
  await cairn(folder, APPLY);
  await sleep(1100);
  const cut = new Date().toISOString().replace(/\.\d+/, "");
  await cairn(folder, `${APPLY} -var size=2`);
  assert.match(await cairn(folder, `journal prune -auto-approve -before=${cut}`), /Dropped 1 run/);
  await cairn(folder, "plan -var password=hunter2");
  folder.cloud.faults = { "update net": "error" };
  await cairn(folder, `${APPLY} -var size=3`, 1);
}

/** Starts an apply, and resolves once the cloud has made the database and has not answered. */
async function holdInCreate(folder) {
  folder.cloud.faults = { "create db": "after" };
  let child;
  const onStart = (started) => (child = started);
  const ended = folder.exec("cairn", `${APPLY} -var size=3 -var apps=2`.split(" "), { onStart });
  while (!fs.existsSync(folder.cloud.path("trapped"))) await sleep(10);
  const release = () => {
    folder.cloud.faults = {};
    fs.rmSync(folder.cloud.path("trapped"));
  };
  return { child, ended, release };
}

async function kill(folder) {
  const { child, ended, release } = await holdInCreate(folder);
  folder.powerOff(child);
  await ended;
  release();
}

const lines = (text) => text.trim().split("\n").map(JSON.parse);

/** What the release itself reads from its files. */
const readings = async (folder) => ({
  runs: lines(await cairn(folder, "runs -json")),
  log: lines(await cairn(folder, "log -json")),
  verify: JSON.parse(await cairn(folder, "journal verify -json")),
  status: JSON.parse(await cairn(folder, "status -json")),
  state: JSON.parse(await cairn(folder, "state pull")),
});

/** The folder is copied before `read`, since reading a journal folds its write-ahead log in. */
async function pack(name, folder, read, stored = {}) {
  const stage = path.join(folder.root, "stage");
  const filter = (file) => !/\.terraform\/(providers|plugin_path)|\.lock\.hcl$|cloud\/pids\//.test(file);
  for (const part of ["work", "cloud"]) {
    fs.cpSync(path.join(folder.root, part), path.join(stage, part), { recursive: true, filter });
  }
  for (const [key, content] of Object.entries(stored)) folder.write(`../stage/store/${key}`, content);
  folder.write("../stage/expected.json", JSON.stringify(await read()));
  const file = path.join(output, `${name}.tar.gz`);
  await createTar({ file, cwd: stage, gzip: { level: 9 }, portable: true }, fs.readdirSync(stage));
  folder.remove();
}

async function writeLocal() {
  const folder = await clone("");
  await makeHistory(folder);
  await kill(folder);
  await pack("local", folder, () => readings(folder));
}

async function writePlan() {
  const folder = await clone("");
  await cairn(folder, APPLY);
  await cairn(folder, "plan -out=saved.plan -var password=hunter2 -var size=2 -var apps=2");
  await pack("plan", folder, async () => JSON.parse(await cairn(folder, "show -json saved.plan")));
}

async function writeHttp() {
  const stored = {};
  const server = createServer(async (request, response) => {
    if (request.method === "POST") stored.state = await buffer(request);
    response.end(stored.state);
  }).listen(8080, "127.0.0.1");
  const folder = await clone('backend "http" {}', { TF_HTTP_ADDRESS: "http://127.0.0.1:8080/state" });
  await makeHistory(folder);
  await kill(folder);
  await pack("http", folder, () => readings(folder), stored);
  server.close();
}

/** The last apply is fenced out, so the log also holds a side record, and the runner's copy has unsent events. */
async function writeShared(name, backend, environment, dump) {
  const folder = await clone(backend, environment);
  await makeHistory(folder);
  const successor = await clone(backend, environment, folder);
  const { child, ended, release } = await holdInCreate(folder);
  child.kill("SIGSTOP");
  await cairn(successor, "resume -auto-approve -lock-timeout=30s", 3);
  release();
  child.kill("SIGCONT");
  await ended;
  const reader = await clone(backend, environment, folder);
  await pack(name, folder, () => readings(reader), await dump());
  for (const other of [successor, reader]) fs.rmSync(other.root, { recursive: true });
}

async function writeS3() {
  const endpoint = process.env.CAIRN_TEST_AWS_ENDPOINT;
  const credentials = { accessKeyId: "test", secretAccessKey: "test" };
  const s3 = new S3Client({ endpoint, credentials, region: "us-east-1", forcePathStyle: true });
  const Bucket = "format-fixture";
  await s3.send(new CreateBucketCommand({ Bucket }));
  const settings = `bucket = "${Bucket}"\nkey = "state"\nregion = "us-east-1"\nuse_path_style = true\nuse_lockfile = true`;
  const environment = { AWS_ENDPOINT_URL: endpoint, AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test" };
  await writeShared("s3", `backend "s3" {\n${settings}\n}`, environment, async () => {
    const stored = {};
    for (const { Key } of (await s3.send(new ListObjectsV2Command({ Bucket }))).Contents) {
      stored[Key] = await buffer((await s3.send(new GetObjectCommand({ Bucket, Key }))).Body);
    }
    return stored;
  });
}

async function writePg() {
  const connectionString = process.env.CAIRN_TEST_POSTGRES;
  await writeShared(
    "pg",
    'backend "pg" { schema_name = "format_fixture" }',
    { PG_CONN_STR: connectionString },
    async () => {
      const client = new pg.Client({ connectionString });
      await client.connect();
      const { rows } =
        await client.query(`SELECT 'state.journal/' || name AS name, data FROM format_fixture.cairn_journal
      UNION ALL SELECT 'state', convert_to(data, 'UTF8') FROM format_fixture.states`);
      await client.end();
      return Object.fromEntries(rows.map(({ name, data }) => [name, data]));
    },
  );
}

fs.mkdirSync(output, { recursive: true });
for (const write of [writeLocal, writePlan, writeHttp, writeS3, writePg]) await write();
