import { blockOf, formatModule } from "../config/address-text.js";
import { hasBlock } from "../state/block-lists.js";
import { addToGroup, groupBy } from "../values/group-by.js";
import { textsAt, textsIn } from "./containment.js";
import type { Isolation } from "./isolation.js";
import type { Operation } from "./operations.js";

/** The objects of one block in one module instance. */
export interface Place {
  readonly block: string;
  readonly scope: string;
}

const isInRepeatedCall = ({ address }: Operation): boolean => address.module.some(({ key }) => key !== undefined);

const HANDLES = ["id", "arn", "self_link"].map((attribute) => [{ attribute }]);

/** The texts by which others refer to the object that an operation finds. */
export const handlesOf = ({ change }: Operation): string[] =>
  change ? textsAt(change.before, HANDLES).filter((text) => text !== undefined) : [];

/**
 * Finds where an object uses one in another instance of its module, although today's configuration keeps those apart.
 * An earlier configuration may have fed one instance from another, and stored dependencies have no keys to show that.
 * The sign is that the object depends on the other's block, and holds one of the other's handles.
 */
export class Crossings {
  readonly #byHandle = new Map<string | undefined, Operation[]>();

  constructor(
    operations: readonly Operation[],
    private readonly isolation: Isolation,
  ) {
    const owned = operations
      .filter(isInRepeatedCall)
      .flatMap((owner) => handlesOf(owner).map((handle) => ({ handle, owner, ...placeOf(owner) })));
    for (const [first, ...others] of groupBy(owned, ({ block, handle }) => `${block} ${handle}`).values()) {
      // A handle that a block has in several module instances, such as "default", names none of them.
      if (first && others.every(({ scope }) => scope === first.scope))
        addToGroup(this.#byHandle, first.handle, first.owner);
    }
  }

  /** What these operations' objects use in other instances. */
  usedBy(users: readonly Operation[]): Place[] {
    const places = new Map<string, Place>();
    for (const { address, dependencies, change } of users.filter(isInRepeatedCall)) {
      if (!change || dependencies.length === 0) continue;
      for (const used of [...textsIn(change.before)].flatMap((text) => this.#byHandle.get(text) ?? [])) {
        if (this.isolation.binds(address.module, used.address.module)) continue;
        const place = placeOf(used);
        if (hasBlock(dependencies, place.block)) places.set(`${place.block} ${place.scope}`, place);
      }
    }
    return [...places.values()];
  }
}

const placeOf = ({ address }: Operation): Place => ({ block: blockOf(address), scope: formatModule(address.module) });
