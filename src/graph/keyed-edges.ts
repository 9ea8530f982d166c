import type { ModuleNode } from "../config/module.js";
import { visitParts } from "../eval/references.js";
import type { KeyedEdge, RecordedGraph } from "../records/event-data.js";
import type { Expression, Traversal } from "../syntax/tree.js";
import { groupBy } from "../values/group-by.js";
import { callId, type Declaration, type Need } from "./declaration.js";
import type { Isolation } from "./isolation.js";

function isOwnKey(key: Expression, bound: readonly string[]): boolean {
  if (key.kind !== "traversal" || key.steps.length !== 1 || bound.includes(key.root)) return false;
  const [step] = key.steps;
  return step?.kind === "attribute" && ["each.key", "count.index"].includes(`${key.root}.${step.name}`);
}

const indexed = new WeakMap<Expression, ReadonlySet<Traversal>>();

/** The references to a module call that an expression indexes by `each.key` or `count.index`. */
export function callsIndexedByOwnKey(expression: Expression): ReadonlySet<Traversal> {
  const known = indexed.get(expression);
  if (known) return known;
  const found = new Set<Traversal>();
  visitParts(expression, (part, bound) => {
    if (part.kind !== "index" || part.collection.kind !== "traversal" || !isOwnKey(part.key, bound)) return;
    const { root, steps } = part.collection;
    if (root === "module" && steps.length === 1 && !bound.includes(root)) found.add(part.collection);
  });
  indexed.set(expression, found);
  return found;
}

/** The edges from a repeated call to the declarations that only ever name single instances of it. */
export function keyedEdgesOf(
  { nodes, waitsFor }: RecordedGraph,
  declared: ReadonlyMap<string, Declaration>,
  isolation: Isolation,
): KeyedEdge[] {
  const runsApart = (module: ModuleNode): boolean => isolation.callAround(module) === callId(module.path);
  const namesInstance = (user: Declaration, { id, kind, key, isByOwnKey }: Need): boolean => {
    // depends_on stands for all instances, whatever key it has.
    if (kind === "order" || (key === undefined && !(isByOwnKey && runsApart(user.module)))) return false;
    const used = declared.get(id);
    return (used?.kind === "output" || used?.kind === "contents") && runsApart(used.module);
  };
  return nodes.flatMap((node, after) => {
    const user = declared.get(node);
    if (!user?.needs.some((need) => namesInstance(user, need))) return [];
    const needsById = groupBy(user.needs, ({ id }) => id);
    return [...new Set(waitsFor[after])].flatMap((before) => {
      const needs = needsById.get(nodes[before] ?? "");
      if (!needs?.every((need) => namesInstance(user, need))) return [];
      return [{ before, after, keys: [...new Set(needs.map(({ key }) => key ?? null))] }];
    });
  });
}
