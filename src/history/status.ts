import type { JournalEvent } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import { hasTag } from "../../machines/charts.js";
import type { DeferredWork, RunEventData, TransitionFields } from "../records/event-data.js";
import type { RunFacts } from "../records/run-facts.js";
import type { Doubt } from "../state/object.js";
import type { StateStore } from "../store/store.js";
import { type ObservedStatus, observedStatusOf } from "./liveness.js";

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
  /** The operations of its last round, by node, each with its state. */
  readonly operations: readonly { readonly node: string; readonly action: string; readonly state: string }[];
  /** What its last approved plan leaves for a later round. */
  readonly deferred: readonly DeferredWork[];
  readonly doubts: readonly Doubt[];
}

/**
 * The events that bring actors to where these runs left them. A round that was never approved did nothing,
 * and is left out, so that the actors are those of the last approved one.
 */
export function* eventsToRebuild(journal: Journal, runs: readonly string[]): Iterable<JournalEvent> {
  for (const run of runs) {
    const round = journal.last({ run, name: "round.started" });
    const isApproved = !round || (journal.last({ run, name: "plan.approved" })?.seq ?? 0) > round.seq;
    for (const event of journal.events({ run })) {
      if (!isApproved && event.seq === round.seq) break;
      yield event;
    }
  }
}

/** What the last plan that these runs approved or carried out leaves for a later round. */
export function deferredBy(journal: Journal, runs: readonly string[]): readonly DeferredWork[] {
  for (const run of runs.toReversed()) {
    const [approval, note] = ["plan.approved", "work.deferred"].map((name) => journal.last({ run, name }));
    if (note && note.seq > (approval?.seq ?? 0)) return (note.data as RunEventData["work.deferred"]).left;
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
  const facts = run.facts as RunFacts;
  const status = observedStatusOf(journal, run);
  const operations = new Map<string, ApplyStatus["operations"][number]>();
  for (const { name, node, to, data } of eventsToRebuild(journal, undertaking.runs)) {
    if (name === "round.started") operations.clear();
    const { action } = (data ?? {}) as Partial<TransitionFields>;
    const known = node === undefined ? undefined : operations.get(node);
    const isPlanned = (name === "PLANNED" || name === "LOAD") && action !== undefined && action !== "no-op";
    if (node === undefined || to === undefined || !(known || isPlanned)) continue;
    const isLost = status === "interrupted" && hasTag(to, "open");
    operations.set(node, { node, action: known?.action ?? action ?? "", state: isLost ? "inDoubt" : to });
  }
  const { command, user, host } = facts;
  return {
    run: { id: run.id, status, command, user, host, started: run.started },
    resumable: undertaking.status === "open" && status !== "running",
    // A live run exports as it goes.
    stateFileBehind: isFileBehind && status !== "running",
    operations: [...operations.values()],
    deferred: deferredBy(journal, undertaking.runs),
    // The open intents of a live run are calls under way.
    doubts: doubts.filter((doubt) => status !== "running" || doubt.run !== run.id),
  };
}
