import type { InstanceAddress, InstanceKey } from "../config/address.js";
import { formatKey, formatResourceName } from "../config/address-text.js";

/** One step of an address: a module call or a resource. It fits every instance unless it has `only`. */
export interface StepPattern {
  /** `module.a`, or a resource's name with its type. */
  readonly name: string;
  readonly only?: { readonly key?: InstanceKey };
}

interface Branch<Item> {
  readonly items: Item[];
  /** By name: the steps that fit every instance. */
  forAll?: Map<string, Branch<Item>>;
  /** By name and key. */
  forOne?: Map<string, Branch<Item>>;
}

/** Finds the blocks that speak of an address, such as `moved` blocks, without trying each of thousands. */
export class AddressIndex<Item> {
  readonly #root: Branch<Item> = { items: [] };

  add(pattern: readonly StepPattern[], item: Item): void {
    let branch = this.#root;
    for (const { name, only } of pattern) {
      const side = only ? "forOne" : "forAll";
      const label = only ? name + formatKey(only.key) : name;
      const branches = branch[side] ?? new Map<string, Branch<Item>>();
      branch[side] = branches;
      branch = branches.get(label) ?? { items: [] };
      branches.set(label, branch);
    }
    branch.items.push(item);
  }

  /** The items whose patterns fit the address, or a module that it lies in. */
  find(address: InstanceAddress): Item[] {
    const found: Item[] = [];
    collect(this.#root, address, 0, found);
    return found;
  }
}

function collect<Item>(branch: Branch<Item> | undefined, address: InstanceAddress, depth: number, into: Item[]): void {
  if (!branch) return;
  for (const item of branch.items) into.push(item);
  if (depth > address.module.length || !(branch.forAll ?? branch.forOne)) return;
  const call = address.module[depth];
  const name = call ? `module.${call.name}` : formatResourceName(address);
  collect(branch.forAll?.get(name), address, depth + 1, into);
  collect(branch.forOne?.get(name + formatKey((call ?? address).key)), address, depth + 1, into);
}
