import { attributeChanges } from "../../audit/attribute-changes.js";
import type { StateChange } from "../../audit/state-changes.js";
import type { Viewing } from "../../history/masking/masking.js";
import { symbolOf } from "./change.js";
import { plainLine, type Style } from "./style.js";

const ACTIONS = { add: "create", remove: "delete", change: "update" } as const;

export const stateChangeToJson = ({ address, action, before, after, notes }: StateChange, viewing: Viewing) => ({
  address,
  action,
  attributes: attributeChanges(before, after, viewing),
  notes,
});

/** The address, and under it a line for each place that differs. */
export function renderStateChange(change: StateChange, style: Style, viewing: Viewing): string {
  const { address, action, notes, attributes } = stateChangeToJson(change, viewing);
  const width = attributes.reduce((most, { path }) => Math.max(most, path.length), 0);
  const lines = attributes.map(({ path, before, after }) => {
    const values = action === "change" ? `${before ?? "null"} → ${after ?? "null"}` : (before ?? after);
    return `      ${plainLine(path ? `${path.padEnd(width)} = ${values}` : `${values}`)}`;
  });
  return [
    `${symbolOf(ACTIONS[action], style)} ${style.bold(plainLine(address))}`,
    ...notes.map((note) => style.dim(`      (${plainLine(note)})`)),
    ...lines,
  ].join("\n");
}
