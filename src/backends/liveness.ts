import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { type Facts, RUN_STARTED, type RunSummary } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import { processStartTime } from "../providers/plugin/process-identity.js";
import { unlessMissing } from "../system/files.js";
import type { Refusal } from "./lock.js";
import type { RunStatus } from "./store.js";

/** "unfinished": it has not ended, and there is no way to tell from here whether it still runs. */
export type Standing = RunStatus | "running" | "unfinished";

/** Equal for two processes only if each can see the other. Containers may share a host's name, and a kernel too. */
function processSpace(): string {
  const namespace = process.platform === "linux" ? unlessMissing(() => readlinkSync("/proc/self/ns/pid")) : undefined;
  return namespace ? `${processStartTime(1)} ${namespace}` : hostname();
}

/** What a run records so that readers can judge it. `lock` is null where it holds none that they can see. */
export const livenessFacts = (lockId: string | undefined): Facts => ({
  lock: lockId ?? null,
  processSpace: processSpace(),
});

export const isProcessAlive = ({ pid, processStart }: Facts): boolean =>
  processStart !== undefined && processStartTime(Number(pid)) === processStart;

/** A run that recorded no lock's id is taken to be any holder's. */
export const isLockOf = ({ facts }: RunSummary, held: Refusal | undefined): boolean =>
  held !== undefined && (facts.lock === undefined || facts.lock === held.holder.ID);

export const lastWriter = (journal: Journal): string | undefined =>
  journal.last({ name: RUN_STARTED, mainLine: true })?.run;

/** Undefined where there is no way to tell. */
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
export function standingOf(journal: Journal, run: RunSummary): Standing {
  if (run.status !== undefined) return run.status as RunStatus;
  const isRunning = isAlive(journal, run);
  if (isRunning !== false) return isRunning ? "running" : "unfinished";
  // It may have ended, and let go of its lock, since it was read.
  return (journal.run(run.id)?.status as RunStatus | undefined) ?? "interrupted";
}
