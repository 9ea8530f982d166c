import { components } from "../graph/digraph.js";
import type { RecordedWalk } from "../history/run-model.js";
import { withoutDoubt } from "../records/node-id.js";
import { type NodeName, readNodeName } from "./node-name.js";
import type { GraphNode, GraphShape } from "./protocol.js";

/**
 * Merges the graphs of a run's walks into one graph of blocks, and files each node under its block. A doubt has no
 * node of its own there: it is shown as a part of its object's story.
 */
export class ShapeBuilder {
  /** Rises with each change of the shape. */
  revision = 0;
  readonly #blocks: { readonly block: NodeName["block"]; readonly waitsFor: Set<number> }[] = [];
  readonly #blockPositions = new Map<string, number>();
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
      const position = this.positionOf(node);
      const known = position === undefined ? undefined : this.#nodes[position];
      if (known) return known.block;
      const name = readNodeName(node);
      const isOperation = !name.standsForBlock && (name.block.kind === "resource" || name.block.kind === "data");
      if (phase === "apply" && isOperation) this.#add(node, name);
      return this.#blockPosition(name);
    });
    for (const [position, block] of blocks.entries()) {
      for (const earlier of waitsFor[position] ?? []) {
        const needed = blocks[earlier];
        if (needed !== undefined && needed !== block) this.#blocks[block]?.waitsFor.add(needed);
      }
    }
  }

  /** Gives the node's position. A skipped block whose instances are shown has none, since it would only repeat them. */
  addNode(node: string, isSkipped: boolean): number | undefined {
    const known = this.positionOf(node);
    if (known !== undefined) return known;
    const name = readNodeName(node);
    const isRepetition = isSkipped && name.standsForBlock && this.#occupied.has(this.#blockPosition(name));
    return isRepetition ? undefined : this.#add(node, name);
  }

  build(): GraphShape {
    const blocks = this.#blocks.map(({ block, waitsFor }) => ({ ...block, waitsFor: [...waitsFor] }));
    return { blocks, order: components(blocks.map(({ waitsFor }) => waitsFor)).flat(), nodes: this.#nodes };
  }

  #add(node: string, name: NodeName): number {
    const own = withoutDoubt(node);
    const { initial, action } = this.startOf(node);
    const position = this.#nodes.length;
    const block = this.#blockPosition(name);
    this.revision++;
    this.#occupied.add(block);
    this.#nodePositions.set(own, position);
    this.#nodes.push({ name: own, title: name.title, block, initial, action });
    return position;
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
