// A state may have two journals: the shared one, and one that CAIRN_JOURNAL=local keeps on a machine. Each takes the
// other's exports for another tool's. What a state file cannot carry across is a doubt or an unexported change.

import { existsSync } from "node:fs";
import { memoryDatabase } from "../../../journal/database.js";
import { Journal } from "../../../journal/journal.js";
import { trackedStateAt } from "../../state/history.js";
import { catchUp } from "../../store/replication/catch-up.js";
import type { SharedLog } from "../../store/replication/shared-log.js";
import { type Diagnostic, DiagnosticError, error, warning } from "../../syntax/diagnostic.js";
import type { BackendHost } from "../definition.js";
import { unlessDenied } from "../denial.js";
import { closing } from "../journal-files/move.js";
import { type JournalPlace, openJournalFile } from "../journal-files/open.js";
import { sparePath } from "../journal-files/spare.js";

function hasUnfinishedWork(journal: Journal): boolean {
  const { state, file } = trackedStateAt(journal, Number.MAX_SAFE_INTEGER);
  return state.doubts.size + state.owed.size > 0 || file.unexported;
}

/** What this machine's own journal holds. Its spare counts too, since the data folder may have been deleted. */
export function localStanding(host: BackendHost, place: JournalPlace): "empty" | "finished" | "unfinished" {
  for (const path of [place.path, sparePath(host.directory, place.path, host.environment)]) {
    if (!existsSync(path)) continue;
    const journal = openJournalFile({ ...place, path }, "read", host);
    const standing = closing(
      journal.tables.database,
      () => journal.last({ mainLine: true }) && (hasUnfinishedWork(journal) ? "unfinished" : "finished"),
    );
    if (standing) return standing;
  }
  return "empty";
}

export const unfinishedLocally = ({ name }: JournalPlace): DiagnosticError =>
  new DiagnosticError([
    error(
      "A run with a local journal is unfinished",
      `${name} holds doubts or changes that the shared journal lacks, so going on could create an object twice.\nFinish that run first, with CAIRN_JOURNAL=local set. "cairn status" tells how.`,
    ),
  ]);

export const unseenWarning = ({ name }: SharedLog): Diagnostic =>
  warning(
    "The shared journal cannot be seen",
    `These credentials may not read ${name}. If an interrupted run has left a create in doubt there, this run does not know of it.`,
  );

/** The shared journal from its latest snapshot on, in a copy that leaves nothing on this machine. */
export async function sharedInMemory({ clock, encryption }: BackendHost, log: SharedLog): Promise<Journal> {
  const journal = new Journal(memoryDatabase(), { clock, encryption });
  await catchUp(journal, log, await log.origin());
  return journal;
}

/** What a run with a local journal must know of the shared one. With `isRefusal`, unfinished work there is an error. */
export async function checkShared(host: BackendHost, log: SharedLog, isRefusal: boolean): Promise<Diagnostic[]> {
  const journal = await unlessDenied(sharedInMemory(host, log));
  if (!journal) return [unseenWarning(log)];
  if (!closing(journal.tables.database, () => hasUnfinishedWork(journal))) return [];
  const summary = "A run with the shared journal is unfinished";
  const detail = `There are doubts or changes in ${log.name} that a local journal lacks, so going on could create an object twice.\nFinish that run first, without CAIRN_JOURNAL=local. "cairn status" tells how.`;
  if (isRefusal) throw new DiagnosticError([error(summary, detail)]);
  return [warning(summary, detail)];
}
