import type { InstanceAddress } from "../../config/address.js";
import { formatInstance, formatKey, formatModule, formatResourceName } from "../../config/address-text.js";
import type { Action, ActionReason, ResourceChange } from "../../plan/plan.js";
import { deletesOldObject, shownImportId } from "../../plan/summary.js";
import type { BlockSchema } from "../../providers/schema.js";
import type { ObjectAddress } from "../../state/object.js";
import { unmarkDeep } from "../../values/construct.js";
import type { PublicWords } from "../../values/public-words.js";
import { MASK } from "../../values/secret-texts.js";
import type { Value } from "../../values/value.js";
import { resourceLines } from "./block-difference.js";
import { diffContext, indent } from "./diff-context.js";
import { diffKindOf, withoutNulls } from "./pairs.js";
import { plainLine, type Style } from "./style.js";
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
  if (action === "create-forget") return `${name} must be replaced, but the existing object will not be destroyed`;
  if (action !== "no-op") return `${name} ${OUTCOMES[action]}`;
  if (previousAddress) return `${formatInstance(previousAddress)} has moved to ${name}`;
  return `${name} ${importing ? "will be imported" : "is unchanged"}`;
}

/** The notes under a change's title. A move or an import comes first, as tools look for it right below the title. */
export function changeNotes(change: ResourceChange): string[] {
  const { action, previousAddress, importing, deposed, container, configuredFrom } = change;
  const id = shownImportId(change);
  const source = importing?.id === undefined ? "by its identity" : `from ${id === undefined ? MASK : quoted(id)}`;
  return [
    previousAddress && action !== "no-op" && `moved from ${formatInstance(previousAddress)}`,
    change.generatedConfig && action === "no-op" && "config will be generated",
    importing && `imported ${source}`,
    reasonText(change),
    deposed && "left over from a replacement that did not finish",
    importing && deletesOldObject(change) && "warning: this destroys the imported object",
    container &&
      `${action === "delete" ? "it" : "the old object"} goes with its container ${container}, and needs no call of its own`,
    !container &&
      configuredFrom &&
      `${action === "delete" ? "it" : "the old object"} is deleted through its provider as configured from the existing ${configuredFrom}`,
  ].filter((note) => typeof note === "string");
}

function reasonText({ reason, address, previousAddress }: ResourceChange): string | undefined {
  switch (reason) {
    case "replace_because_container_replaced":
      return "because its container is replaced";
    case "replace_because_create_cut_off":
      return "because its create was cut off";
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

/** An action's symbol, such as `+` or `-/+`, padded to three columns. */
export function symbolOf(action: Action, { green, red, yellow, cyan }: Style): string {
  return {
    "no-op": "   ",
    create: `  ${green("+")}`,
    read: ` ${cyan("<=")}`,
    update: `  ${yellow("~")}`,
    delete: `  ${red("-")}`,
    "delete-create": `${red("-")}/${green("+")}`,
    "create-delete": `${green("+")}/${red("-")}`,
    "create-forget": `${green("+")}/${red(".")}`,
    forget: `  ${red(".")}`,
  }[action];
}

export const headerOf = ({ mode, type, name }: InstanceAddress): string =>
  `${mode === "managed" ? "resource" : mode} ${quoted(type)} ${quoted(name)}`;

export const joinLines = (lines: readonly string[]): string => (lines.length > 0 ? `${lines.join("\n")}\n` : "");

/** The comment lines above an object. */
export const headingLines = (title: string, notes: readonly string[], style: Style): string[] => [
  style.bold(`  # ${plainLine(title)}`),
  ...notes.map((note) => `  # (${plainLine(note)})`),
];

/** An object's change as a block, without the heading that says what it is. */
export function changeLines(
  change: ResourceChange,
  block: BlockSchema | undefined,
  style: Style,
  publicWords?: PublicWords,
): string[] {
  const { action, before, replacePaths = [], importing } = change;
  const after = action === "forget" ? before : change.after;
  const body = resourceLines(
    { before, after },
    block,
    diffContext(style, {
      replacePaths,
      publicWords,
      showUnchanged: importing !== undefined,
      isDestroyed: action === "delete" || deletesOldObject(change),
    }),
  );
  return [`${symbolOf(action, style)} ${headerOf(change.address)} {`, ...indent(body, "      "), "    }"];
}

export const renderChange = (
  change: ResourceChange,
  block: BlockSchema | undefined,
  style: Style,
  publicWords?: PublicWords,
): string =>
  joinLines([
    ...headingLines(changeTitle(change), changeNotes(change), style),
    ...changeLines(change, block, style, publicWords),
  ]);

/** How two values differ, told without a schema: for objects, a line for each attribute. Empty if they do not. */
export function renderDifference(
  before: Value,
  after: Value,
  style: Style,
  { showSensitive = false }: { readonly showSensitive?: boolean } = {},
): string {
  const pair = withoutNulls(
    showSensitive ? { before: unmarkDeep(before), after: unmarkDeep(after) } : { before, after },
  );
  return diffKindOf(pair) === "same" ? "" : joinLines(indent(resourceLines(pair, undefined, diffContext(style)), "  "));
}
