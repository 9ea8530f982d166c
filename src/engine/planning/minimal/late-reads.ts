import { Digraph } from "../../../graph/digraph.js";
import { hasEffect } from "../../../plan/summary.js";
import { declarationIdOf, isObjectNode, parseNode } from "../../../records/node-id.js";
import { consistsOf, type Task } from "../../scheduling/task.js";
import { taskGraphOf } from "../../scheduling/task-graph.js";
import type { Draft } from "../draft.js";
import { Needs } from "./needs.js";
import type { Unread, UnreadObjects } from "./unread-objects.js";

/** All that the draft changes or has failed at, and all that those need. A failure may come from a stale value. */
function neededBy(
  { walk, terms, changes, deferred, state, invocations }: Draft,
  failedNodes: readonly string[],
): ReadonlySet<string> {
  const needs = new Needs(walk, terms.settled);
  for (const change of [...changes.values(), ...deferred.map((it) => it.change)]) {
    const { address, provider, action, deposed } = change;
    if (action === "forget" || !hasEffect(change)) continue;
    if (deposed) needs.addProvider(provider);
    else needs.addInstance(address, provider);
  }
  for (const { address } of invocations) needs.addInstance(address);
  for (const node of failedNodes) {
    const id = parseNode(node);
    if (isObjectNode(id)) needs.addInstance(id.address, state.objects.get(node)?.provider);
    else for (const block of walk.context.ancestry.resourcesAbove(declarationIdOf(id) ?? node)) needs.addBlock(block);
  }
  return needs.all();
}

/** The unread objects that the draft cannot stand without. */
function wantedBy(draft: Draft, { byKey }: UnreadObjects, failedNodes: readonly string[]): Unread[] {
  if (!byKey.size) return [];
  const needed = neededBy(draft, failedNodes);
  // Only a read tells whether an object has come to lie in a container that the plan deletes.
  return [...byKey].flatMap(([key, object]) =>
    needed.has(key) || draft.doomed.mayHold(object.stored.address.type) ? object : [],
  );
}

/** Reads what a pass turns out to need, after its last task and while its providers still run. */
export function readLate(draft: Draft, unread: UnreadObjects, failedNodes: readonly string[]): Promise<void> {
  const reads: Task = {
    node: "(late reads)",
    run: async () => consistsOf(wantedBy(draft, unread, failedNodes).map((object) => unread.lateRead(object))),
  };
  const tasks = [reads, ...unread.closings.map((closing) => ({ ...closing, node: `${closing.node} (late)` }))];
  const inTurn = new Digraph();
  inTurn.add(reads.node);
  for (const [position, { node }] of tasks.entries()) {
    const next = tasks[position + 1];
    if (next) inTurn.link(node, next.node);
  }
  return draft.walk.runner.run(taskGraphOf(inTurn, tasks));
}
