import type { InstanceAddress, Target } from "../config/address.js";
import { areTwins, blockOf, formatModule, modulePrefix } from "../config/address-text.js";
import type { StoredObject } from "./object.js";

/** An object or a doubt. */
export type Dependent = Pick<StoredObject, "address" | "deposed" | "dependencies">;

/** An instance before a move, and the block that it has afterwards. */
interface Member {
  readonly address: InstanceAddress;
  readonly block: string;
}

const prefixOf = ({ module }: Target): string => modulePrefix(module.map(({ name }) => name));

/**
 * Gives an entry's dependencies under the names that they have after a move, so that a destroy keeps its order.
 * A block that moves only in part is then two blocks. `addresses` and the entry are as they were before.
 */
export function dependenciesAfterMove(
  addresses: readonly InstanceAddress[],
  destinationOf: (address: InstanceAddress) => InstanceAddress | undefined,
  from: Target,
  to: Target,
): (entry: Dependent) => readonly string[] {
  const members = new Map<string, Map<string, Member>>();
  const splitOrMoved = new Set<string>();
  for (const address of addresses) {
    const [before, block] = [blockOf(address), blockOf(destinationOf(address) ?? address)];
    const distinct = members.get(before) ?? new Map<string, Member>();
    members.set(before, distinct.set(`${formatModule(address.module)} ${block}`, { address, block }));
    if (block !== before) splitOrMoved.add(before);
  }
  const oldPrefix = prefixOf(from);
  const callRemains = addresses.some((address) => blockOf(address).startsWith(oldPrefix) && !destinationOf(address));

  const namesOf = (block: string, user: InstanceAddress): string[] => {
    const candidates = splitOrMoved.has(block) ? [...(members.get(block)?.values() ?? [])] : [];
    const used = candidates.filter(({ address }) => !areTwins(user, address));
    if (used.length) return used.map((member) => member.block);
    // A block with no objects goes with its module.
    const goesAlong = !from.resource && block.startsWith(oldPrefix) && (!callRemains || destinationOf(user));
    return [goesAlong ? prefixOf(to) + block.slice(oldPrefix.length) : block];
  };
  return ({ address, dependencies }) => {
    const names = new Set(dependencies.flatMap((block) => namesOf(block, address)));
    names.delete(blockOf(destinationOf(address) ?? address));
    return [...names].sort();
  };
}
