import type { InstanceAddress, ModuleAddress, Target } from "../config/address.js";
import { formatInstance, formatModule, formatTarget } from "../config/address-text.js";
import { fail } from "../syntax/diagnostic.js";
import { type Dependent, dependenciesAfterMove } from "./edit-dependencies.js";
import { failMissing } from "./edit-selection.js";
import { type CallSubject, objectKey } from "./object.js";
import type { State } from "./state.js";

export interface StateMove {
  readonly from: string;
  readonly to: string;
}

interface Relocation {
  /** Where an instance goes, or undefined if it stays. */
  destinationOf(address: InstanceAddress): InstanceAddress | undefined;
  /** The instance, resource or module instance that this address is moved as a part of. */
  unitOf(address: InstanceAddress, side: Target): string;
}

const addressesIn = (state: State): InstanceAddress[] =>
  [...state.objects.values(), ...state.doubts.values()].flatMap(({ address }) =>
    address.mode === "action" ? [] : address,
  );

const startsWith = (module: ModuleAddress, prefix: ModuleAddress): boolean =>
  prefix.every(({ name, key }, index) => module[index]?.name === name && module[index]?.key === key);

const resourceOf = (address: InstanceAddress): string => formatInstance({ ...address, key: undefined });

function moduleRelocation(from: Target, to: Target): Relocation {
  if (to.resource) fail("Invalid destination", `${formatTarget(from)} is a module, so it can only move to a module.`);
  return {
    destinationOf: (address) =>
      startsWith(address.module, from.module)
        ? { ...address, module: [...to.module, ...address.module.slice(from.module.length)] }
        : undefined,
    unitOf: ({ module }, side) => formatModule(module.slice(0, side.module.length)),
  };
}

function resourceRelocation(addresses: readonly InstanceAddress[], source: InstanceAddress, to: Target): Relocation {
  const name = formatInstance(source);
  if (!to.resource) fail("Invalid destination", `${name} is a resource, so the destination must name a resource too.`);
  const destination = { module: to.module, ...to.resource };
  if (source.mode !== destination.mode || source.type !== destination.type) {
    fail("Invalid destination", `${name} cannot become ${formatTarget(to)}: the kind and type must stay the same.`);
  }
  const whole = source.key === undefined && addresses.some((at) => at.key !== undefined && resourceOf(at) === name);
  if (whole && destination.key !== undefined) {
    fail("Invalid destination", `${name} has keyed instances, so it cannot become one instance. Name one of them.`);
  }
  const unitOf = whole ? resourceOf : (address: InstanceAddress) => formatInstance(address);
  return {
    destinationOf: (address) =>
      unitOf(address) === name ? { ...destination, key: whole ? address.key : destination.key } : undefined,
    unitOf,
  };
}

function transfer<Entry extends Dependent>(
  source: Map<string, Entry>,
  destination: Map<string, Entry>,
  { destinationOf }: Relocation,
  renamed: (entry: Dependent) => readonly string[],
): void {
  const moved: Entry[] = [];
  for (const [key, entry] of source) {
    const address = entry.address.mode === "action" ? undefined : destinationOf(entry.address);
    if (address) {
      source.delete(key);
      moved.push({ ...entry, address, dependencies: renamed(entry) });
    } else if (source === destination) source.set(key, { ...entry, dependencies: renamed(entry) });
  }
  for (const entry of moved) destination.set(objectKey(entry), entry);
}

/** Lets the doubts about actions, and the actions that are owed, follow the objects that have triggered them. */
export function followCallers(state: State, destinationOf: Relocation["destinationOf"]): void {
  const moved = <Entry extends CallSubject>(entry: Entry): [string, Entry] => {
    const { occasion } = entry;
    const to = occasion && destinationOf(occasion.caller.address);
    if (!occasion || !to) return [objectKey(entry), entry];
    const caller = { ...occasion.caller, address: to };
    const next = { ...entry, address: { ...entry.address, module: to.module }, occasion: { ...occasion, caller } };
    return [objectKey(next), next];
  };
  state.owed = new Map([...state.owed.values()].map(moved));
  state.doubts = new Map([...state.doubts.values()].map(moved));
}

/** Moves an instance, a resource or a module, with its deposed objects and its doubts, within a state or into another. */
export function moveObjects(state: State, from: Target, to: Target, destination: State = state): StateMove[] {
  const addresses = addressesIn(state);
  const relocation = from.resource
    ? resourceRelocation(addresses, { module: from.module, ...from.resource }, to)
    : moduleRelocation(from, to);
  const taken = new Set(addressesIn(destination).map((address) => relocation.unitOf(address, to)));
  const moves = new Map<string, string>();
  for (const address of addresses) {
    const moved = relocation.destinationOf(address);
    if (!moved) continue;
    const unit = relocation.unitOf(moved, to);
    if (taken.has(unit)) fail(`${unit} is already in the state`, "Move or remove what is there first.");
    moves.set(relocation.unitOf(address, from), unit);
  }
  if (moves.size === 0) failMissing(state, formatTarget(from));
  const renamed = dependenciesAfterMove(addresses, relocation.destinationOf, from, to);
  transfer(state.objects, destination.objects, relocation, renamed);
  transfer(state.doubts, destination.doubts, relocation, renamed);
  if (destination === state) followCallers(state, relocation.destinationOf);
  return [...moves].map(([oldName, newName]) => ({ from: oldName, to: newName }));
}
