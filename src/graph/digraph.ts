/** Named nodes, each with the positions of those that it waits for. */
export class Digraph {
  readonly nodes: string[] = [];
  readonly waitsFor: number[][] = [];
  readonly #positions = new Map<string, number>();

  has(node: string): boolean {
    return this.#positions.has(node);
  }

  /** The node's position. It is added if it is new. */
  add(node: string): number {
    let position = this.#positions.get(node);
    if (position === undefined) {
      position = this.nodes.push(node) - 1;
      this.waitsFor.push([]);
      this.#positions.set(node, position);
    }
    return position;
  }

  link(before: string, after: string): void {
    const earlier = this.add(before);
    this.waitsFor[this.add(after)]?.push(earlier);
  }
}

/**
 * The strongly connected components, each after all that it waits for. This is Tarjan's algorithm
 * with a stack of its own, since a chain may be longer than the call stack is deep.
 */
export function components(waitsFor: readonly (readonly number[])[]): number[][] {
  const FINISHED = waitsFor.length + 1;
  const lowest = new Int32Array(waitsFor.length);
  const open: number[] = [];
  const found: number[][] = [];
  const frames: { node: number; edge: number; depth: number }[] = [];
  const enter = (node: number): void => {
    lowest[node] = open.push(node);
    frames.push({ node, edge: 0, depth: open.length });
  };
  for (let start = 0; start < waitsFor.length; start++) {
    if (!lowest[start]) enter(start);
    for (let frame = frames.at(-1); frame; frame = frames.at(-1)) {
      const next = waitsFor[frame.node]?.[frame.edge];
      if (next === undefined) {
        frames.pop();
        if (lowest[frame.node] !== frame.depth) continue;
        const component = open.splice(frame.depth - 1);
        for (const member of component) lowest[member] = FINISHED;
        found.push(component);
      } else if (lowest[next]) {
        lowest[frame.node] = Math.min(lowest[frame.node] ?? FINISHED, lowest[next] ?? FINISHED);
        frame.edge++;
      } else enter(next);
    }
  }
  return found;
}

/** The starts and all that `next` leads to from them. */
export function reachable<Node>(starts: Iterable<Node>, next: (node: Node) => Iterable<Node>): Set<Node> {
  const seen = new Set(starts);
  for (const node of seen) for (const other of next(node)) seen.add(other);
  return seen;
}

/** An order that is wanted, but gives way where it would close a cycle. */
export interface SoftEdge {
  readonly before: string;
  readonly after: string;
  /** The weakest give way first. */
  readonly strength: number;
  /** A strength that is costly to work out, and so is asked for only on a cycle. It replaces `strength` if it is defined. */
  readonly contestedStrength?: () => number | undefined;
  /** For an edge to or from a join: the edges that it stands for. On a cycle they take its place, to give way one by one. */
  readonly parts?: () => readonly SoftEdge[];
}

/** The sets of nodes that would wait for each other if every soft edge were linked. */
export function cyclesWith(graph: Digraph, edges: readonly SoftEdge[]): number[][] {
  const pairs = edges.map(({ before, after }) => [graph.add(before), graph.add(after)] as const);
  const combined = graph.waitsFor.map((list) => [...list]);
  for (const [before, after] of pairs) combined[after]?.push(before);
  return components(combined).filter((component) => component.length > 1);
}

/** Links every edge that closes no cycle with the stronger ones. */
export function linkSoftEdges(graph: Digraph, edges: readonly SoftEdge[]): void {
  if (!edges.length) return;
  const cycleOf = new Map<number, number>();
  cyclesWith(graph, edges).forEach((members, cycle) => {
    for (const member of members) cycleOf.set(member, cycle);
  });
  const contested: SoftEdge[] = [];
  const linkOrContest = ({ before, after, strength, contestedStrength, parts }: SoftEdge): void => {
    const cycle = cycleOf.get(graph.add(before));
    if (cycle === undefined || cycle !== cycleOf.get(graph.add(after))) {
      if (before !== after) graph.link(before, after);
    } else if (parts) parts().forEach(linkOrContest);
    else contested.push({ before, after, strength: contestedStrength?.() ?? strength });
  };
  edges.forEach(linkOrContest);
  for (const { before, after } of contested.sort((a, b) => b.strength - a.strength)) {
    const cycle = cycleOf.get(graph.add(before));
    const within = (node: number): number[] => (graph.waitsFor[node] ?? []).filter((it) => cycleOf.get(it) === cycle);
    if (!reachable([graph.add(before)], within).has(graph.add(after))) graph.link(before, after);
  }
}
