import type { Journal } from "../../journal/journal.js";
import { inquiryInto } from "../audit/why/why.js";
import { reachable } from "../graph/digraph.js";
import { attempt } from "../history/attempt.js";
import type { History } from "../history/history.js";
import { RecordedWalk } from "../history/run-model.js";
import type { RecordedGraph } from "../records/event-data.js";
import { lastEvent, type RecordedEvent, readEvents, type Transition } from "../records/events.js";
import { formatNode, tryParseNode, withoutDoubt } from "../records/node-id.js";
import { addToGroup } from "../values/group-by.js";
import { readNodeName } from "./node-name.js";
import type { NodeWaits } from "./protocol/node-detail.js";
import { positionIn, unfoldedFor } from "./timed-walk.js";
import { objectsUsedBy } from "./used-objects.js";

const NO_WAITS: NodeWaits = { nodes: [], blocks: [], used: [], skipped: [] };

const plansEnd = ({ to, data }: Transition): boolean =>
  to === "planned" && (data.action === "delete" || data.action === "forget");

/** A walk's graph, for questions about single nodes. */
class WalkOrder {
  readonly #graph: RecordedGraph;
  readonly #positions: ReadonlyMap<string, number>;

  constructor(
    journal: Journal,
    readonly start: RecordedEvent<"walk.started">,
  ) {
    this.#graph = new RecordedWalk(journal, start, 1).graph;
    this.#positions = new Map(this.#graph.nodes.map((node, position) => [node, position]));
  }

  lists(node: string): boolean {
    return this.#positions.has(node);
  }

  covers(node: string): boolean {
    return positionIn(this.#positions, node) !== undefined;
  }

  /** The nearest objects and blocks before a node, and the values and providers on the way to them. */
  before(node: string): Pick<NodeWaits, "nodes" | "blocks"> {
    const [nodes, blocks]: [string[], string[]] = [[], []];
    const ahead = new Set(this.#graph.waitsFor[positionIn(this.#positions, node) ?? -1]);
    for (const position of ahead) {
      const name = this.#graph.nodes[position] ?? "";
      const kind = tryParseNode(name)?.kind;
      if (kind === "all") blocks.push(readNodeName(name).block.name);
      else nodes.push(withoutDoubt(name));
      const isPassed = kind !== "all" && kind !== "object" && kind !== "old" && kind !== "doubt";
      if (isPassed) for (const earlier of this.#graph.waitsFor[position] ?? []) ahead.add(earlier);
    }
    return { nodes, blocks };
  }

  /** Those of these nodes that come after one, or after the settling of its doubt. */
  after(node: string, candidates: readonly string[]): string[] {
    const { waitsFor, place } = unfoldedFor(this.#graph, [node, ...candidates]);
    const placeOf = (name: string): number => place(name, positionIn(this.#positions, name)) ?? -1;
    const dependents = new Map<number, number[]>();
    for (const [later, needs] of waitsFor.entries()) for (const need of needs) addToGroup(dependents, need, later);
    const id = tryParseNode(node);
    const own = [node, ...(id?.kind === "object" ? [formatNode({ ...id, kind: "doubt" })] : [])];
    const next = own.flatMap((name) => dependents.get(placeOf(name)) ?? []);
    const later = reachable(next, (position) => dependents.get(position) ?? []);
    return candidates.filter((name) => name !== node && later.has(placeOf(name)));
  }
}

/** What the nodes of one run waited for. It keeps what a dragged slider would ask for again and again. */
export class RunWaits {
  readonly #orders = new Map<number, WalkOrder>();
  #lastUsed?: { readonly topic: string; readonly used: readonly string[] };

  constructor(
    private readonly history: History,
    private readonly run: string,
  ) {}

  /** `transitions` are all of the node's, those that the run inherited and those after the `seq` too. */
  of(node: string, transitions: readonly Transition[], seq: number): NodeWaits {
    const last = transitions.findLast((it) => it.run === this.run && it.seq <= seq);
    const order = tryParseNode(node) && this.#orderFor(node, last, seq);
    if (!order) return NO_WAITS;
    const { nodes, blocks } = order.before(node);
    // The failure that reached it may lie further back than anything that it waited for directly.
    const blocker = last?.data.blockedBy;
    // Neither a recovery nor the end of an object evaluates its arguments.
    const isEvaluated = order.start.data.phase !== "recover" && !transitions.some(plansEnd);
    return {
      nodes: blocker === undefined ? nodes : [...nodes, withoutDoubt(blocker)],
      blocks,
      used: isEvaluated ? this.#used(node, order) : [],
      skipped: last?.to === "failed" || last?.to === "inDoubt" ? order.after(node, this.#skipped(order, seq)) : [],
    };
  }

  /** The last walk by then in which the node had a part, or else the first in which it will. */
  #orderFor(node: string, last: Transition | undefined, seq: number): WalkOrder | undefined {
    const { journal } = this.history;
    const orders = [...readEvents(journal, { run: this.run, name: "walk.started" })].map((start) => {
      const order = this.#orders.get(start.seq) ?? new WalkOrder(journal, start);
      this.#orders.set(start.seq, order);
      return order;
    });
    const hasPart = (order: WalkOrder): boolean =>
      order.start.seq <= seq && (order.lists(node) || (order.start.seq < (last?.seq ?? 0) && order.covers(node)));
    return orders.findLast(hasPart) ?? orders.find((order) => order.covers(node));
  }

  #used(node: string, { start }: WalkOrder): readonly string[] {
    const { history } = this;
    const id = tryParseNode(node);
    if (id?.kind !== "object" || id.deposed) return [];
    const lastSeq = lastEvent(history.journal, { run: this.run })?.seq ?? start.seq;
    const topic = `${start.seq} ${lastSeq} ${node}`;
    if (this.#lastUsed?.topic !== topic) {
      const root = inquiryInto(history, { until: lastSeq }).whilePlanning(start);
      this.#lastUsed = { topic, used: (root && attempt(() => objectsUsedBy(root, id.address))) ?? [] };
    }
    return this.#lastUsed.used;
  }

  /** The nodes that a failure made this walk skip. */
  #skipped({ start }: WalkOrder, until: number): string[] {
    const skips = readEvents(this.history.journal, { run: this.run, name: "SKIP", after: start.seq, until });
    return [...skips].flatMap(({ node, data }) => (data.blockedBy === undefined ? [] : withoutDoubt(node)));
  }
}
