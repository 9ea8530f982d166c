import { resolve } from "node:path";
import type { RunSummary } from "../../../journal/event.js";
import { findCut } from "../../../journal/prune.js";
import { refuseTakenArchive, writeArchive } from "../../backends/journal-files/archive.js";
import { resumableRuns } from "../../state/state.js";
import type { Pruned, StateStore } from "../../store/store.js";
import type { PruneOptions } from "../api.js";
import type { Command } from "../run/command.js";

/** The runs that pruning at this time would drop, oldest first. */
export function prunableRuns({ journal, state }: StateStore, before: number): RunSummary[] {
  const { seq } = findCut(journal, before, resumableRuns(state));
  return journal.runs().filter(({ lastSeq }) => lastSeq < seq);
}

/** Undefined where it was not approved. */
export async function prune(command: Command, wanted: number, options: PruneOptions): Promise<Pruned | undefined> {
  const { directory, clock } = command.folder.host;
  const archive = options.archive === undefined ? undefined : resolve(directory, options.archive);
  if (archive) refuseTakenArchive(archive);
  const store = await command.open("write");
  // A plan that is made while the question is open has not been shown, so it must stay.
  const before = Math.min(wanted, Math.floor(clock.now()) + 1);
  const runs = prunableRuns(store, before);
  if (runs.length > 0 && !((await options.approvePruning?.(runs, store.journal)) ?? true)) return undefined;
  if (archive) writeArchive(store.journal, archive);
  return (await command.begin(store)).log.prune(before);
}
