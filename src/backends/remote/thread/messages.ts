import type { Diagnostic } from "../../../syntax/diagnostic.js";
import type { StoreWait } from "../../../system/waits.js";
import type { Value } from "../../../values/value.js";
import type { ObjectStore, RemoteLock, Service, Site } from "../service.js";

/** What the thread needs in order to connect. */
export interface Destination {
  readonly type: "s3" | "pg";
  readonly settings: Value;
  readonly directory: string;
}

/** The objects in the thread whose methods can be called. */
export interface Targets {
  readonly service: Omit<Service, "site">;
  readonly site: Required<Pick<Site, "read" | "write" | "remove" | "prepare" | "digest">>;
  readonly lock: Omit<RemoteLock, keyof LockStatus>;
  readonly objects: ObjectStore;
}

export type LockStatus = Pick<RemoteLock, "id" | "loss">;

export type Request = { readonly connection: number } & (
  | { readonly kind: "connect"; readonly destination: Destination }
  | { readonly kind: "site"; readonly workspace: string }
  | {
      readonly kind: "call";
      readonly workspace?: string;
      readonly target: keyof Targets;
      readonly method: string;
      readonly parameters: readonly unknown[];
    }
);

export interface Reply {
  readonly number: number;
  readonly result?: unknown;
  readonly diagnostics?: readonly Diagnostic[];
  readonly bug?: unknown;
  /** Of the site that was called. Each barrier makes a call, so it never judges the lock by old news. */
  readonly lock?: LockStatus;
}

export type FromThread = Reply | { readonly wait: StoreWait };

/** A Buffer arrives in another thread as a plain Uint8Array: by itself, or as a state's content. */
export function withBuffers(data: unknown): unknown {
  if (data instanceof Uint8Array) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  return data instanceof Object && "content" in data ? { ...data, content: withBuffers(data.content) } : data;
}
