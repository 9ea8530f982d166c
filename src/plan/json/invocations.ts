import { formatInstance } from "../../config/address-text.js";
import { eventInJson, type Invocation } from "../invocation.js";
import { knownPart, sensitiveMask, unknownMask } from "./value.js";

/** An entry of a JSON plan's `action_invocations`. */
export function invocationToJson(invocation: Invocation): unknown {
  const { address, provider, configuration, occasion, trigger, isOwed } = invocation;
  const caller = occasion && formatInstance(occasion.caller.address);
  return {
    address: formatInstance(address),
    type: address.type,
    name: address.name,
    config_values: knownPart(configuration),
    config_sensitive: sensitiveMask(configuration),
    config_unknown: unknownMask(configuration),
    provider_name: provider.source,
    lifecycle_action_trigger: trigger &&
      occasion && {
        triggering_resource_address: caller,
        action_trigger_event: eventInJson(occasion.event),
        action_trigger_block_index: trigger.block,
        actions_list_index: trigger.position,
        on_failure: trigger.onFailure === "halt" ? undefined : trigger.onFailure,
      },
    invoke_action_trigger: trigger ? undefined : { calling_resource_address: caller },
    owed: isOwed,
  };
}
