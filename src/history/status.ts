import type { Journal } from "../../journal/journal.js";
import type { DeferredWork } from "../records/event-data.js";
import { lastEvent } from "../records/events.js";
import { factsOfRun } from "../records/run-facts.js";
import type { Doubt } from "../state/object.js";
import type { StateStore } from "../store/store.js";
import { type ObservedStatus, observedStatusOf } from "./liveness.js";
import { RunModel } from "./run-model.js";

export interface ApplyStatus {
  /** The last run that changed things. */
  readonly run?: {
    readonly id: string;
    readonly status: ObservedStatus;
    readonly command: string;
    readonly user: string;
    readonly host: string;
    readonly started: number;
  };
  readonly resumable: boolean;
  /** Whether the journal has changes that the state file lacks. */
  readonly stateFileBehind: boolean;
  /** The operations of its last approved round, by node, each with its state. */
  readonly operations: readonly { readonly node: string; readonly action: string; readonly state: string }[];
  /** What its last approved plan leaves for a later round. */
  readonly deferred: readonly DeferredWork[];
  readonly doubts: readonly Doubt[];
}

/** What the last plan that these runs approved or carried out leaves for a later round. */
export function deferredBy(journal: Journal, runs: readonly string[]): readonly DeferredWork[] {
  for (const run of runs.toReversed()) {
    const approval = lastEvent(journal, { run, name: "plan.approved" });
    const note = lastEvent(journal, { run, name: "work.deferred" });
    if (note && note.seq > (approval?.seq ?? 0)) return note.data.left;
    if (approval) break;
  }
  return [];
}

/** The last apply or destroy, as far as it came. */
export function statusOf({ state, journal, isFileBehind }: StateStore): ApplyStatus {
  const { undertaking } = state;
  const run = undertaking && journal.run(undertaking.runs.at(-1) ?? "");
  const doubts = [...state.doubts.values()];
  if (!undertaking || !run)
    return { resumable: false, stateFileBehind: isFileBehind, operations: [], deferred: [], doubts };
  const status = observedStatusOf(journal, run);
  const model = RunModel.after(journal, undertaking.runs);
  if (status === "interrupted") model.noteKill();
  const { command, user, host } = factsOfRun(run);
  return {
    run: { id: run.id, status, command, user, host, started: run.started },
    resumable: undertaking.status === "open" && status !== "running",
    // A live run exports as it goes.
    stateFileBehind: isFileBehind && status !== "running",
    operations: model.operations().map(({ node, plan, state }) => ({ node, action: plan.action, state })),
    deferred: deferredBy(journal, undertaking.runs),
    // The open intents of a live run are calls under way.
    doubts: doubts.filter((doubt) => status !== "running" || doubt.run !== run.id),
  };
}
