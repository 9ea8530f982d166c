import type { InstanceAddress } from "../../config/address.js";
import { formatInstance, formatProvider, parseInstance } from "../../config/address-text.js";
import { keepSet } from "../../graph/keep-set.js";
import type { BlockSchema } from "../../providers/schema.js";
import { objectKey, type StoredObject } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { type Diagnostic, fail } from "../../syntax/diagnostic.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { requireVariables } from "../modules/variables.js";
import { applyMoves } from "../planning/refactoring.js";
import { type ProviderJob, runProviderJobs } from "../recovery/provider-jobs.js";
import type { ObjectAccess } from "../resources/instance.js";
import { refresh, upgrade } from "../resources/refresh.js";
import { providerOf } from "../resources/stored-objects.js";
import { Actors } from "../walk/actors.js";
import type { CommandContext } from "../walk/command-context.js";

/** An object of the state, beside what its provider finds. Both values carry their sensitive marks. */
export interface ReadObject {
  readonly stored: StoredObject;
  /** Where the configuration has it, after any moves that are not applied yet. */
  readonly configuredAs: InstanceAddress;
  readonly block: BlockSchema;
  readonly known: Value;
  /** Null if the object has vanished. */
  readonly found: Value;
}

export interface Readings {
  readonly read: readonly ReadObject[];
  /** The keys of the other managed objects. */
  readonly unread: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

async function readObject(access: ObjectAccess, stored: StoredObject): Promise<ReadObject> {
  const provider = formatProvider(access.providerAddress);
  // A provider of the legacy SDK would take unknown settings for empty ones, and look in the wrong place.
  if (!isWhollyKnown(access.connection.settings))
    fail("The provider's settings are not known", `Those of ${provider} come from something that is not applied yet.`);
  const known = await upgrade(access, stored);
  const found = await refresh(access, known, stored.sensitivePaths);
  if (found.deferred) fail("The provider cannot read the object yet", `${provider} has put the read off.`);
  if (found.value.kind === "null" && provider !== formatProvider(stored.provider)) {
    const detail = `It was made with ${formatProvider(stored.provider)}. Its block now names ${provider}, which does not find it.`;
    fail("The object's provider has changed", detail);
  }
  return { stored, configuredAs: access.address, block: access.schema.block, known: known.value, found: found.value };
}

/** Reads every managed object. Of the configuration it evaluates only what the providers need, and it records nothing. */
export async function readObjects(context: CommandContext, state: State): Promise<Readings> {
  const objects = [...state.objects.values()].filter(({ address }) => address.mode === "managed");
  const moved = state.copy();
  const { movedFrom } = applyMoves(context, moved, { targets: [], excludes: [] });
  const destinations = new Map([...movedFrom].map(([to, from]) => [formatInstance(from), parseInstance(to)]));
  const read: ReadObject[] = [];
  const jobs = objects.map((stored): ProviderJob => {
    const destination = destinations.get(formatInstance(stored.address));
    // Until an apply has converted it, an object is of its old type.
    const address = destination?.type === stored.address.type ? destination : stored.address;
    const run = async (access: ObjectAccess): Promise<void> => void read.push(await readObject(access, stored));
    return { node: objectKey(stored), address, provider: stored.provider, mayBeDropped: true, run };
  });
  const providers = new Set(jobs.map((job) => formatProvider(providerOf(context, job))));
  await requireVariables(context, keepSet(context.declarations, providers));
  const diagnostics = await runProviderJobs(context, new Actors(), moved, jobs, true, { onlyReads: true });
  const done = new Set(read.map(({ stored }) => stored));
  return { read, unread: objects.filter((object) => !done.has(object)).map(objectKey), diagnostics };
}
