import type { ProviderSource, ResourceMode } from "../config/address.js";
import { type Diagnostic, DiagnosticError } from "../syntax/diagnostic.js";
import type { Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import type { ProviderSchema } from "./schema.js";

export interface ProviderReply {
  readonly diagnostics?: readonly Diagnostic[];
}

export type ProviderDeferral = "resource_config_unknown" | "provider_config_unknown" | "absent_prereq";

interface Deferrable extends ProviderReply {
  readonly deferred?: ProviderDeferral;
}

/** An object as its provider sees it. `value` is null where there is none, also beside an error. */
export interface RemoteObject {
  readonly value: Value;
  readonly private?: Uint8Array;
  readonly identity?: Value;
}

/** An object as it was stored, perhaps under an older schema. */
export interface RawObject {
  readonly version: number;
  readonly json?: string;
  readonly flat?: Readonly<Record<string, string>>;
}

interface Request {
  readonly type: string;
  /** The module's `provider_meta`. */
  readonly meta?: Value;
}

export interface PlanRequest extends Request {
  readonly prior: RemoteObject;
  readonly proposed: Value;
  readonly configuration: Value;
  /** For the plan just before a write: the private data of the plan that was approved. */
  readonly plannedPrivate?: Uint8Array;
}

export interface PlanReply extends RemoteObject, Deferrable {
  readonly requiresReplace?: readonly Path[];
  readonly legacyTypeSystem?: boolean;
}

export interface ApplyRequest extends Request {
  readonly prior: Value;
  readonly planned: RemoteObject;
  readonly configuration: Value;
  /** For a create by a provider that takes such keys: a text that stays the same when that create is repeated. */
  readonly idempotencyKey?: string;
}

export interface ApplyReply extends RemoteObject, ProviderReply {
  readonly legacyTypeSystem?: boolean;
}

export interface DataReply extends Deferrable {
  readonly value: Value;
  /** The secrets in it that views mask, although expressions see no mark on them. */
  readonly secretPaths?: readonly Path[];
}

export interface ImportReply extends Deferrable {
  readonly objects: readonly (RemoteObject & { readonly type: string })[];
}

/** What names an existing object to `import`. */
export type ImportKey = { readonly id: string } | { readonly identity: Value };

export interface ListRequest {
  readonly type: string;
  /** Of the type's schema in `lists`. */
  readonly configuration: Value;
  /** The reply has at most this many objects. */
  readonly limit: number;
  /** Asks for the value of each object too. */
  readonly includesObjects?: boolean;
}

/** With an error, the objects may not be all that there are. */
export interface ListReply extends ProviderReply {
  readonly objects: readonly { readonly key: ImportKey; readonly displayName?: string; readonly value?: Value }[];
}

export interface MoveRequest {
  readonly sourceProvider: ProviderSource;
  readonly sourceType: string;
  readonly source: RawObject;
  readonly sourcePrivate?: Uint8Array;
  readonly sourceIdentity?: RawObject;
  readonly type: string;
}

export interface EphemeralLease extends ProviderReply {
  readonly private?: Uint8Array;
  /** Milliseconds since the epoch. */
  readonly renewAt?: number;
}

/** Lets a provider take the ready operations of one resource type in one call. */
export interface Batching {
  readonly size: number;
  /** How long the first operation of a batch may wait for others. */
  readonly waitMilliseconds: number;
  /** One reply for each request, in order. */
  apply(requests: readonly ApplyRequest[]): Promise<readonly ApplyReply[]>;
}

/**
 * One running instance of a provider. Values carry no marks in either direction. A refusal is a
 * reply with diagnostics; a rejection means that nobody knows what the call did.
 */
export interface Provider {
  /** The operating system's process, if it has one of its own. */
  readonly process?: { readonly pid: number; readonly startTime: string };
  /** May answer with the configuration completed by defaults. */
  validateSettings(settings: Value): Promise<ProviderReply & { readonly prepared?: Value }>;
  /** `allowDeferral` holds for every later call too. */
  configure(settings: Value, allowDeferral: boolean): Promise<ProviderReply>;
  validate(mode: ResourceMode, type: string, configuration: Value): Promise<ProviderReply>;
  upgrade(type: string, stored: RawObject): Promise<ProviderReply & { readonly value: Value }>;
  upgradeIdentity(type: string, stored: RawObject): Promise<ProviderReply & { readonly value: Value }>;
  read(request: Request & { readonly current: RemoteObject }): Promise<RemoteObject & Deferrable>;
  plan(request: PlanRequest): Promise<PlanReply>;
  apply(request: ApplyRequest): Promise<ApplyReply>;
  batching?(type: string): Batching | undefined;
  import(type: string, by: ImportKey): Promise<ImportReply>;
  list?(request: ListRequest): Promise<ListReply>;
  /** The arguments that would configure this object. Only for a provider with that capability. */
  generate?(type: string, object: Value): Promise<ProviderReply & { readonly value: Value }>;
  move(request: MoveRequest): Promise<RemoteObject & ProviderReply>;
  readData(request: Request & { readonly configuration: Value }): Promise<DataReply>;
  open(type: string, configuration: Value): Promise<EphemeralLease & Deferrable & { readonly value: Value }>;
  renew(type: string, lease: EphemeralLease): Promise<EphemeralLease>;
  close(type: string, lease: EphemeralLease): Promise<ProviderReply>;
  planAction(type: string, configuration: Value): Promise<Deferrable>;
  /** Runs an action. A reply with errors says that it has ended, and badly. */
  invoke(type: string, configuration: Value, onProgress: (message: string) => void): Promise<ProviderReply>;
  callFunction(
    name: string,
    values: readonly Value[],
  ): Promise<{ readonly value: Value } | { readonly error: string; readonly argument?: number }>;
  /** Asks it to cancel the calls under way, which still answer. */
  stop(): Promise<void>;
  /** Ends the instance, by force if need be. Never rejects. */
  shutDown(): Promise<void>;
}

/** An installed provider: a plugin binary, or code in this process. */
export interface ProviderFactory {
  readonly version: string;
  /** `cascade` blocks, as in a `*.cairn.hcl` file. */
  readonly cascadeRules?: string;
  /** `lookup` blocks, as in a `*.cairn.hcl` file. */
  readonly lookupRules?: string;
  /** Whether its creates are given an `idempotencyKey`. The plugin protocol has no place for one. */
  readonly takesIdempotencyKeys?: boolean;
  schema(): Promise<ProviderSchema>;
  start(): Promise<Provider>;
  /** Ends any instance that it started for itself and has not handed out. */
  release?(): Promise<void>;
}

/** The provider died or hung up. `sent` is false where the call certainly never reached it. */
export class ProviderLost extends DiagnosticError {
  constructor(
    diagnostics: readonly Diagnostic[],
    readonly sent: boolean,
  ) {
    super(diagnostics);
  }
}
