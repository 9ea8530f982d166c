import type { ModuleAddress } from "../config/address.js";
import { formatModule } from "../config/address-text.js";
import type { KeyedEdge, RecordedGraph } from "../records/event-data.js";
import { isObjectNode, parseNode, tryParseNode } from "../records/node-id.js";
import { addToGroup, groupBy } from "../values/group-by.js";
import { Digraph } from "./digraph.js";

type Edge = readonly [before: number, after: number];

/** A call whose instances each get a copy of the nodes inside it. */
interface RepeatedCall {
  readonly position: number;
  readonly path: ModuleAddress;
  /** The repeated calls around it from the outermost inwards, and then itself. */
  readonly chain: RepeatedCall[];
  /** The nodes that it holds, however deep. */
  readonly nodes: number[];
  /** The edges that end at those nodes. Each starts in the copy for the module instance at `depth`. */
  readonly edges: { readonly edge: Edge; readonly depth: number }[];
  /** The edges from an object to those nodes, by the module instance that must be the copy's own or lie around it. */
  readonly fromObjects: Map<string, Edge[]>;
  /** The edges from those nodes to an object, by the instance of this call that holds the object. */
  readonly toObjects: Map<string, Edge[]>;
  /** The keyed edges that start in it, or end at one of its variables. */
  readonly keyed: KeyedWait[];
}

/** A keyed edge, with the call whose instances it names. */
interface KeyedWait extends KeyedEdge {
  readonly source: RepeatedCall;
  /** The repeated call beside `source` whose variable waits. Without it, the node that waits lies in no such call. */
  readonly target?: RepeatedCall;
}

/** A node of a copy. */
export interface CopiedNode {
  readonly name: string;
  /** Where its original is. */
  readonly position: number;
  /** It does its original's work for the instance. Any other joins the copies for a repeated call further in. */
  readonly isOwn: boolean;
}

function sharedDepth(first: ModuleAddress, second: ModuleAddress): number {
  const depth = first.findIndex(({ name }, index) => name !== second[index]?.name);
  return depth < 0 ? first.length : depth;
}

/** The text of each module instance from the root down to this one, by depth. */
const lineageOf = (module: ModuleAddress): string[] =>
  Array.from({ length: module.length + 1 }, (_, depth) => formatModule(module.slice(0, depth)));

/**
 * Lets the instances of a module run apart. A walk's graph has one node for a declaration, and each instance of a
 * repeated call gets a copy of the `perInstance` nodes inside that call, once it is known.
 *
 * - An edge within the module is copied with its nodes. One from outside starts at the nearest copy around.
 * - A node waits for its copies, and so stands for all instances, as a reference from outside needs it to.
 * - A keyed edge starts at its call at first, and then at the copies that it names. With no such copy it waits for all.
 * - An object's node is no copy. Its edges to and from copied nodes move to the copies for its own module instance.
 *
 * Invariant: each new edge stands for a path of the original graph, so copies close no cycle.
 */
export class ModuleCopies {
  /** The edges with which the walk starts. An object waits for the call of its module, which then adds the rest. */
  readonly waitsFor: readonly (readonly number[])[];
  readonly #nodes: readonly string[];
  readonly #calls = new Map<string, RepeatedCall>();
  readonly #innermost = new Map<number, RepeatedCall>();
  /** By where they end, and then by where they start. */
  readonly #keyed = new Map<number, Map<number, KeyedWait>>();
  /** For a call with keyed edges, by its address in one instance of its caller: its instances' addresses, by key. */
  readonly #expanded = new Map<string, ReadonlyMap<string, string>>();

  constructor({ nodes, waitsFor, perInstance = {}, keyed = [] }: RecordedGraph) {
    this.#nodes = nodes;
    // A call's id begins with those of the calls around it, so they come first.
    const ids = Object.keys(perInstance).sort();
    const positions = new Map(ids.length ? nodes.map((node, position) => [node, position]) : []);
    for (const id of ids) this.#addCall(id, positions.get(id) ?? -1, perInstance[id] ?? []);
    for (const edge of keyed) this.#addKeyed(edge);
    this.waitsFor = ids.length
      ? waitsFor.map((list, after) => list.map((before) => this.#fileEdge([before, after])))
      : waitsFor;
  }

  /** Adds the nodes and edges for a module instance to a graph. There are none unless its own call is a repeated one. */
  addCopy(graph: Digraph, module: ModuleAddress): CopiedNode[] {
    const call = this.#callAt(module);
    if (!call) return [];
    const lineage = lineageOf(module);
    const [own = "", around = ""] = [lineage.at(-1), lineage[call.chain.at(-2)?.path.length ?? 0]];
    for (const position of call.nodes) graph.link(this.#name(position, own), this.#name(position, around));
    for (const { edge, depth } of call.edges) graph.link(this.#name(edge[0], lineage[depth]), this.#name(edge[1], own));
    for (const [object, after] of lineage.flatMap((instance) => call.fromObjects.get(instance) ?? []))
      graph.link(this.#name(object), this.#name(after, own));
    for (const [before, object] of call.toObjects.get(own) ?? [])
      graph.link(this.#name(before, own), this.#name(object));
    return call.nodes.map((position) => ({
      name: this.#name(position, own),
      position,
      isOwn: this.#innermost.get(position) === call,
    }));
  }

  /** Adds the keyed edges whose ends are all there, now that a call's instances have their copies. */
  linkByKey(graph: Digraph, caller: ModuleAddress, name: string, instances: readonly ModuleAddress[]): void {
    const call = this.#callAt([...caller, { name }]);
    if (!call?.keyed.length) return;
    const addressOf = ({ path }: RepeatedCall): string => formatModule([...caller, ...path.slice(-1)]);
    this.#expanded.set(addressOf(call), new Map(instances.map((it) => [String(it.at(-1)?.key), formatModule(it)])));
    const around = formatModule(caller.slice(0, call.chain.at(-2)?.path.length ?? 0));
    for (const { before, after, keys, source, target } of call.keyed) {
      const sources = this.#expanded.get(addressOf(source));
      const users = target ? this.#expanded.get(addressOf(target)) : new Map([["", around]]);
      if (!sources || !users) continue;
      for (const [ownKey, user] of users) {
        for (const key of keys)
          graph.link(this.#name(before, sources.get(key ?? ownKey) ?? around), this.#name(after, user));
      }
    }
  }

  /** The whole graph, as a walk with these module instances has grown it. Original nodes keep their positions. */
  unfold(modules: Iterable<ModuleAddress>): UnfoldedGraph {
    const graph = new Digraph();
    for (const node of this.#nodes) graph.add(node);
    for (const [after, list] of this.waitsFor.entries()) for (const before of list) graph.waitsFor[after]?.push(before);
    const instances = new Map<string, ModuleAddress>();
    for (const module of this.#calls.size ? modules : []) {
      for (const [depth, text] of lineageOf(module).entries()) instances.set(text, module.slice(0, depth));
    }
    for (const module of instances.values()) this.addCopy(graph, module);
    const callOf = (module: ModuleAddress): string => `${formatModule(module.slice(0, -1))} ${module.at(-1)?.name}`;
    for (const siblings of groupBy(instances.values(), callOf).values()) {
      const [first = []] = siblings;
      this.linkByKey(graph, first.slice(0, -1), first.at(-1)?.name ?? "", siblings);
    }
    return {
      waitsFor: graph.waitsFor,
      positionFor: (position, module) => {
        const depth = this.#innermost.get(position)?.path.length;
        const copy = this.#name(position, depth === undefined ? "" : formatModule(module.slice(0, depth)));
        return graph.has(copy) ? graph.add(copy) : position;
      },
    };
  }

  #name(position: number, instance = ""): string {
    return instance ? `${position} ${instance}` : (this.#nodes[position] ?? "");
  }

  #callAt(module: ModuleAddress): RepeatedCall | undefined {
    return this.#calls.get(formatModule(module.map(({ name }) => ({ name }))));
  }

  #addCall(id: string, position: number, own: readonly number[]): void {
    const node = parseNode(id);
    const path = node.kind === "call" ? node.module : [];
    const chain = lineageOf(path).flatMap((outer) => this.#calls.get(outer) ?? []);
    const call = {
      position,
      path,
      chain,
      nodes: [],
      edges: [],
      fromObjects: new Map(),
      toObjects: new Map(),
      keyed: [],
    };
    chain.push(call);
    this.#calls.set(id, call);
    for (const member of own) {
      this.#innermost.set(member, call);
      for (const holder of chain) holder.nodes.push(member);
    }
  }

  #addKeyed(edge: KeyedEdge): void {
    const [source, holder] = [this.#innermost.get(edge.before), this.#innermost.get(edge.after)];
    if (!source) return;
    const target = holder === source.chain.at(-2) ? undefined : holder;
    const depth = source.path.length;
    const isBeside = target?.path.length === depth && sharedDepth(target.path, source.path) === depth - 1;
    // An import block's reference may lead to a block anywhere. That edge stays as it is.
    if (holder !== source.chain.at(-2) && !isBeside) return;
    const wait = { ...edge, source, target };
    source.keyed.push(wait);
    target?.keyed.push(wait);
    this.#keyed.set(edge.after, (this.#keyed.get(edge.after) ?? new Map()).set(edge.before, wait));
  }

  #moduleOfObject(position: number): ModuleAddress | undefined {
    const node = this.#innermost.has(position) ? undefined : tryParseNode(this.#name(position));
    return node && isObjectNode(node) ? node.address.module : undefined;
  }

  /** Files an edge under each call whose copies need it, and answers with where it starts at first. */
  #fileEdge(edge: Edge): number {
    const [before, after] = edge;
    const keyed = this.#keyed.get(after)?.get(before);
    if (keyed && !keyed.target) return this.#fileEdge([keyed.source.position, after]);
    const [from = [], to] = [this.#innermost.get(before)?.chain, this.#innermost.get(after)?.chain];
    if (!to) return from.length ? this.#fileEdgeToObject(edge, from) : before;
    const module = this.#moduleOfObject(before);
    for (const call of to) {
      if (module) addToGroup(call.fromObjects, formatModule(module.slice(0, sharedDepth(call.path, module))), edge);
      else {
        const depth = call.chain.findLast((it) => from.includes(it))?.path.length ?? 0;
        call.edges.push({ edge: call === keyed?.target ? [keyed.source.position, after] : edge, depth });
      }
    }
    return before;
  }

  /** Each call on the way in holds the object back, until the copy that it really waits for is there. */
  #fileEdgeToObject([before, object]: Edge, from: readonly RepeatedCall[]): number {
    const module = this.#moduleOfObject(object) ?? [];
    const shared = from.filter(({ path }) => sharedDepth(path, module) === path.length);
    for (const [index, call] of shared.entries()) {
      const instance = formatModule(module.slice(0, call.path.length));
      addToGroup(call.toObjects, instance, [shared[index + 1]?.position ?? before, object] as const);
    }
    return shared[0]?.position ?? before;
  }
}

export interface UnfoldedGraph {
  readonly waitsFor: readonly (readonly number[])[];
  /** Where the work of an original node was done for a module instance. */
  positionFor(position: number, module: ModuleAddress): number;
}
