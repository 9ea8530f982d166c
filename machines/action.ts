import { setup } from "xstate";
import type { Tag } from "./tags.js";

export type ActionTransition =
  "PLANNED" | "LOAD" | "INVOKE" | "INVOKED" | "LOST" | "RECALL" | "HOLD" | "CONFIRM" | "RETRY" | "FAIL" | "SKIP";

const setbacks = { FAIL: "failed", SKIP: "skipped" };

/** One invocation of an action. Nothing can read what it has done, so only a person settles its doubt. */
export const actionChart = setup({ types: {} as { events: { type: ActionTransition }; tags: Tag } }).createMachine({
  id: "action",
  initial: "pending",
  states: {
    pending: { on: { PLANNED: "planned", LOAD: "planned", RECALL: "inDoubt", ...setbacks } },
    planned: { on: { INVOKE: "invoking", HOLD: "inDoubt", ...setbacks } },
    invoking: {
      tags: ["working", "inFlight", "underWay", "open"],
      on: { INVOKED: "invoked", FAIL: "failed", LOST: "inDoubt" },
    },
    inDoubt: { tags: "open", on: { RETRY: "planned", CONFIRM: "invoked" } },
    failed: { tags: "failed", on: { RETRY: "planned" } },
    skipped: { tags: "failed", on: { RETRY: "planned" } },
    invoked: { tags: "done", type: "final" },
  },
});
