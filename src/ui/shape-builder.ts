import { components } from "../graph/digraph.js";
import type { RecordedWalk } from "../history/run-model.js";
import { parseNode, withoutDoubt } from "../records/node-id.js";
import { type NodeName, readNodeName } from "./node-name.js";
import type { GraphNode, GraphShape } from "./protocol/run-update.js";

interface NodePlace {
  /** A position among the blocks. */
  readonly block: number;
  readonly title: string;
  readonly standsForBlock: boolean;
  /** An instance of a resource or a data source. */
  readonly isInstance: boolean;
}

/**
 * Merges the graphs of a run's walks into one graph of blocks, and files each node under its block. A doubt has no
 * node of its own there: it is shown as a part of its object's story.
 */
export class ShapeBuilder {
  /** Rises with each change of the shape. */
  revision = 0;
  readonly #blocks: { readonly block: NodeName["block"]; readonly waitsFor: Set<number> }[] = [];
  readonly #blockPositions = new Map<string, number>();
  /** Most nodes are in several walks, and reading a name is the costly part of adding one. */
  readonly #places = new Map<string, NodePlace>();
  /** The positions of the blocks that have a node. */
  readonly #occupied = new Set<number>();
  readonly #nodes: GraphNode[] = [];
  readonly #nodePositions = new Map<string, number>();

  /** `startOf` tells where a node stood when the run began. */
  constructor(private readonly startOf: (node: string) => Pick<GraphNode, "initial" | "action">) {}

  positionOf(node: string): number | undefined {
    return this.#nodePositions.get(withoutDoubt(node));
  }

  /** An apply's graph lists its operations, so those that never start are shown too. */
  addWalk({ phase, graph: { nodes, waitsFor } }: RecordedWalk): void {
    this.revision++;
    const blocks = nodes.map((node) => {
      const { block, isInstance } = this.#placeOf(node);
      if (phase === "apply" && isInstance) this.addNode(node, false);
      return block;
    });
    // A before_ action waits for its caller's keys. On their cards that would look like a circle.
    const pastKeys = (node: number): readonly number[] =>
      parseNode(nodes[node] ?? "").kind === "expand" ? (waitsFor[node] ?? []) : [node];
    for (const [position, block] of blocks.entries()) {
      const needs = waitsFor[position] ?? [];
      for (const earlier of this.#blocks[block]?.block.kind === "action" ? needs.flatMap(pastKeys) : needs) {
        const needed = blocks[earlier];
        if (needed !== undefined && needed !== block) this.#blocks[block]?.waitsFor.add(needed);
      }
    }
  }

  /** Gives the node's position. A skipped block whose instances are shown has none, since it would only repeat them. */
  addNode(node: string, isSkipped: boolean): number | undefined {
    const known = this.positionOf(node);
    if (known !== undefined) return known;
    const { block, title, standsForBlock } = this.#placeOf(node);
    if (isSkipped && standsForBlock && this.#occupied.has(block)) return undefined;
    const name = withoutDoubt(node);
    const { initial, action } = this.startOf(node);
    const position = this.#nodes.length;
    this.#nodes.push({ name, title, block, initial, action });
    this.#nodePositions.set(name, position);
    this.#occupied.add(block);
    this.revision++;
    return position;
  }

  build(): GraphShape {
    const blocks = this.#blocks.map(({ block, waitsFor }) => ({ ...block, waitsFor: [...waitsFor] }));
    return { blocks, order: components(blocks.map(({ waitsFor }) => waitsFor)).flat(), nodes: this.#nodes };
  }

  #placeOf(node: string): NodePlace {
    let place = this.#places.get(node);
    if (!place) {
      const name = readNodeName(node);
      const { title, standsForBlock = false } = name;
      const isInstance = !standsForBlock && (name.block.kind === "resource" || name.block.kind === "data");
      place = { block: this.#blockPosition(name), title, standsForBlock, isInstance };
      this.#places.set(node, place);
    }
    return place;
  }

  #blockPosition({ block }: NodeName): number {
    const known = this.#blockPositions.get(block.name);
    if (known !== undefined) return known;
    const position = this.#blocks.length;
    this.#blocks.push({ block, waitsFor: new Set() });
    this.#blockPositions.set(block.name, position);
    return position;
  }
}
