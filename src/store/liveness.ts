import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { type Facts, RUN_STARTED, type RunSummary } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import { processStartTime } from "../providers/plugin/process-identity.js";
import type { RunFacts } from "../records/run-facts.js";
import { unlessMissing } from "../system/files.js";

/** Names the set of process ids that this process sees. It is equal for two processes only if each can see the other. */
export function processSpace(): string {
  // The host's name will not do on Linux, where containers may share it.
  const namespace = process.platform === "linux" ? unlessMissing(() => readlinkSync("/proc/self/ns/pid")) : undefined;
  return namespace ? `${processStartTime(1)} ${namespace}` : hostname();
}

/** What a run records so that readers can judge it. `lock` is null where it holds none that they can see. */
export const livenessFacts = (lockId: string | undefined): Pick<RunFacts, "lock" | "processSpace"> => ({
  lock: lockId ?? null,
  processSpace: processSpace(),
});

export const isProcessAlive = ({ pid, processStart }: Facts): boolean =>
  processStart !== undefined && processStartTime(Number(pid)) === processStart;

/** A lock that somebody holds, as far as a reader of the journal needs to know it. */
export interface HeldLock {
  readonly holder: { readonly ID?: string };
}

/** Whether the lock that is held is this run's. Older runs recorded no lock's id, so any held lock counts as theirs. */
export const isLockOf = ({ facts }: RunSummary, held: HeldLock | undefined): boolean =>
  held !== undefined && (facts.lock === undefined || facts.lock === held.holder.ID);

/** The id of the latest run that may change the state. */
export const lastWriter = (journal: Journal): string | undefined =>
  journal.last({ name: RUN_STARTED, mainLine: true })?.run;
