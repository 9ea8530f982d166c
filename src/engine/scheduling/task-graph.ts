import { components, type Digraph } from "../../graph/digraph.js";
import type { Task, TaskGraph } from "./task.js";

export const CYCLE = "the graph of a walk has a cycle";

/** Puts each task at the node that it names, and weighs the paths. */
export function taskGraphOf({ nodes, waitsFor }: Digraph, given: readonly Task[]): TaskGraph {
  const order = components(waitsFor);
  if (order.length < nodes.length) throw new Error(CYCLE);
  const byNode = new Map(given.map((task) => [task.node, task]));
  const tasks = nodes.map((node) => byNode.get(node));
  const ranks = nodes.map(() => 0);
  // Dependents come first here, so that a node's rank is final before it is passed up.
  for (const [position = 0] of order.reverse()) {
    const rank = (ranks[position] ?? 0) + (tasks[position]?.cost ?? 0);
    ranks[position] = rank;
    for (const earlier of waitsFor[position] ?? []) ranks[earlier] = Math.max(ranks[earlier] ?? 0, rank);
  }
  return { nodes, waitsFor, tasks, ranks };
}
