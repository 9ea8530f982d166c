import { outputLines, stopsApply, type Verdict, verdictText } from "../../plan/verdict.js";
import { counted, plainLine } from "../render/style.js";
import { unreadLines } from "../render/unread.js";
import { entriesOf, isClipped, type Section } from "./comment.js";
import { DIFF_STYLE } from "./fence.js";

/** A longer list is folded, unless it is one that nobody may miss. */
const LONGEST_OPEN_LIST = 20;

export const list = (title: string, noun: string, entries: Section["entries"]): Section => ({
  title,
  noun,
  entries,
  isFolded: entries.length > LONGEST_OPEN_LIST,
});

export const details = (title: string, noun: string, entries: Section["entries"]): Section => ({
  title,
  noun,
  entries,
  isDetail: true,
  isFolded: true,
});

/** A list shows only the beginning of a long text, so this has those whole. */
export const inFull = (title: string, noun: string, texts: readonly string[]): Section =>
  details(`${title}, in full`, `long ${noun} in full`, entriesOf(texts.filter(isClipped), String));

export function verdictEntry(verdict: Verdict): string {
  const sign = stopsApply(verdict) ? DIFF_STYLE.red("-") : DIFF_STYLE.green("+");
  const mark = verdict.verdict === "set_aside" ? DIFF_STYLE.yellow("~") : sign;
  return [`${mark} ${plainLine(verdictText(verdict))}.`, ...outputLines(verdict).map(plainLine)].join("\n");
}

export const verdictAlerts = (verdicts: readonly Verdict[]): string[] => [
  ...(verdicts.some(({ verdict }) => verdict === "refused") ? ["A policy refused the plan."] : []),
  ...(verdicts.some(({ verdict }) => verdict === "could_not_run") ? ["A policy could not check the plan."] : []),
  ...(verdicts.some(({ verdict }) => verdict === "set_aside") ? ["A policy was set aside."] : []),
];

/** Such as "2 objects are to be destroyed, and 1 replaced." Nothing if there is neither. */
export function destructionAlerts(destroyed: number, replaced: number, isDone: boolean): string[] {
  const count = destroyed || replaced;
  if (count === 0) return [];
  const verb = isDone ? (count === 1 ? "was" : "were") : `${count === 1 ? "is" : "are"} to be`;
  const deed = destroyed > 0 ? `destroyed${replaced > 0 ? `, and ${replaced} replaced` : ""}` : "replaced";
  return [`${counted(count, "object")} ${verb} ${deed}.`];
}

export const unreadSection = (unread: readonly string[]): Section =>
  details("Blocks with unread objects", "blocks with unread objects", entriesOf(unreadLines(unread), String));

export const provenanceSection = (lines: readonly string[]): Section => ({
  title: "Provenance",
  noun: "lines of provenance",
  entries: entriesOf(lines, String),
  isFolded: true,
  isUncounted: true,
});
