import type { InstanceAddress } from "../../config/address.js";
import { formatInstance } from "../../config/address-text.js";
import { eventInJson, type Invocation, type TriggerPlace } from "../../plan/invocation.js";
import type { RecordedEvent } from "../../records/events.js";
import { isObjectNode, parseNode } from "../../records/node-id.js";
import type { CallSubject } from "../../state/object.js";
import type { MessageStream } from "../message-stream.js";
import { plainText } from "../render/style.js";
import { resourceFields } from "./step-messages.js";

/** What has happened to a running action. `stage` is the end of its message's type. */
export interface ActionStep extends CallSubject {
  readonly place?: TriggerPlace;
  readonly stage: "start" | "progress" | "complete" | "errored";
  /** What it has said, or its errors. */
  readonly text?: string;
  readonly inDoubt?: boolean;
}

/** Reads the journal's events as actions that start and end. */
export class ActionSteps {
  readonly #running = new Map<string, Omit<ActionStep, "stage">>();

  accept({ name, node = "", data }: RecordedEvent): ActionStep | undefined {
    const id = name === "INVOKE" ? parseNode(node) : undefined;
    if (id && isObjectNode(id)) this.#running.set(node, { ...id, place: data.trigger });
    const action = this.#running.get(node);
    if (!action || id) return action && { ...action, stage: "start" };
    this.#running.delete(node);
    if (name === "INVOKED" && !data.errors) return { ...action, stage: "complete" };
    const text = data.errors?.map(({ summary, detail }) => (detail ? `${summary}: ${detail}` : summary)).join("\n");
    return { ...action, stage: "errored", text, inDoubt: name === "LOST" };
  }

  progress(node: string, text: string): ActionStep | undefined {
    const action = this.#running.get(node);
    return action && { ...action, stage: "progress", text };
  }
}

/** These lines are Terraform's. The errors follow in full at the end of the run. */
export function describeActionStep({ address, occasion, place, stage, text = "", inDoubt }: ActionStep): string {
  const caller = occasion && formatInstance(occasion.caller.address);
  const name = `${formatInstance(address)} (triggered by ${place ? caller : `CLI${caller ? ` for ${caller}` : ""}`})`;
  if (stage === "progress") return plainText(`Action ${name}: ${text.trimEnd()}`);
  if (stage === "errored")
    return plainText(`Action ${inDoubt ? "in doubt" : "failed"}: ${name} - ${text.split("\n")[0]}`);
  return plainText(`Action ${stage === "start" ? "started" : "complete"}: ${name}`);
}

function actionFields(address: InstanceAddress) {
  const { addr, module, resource, implied_provider, resource_key } = resourceFields(address);
  const { type, name } = address;
  return {
    addr,
    module,
    action: resource,
    implied_provider,
    action_type: type,
    action_name: name,
    action_key: resource_key,
  };
}

function messageOf({ address, occasion, place, stage, text }: ActionStep): string {
  const action = formatInstance(address);
  const caller = place && occasion && formatInstance(occasion.caller.address);
  if (stage === "start") return `${caller ? `${caller}.trigger[${place.block}]: ` : ""}Action started: ${action}`;
  const words = {
    progress: `${action} - ${text}`,
    complete: `Action complete: ${action}`,
    errored: `Action errored: ${action} - ${text}`,
  };
  return `${caller ? `${caller} (${place.block}): ` : ""}${words[stage]}`;
}

export function sendActionStep(messages: MessageStream, step: ActionStep): void {
  const { address, occasion, place, stage, text } = step;
  const resource = occasion && resourceFields(occasion.caller.address);
  const hook = {
    action: actionFields(address),
    message: stage === "progress" ? text : undefined,
    error: stage === "errored" ? text : undefined,
    lifecycle: place &&
      occasion && {
        resource,
        trigger_index: place.block,
        actions_index: place.position,
        trigger_event: eventInJson(occasion.event),
      },
    invoke: place ? undefined : { resource },
  };
  messages.send(`action_${stage}`, messageOf(step), { hook });
}

export function sendInvocations(messages: MessageStream, invocations: readonly Invocation[] = []): void {
  for (const { address, occasion, trigger } of invocations) {
    const resource = occasion && resourceFields(occasion.caller.address);
    const invocation = {
      action_addr: actionFields(address),
      lifecycle_trigger: trigger &&
        occasion && {
          triggering_resource: resource,
          triggering_event: eventInJson(occasion.event),
          action_trigger_block_index: trigger.block,
          actions_list_index: trigger.position,
        },
      action_trigger: trigger ? undefined : { calling_resource: resource },
    };
    messages.send("planned_action_invocation", `planned action invocation: ${formatInstance(address)}`, { invocation });
  }
}
