import type { BlockList } from "../state/block-lists.js";
import type { ListTable } from "../state/list-table.js";
import type { Digraph } from "./digraph.js";

/** One way in which nodes are ordered against whole lists of blocks. */
export interface Bundling {
  /** Equal for bundlings whose `nodesIn` and `side` agree. */
  readonly key: string;
  /** "start": the nodes wait for the join. "end": the join waits for them. */
  readonly side: "start" | "end";
  nodesIn(block: string): string[];
  newJoin(): string;
}

/**
 * Joins that each stand for the nodes of many blocks. Lists that have pieces in common share the joins of those, so a
 * chain of N blocks costs about N log N edges, and N blocks with one list of M cost N + M.
 */
export class Bundles {
  /** By the key of a bundling, and then by entry of the table. */
  readonly #made = new Map<string, Map<number, string | undefined>>();

  constructor(
    private readonly graph: Digraph,
    private readonly table: ListTable,
  ) {}

  /** The one node that stands for all those in these blocks, if they have any. */
  nodeFor(blocks: BlockList, bundling: Bundling): string | undefined {
    const made = this.#made.get(bundling.key) ?? new Map<number, string | undefined>();
    this.#made.set(bundling.key, made);
    const nodeAt = (number: number): string | undefined => {
      if (made.has(number)) return made.get(number);
      const entry = this.table.entries[number] ?? [];
      const nodes = typeof entry === "string" ? bundling.nodesIn(entry) : entry.flatMap((it) => nodeAt(it) ?? []);
      const node = nodes.length > 1 ? this.#join(nodes, bundling) : nodes[0];
      made.set(number, node);
      return node;
    };
    return nodeAt(this.table.numberOf(blocks));
  }

  #join(nodes: readonly string[], { side, newJoin }: Bundling): string {
    const join = newJoin();
    for (const node of nodes) {
      if (side === "start") this.graph.link(join, node);
      else this.graph.link(node, join);
    }
    return join;
  }
}
