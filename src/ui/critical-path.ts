import { components } from "../graph/digraph.js";
import type { RecordedGraph } from "../records/event-data.js";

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
