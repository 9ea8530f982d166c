import { hostname } from "node:os";
import type { RunSummary } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import type { RunStatus } from "../records/run-facts.js";
import { isProcessAlive, lastWriter, processSpace } from "../store/liveness.js";

/** "unfinished": it has not ended, and there is no way to tell from here whether it still runs. */
export type ObservedStatus = RunStatus | "running" | "unfinished";

/** Whether a run that recorded no end is still at work. Undefined where that cannot be seen from here. */
function isAlive(journal: Journal, run: RunSummary): boolean | undefined {
  const { facts, mainLine } = run;
  if (facts.processSpace === processSpace() && !isProcessAlive(facts)) return false;
  if (typeof facts.lock === "string") return journal.options.isLockHeld?.(run);
  const isFollowed = mainLine && lastWriter(journal) !== run.id;
  if (mainLine && facts.lock === undefined) return !isFollowed && journal.options.isLockHeld?.(run);
  if (isProcessAlive(facts)) return true;
  // On a shared journal a later run has fenced this one out.
  return isFollowed || facts.host === hostname() ? false : undefined;
}

/**
 * The one rule by which every reader judges a run. One that has not ended is running for as long as it holds its
 * lock, and interrupted once it does not, or its process is seen to be gone. With no lock, only its process can tell.
 */
export function observedStatusOf(journal: Journal, run: RunSummary): ObservedStatus {
  if (run.status !== undefined) return run.status as RunStatus;
  const isRunning = isAlive(journal, run);
  if (isRunning !== false) return isRunning ? "running" : "unfinished";
  // The run may have ended and released its lock since its summary was read, which is no interruption.
  return (journal.run(run.id)?.status as RunStatus | undefined) ?? "interrupted";
}
