import type { Journal } from "../../journal/journal.js";
import type { Action } from "../plan/plan.js";
import { readEvents } from "../records/events.js";
import type { Counts } from "./protocol/overview.js";

const COUNTED_AS: Readonly<Record<Action | "invoke", readonly string[]>> = {
  invoke: ["invoked"],
  "no-op": [],
  read: [],
  create: ["added"],
  update: ["changed"],
  delete: ["destroyed"],
  "delete-create": ["added", "destroyed"],
  "create-delete": ["added", "destroyed"],
  "create-forget": ["added", "forgotten"],
  forget: ["forgotten"],
};

/** What a plan would do to objects, and what a drift check has newly found. Their own counts are zero, since they do nothing. */
export function findingCounts(journal: Journal, run: string): Counts {
  const counts: Record<string, number> = { added: 0, changed: 0, destroyed: 0 };
  const count = (name: string): void => {
    counts[name] = (counts[name] ?? 0) + 1;
  };
  for (const { data } of readEvents(journal, { run, name: "PLANNED" })) {
    COUNTED_AS[data.action ?? "no-op"].forEach(count);
    if (data.imported) count("imported");
    if (data.movedFrom) count("moved");
  }
  for (const _ of readEvents(journal, { run, name: "DEFER" })) count("deferred");
  for (const _ of readEvents(journal, { run, name: "drift.found" })) count("drifted");
  return counts;
}
