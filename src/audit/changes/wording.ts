import { intervalText, utcText } from "../../history/outside.js";
import { whoRan } from "../../history/provenance.js";
import type { Change, WriteOutcome } from "./change.js";

const DEEDS: Record<Change["kind"], Partial<Record<Change["action"], string>>> = {
  write: { create: "created", update: "updated", delete: "deleted", invoke: "invoked" },
  edit: {
    create: "put in the state",
    update: "edited in the state",
    forget: "taken out of the state",
    import: "imported",
  },
  outside: {
    create: "put in the state file",
    update: "changed in the state file",
    delete: "taken out of the state file",
  },
  drift: { create: "came back", update: "changed", delete: "deleted" },
};

const OUTCOMES: Record<Exclude<WriteOutcome, "done">, string> = {
  failed: "failed",
  running: "is under way",
  in_doubt: "is in doubt",
  not_made: "came to nothing",
};

/** What happened, to follow the address. */
export function deedText(change: Change): string {
  const { kind, action, movedFrom } = change;
  if ("outcome" in change && change.outcome !== "done") return `${action} ${OUTCOMES[change.outcome]}`;
  const deed = movedFrom === undefined ? DEEDS[kind][action] : `moved from ${movedFrom}`;
  if (kind === "outside") return `${deed} by another tool, or by hand`;
  return kind === "drift" ? `${deed} outside cairn (drift)` : `${deed}`;
}

/** When it happened, and who did it. */
export function originText(change: Change): string {
  if (!("run" in change)) return `${intervalText(change.between)}; cairn cannot know by whom`;
  const { id, planned, operation } = change.run;
  const planner = planned ? `, planned by ${whoRan(planned)}` : "";
  return `${utcText(change.time)} by ${whoRan(change.run)}${planner}, in run ${id} (${operation})`;
}
