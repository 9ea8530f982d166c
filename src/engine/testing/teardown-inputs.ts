// What it takes to destroy a test's objects. It is stored before each apply, since the command may not outlive that.
import type { ConfigurationSnapshot } from "../../config/module.js";
import type { StateStore } from "../../store/store.js";
import { fail } from "../../syntax/diagnostic.js";
import { objectValue, unknownValue } from "../../values/construct.js";
import { withMarks } from "../../values/marks.js";
import { pack, unpack } from "../../values/packed.js";
import { EPHEMERAL, isMapping, type Value } from "../../values/value.js";
import { transform } from "../../values/walk.js";
import type { CommandInputs } from "../run/command.js";

const SIDE_FILE = "test-teardown";
const FORMAT = 1;

interface Stored {
  readonly format: number;
  readonly workspace: string;
  readonly snapshot: ConfigurationSnapshot;
  readonly variables: string;
  readonly secretVariables: readonly string[];
  /** Those that had a value. */
  readonly ephemeralVariables: readonly string[];
  readonly outputs: string;
}

export interface TeardownInputs
  extends Pick<Stored, "workspace" | "snapshot" | "secretVariables" | "ephemeralVariables"> {
  /** Without the ephemeral ones. */
  readonly variables: ReadonlyMap<string, Value>;
  /** Those of the runs that this one read, from which an ephemeral variable is worked out again. Ephemeral ones are unknown. */
  readonly outputs: ReadonlyMap<string, Value>;
}

const packed = (values: readonly (readonly [string, Value])[]): string =>
  pack(
    transform(objectValue(values), (part) => (part.marks & EPHEMERAL ? withMarks(unknownValue(), EPHEMERAL) : part)),
  );

function unpacked(text: string): ReadonlyMap<string, Value> {
  const value = unpack(text);
  return isMapping(value) ? value.entries : new Map();
}

export function storeTeardownInputs(
  { storage }: StateStore,
  { configuration, variables }: CommandInputs,
  outputs: readonly (readonly [string, Value])[],
  workspace: string,
): Promise<void> {
  const isEphemeral = (name: string): boolean => configuration.root.module.variables.get(name)?.ephemeral === true;
  const kept = [...variables].filter(([name]) => !isEphemeral(name));
  const stored: Stored = {
    format: FORMAT,
    workspace,
    snapshot: configuration.snapshot,
    variables: packed(kept.map(([name, { value }]) => [name, value])),
    secretVariables: kept.flatMap(([name, { isSecret }]) => (isSecret ? name : [])),
    ephemeralVariables: [...variables.keys()].filter(isEphemeral),
    outputs: packed(outputs),
  };
  return storage.sideFiles.put(SIDE_FILE, JSON.stringify(stored));
}

function parsed(text: string): Stored | undefined {
  try {
    const stored: Stored = JSON.parse(text);
    return stored.format > 0 ? stored : undefined;
  } catch {
    return undefined;
  }
}

/** For a state that holds something. `statePath` is for the message. */
export async function readTeardownInputs({ storage }: StateStore, statePath: string): Promise<TeardownInputs> {
  const advice = `"cairn state list -state=${statePath}" shows what that test has left. Destroy those objects, and give them up with "cairn state rm".`;
  const stored =
    parsed((await storage.sideFiles.get(SIDE_FILE)) ?? "") ??
    fail("The inputs of a test's last apply are missing or damaged", advice);
  if (stored.format > FORMAT) fail("A newer cairn has left this test", `Upgrade cairn to clean up ${statePath}.`);
  return { ...stored, variables: unpacked(stored.variables), outputs: unpacked(stored.outputs) };
}
