import {
  DeleteObjectCommand,
  GetObjectCommand,
  PutBucketVersioningCommand,
  PutObjectCommand,
} from "@aws-sdk/client-s3";
import { describe, expect, test, vi } from "vitest";
import { gatewayTo, type Seen } from "../support/proxies.js";
import { s3Store, variable } from "./backend-stores.js";
import { APPLY, cloneOf, PATIENCE, terraform } from "./team.js";

const KEY = "team/app.tfstate";
const DENIED = [403, "AccessDenied"] as const;

async function behindGateway(locking: "use_lockfile" | "dynamodb_table" = "use_lockfile") {
  const store = await s3Store(locking);
  const gateway = await gatewayTo(variable("CAIRN_TEST_AWS_ENDPOINT"));
  const folder = cloneOf(store);
  Object.assign(folder.env, { AWS_ENDPOINT_URL: gateway.url, CAIRN_LOCK_LEASE_SECONDS: "30" });
  const { client, Bucket } = store;
  return {
    ...store,
    gateway,
    folder: await folder.initialise(),
    get: (Key: string) =>
      client.send(new GetObjectCommand({ Bucket, Key })).then(
        ({ Body }) => Body?.transformToString(),
        () => undefined,
      ),
    put: (Key: string, Body: string) => client.send(new PutObjectCommand({ Bucket, Key, Body })),
    secrets: async () => (await store.names()).filter((name) => name.includes("secret")),
  };
}

describe("conditional writes", () => {
  test.each([
    [412, "PreconditionFailed"],
    [400, "InvalidArgument"],
  ])("a store that answers a quoted ETag with %i works", async (status, code) => {
    const { folder, gateway, get } = await behindGateway();
    gateway.habit = ({ headers }) => (headers["if-match"]?.includes('"') ? [status, code] : undefined);
    const held = await folder.holdAt("create db", "before", APPLY);
    const lock = await get(`${KEY}.tflock`);
    await vi.waitFor(async () => expect(await get(`${KEY}.tflock`)).not.toBe(lock), { ...PATIENCE, interval: 500 });
    held.release();
    expect(await held.result).toMatchObject({ status: 0, stderr: "" });
    await folder.succeed(`${APPLY} -var size=2`);
    expect([await get(KEY), await get(`${KEY}.tflock`)]).toEqual([expect.stringContaining("app1-1"), undefined]);
  });

  const ignoring = (name: string) => (request: Seen) => void delete request.headers[name];
  const refusing = (name: string, status: number, code: string) => (request: Seen) =>
    request.method === "PUT" && request.headers[name] ? ([status, code] as const) : undefined;

  test.each([
    ["ignores If-None-Match", ignoring("if-none-match")],
    ["ignores If-Match", ignoring("if-match")],
    ["refuses If-None-Match", refusing("if-none-match", 501, "NotImplemented")],
    ["refuses If-Match", refusing("if-match", 501, "NotImplemented")],
    ["refuses an upload whose If-Match", refusing("if-match", 412, "PreconditionFailed")],
  ])("a store that %s is named before any change", async (finding, habit) => {
    const { folder, gateway, get } = await behindGateway();
    gateway.habit = habit;
    const { status, stderr } = await folder.run(APPLY);
    expect(stderr.replace(/\s+/g, " ")).toMatch(new RegExp(`no conditional writes.*${finding}`));
    expect([status, folder.objects(), await get(`${KEY}.tflock`)]).toEqual([1, [], undefined]);
  });

  test("a lease that cannot be renewed is lost, and nothing new starts", async () => {
    const { folder, gateway, get } = await behindGateway();
    const environment = { CAIRN_LOCK_LEASE_SECONDS: "6" };
    const held = await folder.holdAt("create db", "before", APPLY, { environment });
    gateway.habit = ({ method, url }) => (method === "PUT" && url.includes(".tflock") ? DENIED : undefined);
    const hasRunOut = async () =>
      Date.parse(JSON.parse((await get(`${KEY}.tflock`)) ?? "").Expires) < Date.now() - 1000;
    await vi.waitUntil(hasRunOut, { ...PATIENCE, interval: 500 });
    held.release();
    expect((await held.result).stderr).toMatch(/lock has been lost.*lease\s+ran\s+out/s);
    expect([folder.objects(), await get(KEY)]).toEqual([["db-1", "net-1"], expect.stringContaining("db-1")]);
  });

  test("a lock that changes hands during its release is left alone", async () => {
    const { folder, gateway, get, put } = await behindGateway();
    gateway.habit = async ({ method, url }) => {
      if (method === "DELETE" && url.includes(".tflock")) await put(`${KEY}.tflock`, '{"ID":"theirs"}');
    };
    await folder.succeed(APPLY);
    expect(await get(`${KEY}.tflock`)).toContain("theirs");
  });

  test("a store without conditional deletes still has its lock released", async () => {
    const { folder, gateway, get } = await behindGateway();
    gateway.habit = ({ method, headers }) =>
      method === "DELETE" && headers["if-match"] ? [501, "NotImplemented"] : undefined;
    await folder.succeed(APPLY);
    expect(await get(`${KEY}.tflock`)).toBeUndefined();
  });
});

describe("erasing", () => {
  const keepingVersions = ({ method, url }: Seen) =>
    method === "DELETE" && url.includes("versionId") ? DENIED : undefined;

  test.each([
    ["to delete a version", keepingVersions],
    ["to list versions", ({ url }: Seen) => (/[?&]versions/.test(url) ? DENIED : undefined)],
  ])("a secret is erased by the next run after the store refused %s", async (_, habit) => {
    const { folder, gateway, secrets } = await behindGateway();
    gateway.habit = habit;
    expect(await folder.succeed(`${APPLY} -var secret=hunter2`)).toContain("may not be erased");
    expect(await secrets()).not.toEqual([]);
    gateway.habit = () => undefined;
    expect(await folder.succeed(`${APPLY} -var secret=hunter2`)).not.toContain("may not be erased");
    expect(await secrets()).toEqual([]);
  });

  test("hidden versions go page after page, and none is left once versioning is suspended", async () => {
    const { folder, gateway, secrets, put, client, Bucket } = await behindGateway();
    for (const name of ["a", "b", "c"]) {
      const Key = `${KEY}.journal/side/secret-${name}`;
      for (const text of ["one", "two"]) await put(Key, text);
      await client.send(new DeleteObjectCommand({ Bucket, Key }));
    }
    gateway.habit = (request) => {
      if (/[?&]versions/.test(request.url)) request.url += "&max-keys=2";
    };
    await folder.succeed(`${APPLY} -var secret=hunter2`);
    expect(await secrets()).toEqual([]);
    await client.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: "Suspended" } }));
    await folder.succeed(`${APPLY} -var secret=hunter3`);
    expect(await secrets()).toEqual([]);
  });

  test("a dropped batch that lies behind a delete marker goes with the next run, and no other", async () => {
    const { folder, names, put, client, Bucket } = await behindGateway();
    await folder.succeed(APPLY);
    const batches = async () => (await names()).filter((name) => name.includes("/batches/"));
    const living = await batches();
    const Key = `${KEY}.journal/batches/000000000000`;
    await put(Key, "pruned");
    await client.send(new DeleteObjectCommand({ Bucket, Key }));
    await folder.succeed(APPLY);
    expect((await batches()).slice(0, living.length)).toEqual(living);
  });
});

test("a state that is older than its digest in DynamoDB is refused", async () => {
  const { folder, get, put } = await behindGateway("dynamodb_table");
  await folder.succeed(APPLY);
  const older = (await get(KEY)) ?? "";
  await terraform(folder, `${APPLY} -var size=2`);
  await put(KEY, older);
  expect((await folder.run(`${APPLY} -var size=2`)).stderr).toContain("not the one that was written last");
  expect(folder.objects()).toEqual(["app0-1", "app1-1", "db-1", "net-1"]);
  await folder.succeed("plan -keep=file");
});

test.each(["state push -force pushed.tfstate", `${APPLY} -keep=file`])(
  "%s puts the digest right, although it changes nothing",
  async (command) => {
    const { folder, get, put } = await behindGateway("dynamodb_table");
    await folder.succeed(APPLY);
    const byHand = `${await get(KEY)}\n`;
    await put(KEY, byHand);
    folder.write("pushed.tfstate", byHand);
    await folder.succeed(command);
    await folder.succeed("plan -detailed-exitcode");
    await terraform(folder, "plan -detailed-exitcode");
  },
);
