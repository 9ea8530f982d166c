import type { Journal } from "../../../journal/journal.js";
import { CHART_VERSION } from "../../../machines/charts.js";
import { eventsToRebuild } from "../../history/run-model.js";
import { decodePlan } from "../../plan/file.js";
import type { Plan } from "../../plan/plan.js";
import { lastEvent, type RecordedEvent } from "../../records/events.js";
import type { ResumableApply } from "../../state/state.js";
import type { StateStore } from "../../store/store.js";
import { fail } from "../../syntax/diagnostic.js";
import type { Actors } from "../walk/actors.js";

export type Approval = RecordedEvent<"plan.approved">;

export function lastApproval(journal: Journal, { runs }: ResumableApply): Approval {
  const event = runs
    .map((run) => lastEvent(journal, { run, name: "plan.approved" }))
    .findLast((found) => found !== undefined);
  return event ?? fail("The unfinished run is not in the journal", 'Its history has been pruned. Run "cairn apply".');
}

/** Whether the latest walk of the apply ran with `-parallelism=auto`. */
export const wasAdaptive = (journal: Journal, { runs }: ResumableApply): boolean =>
  runs.map((run) => lastEvent(journal, { run, name: "walk.started" })).findLast(Boolean)?.data.parallelism === "auto";

export async function approvedPlan(store: StateStore, { run, data }: Approval): Promise<Plan> {
  const text = await store.readSecret(run, data.plan);
  return text === undefined
    ? fail("The approved plan is gone", `The journal no longer holds the plan of run ${run}. Run "cairn apply".`)
    : decodePlan(text, `the plan of run ${run}`);
}

/** Sends the actors their recorded events, and answers with the instances that those runs have written or read. */
export function rebuild(journal: Journal, { runs }: ResumableApply, actors: Actors): Set<string> {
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
