import type { Change, ChangedAttribute } from "../../audit/changes/change.js";
import { deedText, originText } from "../../audit/changes/wording.js";
import type { Interval } from "../../history/outside.js";
import { symbolOf } from "./change.js";
import { plainLine, type Style } from "./style.js";

export const intervalToJson = ({ from, to }: Interval) => ({
  from: from === undefined ? null : new Date(from),
  to: new Date(to),
});

/** What no run of cairn did has null for its run and its author. */
export function changeToJson(change: Change) {
  const { seq = null, time, kind, action, address, movedFrom, attributes, notes } = change;
  const run = "run" in change ? change.run : undefined;
  return {
    seq,
    time: new Date(time),
    kind,
    action,
    address,
    moved_from: movedFrom,
    run: run?.id ?? null,
    user: run?.user ?? null,
    host: run?.host ?? null,
    actor: run?.actor ?? null,
    commit: run?.commit ?? null,
    dirty: run?.dirty ?? null,
    ...("run" in change
      ? { outcome: change.outcome }
      : { between: intervalToJson(change.between), noticed_by: change.noticedBy ?? null }),
    attributes,
    notes,
  };
}

export function attributeLines(
  { action }: Pick<Change, "action">,
  attribute: ChangedAttribute,
  width: number,
): string[] {
  const { path, before, after, removed, added = [] } = attribute;
  const start = `${path.padEnd(width)} =`;
  if (action !== "update") return [`${start} ${after ?? before}`];
  const whole = `${start} ${before ?? "null"} → ${after ?? "null"}`;
  if (!removed || whole.length <= 100) return [whole];
  return [`${path}:`, ...removed.map((text) => `  - ${text}`), ...added.map((text) => `  + ${text}`)];
}

const SYMBOLS = {
  create: "create",
  update: "update",
  delete: "delete",
  forget: "forget",
  import: "read",
  move: "update",
  invoke: "no-op",
} as const;

export const changeHeading = (change: Change, style: Style): string =>
  `${symbolOf(SYMBOLS[change.action], style)} ${style.bold(plainLine(change.address))} ${plainLine(deedText(change))}`;

/** A line for each attribute, indented and aligned. */
export function attributesText(change: Pick<Change, "action" | "attributes">): string[] {
  const { attributes } = change;
  const width = Math.min(
    40,
    attributes.reduce((most, { path }) => Math.max(most, path.length), 0),
  );
  return attributes.flatMap((it) => attributeLines(change, it, width)).map((line) => `      ${plainLine(line)}`);
}

/** A line that says what happened, when and by whom, and under it a line for each attribute. */
export const renderChange = (change: Change, style: Style): string =>
  [
    changeHeading(change, style),
    ...[originText(change), ...change.notes].map((note) => style.dim(`      ${plainLine(note)}`)),
    ...attributesText(change),
  ].join("\n");
