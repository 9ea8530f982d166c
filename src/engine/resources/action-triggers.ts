import type { InstanceKey } from "../../config/address.js";
import { formatResourceName } from "../../config/address-text.js";
import type { ActionTrigger, TriggeredAction } from "../../config/module.js";
import { evaluate, evaluateAs } from "../../eval/evaluate.js";
import { failAbout } from "../../eval/involved-values.js";
import type { Scope } from "../../eval/scope.js";
import { type Declarations, isResource, type ResourceDeclaration } from "../../graph/declaration.js";
import type { TriggerPlace } from "../../plan/invocation.js";
import { toSafeInteger } from "../../values/number.js";
import { boolType } from "../../values/type.js";
import { EPHEMERAL } from "../../values/value.js";

/** One mention of an action in a resource's triggers. */
export interface TriggerEntry {
  readonly caller: ResourceDeclaration;
  readonly trigger: ActionTrigger;
  readonly entry: TriggeredAction;
  readonly place: TriggerPlace;
}

/** Each mention of an action, in the order in which a caller has them. */
export function entriesFor(declarations: Declarations, action: ResourceDeclaration): TriggerEntry[] {
  const name = formatResourceName(action.resource);
  const callers = (action.calls?.callers ?? []).map((id) => declarations.get(id)).filter((it) => isResource(it));
  return callers.flatMap((caller) =>
    caller.resource.actionTriggers.flatMap((trigger, block) =>
      trigger.actions.flatMap((entry, position) =>
        entry.action === name ? { caller, trigger, entry, place: { block, position } } : [],
      ),
    ),
  );
}

/** Undefined while it is unknown. As in Terraform, null counts as false. */
export function conditionOf({ condition }: ActionTrigger, scope: Scope): boolean | undefined {
  if (!condition) return true;
  const value = evaluateAs(condition, scope, boolType, "condition");
  if (value.marks & EPHEMERAL)
    failAbout(condition, scope, "Invalid condition", "It is ephemeral, but the plan has to remember its actions.");
  return value.kind === "unknown" ? undefined : value.kind === "bool" && value.value;
}

/** The key of the action's instance that an entry names. */
export function keyOf({ key }: TriggeredAction, scope: Scope): InstanceKey {
  if (!key) return undefined;
  const value = evaluate(key, scope);
  const refuse = (detail: string): never => failAbout(key, scope, "Invalid key of an action", detail);
  if (value.marks) refuse("It is sensitive or ephemeral, but keys are shown in addresses.");
  if (value.kind === "unknown") refuse("It depends on values that only an apply gives, and the plan must know it.");
  if (value.kind === "string") return value.value;
  return (
    (value.kind === "number" ? toSafeInteger(value.value) : undefined) ??
    refuse("It must be a whole number or a string.")
  );
}
