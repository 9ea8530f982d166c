import type { Clock } from "../../journal/clock.js";
import type { Encryption } from "../../journal/encryption.js";
import type { Backend } from "../store/store.js";
import type { Environment } from "../system/environment.js";
import { type ObjectType, objectType, type Type } from "../values/type.js";
import type { BackendSettings } from "./settings.js";

/** What a backend is given of the project and the machine that it serves. */
export interface BackendHost {
  /** The root module. */
  readonly directory: string;
  readonly dataDirectory: string;
  readonly environment: Environment;
  readonly clock: Clock;
  readonly encryption: Encryption;
}

export interface BackendCapabilities {
  /** False where the backend holds one state, that of the default workspace. */
  readonly hasWorkspaces: boolean;
  /** Whether the journal lies beside the state, so that whoever can reach the state can resume a run. */
  readonly holdsJournal: boolean;
}

/** One type of `backend` block. Every command loads all definitions, so each imports its driver only inside `load`. */
export interface BackendDefinition {
  /**
   * Every setting that Terraform has for this type, supported or not: both tools record a hash of the block that
   * covers them all, and a different hash would ask for a new `init`.
   */
  readonly settings: ObjectType;
  readonly capabilities: BackendCapabilities;
  /** Refuses settings that cannot work, and connects to nothing yet. `type` is its name in the registry. */
  load(settings: BackendSettings, host: BackendHost, type: string): Promise<Backend>;
}

/** Settings of one type. Their names are separated by white space. */
type SettingGroup = readonly [type: Type, names: string];

/** The type of a backend block, or of an object inside one. All its settings are optional. */
export function settingsType(...groups: readonly SettingGroup[]): ObjectType {
  const entries = groups.flatMap(([type, names]) => names.split(/\s+/).map((name) => [name, type] as const));
  entries.sort(([a], [b]) => (a < b ? -1 : 1));
  return objectType(entries, new Set(entries.map(([name]) => name)));
}
