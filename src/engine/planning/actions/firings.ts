import { blockOf, formatInstance } from "../../../config/address-text.js";
import type { ActionEvent } from "../../../config/module.js";
import type { ResourceDeclaration } from "../../../graph/declaration.js";
import { deleteNodeOf } from "../../../graph/operations.js";
import { isForDelete } from "../../../plan/invocation.js";
import type { ResourceChange } from "../../../plan/plan.js";
import { deletesObject, isReplacement } from "../../../plan/summary.js";
import { formatNode } from "../../../records/node-id.js";
import { type ObjectAddress, type Occasion, objectKey } from "../../../state/object.js";
import { unknownValue } from "../../../values/construct.js";
import type { Value } from "../../../values/value.js";
import type { Draft } from "../draft.js";

/** An event of one object, for which its block's triggers are asked. */
export interface Firing {
  readonly event: ActionEvent;
  readonly caller: ObjectAddress;
  /** What `caller` stands for. */
  readonly value: Value;
  /** The node of the write or the delete. */
  readonly operation: string;
  /** Absent where the change has been made already, so that only what is owed for it counts. */
  readonly change?: ResourceChange;
}

/** A replacement is a destroy and a create. Running an adopted object's provisioners is no update. */
export function firingsOf(change: ResourceChange): Firing[] {
  const { address, action, reason, before, after } = change;
  const around = (deed: "create" | "update" | "destroy", terms: Omit<Firing, "event">): Firing[] => [
    { event: `before_${deed}`, change, ...terms },
    { event: `after_${deed}`, change, ...terms },
  ];
  const written = { caller: { address }, value: after, operation: formatInstance(address) };
  if (action === "create") return around(action, written);
  if (action === "update") return reason === "update_because_provisioners_pending" ? [] : around(action, written);
  if (action === "create-forget") return around("create", written);
  if (!deletesObject(change)) return [];
  const caller = { address, deposed: change.deposeAs ?? change.deposed };
  const deleted = around("destroy", { caller, value: before, operation: deleteNodeOf(change) });
  return action === "delete" ? deleted : [...deleted, ...around("create", written)];
}

/** Whether the change for which an action is owed was made, and this plan lets it stand. */
export function stillStands({ state, changes }: Draft, { event, caller }: Occasion): boolean {
  const key = objectKey(caller);
  const change = changes.get(key);
  if (event === "after_destroy") return !state.objects.has(key);
  return (
    event.startsWith("after_") &&
    state.objects.has(key) &&
    !(change && (deletesObject(change) || isReplacement(change)))
  );
}

/** The events of earlier applies for which this action is still owed, as far as this plan covers their objects. */
function owedFirings(draft: Draft, action: ResourceDeclaration): Firing[] {
  const { state, changes, terms, walk } = draft;
  return [...state.owed.values()].flatMap((owed): Firing[] => {
    const { address, occasion } = owed;
    if (blockOf(address) !== action.id || !occasion || occasion.event === "invoke") return [];
    if (!stillStands(draft, occasion)) return [];
    const { event, caller } = occasion;
    const key = objectKey(caller);
    if (isForDelete(owed)) {
      const operation = caller.deposed ? key : formatNode({ kind: "old", address: caller.address });
      return [{ event, caller, operation, value: unknownValue() }];
    }
    const value = (changes.has(key) || terms.settled.has(key)) && walk.evaluator.valueAt(caller.address);
    return value ? [{ event, caller, operation: key, value }] : [];
  });
}

/** The events of an action's callers in this plan, each once. */
export function firingsFor(draft: Draft, action: ResourceDeclaration): Firing[] {
  const changes = (action.calls?.callers ?? []).flatMap((id) => [...(draft.pendingIn(id)?.values() ?? [])].flat());
  const all = [...owedFirings(draft, action), ...changes.flatMap(firingsOf)];
  return [...new Map(all.map((firing) => [`${firing.event} ${objectKey(firing.caller)}`, firing])).values()];
}
