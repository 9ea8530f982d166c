import { hasTag } from "../../machines/charts.js";
import { components } from "../graph/digraph.js";
import type { RecordedWalk } from "../history/run-model.js";
import type { RecordedGraph } from "../records/event-data.js";
import type { Transition } from "../records/events.js";
import { blockAddressOf, formatNode, parseNode, withoutDoubt } from "../records/node-id.js";

/** A walk, with the time that it and each of its nodes took. */
export class TimedWalk {
  end: number;
  /** The milliseconds that each node has spent working. Settling a doubt counts for its object. */
  readonly durations = new Map<string, number>();
  readonly #workingSince = new Map<string, number>();

  constructor(
    readonly walk: RecordedWalk,
    readonly start: number,
  ) {
    this.end = start;
  }

  note({ node, time, from, to }: Transition): void {
    const own = withoutDoubt(node);
    const since = this.#workingSince.get(own);
    // A call within one tick of the clock still belongs on the path.
    if (since !== undefined) this.durations.set(own, (this.durations.get(own) ?? 0) + Math.max(1, time - since));
    if (hasTag(to, "working")) this.#workingSince.set(own, time);
    else this.#workingSince.delete(own);
    if (from !== "pending") this.end = time;
  }
}

/** The nodes that a run waited longest for: through its applies if they did anything, and otherwise through its plans. */
export function criticalPathOf(walks: readonly TimedWalk[]): string[] {
  const applies = walks.filter(({ walk, durations }) => walk.phase === "apply" && durations.size > 0);
  return [...new Set((applies.length > 0 ? applies : walks).flatMap(criticalNodes))];
}

/** A plan's graph has one node for all instances of a block, which takes as long as the slowest of them. */
function criticalNodes({ walk: { graph }, durations }: TimedWalk): string[] {
  const listed = new Set(graph.nodes.map(withoutDoubt));
  const slowest = new Map<string, string>();
  for (const [node, duration] of durations) {
    const id = listed.has(node) ? undefined : parseNode(node);
    if (id?.kind !== "object" || id.deposed) continue;
    const all = formatNode({ kind: "all", block: blockAddressOf(id.address) });
    if (duration > (durations.get(slowest.get(all) ?? "") ?? 0)) slowest.set(all, node);
  }
  const nodes = graph.nodes.map((node) => slowest.get(node) ?? withoutDoubt(node));
  return longestPath({ ...graph, nodes }, (node) => durations.get(node) ?? 0);
}

/** The chain of waiting nodes that took longest, first to last, without those that took no time. */
export function longestPath({ nodes, waitsFor }: RecordedGraph, durationOf: (node: string) => number): string[] {
  interface Chain {
    readonly node: string;
    readonly total: number;
    readonly earlier?: Chain;
  }
  const longer = (a?: Chain, b?: Chain): Chain | undefined => ((b?.total ?? 0) > (a?.total ?? 0) ? b : a);
  const chains: (Chain | undefined)[] = new Array(nodes.length);
  let longest: Chain | undefined;
  for (const position of components(waitsFor).flat()) {
    const node = nodes[position] ?? "";
    const earlier = waitsFor[position]?.reduce<Chain | undefined>((best, it) => longer(best, chains[it]), undefined);
    const duration = durationOf(node);
    chains[position] = duration ? { node, total: duration + (earlier?.total ?? 0), earlier } : earlier;
    longest = longer(longest, chains[position]);
  }
  const path: string[] = [];
  for (let link = longest; link; link = link.earlier) path.push(link.node);
  return path.reverse();
}
