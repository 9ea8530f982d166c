import { type BlockList, hasBlock, withBlocks } from "../state/block-lists.js";
import { type Declaration, type Declarations, isResource, type ResourceDeclaration } from "./declaration.js";
import { components, Digraph, reachable } from "./digraph.js";
import { Isolation } from "./isolation.js";

const NONE: readonly string[] = [];

/** Who depends on whom, however indirectly. A cycle is no obstacle, since a destroy may ignore one. */
export class Ancestry {
  readonly isolation: Isolation;
  readonly #resourcesAbove = new Map<string, BlockList>();
  /** Each declaration comes after all that it needs, where no cycle stands in the way. */
  readonly #ranks = new Map<string, number>();
  readonly #dependents = new Map<string, string[]>();
  readonly #createsFirst: ReadonlySet<string>;

  constructor(private readonly declarations: Declarations) {
    const graph = new Digraph();
    for (const { id } of declarations.values()) {
      graph.add(id);
      this.#dependents.set(id, []);
    }
    for (const { id, needs } of declarations.values()) {
      for (const need of needs) {
        graph.link(need.id, id);
        this.#dependents.get(need.id)?.push(id);
      }
    }
    this.isolation = new Isolation(declarations, (id) => this.#dependents.get(id) ?? NONE);
    for (const member of components(graph.waitsFor).flat())
      this.#ranks.set(graph.nodes[member] ?? "", this.#ranks.size);
    const createFirst = [...declarations.values()].filter((it) => isResource(it) && it.resource.createBeforeDestroy);
    this.#createsFirst = reachable(
      createFirst.map(({ id }) => id),
      (id) => this.#needsOf(id),
    );
  }

  /** The resource blocks that a declaration depends on, sorted: what the state keeps as its dependencies. */
  resourcesAbove(id: string): BlockList {
    const known = this.#resourcesAbove.get(id);
    if (known) return known;
    // Lists are made only when they are asked for, since those of a chain grow with its square.
    const missing = reachable([id], (it) => this.#earlierNeedsOf(it).filter((need) => !this.#resourcesAbove.has(need)));
    for (const it of [...missing].sort((a, b) => this.#rankOf(a) - this.#rankOf(b)))
      this.#resourcesAbove.set(it, this.#gather(it));
    return this.#resourcesAbove.get(id) ?? NONE;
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
    const dependents = (id: string): readonly string[] => this.#dependents.get(id) ?? NONE;
    return reachable([...ids].flatMap(dependents), dependents);
  }

  /** The blocks whose pending change makes a data source wait until apply. */
  readBlockers(data: ResourceDeclaration): ReadonlySet<string> {
    const direct = data.needs.filter(({ kind }) => kind === "value" || kind === "order").map(({ id }) => id);
    const indirect = this.#awaitedWhole(data).flatMap((id) => [id, ...this.resourcesAbove(id)]);
    // Reading another data source changes nothing that this one could see.
    return new Set([...direct, ...indirect].filter((id) => isResource(this.declarations.get(id), "managed")));
  }

  /** The modules, by the ids of their contents, in which the delete of a removed block makes a data source wait until apply. */
  awaitedModules(data: ResourceDeclaration): string[] {
    return [...reachable(this.#awaitedWhole(data), (id) => this.#needsOf(id))].filter(
      (id) => this.declarations.get(id)?.kind === "contents",
    );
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

  #rankOf(id: string): number {
    return this.#ranks.get(id) ?? 0;
  }

  #needsOf(id: string): string[] {
    return this.declarations.get(id)?.needs.map((need) => need.id) ?? [];
  }

  /** All its needs, but for those that close a cycle. */
  #earlierNeedsOf(id: string): string[] {
    return this.#needsOf(id).filter((need) => this.#rankOf(need) < this.#rankOf(id));
  }

  /** It adds to the longest list of a need, which mostly has all the rest, and is then shared. */
  #gather(id: string): BlockList {
    const lists = new Set(this.#earlierNeedsOf(id).map((need) => this.resourcesAbove(need)));
    const longest = [...lists].reduce((a, b) => (b.length > a.length ? b : a), NONE);
    const others = new Set(this.#needsOf(id).filter((need) => isResource(this.declarations.get(need))));
    lists.delete(longest);
    for (const list of lists) for (const block of list) others.add(block);
    const all = withBlocks(longest, [...others]);
    return hasBlock(all, id) ? all.filter((block) => block !== id) : all;
  }
}
