import type { JournalEvent } from "../../../journal/event.js";
import type { Journal } from "../../../journal/journal.js";
import { CHART_VERSION } from "../../../machines/charts.js";
import { OPEN_STATES } from "../../../machines/object.js";
import { standingOf } from "../../backends/liveness.js";
import type { StateStore } from "../../backends/store.js";
import { decodePlan } from "../../plan/file.js";
import type { Plan } from "../../plan/plan.js";
import type { Undertaking } from "../../state/state.js";
import { fail } from "../../syntax/diagnostic.js";
import type { Actors } from "../actors.js";
import type { Status } from "../api.js";
import type { DeferredWork, RunEventData, RunFacts, TransitionData } from "../records.js";

export interface Approval {
  readonly event: JournalEvent;
  readonly data: RunEventData["plan.approved"];
}

export function lastApproval(journal: Journal, { runs }: Undertaking): Approval {
  const event = runs
    .map((run) => journal.last({ run, name: "plan.approved" }))
    .findLast((found) => found !== undefined);
  if (!event)
    return fail("The unfinished run is not in the journal", 'Its history has been pruned. Run "cairn apply".');
  return { event, data: event.data as RunEventData["plan.approved"] };
}

export async function approvedPlan(store: StateStore, { event, data }: Approval): Promise<Plan> {
  const text = await store.readSecret(event.run, data.plan);
  return text === undefined
    ? fail("The approved plan is gone", `The journal no longer holds the plan of run ${event.run}. Run "cairn apply".`)
    : decodePlan(text, `the plan of run ${event.run}`);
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

/** Sends the actors their recorded events, and answers with the instances that those runs have written or read. */
export function rebuild(journal: Journal, { runs }: Undertaking, actors: Actors): Set<string> {
  if (runs.some((run) => journal.run(run)?.facts.chartVersion !== CHART_VERSION)) {
    fail("The unfinished run was made by another cairn", 'Resume it with that version, or run "cairn apply".');
  }
  const settled = new Set<string>();
  for (const event of eventsToRebuild(journal, runs)) {
    const actor = actors.replay(event);
    if (actor?.state === "applied" && event.data?.action !== undefined) settled.add(actor.node);
  }
  return settled;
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
export function statusOf({ state, journal, isFileBehind }: StateStore): Omit<Status, "orphans"> {
  const { undertaking } = state;
  const run = undertaking && journal.run(undertaking.runs.at(-1) ?? "");
  const doubts = [...state.doubts.values()];
  if (!undertaking || !run)
    return { resumable: false, stateFileBehind: isFileBehind, operations: [], deferred: [], doubts };
  const facts = run.facts as RunFacts;
  const status = standingOf(journal, run);
  const operations = new Map<string, Status["operations"][number]>();
  for (const { name, node, to, data } of eventsToRebuild(journal, undertaking.runs)) {
    if (name === "round.started") operations.clear();
    const { action } = (data ?? {}) as TransitionData;
    const known = node === undefined ? undefined : operations.get(node);
    const isPlanned = (name === "PLANNED" || name === "LOAD") && action !== undefined && action !== "no-op";
    if (node === undefined || to === undefined || !(known || isPlanned)) continue;
    const isLost = status === "interrupted" && OPEN_STATES.has(to);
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
