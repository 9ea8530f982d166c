import type { NodeStatus } from "../history/run-model.js";
import type { PlanningNotes } from "../records/event-data.js";
import { readNodeName } from "./node-name.js";

/** The page has states of its own, where that of the chart would promise work that is none, or count it as other work. */
export function shownState({ node, chart, state, lastTransition, plan }: NodeStatus): string {
  // Only the command `import` goes on with an object for which nothing is planned.
  if (lastTransition === "UNCHANGED") return plan?.action === "no-op" ? "imported" : "unchanged";
  if (state === "planned" && plan?.action === "no-op") return plan.notRefreshed ? "unread" : "unchanged";
  if (state === "forgotten" && chart === "data") return "dropped";
  return lastTransition === "NEXT_ROUND" && readNodeName(node).isPlaceholder ? "expanded" : state;
}

/** A change that takes effect with the approval of its plan, and so has no transition of its own. */
export interface Arrival {
  readonly action: "import" | "move";
  readonly state: "imported" | "moved";
}

export function arrivalOf({ imported, movedFrom }: PlanningNotes): Arrival | undefined {
  if (imported) return { action: "import", state: "imported" };
  return movedFrom === undefined ? undefined : { action: "move", state: "moved" };
}
