import { type Diagnostic, error } from "../syntax/diagnostic.js";
import { placeOf } from "../syntax/source.js";
import type { Declarations, Need } from "./declaration.js";
import { components, Digraph } from "./digraph.js";

/** An error for each cycle among these declarations, as a path with the references that form it. */
export function findCycles(declarations: Declarations): Diagnostic[] {
  const graph = new Digraph();
  for (const declaration of declarations.values()) {
    for (const need of declaration.needs) graph.link(need.id, declaration.id);
  }
  const needsAt = (id: string): readonly Need[] => declarations.get(id)?.needs ?? [];
  return components(graph.waitsFor)
    .filter(([first = 0, second]) => second !== undefined || graph.waitsFor[first]?.includes(first))
    .map((members) =>
      describeCycle(shortestCycle(new Set(members.map((member) => graph.nodes[member] ?? "")), needsAt)),
    );
}

interface Link {
  readonly from: string;
  readonly need: Need;
}

function shortestCycle(members: ReadonlySet<string>, needsAt: (id: string) => readonly Need[]): Link[] {
  const [start = ""] = [...members].sort();
  const reachedBy = new Map<string, Link>();
  const queue = [start];
  for (const from of queue) {
    for (const need of needsAt(from)) {
      if (!members.has(need.id) || reachedBy.has(need.id)) continue;
      reachedBy.set(need.id, { from, need });
      queue.push(need.id);
    }
  }
  const path: Link[] = [];
  for (let link = reachedBy.get(start); link; link = link.from === start ? undefined : reachedBy.get(link.from)) {
    path.push(link);
  }
  return path.reverse();
}

function describeCycle(path: readonly Link[]): Diagnostic {
  const lines = path.map(({ from, need: { id, kind, range } }) => {
    const place = range ? ` (${placeOf(range)})` : "";
    return `  ${from} ${kind === "value" || kind === "condition" ? "refers to" : "depends on"} ${id}${place}`;
  });
  const detail = `Each of these waits for the next, so none can start:\n${lines.join("\n")}\nRemove one of the references.`;
  return error("Dependency cycle", detail, path.find(({ need }) => need.range)?.need.range);
}
