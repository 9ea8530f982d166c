import { addressLines } from "../../plan/packed-addresses.js";
import { counted, plainLine } from "./style.js";

const MOST_LINES = 10;

export const unreadSentence = ({ length }: readonly string[]): string =>
  `${counted(length, "object")} ${length === 1 ? "was" : "were"} not read, because of -minimal-refresh.`;

export const unreadLines = (unread: readonly string[]): string[] =>
  addressLines(unread).map((line) => plainLine(`  ${line}`));

/** The first few of those lines, and where the rest is. */
export function firstUnreadLines(unread: readonly string[]): string[] {
  const lines = unreadLines(unread);
  if (lines.length <= MOST_LINES) return lines;
  return [...lines.slice(0, MOST_LINES), '  ... "cairn show -json" lists them all, for the run or its saved plan.'];
}
