import { setup } from "xstate";
import type { Tag } from "./tags.js";

export type ProviderTransition = "CONFIGURE" | "CONFIGURED" | "STOP" | "FAIL" | "SKIP";

/** One configuration of a provider, for one walk. */
export const providerChart = setup({ types: {} as { events: { type: ProviderTransition }; tags: Tag } }).createMachine({
  id: "provider",
  initial: "pending",
  states: {
    pending: { on: { CONFIGURE: "configuring", FAIL: "failed", SKIP: "skipped" } },
    configuring: { tags: "working", on: { CONFIGURED: "ready", FAIL: "failed" } },
    ready: { on: { STOP: "stopped" } },
    stopped: { type: "final" },
    failed: { tags: "failed", type: "final" },
    skipped: { tags: "failed", type: "final" },
  },
});
