import { formatInstance } from "../../config/address-text.js";
import type { Schemas } from "../../plan/object-value.js";
import type { Action, Plan, ResourceChange } from "../../plan/plan.js";
import {
  type ChangeCounts,
  countChanges,
  hasEffect,
  invocationSummary,
  reportedChanges,
  shownDoubtsOf,
  shownImportId,
} from "../../plan/summary.js";
import type { Context } from "../context.js";
import type { MessageStream } from "../message-stream.js";
import { sendInvocations } from "../progress/action-steps.js";
import { resourceFields } from "../progress/step-messages.js";
import { unreadSentence } from "../render/unread.js";
import { doubtWarning } from "./doubts.js";

const ACTIONS: Readonly<Record<Action, string>> = {
  "no-op": "noop",
  create: "create",
  read: "read",
  update: "update",
  delete: "delete",
  "delete-create": "replace",
  "create-delete": "replace",
  "create-forget": "replace",
  forget: "remove",
};

/** The reasons that the stream spells otherwise than `show -json` does. */
const REASONS = new Map([
  ["replace_because_tainted", "tainted"],
  ["replace_by_request", "requested"],
  ["replace_by_triggers", "replace_triggered_by"],
  ["replace_because_cannot_update", "cannot_update"],
]);

export function actionName({ action, previousAddress, importing }: ResourceChange): string {
  if (action === "no-op" && previousAddress) return "move";
  return action === "no-op" && importing ? "import" : ACTIONS[action];
}

function changeFields(change: ResourceChange) {
  const { address, previousAddress, reason, importing } = change;
  return {
    resource: resourceFields(address),
    previous_resource: previousAddress && resourceFields(previousAddress),
    action: actionName(change),
    reason: reason && (REASONS.get(reason) ?? reason),
    importing: importing && { id: shownImportId(change) },
    generated_config: change.generatedConfig,
  };
}

export function sendChanges(messages: MessageStream, changes: readonly ResourceChange[]): void {
  for (const change of changes.filter((it) => it.action === "read" || hasEffect(it))) {
    const message = `${formatInstance(change.address)}: Plan to ${actionName(change)}`;
    messages.send("planned_change", message, { change: changeFields(change) });
  }
}

export function sendDeferred(messages: MessageStream, { deferred }: Plan): void {
  for (const { reason, waitsFor, change } of deferred) {
    const message = `${formatInstance(change.address)}: Deferred until ${waitsFor} is known`;
    messages.send("deferred_change", message, { deferred: { reason, change: changeFields(change) } });
  }
}

export function sendUnread(messages: MessageStream, { unread }: Plan): void {
  if (unread?.length) messages.send("unread_resources", unreadSentence(unread), { unread });
}

export function sendSummary(
  messages: MessageStream,
  message: string,
  counts: Pick<ChangeCounts, "add" | "change" | "import" | "remove">,
  operation: string,
  invocations = 0,
): void {
  const { add, change, remove } = counts;
  const changes = { add, change, import: counts.import, remove, action_invocation: invocations, operation };
  messages.send("change_summary", message, { changes });
}

function sendPlan(messages: MessageStream, plan: Plan): void {
  const { changes, drift } = reportedChanges(plan);
  for (const change of drift) {
    if (change.action === "no-op" && plan.settings.mode !== "refresh-only") continue;
    const message = `${formatInstance(change.address)}: Drift detected (${actionName(change)})`;
    messages.send("resource_drift", message, { change: changeFields(change) });
  }
  sendChanges(messages, changes);
  sendInvocations(messages, plan.invocations);
  sendDeferred(messages, plan);
  sendUnread(messages, plan);
  for (const doubt of shownDoubtsOf(plan)) messages.diagnostic(doubtWarning(doubt));

  const counts = countChanges(plan);
  const imports = counts.import > 0 ? `${counts.import} to import, ` : "";
  const summary = `Plan: ${imports}${counts.add} to add, ${counts.change} to change, ${counts.remove} to destroy.${invocationSummary(plan)}`;
  sendSummary(messages, summary, counts, "plan", plan.invocations?.length);
  if (plan.outputs.length === 0) return;
  const outputs = plan.outputs.map(({ name, action, beforeSensitive, afterSensitive }) => [
    name,
    { sensitive: beforeSensitive || afterSensitive, action: ACTIONS[action] },
  ]);
  messages.send("outputs", `Outputs: ${outputs.length}`, { outputs: Object.fromEntries(outputs) });
}

export async function showPlan(context: Context, plan: Plan, schemas: Schemas): Promise<void> {
  if (context.messages) return sendPlan(context.messages, plan);
  const { renderPlan } = await import("../render/plan.js");
  context.stdout.write(`\n${renderPlan(plan, schemas, context.style, context.program)}`);
}

/** A plan's changes alone, with no summary that could pass for that of a whole plan. */
export async function showChanges(context: Context, plan: Plan, schemas: Schemas): Promise<void> {
  if (context.messages) return sendChanges(context.messages, plan.changes);
  const { renderChanges } = await import("../render/plan.js");
  context.stdout.write(`\n${renderChanges(plan, schemas, context.style)}\n`);
}
