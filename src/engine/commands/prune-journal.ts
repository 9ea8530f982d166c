import { resolve } from "node:path";
import type { RunSummary } from "../../../journal/event.js";
import type { Journal } from "../../../journal/journal.js";
import { findCut } from "../../../journal/prune.js";
import { refuseTakenArchive, writeArchive } from "../../backends/journal-files/archive.js";
import { resumableRuns } from "../../state/state.js";
import type { Pruned, StateStore } from "../../store/store.js";
import type { RunOptions } from "../api.js";
import type { Command } from "../run/command.js";

export interface PruneOptions extends RunOptions {
  /** A new file that is to keep the journal as it is before the pruning. */
  readonly archive?: string;
  /** Sees the runs that would go, if there are any. Without it they go unasked. */
  readonly approvePruning?: (runs: readonly RunSummary[], journal: Journal) => Promise<boolean>;
}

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
