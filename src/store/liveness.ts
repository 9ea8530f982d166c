import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { type Facts, RUN_STARTED, type RunSummary } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import { processStartTime } from "../providers/plugin/process-identity.js";
import { unlessMissing } from "../system/files.js";

/** Equal for two processes only if each can see the other. Containers may share a host's name, and a kernel too. */
export function processSpace(): string {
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

/** A lock that somebody holds, as far as a reader of the journal needs to know it. */
export interface HeldLock {
  readonly holder: { readonly ID?: string };
}

/** A run that recorded no lock's id is taken to be any holder's. */
export const isLockOf = ({ facts }: RunSummary, held: HeldLock | undefined): boolean =>
  held !== undefined && (facts.lock === undefined || facts.lock === held.holder.ID);

export const lastWriter = (journal: Journal): string | undefined =>
  journal.last({ name: RUN_STARTED, mainLine: true })?.run;
