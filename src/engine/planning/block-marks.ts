import type { InstanceAddress, ModuleAddress } from "../../config/address.js";
import { blockOf, formatModule } from "../../config/address-text.js";
import type { Isolation } from "../../graph/isolation.js";

/**
 * The blocks of which something holds, such as that an instance is deferred. Module instances are planned side by side,
 * so a question from one of them must not see what another has got to so far.
 */
export class BlockMarks {
  /** With each block: its module, and the address of every module instance around a marked object. */
  readonly #blocks = new Map<string, { readonly module: ModuleAddress; readonly scopes: Set<string> }>();

  constructor(private readonly isolation: Isolation) {}

  get isEmpty(): boolean {
    return this.#blocks.size === 0;
  }

  add(address: InstanceAddress): void {
    const { module } = address;
    const marks = this.#blocks.get(blockOf(address)) ?? { module, scopes: new Set<string>() };
    this.#blocks.set(blockOf(address), marks);
    for (let depth = 0; depth <= module.length; depth++) marks.scopes.add(formatModule(module.slice(0, depth)));
  }

  /** Whether a block has a marked object that something in this module instance could depend on. The root sees all. */
  reaches(block: string, from: ModuleAddress = []): boolean {
    const marks = this.#blocks.get(block);
    return marks?.scopes.has(formatModule(from.slice(0, this.isolation.sharedDepth(from, marks.module)))) ?? false;
  }
}
