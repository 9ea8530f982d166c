import type { InstanceAddress } from "../../config/address.js";
import { formatInstance, formatModule, parseInstance } from "../../config/address-text.js";
import type { MessageStream } from "../message-stream.js";
import type { LookDecision } from "./look-decisions.js";
import { describeDecision } from "./look-text.js";
import { describeStep } from "./step-text.js";
import type { ProgressStep } from "./steps.js";

export function resourceFields(address: InstanceAddress) {
  return {
    addr: formatInstance(address),
    module: formatModule(address.module),
    resource: formatInstance({ ...address, module: [] }),
    implied_provider: address.type.split("_")[0],
    resource_type: address.type,
    resource_name: address.name,
    resource_key: typeof address.key === "symbol" ? null : (address.key ?? null),
  };
}

export function sendStep(messages: MessageStream, step: ProgressStep): void {
  const { activity, stage, action, id } = step;
  const timed = stage !== "start" && (activity === "apply" || activity === "ephemeral_op");
  const identified = id !== undefined && activity !== "provision" && stage !== "progress";
  const hook = {
    resource: resourceFields(parseInstance(step.address)),
    provisioner: activity === "provision" ? action : undefined,
    action: activity === "provision" || activity === "refresh" ? undefined : action,
    id_key: identified ? "id" : undefined,
    id_value: identified ? id : undefined,
    elapsed_seconds: timed ? step.seconds : undefined,
  };
  messages.send(`${activity}_${stage}`, describeStep(step), { hook });
}

export function sendDecision(messages: MessageStream, settled: LookDecision): void {
  const { address, decision, way, tie, id } = settled;
  const identity = id === undefined ? {} : { id_key: "id", id_value: id };
  const hook = { resource: resourceFields(parseInstance(address)), decision, way, tie, ...identity };
  messages.send("look_complete", describeDecision(settled), { hook });
}

export function sendProvisionerOutput(
  messages: MessageStream,
  address: string,
  provisioner: string,
  output: string,
): void {
  const hook = { resource: resourceFields(parseInstance(address)), provisioner, output };
  messages.send("provision_progress", `${address}: (${provisioner}): ${output}`, { hook });
}
