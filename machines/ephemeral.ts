import { assign, setup } from "xstate";
import type { Tag } from "./tags.js";

export type EphemeralTransition = "OPEN" | "OPENED" | "RENEW" | "CLOSE" | "CLOSED" | "DEFER" | "FAIL" | "SKIP";

/** One instance of an ephemeral resource, for one walk. */
export const ephemeralChart = setup({
  types: {} as { context: { readonly isFaulty: boolean }; events: { type: EphemeralTransition }; tags: Tag },
  guards: { isFaulty: ({ context }) => context.isFaulty },
  actions: { noteFaulty: assign({ isFaulty: true }) },
}).createMachine({
  id: "ephemeral",
  context: { isFaulty: false },
  initial: "pending",
  states: {
    pending: { on: { OPEN: "opening", DEFER: "deferred", FAIL: "failed", SKIP: "skipped" } },
    opening: { tags: "working", on: { OPENED: "open", DEFER: "deferred", FAIL: "failed" } },
    // After a failed postcondition or renewal it must still be closed, and only then ends as failed.
    open: { on: { RENEW: "open", FAIL: { target: "open", actions: "noteFaulty" }, CLOSE: "closing" } },
    closing: {
      tags: "working",
      on: { CLOSED: [{ target: "failed", guard: "isFaulty" }, { target: "closed" }], FAIL: "failed" },
    },
    closed: { type: "final" },
    deferred: { type: "final" },
    failed: { tags: "failed", type: "final" },
    skipped: { tags: "failed", type: "final" },
  },
});
