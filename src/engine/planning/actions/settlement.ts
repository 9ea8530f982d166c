// What becomes of a round's invocations once all of its changes are planned.
import { blockOf, compareInstances, formatInstance, modulePrefix } from "../../../config/address-text.js";
import type { Declarations } from "../../../graph/declaration.js";
import { components } from "../../../graph/digraph.js";
import { deleteNodeOf } from "../../../graph/operations.js";
import { deferredBlocks } from "../../../graph/postponement.js";
import { isFocused } from "../../../graph/targeting.js";
import { buildWalkGraph } from "../../../graph/walk-graph.js";
import { comesBefore, type Invocation, isForDelete } from "../../../plan/invocation.js";
import type { Plan, ResourceChange } from "../../../plan/plan.js";
import { hasBlock } from "../../../state/block-lists.js";
import { followsWrite, objectKey } from "../../../state/object.js";
import { type Diagnostic, error, warning } from "../../../syntax/diagnostic.js";
import { shellWord } from "../../../system/shell-word.js";
import { groupBy } from "../../../values/group-by.js";
import { compareKeys } from "../../../values/text.js";
import { declarationOf } from "../../resources/stored-objects.js";
import { packInvocation } from "../../resources/stored-values.js";
import type { Draft } from "../draft.js";
import { workOf } from "../selection.js";
import { firingsOf, stillStands } from "./firings.js";

type Round = Pick<Plan, "changes" | "deferred">;

/** An error for each change that would go without its action, since `-exclude` has left out what that action needs. */
export function checkActionsTakePart({ changes, walk }: Draft, walked: Declarations): Diagnostic[] {
  return [...changes.values()].flatMap((change) => {
    const declaration = declarationOf(walk.context, change.address);
    if (!declaration?.resource.actionTriggers.length) return [];
    const events = firingsOf(change).map(({ event }) => event);
    const fired = declaration.resource.actionTriggers.filter((it) => it.events.some((event) => events.includes(event)));
    const missing = fired
      .flatMap(({ actions }) => actions)
      .find(({ action }) => !walked.has(modulePrefix(declaration.module.path) + action));
    const detail = `${objectKey(change)} triggers ${missing?.action}, which depends on something that is excluded. Exclude both, or neither.`;
    return missing ? error("An action is left out of the run", detail, missing.range) : [];
  });
}

/** The change that holds the operation of an invocation, by that operation's node. */
const byOperation = (changes: Iterable<ResourceChange>): Map<string, ResourceChange> =>
  new Map([...changes].flatMap((change) => firingsOf(change).map(({ operation }) => [operation, change] as const)));

/**
 * Defers each change whose action needs something that is deferred. Where that may wait for the change itself, only
 * the action is left for later. What a provider lacks for an `after_` action may be the change itself, so the apply
 * asks again once that is made.
 */
export function deferCallers(draft: Draft): void {
  const { walk, invocations } = draft;
  if (!invocations.length || draft.deferred.length + draft.premature.size === 0) return;
  const changes = byOperation(draft.changes.values());
  for (const invocation of invocations) {
    const action = blockOf(invocation.address);
    const lack = draft.mayDefer && comesBefore(invocation) ? draft.premature.get(invocation) : undefined;
    const deferral = lack ?? draft.prerequisiteOf(action, invocation.address.module);
    const change = invocation.isOwed ? undefined : changes.get(invocation.trigger?.operation ?? "");
    if (!deferral || !change || !draft.changes.has(objectKey(change))) continue;
    if (!comesBefore(invocation) && hasBlock(walk.context.ancestry.resourcesAbove(action), blockOf(change.address)))
      continue;
    draft.changes.delete(objectKey(change));
    draft.defer(walk.actors.at(objectKey(change), "object"), change, deferral);
  }
}

/** Callers in the order of a plan. For one operation: what comes before it, what is owed, and then what comes after it. */
function inOrder(a: Invocation, b: Invocation): number {
  const stage = (it: Invocation): number => (comesBefore(it) ? 0 : it.isOwed ? 1 : 2);
  return (
    compareInstances(a.occasion?.caller.address ?? a.address, b.occasion?.caller.address ?? b.address) ||
    Number(isForDelete(b)) - Number(isForDelete(a)) ||
    compareKeys(a.trigger?.operation ?? "", b.trigger?.operation ?? "") ||
    stage(a) - stage(b) ||
    compareKeys(a.occasion?.event ?? "", b.occasion?.event ?? "") ||
    (a.trigger?.block ?? 0) - (b.trigger?.block ?? 0) ||
    (a.trigger?.position ?? 0) - (b.trigger?.position ?? 0) ||
    compareInstances(a.address, b.address)
  );
}

export type Invocations = Pick<Plan, "invocations" | "deferredInvocations">;

/** The invocations that go with the changes which the round keeps. It records them, and brings what is owed up to date. */
export function settleInvocations(draft: Draft, round: Round, isWhole: boolean): Invocations {
  const { walk, state } = draft;
  if (!draft.invocations.length && !state.owed.size) return {};
  const operations = byOperation(round.changes);
  for (const { change } of round.deferred) if (change.deposed) operations.delete(deleteNodeOf(change));
  const waiting = new Set(round.deferred.map(({ change }) => objectKey(change)));
  const kept = draft.invocations
    .filter(
      ({ trigger, isOwed }) =>
        !trigger || (isOwed ? !waiting.has(trigger.operation) : operations.has(trigger.operation)),
    )
    .sort(inOrder);
  const heldBack = walk.context.ancestry.below(deferredBlocks(round.deferred));
  // A row keeps its order, so all that follows a deferred invocation is deferred too.
  const later = new Set(
    [...groupBy(kept, ({ trigger }) => trigger?.operation).values()].flatMap((row) => {
      const first = row.findIndex((it) => it.trigger && !comesBefore(it) && heldBack.has(blockOf(it.address)));
      return first < 0 ? [] : row.slice(first);
    }),
  );
  const invocations = kept.filter((it) => !later.has(it));
  const result = {
    invocations: invocations.length ? invocations : undefined,
    deferredInvocations: later.size ? [...later] : undefined,
  };
  if (!isWhole) return result;
  for (const invocation of invocations) {
    const actor = walk.actors.at(objectKey(invocation), "action", formatInstance(invocation.address));
    actor.send("PLANNED", { data: { action: "invoke", owed: invocation.isOwed }, values: packInvocation(invocation) });
  }
  walk.diagnostics.add([
    ...dropOwed(draft, new Set(kept.map(objectKey)), waiting),
    ...cycles(draft, { ...round, ...result }),
  ]);
  return result;
}

/** Takes from the plan's prior state what is owed and will never run, with a warning unless its change is made anew. */
function dropOwed(draft: Draft, planned: ReadonlySet<string>, waiting: ReadonlySet<string>): Diagnostic[] {
  const { state, terms, changes } = draft;
  if (terms.settings.mode === "refresh-only") return [];
  return [...state.owed].flatMap(([node, { address, occasion }]) => {
    const caller = occasion ? objectKey(occasion.caller) : "";
    const isLeftOut = waiting.has(caller) || (isFocused(terms.focus) && !changes.has(caller));
    if (planned.has(node) || state.doubts.has(node) || isLeftOut) return [];
    const isTriggered = occasion && occasion.event !== "invoke";
    const isMoot = isTriggered && !stillStands(draft, occasion);
    const lapsesLater = isMoot && followsWrite(occasion) && state.objects.has(caller);
    if (!lapsesLater) state.apply({ kind: "discharge", key: node });
    if (isMoot) return [];
    const cause = isTriggered
      ? "the configuration no longer asks for it, or cannot describe it"
      : "only -invoke asks for it";
    const detail = `An earlier run did not finish ${node}, and this plan leaves it out, since ${cause}. To run it all the same: cairn apply -invoke=${shellWord(formatInstance(address))}`;
    return warning("An action that is owed will not run", detail);
  });
}

/** An error for the invocations that would wait for their own callers. */
function cycles({ walk: { context }, terms, state }: Draft, round: Round & Invocations): Diagnostic[] {
  if (!round.invocations) return [];
  const work = workOf(context, { ...round, settings: terms.settings }, state);
  const { graph } = buildWalkGraph(work.declarations, [], work);
  const byNode = new Map(round.invocations.map((it) => [objectKey(it), it]));
  return components(graph.waitsFor).flatMap((members) => {
    const invocation = members.length > 1 && members.flatMap((it) => byNode.get(graph.nodes[it] ?? "") ?? [])[0];
    if (!invocation) return [];
    const detail = `${objectKey(invocation)} needs a value or a provider that exists only after the change which waits for this action. Use "caller" for the object itself, or a later event.`;
    return error("Dependency cycle", detail, declarationOf(context, invocation.address)?.resource.range);
  });
}
