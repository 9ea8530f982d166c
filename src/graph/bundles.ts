import type { BlockList } from "../state/block-lists.js";
import type { ListTable } from "../state/list-table.js";
import type { Digraph } from "./digraph.js";

interface Joining {
  /** Equal where the nodes and `side` agree, so that joins can be shared. */
  readonly key: string;
  /** "start": the nodes wait for the join. "end": the join waits for them. */
  readonly side: "start" | "end";
  newJoin(): string;
}

/** One way in which nodes are ordered against whole lists of blocks. */
interface Bundling extends Joining {
  nodesIn(block: string): string[];
}

interface Row extends Joining {
  readonly length: number;
  nodeAt(place: number): string;
}

/** A node that stands for those of a row from one place up to another. */
interface Stretch {
  readonly node: string;
  readonly from: number;
  readonly to: number;
}

/**
 * Joins that each stand for the nodes of many blocks. Lists that have pieces in common share the joins of those, so a
 * chain of N blocks costs about N log N edges, and N blocks with one list of M cost N + M.
 */
export class Bundles {
  /** By key, and then by entry of the table or by the middle of a stretch. */
  readonly #made = new Map<string, Map<number, string | undefined>>();

  constructor(
    private readonly graph: Digraph,
    private readonly table: ListTable,
  ) {}

  /** The one node that stands for all those in these blocks, if they have any. */
  nodeFor(blocks: BlockList, bundling: Bundling): string | undefined {
    const made = this.#madeFor(bundling.key);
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

  /**
   * A few nodes that together stand for a row of nodes but for its gaps, each with its stretch of the row. Rows with
   * one key share the joins of their halves, so N users that each leave out another of M nodes cost N log M edges.
   */
  around(gaps: readonly number[], row: Row): Stretch[] {
    const made = this.#madeFor(row.key);
    const nodeOver = (from: number, to: number): string => {
      if (to - from === 1) return row.nodeAt(from);
      // No two stretches are halved at the same place.
      const middle = (from + to) >>> 1;
      const node = made.get(middle) ?? this.#join([nodeOver(from, middle), nodeOver(middle, to)], row);
      made.set(middle, node);
      return node;
    };
    const within = (from: number, to: number): Stretch[] => {
      if (!gaps.some((gap) => from <= gap && gap < to)) return [{ node: nodeOver(from, to), from, to }];
      const middle = (from + to) >>> 1;
      return to - from === 1 ? [] : [...within(from, middle), ...within(middle, to)];
    };
    return row.length > 0 ? within(0, row.length) : [];
  }

  #madeFor(key: string): Map<number, string | undefined> {
    const made = this.#made.get(key) ?? new Map<number, string | undefined>();
    this.#made.set(key, made);
    return made;
  }

  #join(nodes: readonly string[], { side, newJoin }: Joining): string {
    const join = newJoin();
    for (const node of nodes) {
      if (side === "start") this.graph.link(join, node);
      else this.graph.link(node, join);
    }
    return join;
  }
}
