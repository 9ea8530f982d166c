import { blockOf, formatModule } from "../config/address-text.js";
import { hasBlock } from "../state/block-lists.js";
import { addToGroup } from "../values/group-by.js";
import { textsAt, textsIn } from "./containment.js";
import type { Isolation } from "./isolation.js";
import type { Operation } from "./operations.js";

/** The objects of one block in one module instance. */
export interface Place {
  readonly block: string;
  readonly scope: string;
}

const isInRepeatedCall = ({ address }: Operation): boolean => address.module.some(({ key }) => key !== undefined);

/** The `id` of the object that an operation finds. */
export const idBefore = ({ change }: Operation): string | undefined =>
  change && textsAt(change.before, [[{ attribute: "id" }]])[0];

/**
 * Finds where an object uses one in another instance of its module, although today's configuration keeps those apart.
 * An earlier configuration may have fed one instance from another, and stored dependencies have no keys to show that.
 * The sign is that the object depends on the other's block, and holds the other's `id`.
 */
export class Crossings {
  readonly #byId = new Map<string | undefined, Operation[]>();

  constructor(
    operations: readonly Operation[],
    private readonly isolation: Isolation,
  ) {
    // An id that a block has in several module instances, such as "default", names none of them.
    const holders = new Map<string, Operation | undefined>();
    for (const operation of operations.filter(isInRepeatedCall)) {
      const id = idBefore(operation);
      if (id === undefined) continue;
      const name = `${blockOf(operation.address)} ${id}`;
      const other = holders.get(name);
      if (!holders.has(name)) holders.set(name, operation);
      else if (other && placeOf(other).scope !== placeOf(operation).scope) holders.set(name, undefined);
    }
    for (const holder of holders.values()) if (holder) addToGroup(this.#byId, idBefore(holder), holder);
  }

  /** What these operations' objects use in other instances. */
  usedBy(users: readonly Operation[]): Place[] {
    const places = new Map<string, Place>();
    for (const { address, dependencies, change } of users.filter(isInRepeatedCall)) {
      if (!change || dependencies.length === 0) continue;
      for (const used of [...textsIn(change.before)].flatMap((text) => this.#byId.get(text) ?? [])) {
        if (this.isolation.binds(address.module, used.address.module)) continue;
        const place = placeOf(used);
        if (hasBlock(dependencies, place.block)) places.set(`${place.block} ${place.scope}`, place);
      }
    }
    return [...places.values()];
  }
}

const placeOf = ({ address }: Operation): Place => ({ block: blockOf(address), scope: formatModule(address.module) });
