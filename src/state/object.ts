import type { InstanceAddress, ProviderAddress } from "../config/address.js";
import { formatInstance } from "../config/address-text.js";
import type { ActionEvent } from "../config/module.js";
import type { Path } from "../values/path.js";
import type { FirstLook, SecondLook } from "./looks.js";

/** Which object: an instance's current one, or one of its deposed ones. */
export interface ObjectAddress {
  readonly address: InstanceAddress;
  readonly deposed?: string;
}

/** Why an action is invoked. With the action's address it names the same invocation in every plan. */
export interface Occasion {
  /** "invoke": `-invoke` runs an action that uses `caller`. */
  readonly event: ActionEvent | "invoke";
  readonly caller: ObjectAddress;
  /** From 2, where one event of one object asks for the same action again. */
  readonly ordinal?: number;
}

export const followsWrite = ({ event }: Occasion): boolean => event === "after_create" || event === "after_update";

/** What a call is about: an object, or one invocation of an action. */
export interface CallSubject extends ObjectAddress {
  readonly occasion?: Occasion;
}

const occasionText = ({ event, ordinal, caller }: Occasion): string =>
  `${event}${ordinal ? ` ${ordinal}` : ""} of ${objectKey(caller)}`;

export function objectKey({ address, deposed, occasion }: CallSubject): string {
  if (occasion) return `${formatInstance(address)} (${occasionText(occasion)})`;
  return deposed ? `${formatInstance(address)} (deposed ${deposed})` : formatInstance(address);
}

/** One object as it is stored. Plain JSON: only its provider's schema can turn it into a value. */
export interface StoredObject extends ObjectAddress {
  readonly provider: ProviderAddress;
  readonly tainted: boolean;
  readonly schemaVersion: number;
  /** Compact JSON text, so that numbers stay exact. */
  readonly attributes: string;
  /** Instead of `attributes`, for an object last written before Terraform 0.12. */
  readonly flatAttributes?: Readonly<Record<string, string>>;
  readonly sensitivePaths: readonly Path[];
  /** Where it holds a secret that has no mark. Only views heed these, and the state file has no place for them. */
  readonly secretPaths?: readonly Path[];
  readonly identity?: { readonly version: number; readonly json: string };
  /** Base64. */
  readonly private?: string;
  /** The resource blocks that it depended on when last written: transitive, sorted, without instance keys. */
  readonly dependencies: readonly string[];
  readonly createBeforeDestroy: boolean;
  /**
   * How many of an adopted object's provisioners have run, while others are still to run. It is not exported: the state
   * file could only call the object tainted, and Terraform would then destroy what a person has just adopted.
   */
  readonly provisioned?: number;
  /**
   * Its create was cut off, and it has not been brought to the plan yet. cairn has "found" it, or a person has "chosen"
   * it. It is not exported.
   */
  readonly adopted?: "found" | "chosen";
  /** A test's mock or override has made it, so no real provider may delete what its id names. It is not exported. */
  readonly madeUp?: true;
}

/** An object's `id` attribute, read without its schema. It may be a secret. */
export const storedIdOf = ({ attributes, flatAttributes }: StoredObject): unknown =>
  flatAttributes?.id ?? JSON.parse(attributes)?.id;

/** What a provisioner's processes can be found by, once the cairn that started them is gone. */
export interface CommandTrace {
  /** A text in the environment of each of those processes. Unlike a process id, it can be recorded before the command starts. */
  readonly mark: string;
  /** The command itself, which leads a process group. */
  readonly leader?: { readonly pid: number; readonly startTime: string };
}

/** A write whose intent is recorded and whose outcome is not. Plain JSON. */
export interface Doubt extends CallSubject {
  readonly action: "create" | "update" | "delete" | "provision" | "invoke";
  readonly provider: ProviderAddress;
  readonly run: string;
  /** Milliseconds since the epoch. */
  readonly time: number;
  readonly dependencies: readonly string[];
  readonly createBeforeDestroy: boolean;
  /** For a create: the planned attributes as JSON text, with null for what was unknown or sensitive. */
  readonly planned?: string;
  readonly sensitivePaths?: readonly Path[];
  /** For a create: the identity that the object would have, as JSON text. */
  readonly identity?: string;
  /** For a create that replaces first: the key under which the current object is to be deposed. */
  readonly deposeAs?: string;
  /** For a create: the sensitive attributes that the provider was to fill in. */
  readonly awaitedSecrets?: readonly string[];
  /** For a create: a rule says that making the same call again does no harm. */
  readonly repeatable?: boolean;
  readonly idempotencyKey?: string;
  /** For a create: it went to a test's mock or override, and so has made nothing real. */
  readonly madeUp?: true;
  readonly firstLook?: FirstLook;
  /** For a create: the latest look after it. */
  readonly secondLook?: SecondLook;
  /** For a create: a time by which its call had certainly ended. */
  readonly endedBy?: number;
  /** The one existing object that may be the create's result. */
  readonly foundId?: string;
  /** For a provisioner: how to find its processes. */
  readonly command?: CommandTrace;
}

/** The `foundId` of an object that has no id, or a secret one. It is also what to type after `-adopt=`. */
export const BY_IDENTITY = "identity";
