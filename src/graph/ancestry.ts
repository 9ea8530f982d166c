import { type Declaration, type Declarations, isResource, type ResourceDeclaration } from "./declaration.js";
import { components, Digraph, reachable } from "./digraph.js";
import { Isolation } from "./isolation.js";

const NONE: readonly string[] = [];

/** Who depends on whom, however indirectly. A cycle is no obstacle, since a destroy may ignore one. */
export class Ancestry {
  readonly isolation: Isolation;
  readonly #resourcesAbove = new Map<string, readonly string[]>();
  readonly #dependents = new Map<string, string[]>();
  readonly #createsFirst = new Set<string>();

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
    for (const member of components(graph.waitsFor).flat()) {
      const declaration = declarations.get(graph.nodes[member] ?? "");
      if (!declaration) continue;
      const above = this.#gather(declaration);
      this.#resourcesAbove.set(declaration.id, above);
      if (!isResource(declaration) || !declaration.resource.createBeforeDestroy) continue;
      for (const id of [declaration.id, ...above]) this.#createsFirst.add(id);
    }
  }

  /** The resource blocks that a declaration depends on, sorted: what the state keeps as its dependencies. */
  resourcesAbove(id: string): readonly string[] {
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
    return this.#createsFirst.has(id);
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
    const needsOf = (id: string): string[] => this.declarations.get(id)?.needs.map((need) => need.id) ?? [];
    return [...reachable(this.#awaitedWhole(data), needsOf)].filter(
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

  #gather({ id, needs }: Declaration): readonly string[] {
    const lists = new Set<readonly string[]>();
    const direct: string[] = [];
    for (const need of needs) {
      if (isResource(this.declarations.get(need.id))) direct.push(need.id);
      lists.add(this.resourcesAbove(need.id));
    }
    lists.delete(NONE);
    // Most named values only pass a list on, and sharing it keeps long chains linear.
    if (!direct.length && lists.size <= 1) return [...lists][0] ?? NONE;
    const all = new Set([...direct, ...[...lists].flat()]);
    all.delete(id);
    return [...all].sort();
  }
}
