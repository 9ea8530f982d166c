import { type BlockList, withBlocks } from "../state/block-lists.js";
import { type Declaration, type Declarations, isResource, type ResourceDeclaration } from "./declaration.js";
import { components, Digraph, reachable } from "./digraph.js";
import { Isolation } from "./isolation.js";

const NONE: readonly string[] = [];

/** Who depends on whom, however indirectly. A cycle is no obstacle, since a destroy may ignore one. */
export class Ancestry {
  readonly isolation: Isolation;
  readonly hasCycle: boolean;
  readonly #graph = new Digraph();
  /** By position. Each declaration comes after all that it needs, where no cycle stands in the way. */
  readonly #ranks: Int32Array;
  /** By position. Lists are made only when they are asked for, since those of a chain grow with its square. */
  readonly #resourcesAbove: (BlockList | undefined)[];
  readonly #createsFirst: ReadonlySet<string>;
  /** These two go by what is awaited, which is the same for all the data sources of a call with `depends_on`. */
  readonly #blockers = new Map<string, ReadonlySet<string>>();
  readonly #awaitedModules = new Map<string, readonly string[]>();
  #dependents?: Map<string, string[]>;

  constructor(private readonly declarations: Declarations) {
    const graph = this.#graph;
    for (const id of declarations.keys()) graph.add(id);
    for (const { id, needs } of declarations.values()) for (const need of needs) graph.link(need.id, id);
    const order = components(graph.waitsFor);
    this.hasCycle = order.length < graph.nodes.length || graph.waitsFor.some((needs, own) => needs.includes(own));
    this.#ranks = new Int32Array(graph.nodes.length);
    let rank = 0;
    for (const members of order) for (const member of members) this.#ranks[member] = rank++;
    this.#resourcesAbove = graph.nodes.map(() => undefined);
    this.isolation = new Isolation(declarations, (id) => this.#dependentsOf(id));
    const createFirst = [...declarations.values()].filter((it) => isResource(it) && it.resource.createBeforeDestroy);
    this.#createsFirst = reachable(
      createFirst.map(({ id }) => id),
      (id) => this.#needsOf(id),
    );
  }

  /** The resource blocks that a declaration depends on, sorted: what the state keeps as its dependencies. */
  resourcesAbove(id: string): BlockList {
    if (!this.declarations.has(id)) return NONE;
    const lists = this.#resourcesAbove;
    const position = this.#graph.add(id);
    // A stack of its own, since a chain may be longer than the call stack is deep.
    for (const open = [position]; !lists[position]; ) {
      const next = open.at(-1) ?? position;
      const height = open.length;
      for (const need of this.#graph.waitsFor[next] ?? [])
        if (!lists[need] && this.#precedes(need, next)) open.push(need);
      if (open.length > height) continue;
      lists[next] ??= this.#gather(next);
      open.pop();
    }
    return lists[position];
  }

  /** The resource blocks that must be known before this one can be planned at all: those behind its keys and provider. */
  resourcesAboveExpansion(id: string): readonly string[] {
    const declaration = this.declarations.get(id);
    if (!isResource(declaration)) return this.resourcesAbove(id);
    // A plan does not record why an ephemeral resource was deferred, so all that one depends on counts.
    const ephemeral = this.resourcesAbove(id).filter((it) => isResource(this.declarations.get(it), "ephemeral"));
    return [...declaration.expansionNeeds, ...ephemeral].flatMap((need) => [need, ...this.resourcesAbove(need)]);
  }

  /** `create_before_destroy` spreads to all that a resource depends on, and `false` cannot override that. */
  createsBeforeDestroying(id: string): boolean {
    return this.#createsFirst.has(id) && isResource(this.declarations.get(id));
  }

  /** The declarations that depend on any of these. One of `ids` is among them only if it depends on one of `ids`. */
  below(ids: Iterable<string>): Set<string> {
    const dependents = (id: string): readonly string[] => this.#dependentsOf(id);
    return reachable([...ids].flatMap(dependents), dependents);
  }

  /** The blocks whose pending change makes a data source wait until apply. */
  readBlockers(data: ResourceDeclaration): ReadonlySet<string> {
    const awaited = this.#awaitedWhole(data);
    // Reading another data source changes nothing that this one could see.
    const isManaged = (id: string): boolean => isResource(this.declarations.get(id), "managed");
    const direct = data.needs.flatMap(({ id, kind }) =>
      (kind === "value" || kind === "order") && isManaged(id) ? id : [],
    );
    const key = `${direct} ${awaited}`;
    const blockers =
      this.#blockers.get(key) ??
      new Set([...direct, ...awaited.flatMap((id) => [id, ...this.resourcesAbove(id)]).filter(isManaged)]);
    this.#blockers.set(key, blockers);
    return blockers;
  }

  /** The modules, by the ids of their contents, in which the delete of a removed block makes a data source wait until apply. */
  awaitedModules(data: ResourceDeclaration): readonly string[] {
    const awaited = this.#awaitedWhole(data);
    const modules =
      this.#awaitedModules.get(awaited.join()) ??
      [...reachable(awaited, (id) => this.#needsOf(id))].filter((id) => this.declarations.get(id)?.kind === "contents");
    this.#awaitedModules.set(awaited.join(), modules);
    return modules;
  }

  /** The declarations for which a data source waits together with everything that they depend on. */
  #awaitedWhole({ id, resource, needs, module }: ResourceDeclaration): string[] {
    if (resource.preconditions.length || resource.postconditions.length) return [id];
    const ordered = (list: Declaration["needs"]): string[] =>
      list.filter(({ kind }) => kind === "order").map((need) => need.id);
    const awaited = ordered(needs).filter((it) => !isResource(this.declarations.get(it)));
    // The depends_on of a module call reaches further than a block's own: through resources too.
    for (let call = module.parent && this.#callOf(needs); call; call = this.#callOf(call.needs))
      awaited.push(...ordered(call.needs));
    return awaited;
  }

  #callOf(needs: Declaration["needs"]): Declaration | undefined {
    return needs.map((need) => this.declarations.get(need.id)).find((declaration) => declaration?.kind === "call");
  }

  #needsOf(id: string): string[] {
    return this.declarations.get(id)?.needs.map((need) => need.id) ?? [];
  }

  #dependentsOf(id: string): readonly string[] {
    if (!this.#dependents) {
      this.#dependents = new Map([...this.declarations.keys()].map((it) => [it, []]));
      for (const user of this.declarations.values())
        for (const need of user.needs) this.#dependents.get(need.id)?.push(user.id);
    }
    return this.#dependents.get(id) ?? NONE;
  }

  /** False for a need that closes a cycle. */
  #precedes(need: number, user: number): boolean {
    return (this.#ranks[need] ?? 0) < (this.#ranks[user] ?? 0);
  }

  /** It adds to the longest list of a need, which mostly has all the rest, and is then shared. */
  #gather(position: number): BlockList {
    const { nodes, waitsFor } = this.#graph;
    const direct: string[] = [];
    const lists = new Set<BlockList>();
    let longest = NONE;
    for (const need of waitsFor[position] ?? []) {
      const id = nodes[need] ?? "";
      if (isResource(this.declarations.get(id))) direct.push(id);
      const list = (this.#precedes(need, position) && this.#resourcesAbove[need]) || NONE;
      if (list.length > 0) lists.add(list);
      if (list.length > longest.length) longest = list;
    }
    lists.delete(longest);
    const others = new Set(direct);
    for (const list of lists) for (const block of list) others.add(block);
    const all = withBlocks(longest, [...others]);
    return this.hasCycle ? all.filter((block) => block !== nodes[position]) : all;
  }
}
