import type { InstanceAddress } from "../config/address.js";
import { blockOf, formatProvider } from "../config/address-text.js";
import type { Plan, ResourceChange } from "../plan/plan.js";
import { deletesObject } from "../plan/summary.js";
import { formatNode } from "../records/node-id.js";
import { hasBlock } from "../state/block-lists.js";
import { type CallSubject, type Doubt, type ObjectAddress, objectKey, type StoredObject } from "../state/object.js";
import type { State } from "../state/state.js";
import type { Ancestry } from "./ancestry.js";

interface Common extends ObjectAddress {
  readonly node: string;
  readonly provider: string;
  /** The blocks that its object depends on: as stored, or as configured where nothing is stored. */
  readonly dependencies: readonly string[];
  readonly createBeforeDestroy: boolean;
}

/** One node of an apply. */
export type Operation = Common &
  (
    | { readonly kind: "write" | "read" | "delete" | "forget"; readonly change: ResourceChange }
    // A data source leaves the state in a destroy.
    | { readonly kind: "drop"; readonly change?: undefined }
    // An object in doubt that the plan leaves alone. Its node never finishes, so nothing that it may use is deleted.
    | { readonly kind: "hold"; readonly change?: undefined }
  );

/** An operation that carries out a change of the plan. */
export type ChangeOperation = Extract<Operation, { readonly change: ResourceChange }>;

/** Whether an operation calls its provider as today's configuration gives it, or as it was. A covered delete calls neither. */
export function providerCalledBy({ kind, change }: Operation): "current" | "former" | undefined {
  if (kind === "write" || kind === "read") return "current";
  if (kind !== "delete" || change.container !== undefined) return undefined;
  return change.configuredFrom === undefined ? "current" : "former";
}

/** The node that deletes or forgets the old object of a change. */
export function deleteNodeOf(change: ResourceChange): string {
  if (change.action === "delete-create") return formatNode({ kind: "old", address: change.address });
  return objectKey({ address: change.address, deposed: change.deposeAs ?? change.deposed });
}

export const modulePathOf = ({ module }: InstanceAddress): string => module.map((step) => step.name).join(".");

/** The operations that carry out a plan's changes. `state` is the plan's prior state, or a later one. */
export function operationsOf(plan: Pick<Plan, "changes" | "deferred">, state: State, ancestry: Ancestry): Operation[] {
  const postponed = new Set(plan.deferred.map(({ change }) => objectKey(change)));
  const operations: Operation[] = [];
  for (const change of plan.changes) {
    const { address, action } = change;
    if (action === "no-op") continue;
    const node = objectKey(change);
    const provider = formatProvider(change.provider);
    const old = (change.deposeAs && state.objects.get(deleteNodeOf(change))) || state.objects.get(node);
    const dependencies = old?.dependencies ?? ancestry.resourcesAbove(blockOf(address));
    const common = {
      address,
      deposed: change.deposed,
      node,
      provider,
      dependencies,
      change,
      createBeforeDestroy: false,
    };
    if (action === "read" || action === "forget") operations.push({ ...common, kind: action });
    else if (action !== "delete") operations.push({ ...common, kind: "write" });
    if (action === "create-forget")
      operations.push({ ...common, kind: "forget", node: deleteNodeOf(change), deposed: change.deposeAs });
    if (!deletesObject(change) || postponed.has(deleteNodeOf(change))) continue;
    const deposed = change.deposeAs ?? change.deposed;
    const createBeforeDestroy =
      action !== "delete-create" && (deposed !== undefined || old?.createBeforeDestroy === true);
    operations.push({ ...common, kind: "delete", node: deleteNodeOf(change), deposed, createBeforeDestroy });
  }
  return operations;
}

const standIn = ({ address, deposed, provider, dependencies }: Doubt | StoredObject): Omit<Common, "node"> => ({
  address,
  deposed,
  provider: formatProvider(provider),
  dependencies,
  createBeforeDestroy: false,
});

/** The doubts whose write one of these operations repeats: an update, a delete, or a create that is safe to repeat. */
export function doubtsFinishedBy(
  operations: readonly Operation[],
  { doubts, objects, undertaking }: State,
): Set<string> {
  // A new plan may turn out not to repeat the create, and must then have deleted nothing that its object uses.
  const isUndermined = ({ run, dependencies }: Doubt): boolean =>
    !undertaking?.runs.includes(run) &&
    operations.some(({ kind, address }) => kind === "delete" && hasBlock(dependencies, blockOf(address)));
  const repeats = ({ kind, change }: Operation, doubt: Doubt): boolean => {
    if (doubt.action === "delete") return kind === "delete";
    if (doubt.action === "update") return change?.action === "update";
    const hasRoom = change?.deposeAs !== undefined || !objects.has(objectKey(doubt));
    return doubt.repeatable === true && kind === "write" && hasRoom && !isUndermined(doubt);
  };
  const finished = new Set<string>();
  if (doubts.size === 0) return finished;
  for (const operation of operations) {
    const key = objectKey(operation);
    const doubt = doubts.get(key);
    if (doubt && repeats(operation, doubt)) finished.add(key);
  }
  return finished;
}

export const holdOf = (doubt: Doubt): Operation => ({ ...standIn(doubt), kind: "hold", node: doubtNodeOf(doubt) });

export const dropOf = (data: StoredObject): Operation => ({
  ...standIn(data),
  kind: "drop",
  node: formatNode({ kind: "old", address: data.address }),
});

export const doubtNodeOf = ({ address, deposed, occasion }: CallSubject): string =>
  formatNode({ kind: "doubt", address, deposed, occasion });
