import { blockOf, formatInstance } from "../config/address-text.js";
import type { DeferredChange, ResourceChange } from "../plan/plan.js";
import { deletesObject } from "../plan/summary.js";
import { objectKey, type StoredObject } from "../state/object.js";
import type { State } from "../state/state.js";
import { type Diagnostic, warning } from "../syntax/diagnostic.js";
import { nullValue } from "../values/construct.js";
import type { Ancestry } from "./ancestry.js";

/** The blocks that hold back all that depends on them. A deferred delete gives no value, so it holds back nothing. */
export const deferredBlocks = (deferred: readonly DeferredChange[]): Set<string> =>
  new Set(deferred.filter(({ change }) => change.action !== "delete").map(({ change }) => blockOf(change.address)));

interface Round {
  readonly changes: readonly ResourceChange[];
  readonly deferred: readonly DeferredChange[];
}

/**
 * The blocks whose destroy-first replacements must go ahead in this round, although a deferred object may use them.
 * That is so when a deferred object waits for a value of such a replacement: each would wait for the other for ever.
 * The blocks between that replacement and the deferred object go ahead too, since they may use what it deletes.
 */
function awaitedBlocks({ changes, deferred }: Round, ancestry: Ancestry): ReadonlySet<string> {
  const blocksOf = (list: readonly DeferredChange[]): string[] => [
    ...new Set(list.map(({ change }) => blockOf(change.address))),
  ];
  const forArguments = deferred.filter(
    ({ reason }) => reason === "resource_config_unknown" || reason === "absent_prereq",
  );
  const sources = new Set([
    ...blocksOf(deferred).flatMap((block) => ancestry.resourcesAboveExpansion(block)),
    ...blocksOf(forArguments).flatMap((block) => ancestry.resourcesAbove(block)),
  ]);
  if (!changes.some(({ action, address }) => action === "delete-create" && sources.has(blockOf(address))))
    return new Set();
  return new Set([...sources, ...[...deferredBlocks(deferred)].flatMap((block) => ancestry.resourcesAbove(block))]);
}

/**
 * Defers the deletes that must wait for a deferred object, since that may still use what they delete.
 * It also defers the writes that depend on a deferred block, in whichever instance of its module that was deferred.
 * `waiting` are the stored objects that this round leaves as they are.
 */
export function postponeDeletes(
  round: Round,
  waiting: readonly StoredObject[],
  state: State,
  ancestry: Ancestry,
): Round & { readonly diagnostics: readonly Diagnostic[] } {
  const awaited = awaitedBlocks(round, ancestry);
  const deferred = [...round.deferred];
  const deferredAtFirst = deferredBlocks(deferred);
  const userOf = new Map<string, string>();
  const noteUses = (object: StoredObject | undefined): void => {
    if (!object) return;
    for (const block of object.dependencies) if (!userOf.has(block)) userOf.set(block, objectKey(object));
  };
  waiting.forEach(noteUses);
  const remaining = new Set(round.changes);
  const handled = new Map<ResourceChange, Diagnostic | undefined>();
  const defer = (change: ResourceChange, waitsFor: string, shown = change): void => {
    deferred.push({ reason: "deferred_prereq", waitsFor, change: shown });
    if (shown === change) remaining.delete(change);
    noteUses(state.objects.get(objectKey(change)));
  };
  // A change that is deferred may hold back others in turn, so this repeats until a pass defers nothing.
  for (let count = -1; count !== deferred.length; ) {
    count = deferred.length;
    const heldBack = ancestry.below(deferredBlocks(deferred));
    for (const change of remaining) {
      const block = blockOf(change.address);
      if (heldBack.has(block) && change.action !== "delete" && change.action !== "forget") {
        const waitsFor = ancestry.resourcesAbove(block).find((above) => deferredAtFirst.has(above));
        defer(change, waitsFor ?? "a deferred replacement");
        continue;
      }
      const user = userOf.get(block);
      if (user === undefined || !deletesObject(change) || handled.has(change)) continue;
      handled.set(change, undefined);
      if (change.action === "create-delete") defer(change, user, oldHalfOf(change));
      else if (change.action === "delete" || !awaited.has(block)) defer(change, user);
      else handled.set(change, goesAhead(change, user));
    }
  }
  return { changes: [...remaining], deferred, diagnostics: [...handled.values()].filter((it) => it !== undefined) };
}

function oldHalfOf({ address, provider, before, deposeAs }: ResourceChange): ResourceChange {
  return { address, provider, before, deposed: deposeAs, action: "delete", after: nullValue(before.type) };
}

function goesAhead({ address }: ResourceChange, user: string): Diagnostic {
  const name = formatInstance(address);
  return warning(
    "A replacement goes ahead of a deferred object",
    `${user} may still use ${name}, but cannot be planned until ${name} has been replaced. If the delete is refused, give ${name} create_before_destroy.`,
  );
}
