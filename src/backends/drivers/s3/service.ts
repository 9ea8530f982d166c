import { S3Client } from "@aws-sdk/client-s3";
import { Lease, type LockSlot } from "../../remote/lease.js";
import type { ObjectStore, Service, Site } from "../../remote/service.js";
import { md5 } from "../../remote/state-file.js";
import type { Settings } from "../../settings/reader.js";
import { DEFAULT_WORKSPACE } from "../../workspace.js";
import { type Account, openAccount } from "./account.js";
import { Bucket } from "./bucket.js";
import { checkConditionalWrites } from "./conditions.js";
import { erase, eraseHidden, sweepJournal } from "./erasure.js";
import { type Layout, layoutOf } from "./layout.js";
import type { LockTable } from "./lock-table.js";

const SHORTEST_RETRY_MILLISECONDS = 5000;

interface Connection {
  readonly account: Account;
  readonly bucket: Bucket;
  readonly table?: LockTable;
}

function objectsOf(bucket: Bucket, folder: string): ObjectStore {
  return {
    get: async (name) => (await bucket.get(folder + name))?.content,
    put: async (name, content) => void (await bucket.put(folder + name, content)),
    create: async (name, content) => (await bucket.putIf(folder + name, content, undefined)) !== undefined,
    list: async (prefix, after) =>
      (await bucket.list(folder + prefix, { StartAfter: after && folder + after })).map((key) =>
        key.slice(folder.length),
      ),
    remove: (name) => erase(bucket, folder + name),
  };
}

function lockFile(bucket: Bucket, key: string, retryMilliseconds: number): LockSlot {
  return {
    async read() {
      const found = await bucket.get(key, retryMilliseconds);
      return found && { text: found.content.toString(), version: found.version };
    },
    write: async (text, version) =>
      (await bucket.putIf(key, Buffer.from(text), version, retryMilliseconds)) !== undefined,
    remove: (version) => bucket.removeIf(key, version, retryMilliseconds),
  };
}

function siteOf({ account, bucket, table }: Connection, layout: Layout, workspace: string): Site {
  const key = workspace === DEFAULT_WORKSPACE ? layout.key : `${layout.workspacePrefix}${workspace}/${layout.key}`;
  const path = `${bucket.name}/${key}`;
  const folder = `${key}.journal/`;
  // One dead connection must not cost the lease.
  const retryMilliseconds = Math.max(SHORTEST_RETRY_MILLISECONDS, Math.round(layout.leaseMilliseconds / 3));
  const slots = [
    ...(layout.usesLockFile ? [lockFile(bucket, `${key}.tflock`, retryMilliseconds)] : []),
    ...(table ? [table.slot(path, retryMilliseconds)] : []),
  ];
  return {
    name: `s3://${path}`,
    location: `${layout.endpoint} s3://${path}`,
    lock: new Lease(slots, layout.leaseMilliseconds, account.now),
    objects: objectsOf(bucket, folder),
    read: () => bucket.get(key),
    digest: async () => table?.digest(path),
    async prepare() {
      const { isVersioned } = await checkConditionalWrites(bucket, `${folder}probe`);
      return sweepJournal(bucket, folder, isVersioned);
    },
    async write(text, version) {
      // Without a digest in between, a kill leaves nothing that Terraform would refuse.
      await table?.setDigest(path, undefined);
      const written = await bucket.putIf(key, Buffer.from(text), version);
      if (written !== undefined) await table?.setDigest(path, md5(text));
      return written;
    },
    async remove() {
      await eraseHidden(bucket, folder, { mustList: false });
      await table?.setDigest(path, undefined);
      await bucket.remove(key);
    },
  };
}

/** Folder by folder, since a flat listing would go through every journal. */
async function workspacesIn(bucket: Bucket, { workspacePrefix, key }: Layout): Promise<string[]> {
  const folders = (await bucket.list(workspacePrefix, { Delimiter: "/" })).filter((name) => name.endsWith("/"));
  const names = await Promise.all(
    folders.map(async (folder) => {
      const isWorkspace = (await bucket.list(folder + key, { Delimiter: "/" })).includes(folder + key);
      return isWorkspace ? [folder.slice(workspacePrefix.length, -1)] : [];
    }),
  );
  return names.flat();
}

export async function connectS3(settings: Settings, directory: string): Promise<Service> {
  const layout = layoutOf(settings);
  const checksums = settings.flag("skip_s3_checksum") ? "WHEN_REQUIRED" : undefined;
  const account = await openAccount(settings, directory, `s3://${layout.bucket}`);
  const client = new S3Client({
    ...account.clientSettings("s3"),
    forcePathStyle: settings.flag("use_path_style") || settings.flag("force_path_style"),
    requestChecksumCalculation: checksums,
    responseChecksumValidation: checksums,
    expectContinueHeader: false,
  });
  const bucket = new Bucket(client, account, layout);
  const table = layout.table ? new (await import("./lock-table.js")).LockTable(account, layout.table) : undefined;
  return {
    site: async (workspace) => siteOf({ account, bucket, table }, layout, workspace),
    workspaces: () => workspacesIn(bucket, layout),
    close: () => account.close(),
  };
}
