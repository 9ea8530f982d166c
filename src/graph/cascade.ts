import { blockOf } from "../config/address-text.js";
import type { ResourceChange } from "../plan/plan.js";
import { deletesObject } from "../plan/summary.js";
import { objectKey } from "../state/object.js";
import { addToGroup } from "../values/group-by.js";
import type { Path } from "../values/path.js";
import { textsAt, textsIn } from "./containment.js";
import { cyclesWith } from "./digraph.js";
import { deleteNodeOf } from "./operations.js";
import type { WalkGraph } from "./walk-graph.js";

/** The claim that deleting `containers` takes a child away. */
export interface Cover {
  /** One object's key, or the address of a block whose instances all go. */
  readonly name: string;
  readonly containers: readonly ResourceChange[];
  /** The attributes by which a child names such a container. */
  readonly paths: readonly Path[];
}

/**
 * Marks the deletes that need no call. Where a container cannot inherit its children's order without
 * a cycle, the children on that cycle keep their calls.
 */
export function pruneCovered(
  changes: readonly ResourceChange[],
  claims: ReadonlyMap<ResourceChange, Cover>,
  graphOf: (changes: readonly ResourceChange[]) => WalkGraph,
): readonly ResourceChange[] {
  const covers = withoutRings(claims);
  const siblings = new Siblings(changes);
  while (covers.size) {
    const pruned = changes.map((change) => (covers.has(change) ? covered(change, covers, siblings) : change));
    const { graph, edges, inheritances } = graphOf(pruned);
    const byNode = new Map([...covers.keys()].map((change) => [deleteNodeOf(change), change]));
    const offenders = cyclesWith(graph, edges).flatMap((cycle) => {
      const nodes = cycle.map((position) => graph.nodes[position] ?? "");
      const children = nodes.filter((node) => byNode.has(node));
      return children.length ? children : nodes.flatMap((node) => inheritances.get(node)?.map((it) => it.node) ?? []);
    });
    if (!offenders.length) return pruned;
    for (const change of offenders.map((node) => byNode.get(node))) if (change) covers.delete(change);
  }
  return changes;
}

/** Drops each claim that closes a ring, since objects that all went with each other would get no delete call at all. */
function withoutRings(claims: ReadonlyMap<ResourceChange, Cover>): Map<ResourceChange, Cover> {
  const covers = new Map<ResourceChange, Cover>();
  for (const [child, cover] of claims) {
    const liesInChild = (container: ResourceChange): boolean =>
      container === child || enclosing(container, covers).some((outer) => outer.containers.includes(child));
    if (!cover.containers.some(liesInChild)) covers.set(child, cover);
  }
  return covers;
}

function enclosing(child: ResourceChange, covers: ReadonlyMap<ResourceChange, Cover>): Cover[] {
  const cover = covers.get(child);
  return cover ? [cover, ...cover.containers.flatMap((container) => enclosing(container, covers))] : [];
}

function covered(
  child: ResourceChange,
  covers: ReadonlyMap<ResourceChange, Cover>,
  siblings: Siblings,
): ResourceChange {
  const chain = enclosing(child, covers);
  const own = new Set([child, ...chain.flatMap(({ containers }) => containers)]);
  const held = textsIn(child.before);
  const outlivedBy = chain.flatMap((cover) => siblings.named(cover, held)).filter((other) => !own.has(other));
  return {
    ...child,
    container: chain[0]?.name,
    outlivedBy: outlivedBy.length ? outlivedBy.map(objectKey) : undefined,
    reason: child.action === "delete" ? "delete_because_container_destroyed" : child.reason,
  };
}

/** Finds the doomed instances of a container's block that a child's attributes name. */
class Siblings {
  readonly #indexes = new Map<string, Map<string | undefined, ResourceChange[]>>();

  constructor(private readonly changes: readonly ResourceChange[]) {}

  named({ containers: [container], paths }: Cover, held: ReadonlySet<string | undefined>): ResourceChange[] {
    if (!container) return [];
    const index = this.#index(blockOf(container.address), paths);
    return [...held]
      .flatMap((text) => index.get(text) ?? [])
      .filter(({ before }) => textsAt(before, paths).every((text) => held.has(text)));
  }

  #index(block: string, paths: readonly Path[]): Map<string | undefined, ResourceChange[]> {
    const name = block + JSON.stringify(paths);
    let index = this.#indexes.get(name);
    if (index) return index;
    index = new Map();
    for (const change of this.changes) {
      if (!deletesObject(change) || blockOf(change.address) !== block) continue;
      const [text] = textsAt(change.before, paths);
      addToGroup(index, text, change);
    }
    this.#indexes.set(name, index);
    return index;
  }
}
