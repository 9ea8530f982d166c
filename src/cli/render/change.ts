import type { InstanceAddress } from "../../config/address.js";
import type { Action, ResourceChange } from "../../plan/plan.js";
import { isReplacement } from "../../plan/summary.js";
import type { BlockSchema } from "../../providers/schema.js";
import { unmarkDeep } from "../../values/marks.js";
import type { PublicWords } from "../../values/public-words.js";
import type { Value } from "../../values/value.js";
import { resourceLines } from "./block-difference.js";
import { changeNotes, changeTitle } from "./change-heading.js";
import { editOf, withoutNulls } from "./pairs.js";
import { indent, placeFor } from "./place.js";
import { plainLine, type Style } from "./style.js";
import { quoted } from "./value-difference.js";

/** Three columns wide. */
export function symbolOf(action: Action, { green, red, yellow, cyan }: Style): string {
  return {
    "no-op": "   ",
    create: `  ${green("+")}`,
    read: ` ${cyan("<=")}`,
    update: `  ${yellow("~")}`,
    delete: `  ${red("-")}`,
    "delete-create": `${red("-")}/${green("+")}`,
    "create-delete": `${green("+")}/${red("-")}`,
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
    placeFor(style, {
      replacePaths,
      publicWords,
      showUnchanged: importing !== undefined,
      isDestroyed: action === "delete" || isReplacement(change),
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
  return editOf(pair) === "same" ? "" : joinLines(indent(resourceLines(pair, undefined, placeFor(style)), "  "));
}
