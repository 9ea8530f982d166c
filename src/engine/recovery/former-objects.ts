import { readEvents } from "../../records/events.js";
import { reachesBackTo, stateAt } from "../../state/history.js";
import { type Doubt, objectKey, type StoredObject } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { holderOf } from "../looking/holders.js";
import type { RecoveringRun } from "./doubt-jobs.js";

/** The events by which an object can leave the state and live on. */
const LETTING_GO = ["FORGET", "state.edited", "state.adopted"] as const;

/**
 * The states from which an object may have been let go since a create's intent. Such an object is not new, although
 * the first look did not note it. Undefined where the journal no longer tells.
 */
export function formerStates({ journal }: RecoveringRun, { run, time }: Doubt): State[] | undefined {
  const after = journal.run(run)?.firstSeq;
  if (after === undefined || !reachesBackTo(journal, after)) return undefined;
  const events = LETTING_GO.flatMap((name) => [...readEvents(journal, { name, after })]);
  const since = events.filter((event) => event.run !== run || event.time >= time);
  // Forgetting only takes objects away, so the state before a run's first such event covers its others.
  const firstOfRuns = new Map(
    since.toReversed().map((event) => [`${event.run} ${event.name === "FORGET" || event.seq}`, event.seq]),
  );
  return [...firstOfRuns.values()].map((seq) => stateAt(journal, seq - 1));
}

/** The object at a doubt's address, unless it is the one that the create was to replace. */
export function occupantOf({ state, journal }: RecoveringRun, doubt: Doubt): StoredObject | undefined {
  const current = state.objects.get(objectKey(doubt));
  if (!current || !doubt.deposeAs) return current;
  const end = journal.run(doubt.run)?.lastSeq;
  // A doubt from a copy of the journal that was set aside has been held to the state as it was recalled.
  const isKnown = end !== undefined && doubt.planned !== undefined && reachesBackTo(journal, end);
  return isKnown && !holderOf(stateAt(journal, end), current) ? current : undefined;
}
