import { type Diagnostic, DiagnosticError, error } from "../../syntax/diagnostic.js";
import { messageOf } from "../../system/faults.js";
import type { LockInfo, Refusal } from "../lock.js";

/** Named byte strings beside one state. */
export interface ObjectStore {
  get(name: string): Promise<Buffer | undefined>;
  put(name: string, content: Buffer): Promise<void>;
  /** False if the name is taken. */
  create(name: string, content: Buffer): Promise<boolean>;
  /** In order. With `after`, only the names that sort later. */
  list(prefix: string, after?: string): Promise<string[]>;
  /** For good: earlier versions go too. */
  remove(name: string): Promise<void>;
}

export interface RemoteLock {
  /** Undefined once the lock is ours. */
  acquire(info: LockInfo): Promise<Refusal | undefined>;
  /** This state's own holder comes before one that only keeps it from being locked. */
  holder(): Promise<Refusal | undefined>;
  /** While the lock is ours: the `ID` that `holder` gives to others. Absent where they cannot look without taking it. */
  readonly id?: string;
  /** Why the lock is no longer ours, once that is known. */
  readonly loss?: string;
  release(): Promise<void>;
  /** Releases somebody else's lock, if it has this id. */
  force(id: string): Promise<void>;
}

export interface RemoteState {
  readonly content: Buffer;
  /** Changes with the content. */
  readonly version: string;
}

/** One workspace in a remote store. */
export interface Site {
  /** For messages, so without credentials. */
  readonly name: string;
  /** Tells this state from every other. */
  readonly location: string;
  readonly lock: RemoteLock;
  /** Absent where the store has no room for a journal. */
  readonly objects?: ObjectStore;
  read(): Promise<RemoteState | undefined>;
  /** Gives the new version, or undefined if the state is no longer at `version`. */
  write(text: string, version: string | undefined): Promise<string | undefined>;
  remove(): Promise<void>;
  /** Before a run that may write: refuses a store that cannot keep two writers apart, and gives warnings. */
  prepare?(): Promise<readonly Diagnostic[] | undefined>;
  /** The MD5 that the state's last writer recorded apart from it, if there is one. */
  digest?(): Promise<string | undefined>;
}

/** A connection. Its methods, and those of its sites, reject with a DiagnosticError. */
export interface Service {
  site(workspace: string): Promise<Site>;
  /** Those other than the default one. */
  workspaces(): Promise<string[]>;
  close(): Promise<void>;
}

export function unreachable(name: string, cause: unknown): DiagnosticError {
  if (cause instanceof DiagnosticError) return cause;
  const detail = `${name}: ${messageOf(cause)}.\nCheck the backend's settings, your credentials and the network.`;
  return new DiagnosticError([error("The backend cannot be reached", detail)]);
}
