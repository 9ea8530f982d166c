import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BackendHost } from "../../src/backends/definition.js";
import { memoryBackend } from "../../src/backends/drivers/memory/memory.js";
import { BACKENDS, type BackendType } from "../../src/backends/registry.js";
import { choiceOfBlock, loadBackend } from "../../src/backends/setup/choice.js";
import { backendFromSettings } from "../../src/backends/setup/select.js";
import { fromNative } from "../../src/values/native.js";
import type { ContractEntry, StoreUnderTest } from "./contract.js";
import { FakeStore } from "./fake-service.js";
import { serveLockedState } from "./http-server.js";
import { parseBlock, scratchFolder } from "./runs.js";
import { filesUnder } from "./scrambler.js";

const THIS_PROCESS = new RegExp(`destroy.*process ${process.pid}`, "s");

async function local(): Promise<StoreUnderTest> {
  const directory = scratchFolder();
  const path = join(directory, "terraform.tfstate");
  const settings = fromNative({ path, workspace_dir: join(directory, "workspaces") });
  return {
    connect: (host) => backendFromSettings("local", settings, host),
    readState: async () => (existsSync(path) ? readFileSync(path, "utf8") : undefined),
    writeState: async (text) => writeFileSync(path, text),
    contents: async () => filesUnder(directory),
  };
}

async function memory(): Promise<StoreUnderTest> {
  let backend: ReturnType<typeof memoryBackend>;
  return {
    connect: async (host) => (backend ??= memoryBackend(host)),
    readState: async () => backend.files.get("default"),
    writeState: async (text) => void backend.files.set("default", text),
    async contents() {
      const store = await backend.open("default", { access: "read", operation: "read" });
      return [...backend.files, ["journal", store.journal.tables.database.serialize()]];
    },
  };
}

async function http(): Promise<StoreUnderTest> {
  const { held, settings } = await serveLockedState();
  return {
    connect: (host) => backendFromSettings("http", fromNative({ ...settings, password: "hunter2" }), host),
    readState: async () => held.state || undefined,
    writeState: async (text) => void Object.assign(held, { state: text }),
    contents: async () => [["state", held.state]],
  };
}

async function fake(): Promise<StoreUnderTest> {
  const store = new FakeStore();
  // A run that meets a lease waits for its next heartbeat, which it can tell from the last only by the store's time.
  Object.defineProperty(store, "now", { get: Date.now });
  return {
    connect: async (host) => store.machine(3000, host),
    readState: async () => store.records.get("state"),
    writeState: async (text) => void store.records.set("state", text),
    contents: async () => [...store.records, ...store.objects],
  };
}

/** The SDKs are slow to load, and only test/services needs them. */
const servers = () => import("../services/backend-stores.js");

const connecting =
  ({ block, environment }: { block: string; environment: Record<string, string> }) =>
  (host: BackendHost) =>
    loadBackend(choiceOfBlock(parseBlock(block), host.directory), {
      ...host,
      // One environment for all machines lets them share the driver's thread.
      environment: {
        ...environment,
        HOME: "/nonexistent",
        AWS_EC2_METADATA_DISABLED: "true",
        CAIRN_LOCK_LEASE_SECONDS: "12",
      },
    });

async function s3(locking: "use_lockfile" | "dynamodb_table"): Promise<StoreUnderTest> {
  const { GetObjectCommand, ListObjectVersionsCommand, PutObjectCommand } = await import("@aws-sdk/client-s3");
  const store = await (await servers()).s3Store(locking);
  const { client, Bucket } = store;
  const get = async (Key: string, VersionId?: string) => {
    const { Body } = await client.send(new GetObjectCommand({ Bucket, Key, VersionId }));
    return Buffer.from((await Body?.transformToByteArray()) ?? []);
  };
  const Key = "team/app.tfstate";
  return {
    connect: connecting(store),
    readState: async () => ((await store.names()).includes(Key) ? (await get(Key)).toString() : undefined),
    async writeState(Body) {
      await client.send(new PutObjectCommand({ Bucket, Key, Body }));
      await store.forgetDigest(Key);
    },
    async contents() {
      const { Versions = [] } = await client.send(new ListObjectVersionsCommand({ Bucket }));
      return Promise.all(Versions.map(async ({ Key = "", VersionId }) => [Key, await get(Key, VersionId)] as const));
    },
  };
}

async function pg(): Promise<StoreUnderTest> {
  const store = await (await servers()).pgStore();
  const rows = async (sql: string) => (await store.query(sql)).rows;
  return {
    connect: connecting(store),
    async readState() {
      const [{ present }] = await rows("SELECT to_regclass('states') AS present");
      return present ? (await rows("SELECT data FROM states WHERE name = 'default'"))[0]?.data : undefined;
    },
    writeState: async (text) =>
      void (await rows(`UPDATE states SET data = $text$${text}$text$ WHERE name = 'default'`)),
    async contents() {
      const all = [
        ...(await rows("SELECT name, data FROM states")),
        ...(await rows("SELECT name, data FROM cairn_journal")),
      ];
      return all.map(({ name, data }) => [name, data]);
    },
  };
}

/** The entry of each backend of the registry. The contract test fails if one is missing. */
export const REGISTERED: Record<BackendType, ContractEntry> = {
  local: {
    ...BACKENDS.local.capabilities,
    stores: { local },
    holder: THIS_PROCESS,
    refusesForce: /still running/,
  },
  http: { ...BACKENDS.http.capabilities, stores: { http }, holder: THIS_PROCESS },
  s3: {
    ...BACKENDS.s3.capabilities,
    needsServers: true,
    hasLease: true,
    stores: { "s3 with a lock file": () => s3("use_lockfile"), "s3 with DynamoDB": () => s3("dynamodb_table") },
    holder: THIS_PROCESS,
  },
  pg: { ...BACKENDS.pg.capabilities, needsServers: true, stores: { pg }, holder: /session-\d+.*cairn destroy by/s },
};

/** The drivers that no `backend` block can name. Other tests stand on these, so they too must keep the contract. */
export const UNREGISTERED: ContractEntry[] = [
  { hasWorkspaces: true, holdsJournal: true, stores: { memory }, holder: /state in memory/, refusesForce: /by force/ },
  {
    hasWorkspaces: false,
    holdsJournal: true,
    stores: { "the fake remote store": fake },
    hasLease: true,
    holder: THIS_PROCESS,
  },
];
