import type { StoredObject } from "../../state/object.js";
import { refusePast, requireRoom } from "../../syntax/refusal.js";
import type { Range } from "../../syntax/source.js";
import { LIMITS } from "../../values/limits.js";

/** The tasks of all instances of a block are made at a stroke. */
const BYTES_OF_A_TASK = 1500;

/** Holds one plan to the limit on instances. What the state has is allowed on top, so that it can always be managed. */
export class InstanceAllowance {
  #left: number = LIMITS.instances;

  constructor(stored: Iterable<StoredObject>) {
    // Each object may lie in module instances of its own.
    for (const { address } of stored) this.#left += 1 + address.module.length;
  }

  /** Comes before any work is done for the instances. */
  take(instances: number, range: Range): void {
    this.#left -= instances;
    if (this.#left < 0) refusePast("instances", range);
    requireRoom(BYTES_OF_A_TASK * instances, range);
  }
}
