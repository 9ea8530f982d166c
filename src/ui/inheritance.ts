import type { Journal } from "../../journal/journal.js";
import { dataOf } from "../history/history.js";
import { eventsToRebuild } from "../history/status.js";
import { ownNode } from "./node-name.js";
import type { GraphNode } from "./protocol.js";
import { afterDeath } from "./working-states.js";

export type Inheritance = ReadonlyMap<string, Pick<GraphNode, "initial" | "action">>;

/** Where the runs that a resume continues left each node, and what was planned for it. */
export function inheritanceFrom(journal: Journal, runs: readonly string[]): Inheritance {
  const nodes = new Map<string, Pick<GraphNode, "initial" | "action">>();
  for (const event of eventsToRebuild(journal, runs)) {
    if (event.node === undefined) continue;
    const [node, state] = [ownNode(event.node), event.to ?? ""];
    const planned = state === "planned" ? dataOf(event).action : undefined;
    nodes.set(node, { initial: afterDeath(state), action: planned ?? nodes.get(node)?.action });
  }
  return nodes;
}
