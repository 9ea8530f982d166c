import { components } from "../graph/digraph.js";
import type { RecordedGraph } from "../records/event-data.js";
import type { Inheritance } from "./inheritance.js";
import { type NodeName, ownNode, readNodeName } from "./node-name.js";
import type { GraphNode, GraphShape } from "./protocol.js";

/** Merges the graphs of a run's walks into one graph of blocks, and files each node under its block. */
export class ShapeBuilder {
  /** It rises with each change. */
  revision = 0;
  readonly #blocks: { readonly block: NodeName["block"]; readonly waitsFor: Set<number> }[] = [];
  readonly #blockPositions = new Map<string, number>();
  readonly #occupied = new Set<number>();
  readonly #nodes: GraphNode[] = [];
  readonly #nodePositions = new Map<string, number>();

  constructor(private readonly inheritance: Inheritance) {}

  positionOf(node: string): number | undefined {
    return this.#nodePositions.get(node);
  }

  /** An apply lists its operations, so those that never start can be shown too. */
  addWalk({ nodes, waitsFor }: RecordedGraph, listsOperations: boolean): void {
    this.revision++;
    const blocks = nodes.map((node) => {
      const name = readNodeName(node);
      const isInstance = !name.standsForBlock && (name.block.kind === "resource" || name.block.kind === "data");
      if (listsOperations && isInstance) {
        const own = ownNode(node);
        this.addNode(own, this.inheritance.get(own)?.initial ?? (own === node ? "planned" : "inDoubt"));
      }
      return this.#blockPosition(name);
    });
    for (const [position, block] of blocks.entries()) {
      for (const earlier of waitsFor[position] ?? []) {
        const needed = blocks[earlier];
        if (needed !== undefined && needed !== block) this.#blocks[block]?.waitsFor.add(needed);
      }
    }
  }

  /** Gives the node's position, unless it would only repeat that its block's instances were skipped. */
  addNode(node: string, initial: string, isSkip = false): number | undefined {
    const known = this.positionOf(node);
    if (known !== undefined) return known;
    const name = readNodeName(node);
    const block = this.#blockPosition(name);
    if (isSkip && name.standsForBlock && this.#occupied.has(block)) return undefined;
    this.revision++;
    this.#occupied.add(block);
    this.#nodePositions.set(node, this.#nodes.length);
    const { action } = this.inheritance.get(node) ?? {};
    return this.#nodes.push({ name: node, title: name.title, block, initial, action }) - 1;
  }

  build(): GraphShape {
    const blocks = this.#blocks.map(({ block, waitsFor }) => ({ ...block, waitsFor: [...waitsFor] }));
    return { blocks, order: components(blocks.map(({ waitsFor }) => waitsFor)).flat(), nodes: this.#nodes };
  }

  #blockPosition({ block }: NodeName): number {
    const position = this.#blockPositions.get(block.name) ?? this.#blocks.push({ block, waitsFor: new Set() }) - 1;
    this.#blockPositions.set(block.name, position);
    return position;
  }
}
