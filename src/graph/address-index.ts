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
  readonly next: Map<string, Branch<Item>>;
}

const labelOf = ({ name, only }: StepPattern): string => (only ? `${name} ${formatKey(only.key)}` : name);

/** Finds the blocks that speak of an address, such as `moved` blocks, without trying each of thousands. */
export class AddressIndex<Item> {
  readonly #root: Branch<Item> = { items: [], next: new Map() };

  add(pattern: readonly StepPattern[], item: Item): void {
    let branch = this.#root;
    for (const label of pattern.map(labelOf)) {
      const next = branch.next.get(label) ?? { items: [], next: new Map() };
      branch.next.set(label, next);
      branch = next;
    }
    branch.items.push(item);
  }

  /** The items whose patterns fit the address, or a module that it lies in. */
  find(address: InstanceAddress): Item[] {
    const { module, key } = address;
    const found: Item[] = [];
    const descend = ({ items, next }: Branch<Item>, depth: number): void => {
      for (const item of items) found.push(item);
      if (next.size === 0 || depth > module.length) return;
      const call = module[depth];
      const name = call ? `module.${call.name}` : formatResourceName(address);
      for (const label of [name, labelOf({ name, only: call ?? { key } })]) {
        const branch = next.get(label);
        if (branch) descend(branch, depth + 1);
      }
    };
    descend(this.#root, 0);
    return found;
  }
}
