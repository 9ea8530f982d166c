import type { InstanceAddress } from "../config/address.js";
import { formatResourceName } from "../config/address-text.js";
import type { ModuleNode, Removed } from "../config/module.js";
import { allModules } from "../config/tree.js";
import { AddressIndex } from "./address-index.js";

interface RankedRemoval {
  readonly removed: Removed;
  /** The least comes first. */
  readonly rank: number;
}

const indexes = new WeakMap<ModuleNode, AddressIndex<RankedRemoval>>();

function indexOf(root: ModuleNode): AddressIndex<RankedRemoval> {
  const known = indexes.get(root);
  if (known) return known;
  const index = new AddressIndex<RankedRemoval>();
  let count = 0;
  for (const { path, module } of allModules(root)) {
    for (const removed of module.removed) {
      const { module: inner, resource } = removed.from;
      const calls = [...path.slice(root.path.length), ...inner.map(({ name }) => name)].map((name) => `module.${name}`);
      const pattern = [...calls, ...(resource ? [formatResourceName(resource)] : [])].map((name) => ({ name }));
      count++;
      index.add(pattern, { removed, rank: resource ? -count : count });
    }
  }
  indexes.set(root, index);
  return index;
}

/** The `removed` block that speaks of this instance: one that keeps it, or else one for its resource before one for its module. */
export function removalOf(root: ModuleNode, address: InstanceAddress): Removed | undefined {
  const found = indexOf(root)
    .find(address)
    .sort((a, b) => a.rank - b.rank);
  return (found.find(({ removed }) => !removed.destroy) ?? found[0])?.removed;
}
