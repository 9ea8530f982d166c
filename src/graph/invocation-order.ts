import { blockOf, formatProvider } from "../config/address-text.js";
import { comesBefore, type Invocation, isForDelete } from "../plan/invocation.js";
import { blockAddressOf, formatNode } from "../records/node-id.js";
import type { BlockList } from "../state/block-lists.js";
import { objectKey } from "../state/object.js";
import { addToGroup, groupBy } from "../values/group-by.js";
import { isWhollyKnown } from "../values/value.js";
import type { Need } from "./declaration.js";
import type { Digraph, SoftEdge } from "./digraph.js";

/** Both give way to the order of deletes. Where an action refers to what depends on its caller, the reference wins. */
const STRENGTH = { reference: 0, dependent: -1 } as const;

/** An invocation that an apply is to make, with what its action's arguments and keys refer to. */
export interface InvocationWork {
  readonly invocation: Invocation;
  readonly needs: readonly Need[];
  /** The resource blocks that the action depends on, however indirectly. */
  readonly uses: BlockList;
}

/** The node that is done once all invocations of this one's action are. */
const joinOf = ({ address }: Invocation): string => formatNode({ kind: "all", block: blockAddressOf(address) });

interface Chain {
  readonly before: readonly string[];
  readonly after: readonly string[];
}

/**
 * Puts the invocations that an operation triggers in a row around it. Whatever is ordered against the operation goes by
 * the `first` and the `last` node of that row.
 */
export class InvocationOrder {
  readonly edges: SoftEdge[] = [];
  /** By the node of the operation. */
  readonly #chains = new Map<string, Chain>();
  /** The last nodes of the rows around writes, by block and then by instance key. */
  readonly #ends = new Map<string, Map<string | undefined, string[]>>();
  /** For each of those blocks, the join that waits for all its rows. */
  readonly joins = new Map<string, string>();

  constructor(
    private readonly graph: Digraph,
    private readonly work: readonly InvocationWork[],
  ) {
    const invocations = work.map(({ invocation }) => invocation);
    for (const invocation of invocations) {
      graph.link(formatProvider(invocation.provider), objectKey(invocation));
      graph.link(objectKey(invocation), joinOf(invocation));
    }
    for (const [operation, row] of groupBy(invocations, ({ trigger }) => trigger?.operation))
      if (operation !== undefined) this.#addChain(operation, row);
  }

  first(operation: string): string {
    return this.#chains.get(operation)?.before[0] ?? operation;
  }

  last(operation: string): string {
    return this.#chains.get(operation)?.after.at(-1) ?? operation;
  }

  /** An invocation whose arguments the plan knew needs no value, so its references give only an order. */
  linkReferences(awaited: (need: Need) => readonly string[]): void {
    for (const { invocation, needs } of this.work) {
      const [after, isKnown] = [objectKey(invocation), isWhollyKnown(invocation.configuration)];
      for (const before of new Set(needs.flatMap(awaited))) {
        if (isKnown) this.edges.push({ before, after, strength: STRENGTH.reference });
        else this.graph.link(before, after);
      }
      const caller = invocation.occasion && blockOf(invocation.occasion.caller.address);
      this.linkDependent(
        after,
        needs.filter(({ id }) => id !== caller),
      );
    }
  }

  /**
   * Keeps what a destroy action uses, such as the function that it calls, until it has run. No stored dependency tells
   * of that use. `startsOfDeletes` gives the nodes that the deletes of a block wait for.
   */
  linkDeletesOfUsed(startsOfDeletes: (block: string) => readonly string[]): void {
    const forDeletes = this.work.filter(({ invocation }) => isForDelete(invocation));
    for (const [join, all] of groupBy(forDeletes, ({ invocation }) => joinOf(invocation))) {
      const edge = (before: string, after: string): SoftEdge => ({ before, after, strength: STRENGTH.reference });
      for (const block of all[0]?.uses ?? []) {
        // A caller's own deletes have their places in the rows.
        const users = all.filter(
          ({ invocation: { occasion } }) => occasion && blockOf(occasion.caller.address) !== block,
        );
        for (const start of users.length ? startsOfDeletes(block) : []) {
          const parts = (): SoftEdge[] => users.map(({ invocation }) => edge(objectKey(invocation), start));
          this.edges.push({ ...edge(join, start), parts });
        }
      }
    }
  }

  /** Has a node that needs these blocks wait for the actions that follow their writes. */
  linkDependent(node: string, needs: readonly Need[]): void {
    if (this.joins.size === 0) return;
    const awaited = needs.flatMap(({ id, key }) =>
      key === undefined ? (this.joins.get(id) ?? []) : (this.#ends.get(id)?.get(key) ?? []),
    );
    for (const before of new Set(awaited)) this.edges.push({ before, after: node, strength: STRENGTH.dependent });
  }

  #addChain(operation: string, row: readonly Invocation[]): void {
    const before = row.filter(comesBefore).map(objectKey);
    const after = row.filter((it) => !comesBefore(it)).map(objectKey);
    this.#chains.set(operation, { before, after });
    [...before, operation, ...after].reduce((earlier, later) => {
      this.graph.link(earlier, later);
      return later;
    });
    const [end, occasion] = [after.at(-1), row.at(-1)?.occasion];
    if (end === undefined || !occasion || occasion.event === "after_destroy") return;
    const { address } = occasion.caller;
    const join = formatNode({ kind: "actions", block: blockAddressOf(address) });
    const byKey = this.#ends.get(blockOf(address)) ?? new Map<string | undefined, string[]>();
    addToGroup(byKey, address.key?.toString(), end);
    this.#ends.set(blockOf(address), byKey);
    this.joins.set(blockOf(address), join);
    this.graph.link(end, join);
  }
}
