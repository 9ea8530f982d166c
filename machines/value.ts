import { setup } from "xstate";
import type { Tag } from "./tags.js";

export type ValueTransition = "PLANNED" | "APPLIED" | "DEFER" | "FAIL" | "SKIP";

/** A variable, local, output, check, or the keys of a block: one node for all module instances, for one walk. */
export const valueChart = setup({ types: {} as { events: { type: ValueTransition }; tags: Tag } }).createMachine({
  id: "value",
  initial: "pending",
  states: {
    pending: { on: { PLANNED: "planned", APPLIED: "applied", DEFER: "deferred", FAIL: "failed", SKIP: "skipped" } },
    planned: { type: "final" },
    applied: { tags: "done", type: "final" },
    deferred: { type: "final" },
    // A block's node answers for the instances that have no actor in this walk, and several of those may fail.
    failed: { tags: "failed", on: { FAIL: "failed" } },
    skipped: { tags: "failed", on: { FAIL: "failed" } },
  },
});
