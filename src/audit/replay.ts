import { CHART_VERSION } from "../../machines/charts.js";
import { Actors } from "../engine/walk/actors.js";
import type { History } from "../history/history.js";
import { eventsToRebuild } from "../history/run-model.js";
import type { RunRecord } from "../history/runs.js";
import { type RecordedEvent, readEvents } from "../records/events.js";
import { fail } from "../syntax/diagnostic.js";

function step(actors: Actors, event: RecordedEvent): void {
  const { seq, name, node, from, to } = event;
  const before = (node !== undefined && actors.find(node)?.state) || "pending";
  const differs = (how: string): never =>
    fail(
      "The replay differs from the journal",
      `At seq ${seq} the journal has ${node} go from ${from} to ${to} on ${name}, but ${how}.\nRun "cairn journal verify" to see whether the journal was changed.`,
    );
  if (node !== undefined && before !== from) differs(`its actor is ${before} by then`);
  let after: string | undefined;
  try {
    after = actors.replay(event)?.state;
  } catch {
    differs("its chart does not allow that event there");
  }
  if (after !== to) differs(`its actor goes to ${after}`);
}

/** Gives each event of a run once fresh actors have taken it as the journal says. No effect is carried out. */
export function* replayRun({ journal, masking }: History, run: RunRecord): Iterable<RecordedEvent> {
  const { id, chartVersion, resumes = [] } = run;
  if (chartVersion !== CHART_VERSION) {
    fail("The run was made by another cairn", `Its charts are of version ${chartVersion}. Replay it with that cairn.`);
  }
  const gone = resumes.find((earlier) => !journal.run(earlier));
  if (gone) fail("The run cannot be replayed", `It resumed run ${gone}, which has been pruned.`);
  const actors = new Actors();
  for (const event of eventsToRebuild(journal, resumes)) step(actors, event);
  for (const event of readEvents(journal, { run: id })) {
    step(actors, event);
    yield masking.maskEvent(event);
  }
}
