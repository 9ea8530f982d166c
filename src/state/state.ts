import type { ProviderSource } from "../config/address.js";
import type { Value } from "../values/value.js";
import { type CallSubject, type Doubt, objectKey, type StoredObject } from "./object.js";

export interface StoredOutput {
  /** Wholly known and unmarked. */
  readonly value: Value;
  readonly sensitive: boolean;
}

export type CheckStatus = "pass" | "fail" | "error" | "unknown";

/** The conditions of one declaration. Plain JSON. */
export interface CheckResult {
  readonly kind: "resource" | "output" | "check" | "var";
  readonly address: string;
  readonly status: CheckStatus;
  readonly objects: readonly {
    readonly address: string;
    readonly status: CheckStatus;
    readonly messages: readonly string[];
  }[];
}

/** The last approved apply or destroy. Journals and snapshots store it under the word "undertaking". */
export interface ResumableApply {
  /** The run that began it, then each that resumed it. */
  readonly runs: readonly string[];
  readonly status: "open" | "finished" | "superseded" | "abandoned";
}

/** The runs that a resume would go on from. */
export const resumableRuns = ({ undertaking }: State): readonly string[] =>
  undertaking?.status === "open" ? undertaking.runs : [];

/** What an event does to the state. */
export type Effect =
  | { readonly kind: "put"; readonly object: StoredObject }
  | { readonly kind: "remove"; readonly key: string }
  | { readonly kind: "output"; readonly name: string; readonly output?: StoredOutput }
  | { readonly kind: "checks"; readonly checks: readonly CheckResult[] }
  | { readonly kind: "doubt"; readonly doubt: Doubt }
  | { readonly kind: "settle"; readonly key: string }
  | { readonly kind: "owe"; readonly invocation: CallSubject }
  | { readonly kind: "discharge"; readonly key: string }
  | { readonly kind: "undertaking"; readonly undertaking: ResumableApply }
  | { readonly kind: "supersede" }
  | { readonly kind: "identify"; readonly lineage: string; readonly serial: number };

export const owing = ({ address, occasion }: CallSubject): Effect => ({
  kind: "owe",
  invocation: { address, occasion },
});

export const discharged = (invocation: CallSubject): Effect => ({ kind: "discharge", key: objectKey(invocation) });

/** The fold of the journal's effects. Doubts, owed actions and the resumable apply have no place in the exported file. */
export class State {
  /** Empty until the state is first exported. */
  lineage = "";
  serial = 0;
  /** By `objectKey`, like the doubts. */
  objects = new Map<string, StoredObject>();
  doubts = new Map<string, Doubt>();
  /** The invocations that have begun, or whose change has, and that have not ended. */
  owed = new Map<string, CallSubject>();
  outputs = new Map<string, StoredOutput>();
  checks: readonly CheckResult[] = [];
  undertaking?: ResumableApply;
  /** The providers that an export spells with OpenTofu's registry. It is read from the file, and no effect sets it. */
  openTofuProviders: ReadonlySet<ProviderSource> = new Set();

  apply(effect: Effect): void {
    switch (effect.kind) {
      case "put":
        this.objects.set(objectKey(effect.object), effect.object);
        break;
      case "remove":
        this.objects.delete(effect.key);
        break;
      case "output":
        if (effect.output) this.outputs.set(effect.name, effect.output);
        else this.outputs.delete(effect.name);
        break;
      case "checks":
        this.checks = effect.checks;
        break;
      case "doubt":
        this.doubts.set(objectKey(effect.doubt), effect.doubt);
        break;
      case "settle":
        this.doubts.delete(effect.key);
        break;
      case "owe":
        this.owed.set(objectKey(effect.invocation), effect.invocation);
        break;
      case "discharge":
        this.owed.delete(effect.key);
        break;
      case "undertaking":
        this.undertaking = effect.undertaking;
        break;
      case "supersede":
        if (this.undertaking?.status === "open") this.undertaking = { ...this.undertaking, status: "superseded" };
        break;
      case "identify":
        this.lineage = effect.lineage;
        this.serial = effect.serial;
        break;
    }
  }

  copy(): State {
    const maps = { objects: new Map(this.objects), doubts: new Map(this.doubts), outputs: new Map(this.outputs) };
    return Object.assign(new State(), this, maps, { owed: new Map(this.owed) });
  }
}
