import assert from "node:assert/strict";
import { blockOf } from "../../src/config/address-text.js";
import { formatStateFile } from "../../src/state/file-writer.js";
import { type Doubt, objectKey, type StoredObject } from "../../src/state/object.js";
import type { State } from "../../src/state/state.js";
import { type Cloud, referencesIn, type Thing } from "./cloud.js";
import { ancestorsOf, type Design } from "./design.js";
import type { Write } from "./provider.js";

export const thingIn = ({ attributes }: StoredObject): Thing => JSON.parse(attributes);

const managedIn = (state: State) => [...state.objects.values()].filter(({ address }) => address.mode === "managed");

const blockIdOf = ({ name }: Thing) => name.split("/")[0];

export const nameCreatedBy = ({ planned }: Doubt): string | undefined => planned && JSON.parse(planned).name;

/** The things in the cloud that the state does not hold. */
export function straysOf(cloud: Cloud, state: State): Thing[] {
  const stored = new Set(managedIn(state).map((object) => thingIn(object).id));
  return [...cloud.things.values()].filter(({ id }) => !stored.has(id));
}

/** Every object in the cloud is in the state, or is named by a doubt of its own. */
export function assertNothingLost(cloud: Cloud, state: State): void {
  const names = new Set([...state.doubts.values()].map(nameCreatedBy));
  for (const { id, name } of straysOf(cloud, state)) assert(names.delete(name), `${id} is orphaned`);
}

/** The two barriers, as they stand when a provider is called. `durable` is what a crash would leave now. */
export function assertBarriers({ action, thing }: Write, durable: State, cloud: Cloud): void {
  const call = `${action} ${thing.id ?? thing.name}`;
  const objects = managedIn(durable);
  const own = objects.find((object) => thingIn(object).id === thing.id);
  const doubts = [...durable.doubts.values()];
  const intent = own ? durable.doubts.get(objectKey(own)) : doubts.find((it) => nameCreatedBy(it) === thing.name);
  assert(intent?.action === action, `${call} precedes its durable intent`);
  const unrecorded = (what: string) => `${call} precedes the durable outcome of ${what}`;
  if (action === "delete") {
    const contents = cloud.contentsOf(thing.id);
    // A user that is still in the cloud is for the cloud to object to.
    const gone = objects.map(thingIn).filter(({ id, container }) => !container && !cloud.things.has(id));
    for (const user of gone) assert(!referencesIn(user).some((id) => contents.has(id)), unrecorded(user.id));
    return;
  }
  const stored = new Set(objects.map((object) => thingIn(object).id));
  for (const id of referencesIn(thing)) assert(stored.has(id), unrecorded(id));
  for (const other of doubts.filter((it) => it.action === "update"))
    assert(!intent.dependencies.includes(blockOf(other.address)), unrecorded(objectKey(other)));
}

/** Whether two things lie in different instances of the module, which run apart. */
function areApart(design: Design, ...things: Thing[]): boolean {
  const isInModule = (thing: Thing) => design.blocks.find(({ id }) => id === blockIdOf(thing))?.inModule;
  return things.every(isInModule) && new Set(things.map(({ name }) => name.split("/")[1])).size > 1;
}

/** Within one command, nothing is written after something that depends on it. */
export function assertInOrder({ action, thing }: Write, earlier: readonly Write[], design: Design): void {
  for (const other of action === "delete" ? [] : earlier.filter((it) => it.action !== "delete")) {
    const isDependent = ancestorsOf(design, blockIdOf(other.thing)).has(blockIdOf(thing));
    assert(
      !isDependent || areApart(design, thing, other.thing),
      `${other.action} ${other.thing.name} precedes its dependency ${thing.name}`,
    );
  }
}

/** Replaying the journal gives the live state. */
export function assertReplays(replayed: State, live: State): void {
  const plain = (state: State) =>
    JSON.stringify([[...state.doubts].sort(), state.undertaking]) + formatStateFile(state);
  assert.equal(plain(replayed), plain(live), "the journal does not give the live state");
}

/** Where a run has ended, told without ids, since those depend on the order of the creates. */
export function pictureOf(cloud: Cloud, state: State): string[] {
  assert.deepEqual([...state.doubts.keys()], [], "doubts are left");
  assert.deepEqual(straysOf(cloud, state), [], "the cloud has more than the state");
  const lines = [...state.objects].map(([key, object]) => {
    const { tainted, createBeforeDestroy, address } = object;
    if (address.mode === "data") return key;
    assert.deepEqual(thingIn(object), cloud.things.get(thingIn(object).id), `the cloud differs from ${key}`);
    return `${key} ${object.attributes.replace(/#\d+/g, "")} ${[tainted, createBeforeDestroy]}`;
  });
  return lines.sort();
}

/** No write was made more often than an uninterrupted run makes it. */
export function assertNothingRepeated(writes: readonly string[], uninterrupted: readonly string[]): void {
  const allowed = [...uninterrupted];
  for (const write of writes) {
    assert(allowed.includes(write), `${write} is repeated`);
    allowed.splice(allowed.indexOf(write), 1);
  }
}
