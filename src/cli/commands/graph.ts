import { formatBlock } from "../../config/address-text.js";
import { allModules } from "../../config/tree.js";
import { addToGroup } from "../../values/group-by.js";
import type { CommandHandler } from "../command.js";
import { projectFor } from "../project.js";

type Edges = ReadonlyMap<string, readonly string[]>;

/** All that can be reached from `starts`, without going on past a node where `stops` holds. */
function reach(edges: Edges, starts: Iterable<string>, stops: (node: string) => boolean = () => false): Set<string> {
  const reached = new Set(starts);
  for (const node of reached) {
    if (stops(node)) continue;
    for (const next of edges.get(node) ?? []) reached.add(next);
  }
  return reached;
}

/** The edges among the kept nodes, looking through the others, and without those that a longer path implies. */
function narrow(edges: Edges, kept: ReadonlySet<string>): Edges {
  const isKept = (node: string): boolean => kept.has(node);
  const nearest = new Map(
    [...kept].map((node) => [node, [...reach(edges, edges.get(node) ?? [], isKept)].filter(isKept)]),
  );
  return new Map(
    [...nearest].map(([node, targets]) => {
      const implied = reach(
        nearest,
        targets.flatMap((target) => nearest.get(target) ?? []),
      );
      return [node, targets.filter((target) => !implied.has(target))];
    }),
  );
}

const quoted = (text: string): string => JSON.stringify(text);

function toDot(edges: Edges): string {
  const nodes = [...edges.keys()].sort();
  const byModule = new Map<string, string[]>([["", []]]);
  for (const node of nodes) {
    const prefix = /^(?:module\.[^.]+\.)*/.exec(node)?.[0] ?? "";
    addToGroup(byModule, prefix, `${quoted(node)} [label=${quoted(node.slice(prefix.length))}];`);
  }
  const clusters = [...byModule].flatMap(([prefix, members]) => {
    if (!prefix) return members;
    const name = prefix.slice(0, -1);
    const body = [`label = ${quoted(name)}`, 'fontname = "sans-serif"', ...members];
    return [`subgraph ${quoted(`cluster_${name}`)} {`, ...body.map((line) => `  ${line}`), "}"];
  });
  const arrows = nodes.flatMap((node) =>
    (edges.get(node) ?? []).toSorted().map((to) => `${quoted(node)} -> ${quoted(to)};`),
  );
  const lines = ['rankdir = "RL";', 'node [shape = rect, fontname = "sans-serif"];', ...clusters, ...arrows];
  return `digraph G {\n${lines.map((line) => `  ${line}\n`).join("")}}`;
}

export const graph: CommandHandler = async (context, args) => {
  const project = await projectFor(context, args);
  const edges = await project.graph();
  const resources = allModules((await project.configuration()).root).flatMap(({ path, module }) =>
    [...module.resources.values()].map((resource) => formatBlock(path, resource)),
  );
  context.stdout.line(toDot(args.has("type") ? edges : narrow(edges, new Set(resources))));
  return 0;
};
