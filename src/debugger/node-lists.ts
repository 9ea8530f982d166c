import type { NodeState } from "../../machines/charts.js";
import type { RunModel } from "../history/run-model.js";
import type { Action } from "../plan/plan.js";
import type { RecordedGraph } from "../records/event-data.js";
import {
  addressOfNode,
  blockAddressOf,
  declarationIdOf,
  formatNode,
  isObjectNode,
  type NodeId,
  parseNode,
} from "../records/node-id.js";

/** A node as the debugger lists it. */
export interface ListedNode {
  readonly node: string;
  readonly state: NodeState;
  readonly action?: Action | "invoke";
}

const NO_GRAPH: RecordedGraph = { nodes: [], waitsFor: [] };

/** Whether a node only orders others, so that a user has no use for it. */
function isJoin({ kind }: NodeId): boolean {
  switch (kind) {
    case "expand":
    case "all":
    case "close":
    case "actions":
    case "contents":
    case "providerClose":
    case "group":
    case "beforeChecks":
      return true;
    case "object":
    case "old":
    case "doubt":
    case "variable":
    case "validation":
    case "local":
    case "output":
    case "check":
    case "call":
    case "provider":
      return false;
  }
}

/** Whether a node stands for a whole block or module, and so goes by that address. */
const isWhole = ({ kind }: NodeId): boolean => kind === "all" || kind === "contents";

const listed = (model: RunModel, node: string, id: NodeId): ListedNode => ({
  node: isWhole(id) ? addressOfNode(id) : node,
  state: model.stateOf(node),
  action: model.find(node)?.action,
});

/** The nodes of the current round: those that have started, and then those that wait. */
export function nodesOfRound(model: RunModel): ListedNode[] {
  const started = model
    .nodes()
    .map(({ node, state, action }) => ({ node, state, action, id: parseNode(node) }))
    .filter(({ id, state }) => !isJoin(id) || state === "failed");
  const isPlanning = model.walk?.phase === "plan";
  const expanded = new Set(isPlanning ? started.map(({ id }) => declarationIdOf(id)) : []);
  // While planning, a block stands for its instances until it has found them.
  const isUnexpanded = (id: NodeId): boolean => isPlanning && id.kind === "all" && !expanded.has(declarationIdOf(id));
  const waiting = (model.walk?.graph ?? NO_GRAPH).nodes.flatMap((node) => {
    if (model.find(node)) return [];
    const id = parseNode(node);
    return !isJoin(id) || isUnexpanded(id) ? [listed(model, node, id)] : [];
  });
  return [...started, ...waiting];
}

/** A plan's graph lists no instances, so there an instance waits for what its block does. */
function positionIn({ nodes }: RecordedGraph, node: string): number {
  const own = nodes.indexOf(node);
  const id = parseNode(node);
  if (own >= 0 || !isObjectNode(id)) return own;
  return nodes.indexOf(formatNode({ kind: "all", block: blockAddressOf(id.address) }));
}

/** What a node had to wait for, seen through the joins between them. */
export function waitedFor(model: RunModel, node: string): ListedNode[] {
  const graph = model.walk?.graph ?? NO_GRAPH;
  const reached = new Set(graph.waitsFor[positionIn(graph, node)]);
  const found: ListedNode[] = [];
  for (const position of reached) {
    const name = graph.nodes[position] ?? "";
    const id = parseNode(name);
    // A block with no operations is one node, which is all there is to name.
    const isBlock = isWhole(id) && model.find(name) !== undefined;
    if (isBlock || !isJoin(id)) found.push(listed(model, name, id));
    else for (const earlier of graph.waitsFor[position] ?? []) reached.add(earlier);
  }
  return found;
}
