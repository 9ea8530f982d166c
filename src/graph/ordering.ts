import type { InstanceAddress } from "../config/address.js";
import { blockOf, formatInstance, formatModule } from "../config/address-text.js";
import { blockAddressOf, formatNode } from "../records/node-id.js";
import { type BlockList, hasBlock } from "../state/block-lists.js";
import { ListTable } from "../state/list-table.js";
import { objectKey } from "../state/object.js";
import { addToGroup } from "../values/group-by.js";
import { Bundles } from "./bundles.js";
import { textsIn } from "./containment.js";
import { Crossings, handlesOf } from "./crossings.js";
import type { Digraph, SoftEdge } from "./digraph.js";
import type { InvocationOrder } from "./invocation-order.js";
import type { Isolation } from "./isolation.js";
import type { Operation } from "./operations.js";

/** The strength of each kind of soft edge. Where edges would close a cycle, the weakest is dropped. */
export const STRENGTH = {
  /** A provider's last delete comes before the delete of what configures that provider. */
  provider: 6,
  /** The delete of a user whose attributes hold the used object's id, or which is in doubt, comes first. */
  evident: 5,
  /** A user's delete comes before the delete of what it uses. */
  deletes: 4,
  /** Between a delete and a write, the user's operation comes first. A cloud often refuses the other order. */
  userFirst: 3,
  /** Between a delete and a write, the used object's operation comes first. A cloud seldom minds the other order. */
  usedFirst: 2,
  /** A user's delete is ordered against an object of another provider, which is unlikely to know of the use. */
  acrossProviders: 1,
} as const;

/** Operations of one block that the rules cannot tell apart, and so order as one. */
interface Group {
  readonly index: number;
  readonly first: Operation;
  readonly members: Operation[];
  /** For deletes that need no call: the deletes that take them away. */
  readonly containers?: readonly Operation[];
}

/** That one group's operations come before another's. */
interface Precedence extends Pick<SoftEdge, "strength" | "contestedStrength"> {
  readonly earlier: Group;
  readonly later: Group;
}

/** A group that is ordered against no more blocks than this, or groups of one block, has an edge for each. */
const MOST_UNBUNDLED = 64;

/** Groups by block, then by scope. A scope is the address of a module instance around the members. */
type Groups = Map<string, Map<string, Group[]>>;

const groupsIn = (groups: Groups, block: string, scope: string): readonly Group[] =>
  groups.get(block)?.get(scope) ?? [];

/**
 * Orders an apply's deletes against each other and against its writes: rules 2 to 5 of docs/destroy.md. It reads each
 * operation's `dependencies`, which come from the state, because a deleted object may have no block any more.
 *
 * - Firm edges go straight into `graph`. They order the two halves of a replacement, put a container's delete before
 *   the children that it takes along, and tie each group's members to its "start" and "end" joins.
 * - Every edge that comes from a dependency is soft, and is only listed in `edges`. Objects of different ages may
 *   depend on each other, so `linkSoftEdges` later drops the weakest of those that would close a cycle.
 * - Soft edges run between groups, so N users of M objects cost N + M edges, and not N × M.
 * - A group that depends on many blocks or groups has a few edges for all, to joins that others share (bundles.ts).
 * - A child that its container takes along makes no call, so what must precede the child precedes the container.
 *
 * Invariant: stored dependencies never add a firm edge, so no state, however tangled, can deadlock an apply.
 */
export class Ordering {
  readonly edges: SoftEdge[] = [];
  /** The joins that make a container wait in its children's stead, with those children. */
  readonly inheritances = new Map<string, readonly Operation[]>();
  readonly #deletes: Groups = new Map();
  readonly #writes: Groups = new Map();
  readonly #byTraits = new Map<string, Group>();
  readonly #written = new Set<string>();
  readonly #groups: { readonly group: Group; readonly scope: string; readonly depth: number }[] = [];
  readonly #byContainerName = new Map<string, Operation[]>();
  readonly #lists = new ListTable();
  /** An address of each block that has a group. */
  readonly #addresses = new Map<string, InstanceAddress>();
  readonly #inScope = new Map<string, BlockList>();
  readonly #bundles: Bundles;
  #bundleJoins = 0;

  constructor(
    private readonly graph: Digraph,
    operations: readonly Operation[],
    private readonly isolation: Isolation,
    private readonly rows: Pick<InvocationOrder, "first" | "last" | "linkDeletesOfUsed">,
  ) {
    this.#bundles = new Bundles(graph, this.#lists);
    const deletes = operations.filter(({ kind }) => kind === "delete" || kind === "hold" || kind === "drop");
    if (!deletes.length) return;
    for (const operation of deletes) this.#indexAsContainer(operation);
    for (const operation of deletes) this.#addToGroups(this.#deletes, operation);
    for (const operation of operations.filter(({ kind }) => kind === "write")) {
      this.#addToGroups(this.#writes, operation);
      this.#written.add(operation.node);
    }
    for (const operation of deletes) this.#orderInstance(operation);
    for (const { group, scope, depth } of this.#groups) this.#orderGroup(group, scope, depth);
    rows.linkDeletesOfUsed((block) =>
      groupsIn(this.#deletes, block, "")
        // The plan has given an action the values of a replacement, so the action follows that instead.
        .filter(({ members }) => members.every(({ kind, change }) => kind === "drop" || change?.action === "delete"))
        .map((group) => this.#start(group)),
    );
    const crossings = new Crossings(operations, isolation);
    for (const { group, depth } of this.#groups)
      if (depth === group.first.address.module.length) this.#orderAcrossInstances(group, crossings);
  }

  /** A child names its container by one object's key, or by a block whose instances all go. */
  #indexAsContainer(operation: Operation): void {
    const { change } = operation;
    if (!change) return;
    const names = new Set([objectKey(change)]);
    if (!change.deposed) names.add(formatInstance({ ...change.address, key: undefined }));
    for (const name of names) {
      addToGroup(this.#byContainerName, name, operation);
    }
  }

  /** The containers that hold an object, from the nearest outwards. */
  #enclosing(operation: Operation): Operation[] {
    const name = operation.kind === "delete" ? operation.change.container : undefined;
    const nearest = name === undefined ? [] : (this.#byContainerName.get(name) ?? []);
    return [...nearest, ...nearest.flatMap((container) => this.#enclosing(container))];
  }

  /** The containers whose calls take an object along. Undefined if it makes a call of its own. */
  #outermost(operation: Operation): Operation[] | undefined {
    const outermost = this.#enclosing(operation).filter(({ change }) => change?.container === undefined);
    return outermost.length ? outermost : undefined;
  }

  #addToGroups(groups: Groups, operation: Operation): void {
    const { address, kind, provider, createBeforeDestroy, dependencies, change } = operation;
    const containers = this.#outermost(operation);
    const covered = containers ? change?.container : "";
    const traits = `${kind} ${provider} ${createBeforeDestroy} ${this.#lists.numberOf(dependencies)} ${covered}`;
    const block = blockOf(address);
    this.#addresses.set(block, address);
    for (let depth = 0; depth <= address.module.length; depth++) {
      const scope = formatModule(address.module.slice(0, depth));
      const key = `${block} ${depth} ${scope} ${traits}`;
      const known = this.#byTraits.get(key);
      if (known) {
        known.members.push(operation);
        continue;
      }
      const group = { index: this.#groups.length, first: operation, members: [operation], containers };
      this.#byTraits.set(key, group);
      const scopes = groups.get(block) ?? new Map<string, Group[]>();
      groups.set(block, scopes);
      addToGroup(scopes, scope, group);
      this.#groups.push({ group, scope, depth });
    }
  }

  #orderInstance(operation: Operation): void {
    if (operation.kind !== "delete") return;
    const { node, change } = operation;
    const current = formatInstance(operation.address);
    if (change.action === "delete-create") this.graph.link(this.rows.last(node), this.rows.first(current));
    if (change.action === "create-delete") this.graph.link(this.rows.last(current), this.rows.first(node));
    // An object that an earlier run deposed goes only after its successor's write and the actions that are owed for that.
    const isSuccessorBusy = this.#written.has(current) || this.rows.last(current) !== current;
    if (change.deposed && isSuccessorBusy) this.#addSoftEdge(current, node, STRENGTH.usedFirst);
    const outermost = this.#outermost(operation) ?? [];
    for (const container of outermost) this.graph.link(container.node, node);
    for (const named of (change.outlivedBy ?? []).flatMap((name) => this.#byContainerName.get(name) ?? [])) {
      for (const later of this.#outermost(named) ?? [named]) {
        if (!outermost.includes(later)) this.#addSoftEdge(node, later.node, STRENGTH.deletes);
      }
    }
  }

  /** Orders a group against the deletes and writes of each block that it depends on. */
  #orderGroup(group: Group, scope: string, depth: number): void {
    const { first } = group;
    const blocks = this.#dependenciesInScope(first, depth);
    const enclosingBlocks = new Set(this.#enclosing(first).map(({ address }) => blockOf(address)));
    // The exceptions for a group's own block and its containers hold for no other group, so their joins cannot be shared.
    if (blocks.length > MOST_UNBUNDLED && enclosingBlocks.size === 0 && !hasBlock(blocks, blockOf(first.address)))
      this.#orderAgainstList(group, blocks, scope);
    else for (const block of blocks) this.#orderAgainstBlock(group, block, scope, enclosingBlocks.has(block));
  }

  #orderAgainstBlock(group: Group, block: string, scope: string, isEnclosing: boolean): void {
    const deletes = groupsIn(this.#deletes, block, scope);
    // The children of each container are a group, so two blocks in N containers would have N × N edges.
    const isBundled = group.containers !== undefined && !isEnclosing && deletes.length > MOST_UNBUNDLED;
    if (isBundled) this.#orderBeforeRow(group, deletes, `deletes ${block} ${scope}`);
    for (const it of this.#precedences(group, block, scope, isEnclosing || isBundled))
      this.edges.push(this.#edgeFor(it));
  }

  /** Orders children before the deletes of one block, but for those that go with them. */
  #orderBeforeRow(group: Group, row: readonly Group[], key: string): void {
    const gaps: number[] = [];
    row.forEach((used, place) => {
      if (used.first.kind === "hold" || goTogether(group, used)) gaps.push(place);
    });
    const stretches = this.#bundles.around(gaps, {
      key,
      side: "start",
      length: row.length,
      nodeAt: (place) => this.#start(row[place] as Group),
      newJoin: () => this.#newJoin(group, "start"),
    });
    for (const { node, from, to } of stretches) {
      const parts = (): SoftEdge[] =>
        row.slice(from, to).flatMap((used) => betweenDeletes(group, used).map((it) => this.#edgeFor(it)));
      this.edges.push({ before: this.#end(group), after: node, strength: 0, parts });
    }
  }

  #orderAgainstList(group: Group, blocks: BlockList, scope: string): void {
    const { first } = group;
    const against = (block: string): Precedence[] => this.#precedences(group, block, scope, false);
    for (const side of ["start", "end"] as const) {
      const onSide = (block: string): Precedence[] =>
        against(block).filter(({ earlier }) => (earlier === group) === (side === "start"));
      const others = this.#bundles.nodeFor(blocks, {
        key: `${side} ${first.kind} ${first.createBeforeDestroy} ${scope}`,
        side,
        nodesIn: (block) =>
          onSide(block).map((it) => (side === "start" ? this.#start(it.later) : this.#end(it.earlier))),
        newJoin: () => this.#newJoin(group, side),
      });
      if (others === undefined) continue;
      const [before, after] = side === "start" ? [this.#end(group), others] : [others, this.#start(group)];
      const parts = (): SoftEdge[] => blocks.flatMap(onSide).map((it) => this.#edgeFor(it));
      this.edges.push({ before, after, strength: 0, parts });
    }
  }

  #orderAcrossInstances(group: Group, crossings: Crossings): void {
    for (const { block, scope } of crossings.usedBy(group.members)) {
      const isEnclosing = this.#enclosing(group.first).some(({ address }) => blockOf(address) === block);
      for (const it of this.#precedences(group, block, scope, isEnclosing)) this.edges.push(this.#edgeFor(it));
    }
  }

  /** Two blocks are ordered within each instance of the innermost module that holds both. These meet at `depth`. */
  #dependenciesInScope({ address, dependencies }: Operation, depth: number): BlockList {
    if (dependencies.length === 0) return dependencies;
    const key = `${this.#lists.numberOf(dependencies)} ${depth} ${address.module.map(({ name }) => name)}`;
    const known = this.#inScope.get(key);
    if (known) return known;
    const isInScope = (block: string): boolean => {
      const other = this.#addresses.get(block);
      return other !== undefined && this.isolation.sharedDepth(address.module, other.module) === depth;
    };
    const blocks = dependencies.every(isInScope) ? dependencies : dependencies.filter(isInScope);
    this.#inScope.set(key, blocks);
    return blocks;
  }

  /** How a group is ordered against the groups of one block that it depends on. */
  #precedences(user: Group, block: string, scope: string, skipsDeletes: boolean): Precedence[] {
    const partners = (groups: Groups): Group[] => groupsIn(groups, block, scope).filter((other) => other !== user);
    const againstDelete = (deleted: Group): Precedence[] => {
      if (user.first.kind === "write") return betweenDeleteAndWrite(deleted, user, user);
      return goTogether(user, deleted) ? [] : betweenDeletes(user, deleted);
    };
    return [
      ...(skipsDeletes ? [] : partners(this.#deletes).flatMap(againstDelete)),
      ...partners(this.#writes).flatMap((written) => betweenDeleteAndWrite(user, written, user)),
    ];
  }

  #edgeFor({ earlier, later, strength, contestedStrength }: Precedence): SoftEdge {
    return { before: this.#end(earlier), after: this.#start(later), strength, contestedStrength };
  }

  #newJoin({ first }: Group, side: "start" | "end"): string {
    return joinOf({ first, index: this.#groups.length + this.#bundleJoins++ }, side);
  }

  #addSoftEdge(before: string, after: string, strength: number): void {
    this.edges.push({ before: this.rows.last(before), after: this.rows.first(after), strength });
  }

  /** The node that every call of a group waits for. A group of one needs no join. */
  #start(group: Group): string {
    const { first, members, containers } = group;
    if (members.length === 1 && !containers) return this.rows.first(first.node);
    const join = joinOf(group, "start");
    if (this.graph.has(join)) return join;
    for (const { node } of containers ?? members) this.graph.link(join, this.rows.first(node));
    if (containers) this.inheritances.set(join, members);
    return join;
  }

  /** The node that is done once all of a group is. */
  #end(group: Group): string {
    const { first, members } = group;
    if (members.length === 1) return this.rows.last(first.node);
    const join = joinOf(group, "end");
    if (!this.graph.has(join)) for (const { node } of members) this.graph.link(this.rows.last(node), join);
    return join;
  }
}

/** A user is deleted before what it uses. If each depends on the other's block, their attributes tell which is the user. */
function betweenDeletes(user: Group, used: Group): Precedence[] {
  if (used.first.kind === "hold") return [];
  const strength = user.first.provider === used.first.provider ? STRENGTH.deletes : STRENGTH.acrossProviders;
  const contestedStrength = (): number | undefined =>
    user.first.kind === "hold" || namesAnyOf(user, used) ? STRENGTH.evident : undefined;
  return [{ earlier: user, later: used, strength, contestedStrength }];
}

function betweenDeleteAndWrite(deleted: Group, written: Group, user: Group): Precedence[] {
  if (deleted.first.kind !== "delete") return [];
  const [earlier, later] = deleted.first.createBeforeDestroy ? [written, deleted] : [deleted, written];
  const isAcrossProviders = user === deleted && deleted.first.provider !== written.first.provider;
  const withinProvider = earlier === user ? STRENGTH.userFirst : STRENGTH.usedFirst;
  return [{ earlier, later, strength: isAcrossProviders ? STRENGTH.acrossProviders : withinProvider }];
}

const joinOf = ({ first, index }: Pick<Group, "first" | "index">, side: "start" | "end"): string =>
  formatNode({ kind: "group", block: blockAddressOf(first.address), operation: first.kind, index, side });

/** Whether any of the users' attributes holds a handle, such as the id, of any of the used objects. */
function namesAnyOf(user: Group, used: Group): boolean {
  const held = new Set<string | undefined>();
  for (const { change } of user.members) if (change) textsIn(change.before, held);
  return used.members.some((member) => handlesOf(member).some((handle) => held.has(handle)));
}

/** Whether one container takes both groups along, so that there is no order to keep between them. */
const goTogether = (first: Group, second: Group): boolean =>
  first.containers?.some((container) => second.containers?.includes(container)) ?? false;
