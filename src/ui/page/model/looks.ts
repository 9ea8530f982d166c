import { hasTag } from "../../../../machines/charts.js";

/** The families of states, each with a colour and a symbol. A group takes the first that any member has. */
const LOOKS = [
  "failed",
  "inDoubt",
  "working",
  "interrupted",
  "skipped",
  "deferred",
  "pending",
  "planned",
  "done",
  "destroyed",
  "imported",
  "forgotten",
  "moved",
  "edited",
  "unchanged",
  "expanded",
] as const;

export type Look = (typeof LOOKS)[number];

const STATE_LOOKS = new Map<string, Look>([
  ...LOOKS.map((look) => [look, look] as const),
  ["running", "working"],
  ["unfinished", "working"],
  ["in_doubt", "inDoubt"],
  ["cancelled", "skipped"],
  ["unread", "unchanged"],
]);

/** A state with no look of its own goes by its tags. */
function lookByTags(state: string): Look {
  if (hasTag(state, "failed")) return "failed";
  return hasTag(state, "working") || hasTag(state, "underWay") ? "working" : "done";
}

/** For the state of a node, or the status of a run. */
export const lookOf = (state: string): Look => STATE_LOOKS.get(state) ?? lookByTags(state);

/** Sorts the most pressing first. */
export const byUrgency = (first: Look, second: Look): number => LOOKS.indexOf(first) - LOOKS.indexOf(second);

/** Each look that occurs, the most pressing first, with how often it does. */
export function tally(nodes: Iterable<number>, states: readonly string[]): [Look, number][] {
  const counts = new Map<Look, number>(LOOKS.map((look) => [look, 0]));
  for (const node of nodes) {
    const look = lookOf(states[node] ?? "pending");
    counts.set(look, (counts.get(look) ?? 0) + 1);
  }
  return [...counts].filter(([, count]) => count > 0);
}
