import { blockOf, formatInstance, formatModule } from "../config/address-text.js";
import { blockAddressOf, formatNode } from "../records/node-id.js";
import { objectKey } from "../state/object.js";
import { textsAt, textsIn } from "./containment.js";
import type { Digraph, SoftEdge } from "./digraph.js";
import { modulePathOf, type Operation } from "./operations.js";

/** Where the rules contradict each other, the weakest gives way. */
export const STRENGTH = {
  provider: 6,
  evident: 5,
  deletes: 4,
  // A cloud refuses to pull an object from under its user, but seldom minds the user going first.
  userFirst: 3,
  usedFirst: 2,
  acrossProviders: 1,
} as const;

/** Operations that the rules cannot tell apart. Joining groups, not members, keeps the edges at N+M. */
interface Group {
  readonly index: number;
  readonly first: Operation;
  readonly members: Operation[];
  /** For deletes that need no call: the deletes that take them away. */
  readonly containers?: readonly Operation[];
}

/** Groups by block, across module instances (key "") and within each one. */
type Groups = Map<string, Map<string, Map<string, Group>>>;

/**
 * The order between deletes and everything else, from stored dependencies. The joins that it needs
 * are added to `graph`, and the edges that may have to give way are returned.
 */
export class Ordering {
  readonly edges: SoftEdge[] = [];
  /** The joins that make a container wait in its children's stead, with those children. */
  readonly inheritances = new Map<string, readonly Operation[]>();
  readonly #deletes: Groups = new Map();
  readonly #writes: Groups = new Map();
  readonly #written = new Set<string>();
  readonly #groups: { readonly group: Group; readonly scope: string }[] = [];
  readonly #byContainerName = new Map<string, Operation[]>();
  readonly #listNumbers = new Map<string | readonly string[], number>();

  constructor(
    private readonly graph: Digraph,
    operations: readonly Operation[],
  ) {
    const deletes = operations.filter(({ kind }) => kind === "delete" || kind === "hold" || kind === "drop");
    if (!deletes.length) return;
    for (const operation of deletes) this.#nameAsContainer(operation);
    for (const operation of deletes) this.#file(this.#deletes, operation);
    for (const operation of operations.filter(({ kind }) => kind === "write")) {
      this.#file(this.#writes, operation);
      this.#written.add(operation.node);
    }
    for (const operation of deletes) this.#orderInstance(operation);
    for (const { group, scope } of this.#groups) this.#orderGroup(group, scope);
  }

  #nameAsContainer(operation: Operation): void {
    const { change } = operation;
    if (!change) return;
    const names = new Set([objectKey(change)]);
    if (!change.deposed) names.add(formatInstance({ ...change.address, key: undefined }));
    for (const name of names) {
      if (!this.#byContainerName.get(name)?.push(operation)) this.#byContainerName.set(name, [operation]);
    }
  }

  /** The containers that hold an object, from the nearest outwards. */
  #enclosing(operation: Operation): Operation[] {
    const name = operation.kind === "delete" ? operation.change.container : undefined;
    const nearest = name === undefined ? [] : (this.#byContainerName.get(name) ?? []);
    return [...nearest, ...nearest.flatMap((container) => this.#enclosing(container))];
  }

  #outermost(operation: Operation): Operation[] | undefined {
    const outermost = this.#enclosing(operation).filter(({ change }) => change?.container === undefined);
    return outermost.length ? outermost : undefined;
  }

  #file(groups: Groups, operation: Operation): void {
    const { address, kind, provider, createBeforeDestroy, dependencies, change } = operation;
    const containers = this.#outermost(operation);
    const covered = containers ? change?.container : "";
    const traits = `${kind} ${provider} ${createBeforeDestroy} ${this.#numberOf(dependencies)} ${covered}`;
    const block = blockOf(address);
    for (const scope of new Set(["", formatModule(address.module)])) {
      const scopes = groups.get(block) ?? new Map<string, Map<string, Group>>();
      const byTraits = scopes.get(scope) ?? new Map<string, Group>();
      groups.set(block, scopes.set(scope, byTraits));
      if (byTraits.get(traits)?.members.push(operation)) continue;
      const group = { index: this.#groups.length, first: operation, members: [operation], containers };
      byTraits.set(traits, group);
      this.#groups.push({ group, scope });
    }
  }

  #numberOf(list: readonly string[]): number {
    const known = this.#listNumbers.get(list);
    if (known !== undefined) return known;
    const text = list.join();
    const number = this.#listNumbers.get(text) ?? this.#listNumbers.size;
    this.#listNumbers.set(text, number).set(list, number);
    return number;
  }

  #orderInstance(operation: Operation): void {
    if (operation.kind !== "delete") return;
    const { node, change } = operation;
    const current = formatInstance(operation.address);
    if (change.action === "delete-create") this.graph.link(node, current);
    if (change.action === "create-delete") this.graph.link(current, node);
    // An object that was deposed earlier outlives the write of its successor too.
    if (change.deposed && this.#written.has(current)) this.#want(current, node, STRENGTH.usedFirst);
    const outermost = this.#outermost(operation) ?? [];
    for (const container of outermost) this.graph.link(container.node, node);
    for (const named of (change.outlivedBy ?? []).flatMap((name) => this.#byContainerName.get(name) ?? [])) {
      for (const later of this.#outermost(named) ?? [named]) {
        if (!outermost.includes(later)) this.#want(node, later.node, STRENGTH.deletes);
      }
    }
  }

  /** Let B be the group, and A a block that it depends on. */
  #orderGroup(group: Group, scope: string): void {
    const { first } = group;
    const enclosingBlocks = new Set(this.#enclosing(first).map(({ address }) => blockOf(address)));
    const ownPath = modulePathOf(first.address);
    for (const block of first.dependencies) {
      // Within one module only the same instance counts, and across modules all do.
      const partners = (groups: Groups): Group[] =>
        [...(groups.get(block)?.get(scope)?.values() ?? [])].filter(
          (other) =>
            other !== group && (!ownPath || (modulePathOf(other.first.address) === ownPath) === (scope !== "")),
        );
      for (const deleted of partners(this.#deletes)) {
        if (first.kind === "write") this.#orderDeleteAndWrite(deleted, group, group);
        else if (!enclosingBlocks.has(block) && !goTogether(group, deleted)) this.#orderDeletes(group, deleted);
      }
      for (const written of partners(this.#writes)) this.#orderDeleteAndWrite(group, written, group);
    }
  }

  /** Objects of different ages may depend on each other's blocks. Then their attributes tell who uses whom. */
  #orderDeletes(user: Group, used: Group): void {
    if (used.first.kind === "hold") return;
    this.edges.push({
      before: this.#end(user),
      after: this.#start(used),
      strength: user.first.provider === used.first.provider ? STRENGTH.deletes : STRENGTH.acrossProviders,
      contestedStrength: () => (user.first.kind === "hold" || namesAnyOf(user, used) ? STRENGTH.evident : undefined),
    });
  }

  #orderDeleteAndWrite(deleted: Group, written: Group, user: Group): void {
    if (deleted.first.kind !== "delete") return;
    const [earlier, later] = deleted.first.createBeforeDestroy ? [written, deleted] : [deleted, written];
    const isAcrossProviders = user === deleted && deleted.first.provider !== written.first.provider;
    const strength = isAcrossProviders ? "acrossProviders" : earlier === user ? "userFirst" : "usedFirst";
    this.#want(this.#end(earlier), this.#start(later), STRENGTH[strength]);
  }

  #want(before: string, after: string, strength: number): void {
    this.edges.push({ before, after, strength });
  }

  #start(group: Group): string {
    const { first, members, containers } = group;
    if (members.length === 1 && !containers) return first.node;
    const join = joinOf(group, "start");
    if (this.graph.has(join)) return join;
    for (const { node } of containers ?? members) this.graph.link(join, node);
    if (containers) this.inheritances.set(join, members);
    return join;
  }

  #end(group: Group): string {
    const { first, members } = group;
    if (members.length === 1) return first.node;
    const join = joinOf(group, "end");
    if (!this.graph.has(join)) for (const { node } of members) this.graph.link(node, join);
    return join;
  }
}

const joinOf = ({ first, index }: Group, side: "start" | "end"): string =>
  formatNode({ kind: "group", block: blockAddressOf(first.address), operation: first.kind, index, side });

function namesAnyOf(user: Group, used: Group): boolean {
  const held = new Set<string | undefined>();
  for (const { change } of user.members) if (change) textsIn(change.before, held);
  return used.members.some(({ change }) => change && held.has(textsAt(change.before, [[{ attribute: "id" }]])[0]));
}

const goTogether = (first: Group, second: Group): boolean =>
  first.containers?.some((container) => second.containers?.includes(container)) ?? false;
