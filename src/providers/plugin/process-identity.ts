import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { fail } from "../../syntax/diagnostic.js";

/** Ids are used again, so only an id with a start time names one process. */
export interface ProcessIdentity {
  readonly pid: number;
  readonly startTime: string;
}

const POLL_MILLISECONDS = 10;

/** The signals that end a process which has outlived its run, each with the time that it is given. */
export const ESCALATION = [
  { signal: "SIGTERM", waitMilliseconds: 2000 },
  { signal: "SIGKILL", waitMilliseconds: 10_000 },
] as const;

/** Reads the text of /proc/PID/stat. Undefined for a process that has ended. */
export function parseLinuxStat(text: string): { readonly group: number; readonly startTicks?: string } | undefined {
  // The name in parentheses may hold anything. After it come the state, the parent and the group.
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  const [state, , group] = fields;
  return text && state !== "Z" && state !== "X" ? { group: Number(group), startTicks: fields[19] } : undefined;
}

function linuxStartTime(pid: number): string | undefined {
  const stat = parseLinuxStat(readFileSync(`/proc/${pid}/stat`, "utf8"));
  return stat && `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()}/${stat.startTicks}`;
}

function outputOf(program: string, words: readonly string[]): string {
  const { execFileSync }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  return execFileSync(program, words, { encoding: "utf8", env, stdio: ["ignore", "pipe", "ignore"] }).trim();
}

/** When a process started, as text that is good only for comparing. Undefined if it is not running. */
export function processStartTime(pid: number): string | undefined {
  if (!Number.isSafeInteger(pid) || pid <= 0) return undefined;
  try {
    if (process.platform === "linux") return linuxStartTime(pid);
    if (process.platform === "win32") {
      return (
        outputOf("powershell", ["-NoProfile", "-Command", `(Get-Process -Id ${pid}).StartTime.Ticks`]) || undefined
      );
    }
    return /^[^Z]\S*\s+(.+)$/.exec(outputOf("ps", ["-o", "state=", "-o", "lstart=", "-p", String(pid)]))?.[1];
  } catch {
    return undefined;
  }
}

/** Ends a plugin that an earlier run left behind, and resolves once it is gone. */
export async function endProcess({ pid, startTime }: ProcessIdentity): Promise<void> {
  const isRunning = (): boolean => processStartTime(pid) === startTime;
  for (const { signal, waitMilliseconds } of ESCALATION) {
    if (!isRunning()) return;
    try {
      process.kill(pid, signal);
    } catch (caught) {
      if ((caught as NodeJS.ErrnoException).code !== "ESRCH") break;
    }
    const deadline = performance.now() + waitMilliseconds;
    while (isRunning() && performance.now() < deadline) await sleep(POLL_MILLISECONDS);
  }
  if (!isRunning()) return;
  const detail = `Process ${pid} belongs to an interrupted run and may still be changing things. End it, then try again.`;
  fail("A provider is still running", detail);
}
