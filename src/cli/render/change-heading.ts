import { formatInstance, formatKey, formatModule, formatResourceName } from "../../config/address-text.js";
import { shownImportId } from "../../plan/import-id.js";
import type { ActionReason, ResourceChange } from "../../plan/plan.js";
import { isReplacement } from "../../plan/summary.js";
import type { ObjectAddress } from "../../state/object.js";
import { MASK } from "../../values/secret-texts.js";
import { quoted } from "./value-difference.js";

export const objectName = ({ address, deposed }: ObjectAddress): string =>
  formatInstance(address) + (deposed ? ` (deposed object ${deposed})` : "");

const REPLACEMENTS: Partial<Record<ActionReason, string>> = {
  replace_because_tainted: "is tainted, so must be replaced",
  replace_by_request: "will be replaced, as requested",
  replace_by_triggers: "will be replaced due to changes in replace_triggered_by",
};

const OUTCOMES = {
  create: "will be created",
  read: "will be read during apply",
  update: "will be updated in-place",
  delete: "will be destroyed",
  forget: "will no longer be managed, but will not be destroyed",
};

/** Scripts look for these phrases in Terraform's plans, so they are the same here. */
export function changeTitle(change: ResourceChange): string {
  const { action, reason, previousAddress, importing } = change;
  const name = objectName(change);
  if (action === "delete-create" || action === "create-delete")
    return `${name} ${(reason && REPLACEMENTS[reason]) ?? "must be replaced"}`;
  if (action !== "no-op") return `${name} ${OUTCOMES[action]}`;
  if (previousAddress) return `${formatInstance(previousAddress)} has moved to ${name}`;
  return `${name} ${importing ? "will be imported" : "is unchanged"}`;
}

/** Why it happens, and what else happens to the object. */
export function changeNotes(change: ResourceChange): string[] {
  const { action, previousAddress, importing, deposed, container } = change;
  const id = shownImportId(change);
  const source = importing?.id === undefined ? "by its identity" : `from ${id === undefined ? MASK : quoted(id)}`;
  return [
    reasonText(change),
    deposed && "left over from a replacement that did not finish",
    previousAddress && action !== "no-op" && `moved from ${formatInstance(previousAddress)}`,
    importing && `imported ${source}`,
    importing && isReplacement(change) && "warning: this destroys the imported object",
    container &&
      `${action === "delete" ? "it" : "the old object"} goes with its container ${container}, and needs no call of its own`,
  ].filter((note) => typeof note === "string");
}

function reasonText({ reason, address, previousAddress }: ResourceChange): string | undefined {
  switch (reason) {
    case "replace_because_container_replaced":
      return "because its container is replaced";
    case "update_because_provisioners_pending":
      return "because it was adopted, and its provisioners are still to run";
    case "delete_because_no_resource_config":
      return `because ${formatResourceName(address)} is not in configuration`;
    case "delete_because_no_module":
      return `because ${formatModule(address.module)} is not in configuration`;
    case "delete_because_no_move_target":
      return `because ${previousAddress ? formatInstance(previousAddress) : "it"} was moved to an address that is not in configuration`;
    case "delete_because_wrong_repetition":
      if (address.key === undefined) return "because its block now uses count or for_each";
      return `because its block does not use ${typeof address.key === "number" ? "count" : "for_each"}`;
    case "delete_because_count_index":
      return `because index ${formatKey(address.key)} is out of range for count`;
    case "delete_because_each_key":
      return `because key ${formatKey(address.key)} is not in for_each`;
    case "read_because_config_unknown":
      return "because its arguments are not all known yet";
    case "read_because_dependency_pending":
      return "because it depends on something that has changes pending";
    case "read_because_check_nested":
      return "because a check block looks at it again after the changes";
    default:
      return undefined;
  }
}
