import { hasTag } from "../../machines/charts.js";
import type { ModuleAddress } from "../config/address.js";
import { DEFAULT_WIDTH } from "../engine/scheduling/slots.js";
import { ModuleCopies } from "../graph/module-copies.js";
import type { RecordedWalk } from "../history/run-model.js";
import type { Parallelism, RecordedGraph } from "../records/event-data.js";
import type { Transition } from "../records/events.js";
import { blockAddressOf, formatNode, isObjectNode, parseNode, withoutDoubt } from "../records/node-id.js";
import { describePace, type PaceEvent } from "../records/pace-text.js";
import { type Call, criticalLinks, type PathLink } from "./critical-path.js";
import type { Stretch } from "./protocol/run-update.js";

/** A walk that took less than this share of the time of all walks is no part of the critical path. */
const LEAST_SHARE = 0.1;

/** The module instance that a node works in, if it is an object's. */
function moduleOf(node: string): ModuleAddress {
  const id = parseNode(node);
  return isObjectNode(id) ? id.address.module : [];
}

/** A walk's graph with the copies for the module instances of these nodes, and the place of each node in it. */
export function unfoldedFor(
  graph: RecordedGraph,
  nodes: readonly string[],
): { waitsFor: RecordedGraph["waitsFor"]; place(node: string, position: number | undefined): number | undefined } {
  if (!graph.perInstance) return { waitsFor: graph.waitsFor, place: (_, position) => position };
  const { waitsFor, positionFor } = new ModuleCopies(graph).unfold(nodes.map(moduleOf));
  return {
    waitsFor,
    place: (node, position) => (position === undefined ? undefined : positionFor(position, moduleOf(node))),
  };
}

/** The position in a walk's graph that stands for a node. A plan's graph has one for all instances of a block. */
export function positionIn(positions: ReadonlyMap<string, number>, node: string): number | undefined {
  const listed = positions.get(node) ?? positions.get(withoutDoubt(node));
  if (listed !== undefined) return listed;
  const id = parseNode(node);
  if (!isObjectNode(id)) return undefined;
  return positions.get(formatNode({ kind: "all", block: blockAddressOf(id.address) }));
}

/** An ephemeral resource is closed long after it was opened, by another node of the graph. */
function callerOf({ node, from, to }: Transition): string {
  const id = from === "closing" || to === "closing" ? parseNode(node) : undefined;
  return id && isObjectNode(id) ? formatNode({ kind: "close", block: blockAddressOf(id.address) }) : node;
}

/** A walk, with the times of its calls. */
export class TimedWalk {
  end: number;
  /** How long the plan that it made waited for a person. */
  approval?: Stretch;
  readonly #calls = new Map<string, Call>();
  readonly #recalls = new Map<string, Call["start"]>();
  /** The latest of each kind for each provider. */
  readonly #paceNotes = new Map<string, string>();
  /** Under "auto" the number of slots varies. With more calls ready than the least, one that starts late has queued. */
  #fewestSlots = DEFAULT_WIDTH;
  #positions?: ReadonlyMap<string, number>;
  #links?: readonly PathLink[];

  constructor(
    readonly walk: RecordedWalk,
    readonly start: number,
    readonly parallelism: Parallelism | undefined,
  ) {
    this.end = start;
  }

  /** First to last. */
  get links(): readonly PathLink[] {
    if (this.#links) return this.#links;
    const calls = [...this.#calls.values()];
    const { waitsFor, place } = unfoldedFor(
      this.walk.graph,
      calls.map(({ node }) => node),
    );
    const placed = calls.map((call) => ({ ...call, position: place(call.node, call.position) }));
    this.#links = criticalLinks(waitsFor, placed, this.parallelism === "auto" ? this.#fewestSlots : this.parallelism);
    return this.#links;
  }

  get paceNotes(): string[] | undefined {
    return this.#paceNotes.size ? [...this.#paceNotes.values()] : undefined;
  }

  notePace(event: PaceEvent): void {
    const { name, data } = event;
    this.#paceNotes.set(`${name} ${data.provider}`, describePace(event));
    this.#fewestSlots = Math.min(this.#fewestSlots, name === "parallelism.reached" ? data.width : data.from);
    this.#links = undefined;
  }

  /** All that a node does in one go, such as a write and its provisioners, counts as one call. */
  note(transition: Transition): void {
    const { name, node, seq, time, from, to } = transition;
    const isWorking = hasTag(to, "working");
    if (from !== "pending" || isWorking) this.end = time;
    // A look has no state of its own. It lasts from the recall of its doubt to what is next recorded of that.
    if (name === "RECALL") this.#recalls.set(node, { seq, time });
    const recall = from === "inDoubt" ? this.#recalls.get(node) : undefined;
    if (!isWorking && !recall && !hasTag(from, "working")) return;
    const caller = callerOf(transition);
    const key = caller === node ? withoutDoubt(node) : `${caller} ${node}`;
    // A resume declares the calls of an earlier run lost, and those have no start in this walk.
    const start = this.#calls.get(key)?.start ?? (isWorking ? { seq, time } : recall);
    if (!start) return;
    this.#positions ??= new Map(this.walk.graph.nodes.map((listed, position) => [listed, position]));
    const position = positionIn(this.#positions, caller);
    this.#calls.set(key, { node, position, start, end: isWorking ? undefined : { seq, time } });
    this.#links = undefined;
  }
}

/** The walks that the run's time went into. One with a call that has not ended always counts. */
export function criticalWalks(walks: readonly TimedWalk[]): TimedWalk[] {
  const total = walks.reduce((sum, { start, end }) => sum + end - start, 0);
  return walks.filter(
    ({ start, end, links }) => end - start >= LEAST_SHARE * total || links.some(({ call }) => !call.end),
  );
}
