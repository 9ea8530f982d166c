import type { JournalEvent } from "../../journal/event.js";
import { dataOf, type History } from "../history/history.js";
import type { Action } from "../plan/plan.js";
import type { RecordedGraph } from "../records/event-data.js";
import { blockNamedBy } from "./frames.js";

export interface NodeStanding {
  readonly node: string;
  readonly state: string;
  readonly action?: Action;
}

interface Entry extends NodeStanding {
  /** Named values, providers and ephemeral resources start afresh in each walk. */
  readonly outlivesWalk: boolean;
  /** The last transition that recorded a change. */
  readonly change?: JournalEvent;
}

/** A node of the graph that only gathers others. */
const JOIN = /(?:\((?:all|expand|close|before checks)\)|\) (?:start|end))$/;
const RESOURCE_BLOCK = /(?<!(?:^|\.)module\.[^.]+) \(all\)$/;

/** Where each node of the current round stands, after these events. */
export class Board {
  readonly #entries = new Map<string, Entry>();
  #walk?: JournalEvent;
  #graph?: RecordedGraph;

  constructor(
    private readonly history: History,
    events: Iterable<JournalEvent>,
  ) {
    for (const event of events) this.#take(event);
  }

  get isPlanning(): boolean {
    return this.#walk?.data?.phase === "plan";
  }

  /** The latest transition that recorded the node's `before` and `after`. */
  changeOf(node: string): JournalEvent | undefined {
    return this.#entries.get(node)?.change;
  }

  /** While planning, a block stands for its instances until it has found them. */
  nodes(): NodeStanding[] {
    const started = [...this.#entries.values()].filter(({ node, state }) => !JOIN.test(node) || state === "failed");
    const expanded = new Set(this.isPlanning ? started.map(({ node }) => blockNamedBy(node)) : []);
    const isUnexpanded = (node: string): boolean =>
      this.isPlanning && RESOURCE_BLOCK.test(node) && !expanded.has(blockNamedBy(node));
    const waiting = this.#currentGraph()
      .nodes.filter((node) => !this.#entries.has(node) && (!JOIN.test(node) || isUnexpanded(node)))
      .map((node) => this.#standingOf(node));
    return [...started, ...waiting];
  }

  /** What a node had to wait for, seen through the joins between them. */
  waitedFor(node: string): NodeStanding[] {
    const { nodes, waitsFor } = this.#currentGraph();
    const own = nodes.indexOf(node);
    const reached = new Set(waitsFor[own >= 0 ? own : nodes.indexOf(`${blockNamedBy(node)} (all)`)]);
    const found: NodeStanding[] = [];
    for (const position of reached) {
      const name = nodes[position] ?? "";
      // A block with no operations is one node, which is all there is to name.
      const isBlock = name.endsWith(" (all)") && this.#entries.has(name);
      if (isBlock || !JOIN.test(name)) found.push(this.#standingOf(name));
      else for (const earlier of waitsFor[position] ?? []) reached.add(earlier);
    }
    return found;
  }

  #standingOf(node: string): NodeStanding {
    const { state = "pending", action } = this.#entries.get(node) ?? {};
    return { node: node.replace(/ \(all\)$/, ""), state, action };
  }

  #currentGraph(): RecordedGraph {
    const hash = this.#walk?.values?.graph;
    this.#graph ??= hash
      ? (JSON.parse(this.history.journal.value(hash)) as RecordedGraph)
      : { nodes: [], waitsFor: [] };
    return this.#graph;
  }

  #take(event: JournalEvent): void {
    const { name, node, to, values } = event;
    if (name === "round.started") this.#entries.clear();
    if (name === "walk.started") {
      this.#walk = event;
      for (const entry of this.#entries.values()) if (!entry.outlivesWalk) this.#entries.delete(entry.node);
    }
    if (node === undefined || to === undefined) return;
    const known = this.#entries.get(node);
    const { chart, action } = dataOf(event);
    this.#entries.set(node, {
      node,
      state: to,
      action: action ?? known?.action,
      outlivesWalk: known?.outlivesWalk ?? (chart === undefined || chart === "data"),
      change: values?.after ? event : known?.change,
    });
  }
}
