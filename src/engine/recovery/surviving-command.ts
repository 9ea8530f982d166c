import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { OWN_GROUP } from "../../providers/child-process.js";
import { MARK_VARIABLE } from "../../providers/local-exec.js";
import { ESCALATION, parseLinuxStat, processStartTime } from "../../providers/plugin/process-identity.js";
import type { CommandTrace } from "../../state/object.js";
import { fail } from "../../syntax/diagnostic.js";

interface Member {
  readonly pid: number;
  readonly group: number;
}

const POLL_MILLISECONDS = 20;

/** Empty for a process that has just ended, or that this user may not look into. */
function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

function linuxProcesses(): Member[] {
  return readdirSync("/proc")
    .map(Number)
    .filter(Number.isInteger)
    .flatMap((pid) => {
      const stat = parseLinuxStat(procFile(pid, "stat"));
      return stat ? [{ pid, group: stat.group }] : [];
    });
}

/** `known` are the groups that were found to be the command's before. Only Linux shows other processes' environments. */
function membersOf({ mark, leader }: CommandTrace, known: readonly number[] = []): Member[] {
  const led = leader && processStartTime(leader.pid) === leader.startTime ? [leader.pid] : [];
  if (process.platform !== "linux") return led.map((pid) => ({ pid, group: pid }));
  const all = linuxProcesses();
  const marked = all.filter(({ pid }) => procFile(pid, "environ").split("\0").includes(`${MARK_VARIABLE}=${mark}`));
  const groups = new Set([...known, ...led, ...marked.map(({ group }) => group)]);
  // The command may be what has started this cairn.
  const own = all.find(({ pid }) => pid === process.pid);
  return all.filter(({ group }) => groups.has(group) && group !== own?.group);
}

export const survivorsOf = (trace: CommandTrace): number[] => membersOf(trace).map(({ pid }) => pid);

function signalQuietly(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(OWN_GROUP.detached ? -group : group, signal);
  } catch {
    // The processes have gone already, or are another user's. The caller looks again.
  }
}

/** Ends a provisioner's command with all that it has started, and resolves once they are gone. */
export async function endCommand(trace: CommandTrace): Promise<void> {
  let members = membersOf(trace);
  for (const { signal, waitMilliseconds } of ESCALATION) {
    const deadline = performance.now() + waitMilliseconds;
    const signalled = new Set<number>();
    while (members.length > 0 && performance.now() < deadline) {
      const groups = members.map(({ group }) => group);
      for (const group of groups) {
        if (!signalled.has(group)) signalQuietly(group, signal);
        signalled.add(group);
      }
      await sleep(POLL_MILLISECONDS);
      members = membersOf(trace, groups);
    }
  }
  if (members.length === 0) return;
  const pids = members.map(({ pid }) => pid).join(", ");
  fail("A provisioner is still running", `An interrupted run left these processes: ${pids}. End them, then try again.`);
}
