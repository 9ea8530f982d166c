import { assign, createMachine } from "xstate";

/** What a retry must not do again. */
export interface Progress {
  readonly written: boolean;
  readonly provisioned: number;
}

/** In these an intent is recorded, and its outcome is not. */
export const OPEN_STATES: ReadonlySet<string> = new Set([
  "applying",
  "destroying",
  "provisioning",
  "preparing",
  "inDoubt",
]);

const written = { target: "written", actions: "noteWritten" };
const retry = [{ target: "written", guard: "isWritten" }, { target: "planned" }];
const ends = { FAIL: "failed", SKIP: "skipped" };
const inFlight = { FAIL: "failed", LOST: "inDoubt" };

/** One operation on a managed object. A replacement is two of them. */
export const objectChart = createMachine(
  {
    id: "object",
    types: {} as { context: Progress },
    context: { written: false, provisioned: 0 },
    initial: "pending",
    states: {
      pending: { on: { PLAN: "planning", LOAD: "planned", RECALL: "inDoubt", ...ends } },
      planning: { on: { PLANNED: "planned", DEFER: "deferred", ...ends } },
      deferred: { on: { NEXT_ROUND: "pending" } },
      planned: {
        on: {
          APPLY: "applying",
          UNCHANGED: "applied",
          ADOPT: written,
          PROVISION: "preparing",
          DESTROY: "destroying",
          COVERED: "destroyed",
          GONE: "destroyed",
          FORGET: "forgotten",
          HOLD: "inDoubt",
          DEFER: "deferred",
          ...ends,
        },
      },
      applying: { on: { APPLIED: "applied", WRITTEN: written, ...inFlight } },
      written: { on: { PROVISION: "provisioning", APPLIED: "applied", HOLD: "inDoubt", ...ends } },
      provisioning: { on: { PROVISIONED: { target: "written", actions: "noteProvisioned" }, ...inFlight } },
      preparing: { on: { PROVISIONED: { target: "planned", actions: "noteProvisioned" }, ...inFlight } },
      destroying: { on: { DESTROYED: "destroyed", ...inFlight } },
      inDoubt: { on: { RETRY: retry, FOUND: "inDoubt", ADOPT: "applied", GONE: "destroyed" } },
      failed: { on: { RETRY: retry } },
      skipped: { on: { RETRY: retry } },
      applied: { type: "final" },
      destroyed: { type: "final" },
      forgotten: { type: "final" },
    },
  },
  {
    guards: { isWritten: ({ context }) => context.written },
    actions: {
      noteWritten: assign({ written: true }),
      noteProvisioned: assign({ provisioned: ({ context }) => context.provisioned + 1 }),
    },
  },
);
