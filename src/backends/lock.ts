import { randomUUID } from "node:crypto";
import { hostname, userInfo } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { TERRAFORM_VERSION } from "../config/version.js";
import type { OpenOptions } from "../store/store.js";
import { fail } from "../syntax/diagnostic.js";

/** Who holds a lock, in the form that Terraform reads and writes. */
export interface LockInfo {
  readonly ID: string;
  readonly Operation: string;
  readonly Info: string;
  readonly Who: string;
  readonly Version: string;
  readonly Created: string;
  readonly Path: string;
}

/** What is known of a lock that somebody else holds. */
export interface Refusal {
  readonly holder: Partial<LockInfo>;
  readonly advice: string;
  /** Which lock it is, where that is not the state's own. */
  readonly lock?: string;
  /** The holder may be dead, and it will soon be known: worth waiting for even without a timeout. */
  readonly isUndecided?: boolean;
}

export const LOCKED = "The state is locked";

const FIRST_PAUSE_MILLISECONDS = 50;
const LONGEST_PAUSE_MILLISECONDS = 1000;

export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // Containers often run under an id that has no account.
    return `uid ${process.getuid?.()}`;
  }
}

export const newLockInfo = (operation: string, path: string): LockInfo => ({
  ID: randomUUID(),
  Operation: operation,
  Info: `cairn, process ${process.pid}`,
  Who: `${userName()}@${hostname()}`,
  Version: TERRAFORM_VERSION,
  Created: new Date().toISOString(),
  Path: path,
});

/** A record that cannot be read still stands for a lock. */
export function parseLockInfo(text: string | undefined): Partial<LockInfo> {
  try {
    return Object.fromEntries(Object.entries(JSON.parse(text ?? "")).filter(([, value]) => typeof value === "string"));
  } catch {
    return {};
  }
}

export function describeHolder({ ID, Who, Operation, Created, Info }: Partial<LockInfo>): string {
  const facts = Object.entries({ ID, Who, Operation, Since: Created, Info }).filter(([, value]) => value);
  return facts.map(([name, value]) => `\n  ${`${name}:`.padEnd(11)}${value}`).join("");
}

/** Repeats `attempt` until it is not refused, the timeout is over, or the user gives up. */
export async function waitForLock(
  name: string,
  {
    lockTimeoutMilliseconds = 0,
    onLockWait,
    signal,
  }: Pick<OpenOptions, "lockTimeoutMilliseconds" | "onLockWait" | "signal">,
  attempt: () => Promise<Refusal | undefined> | Refusal | undefined,
): Promise<void> {
  const deadline = Date.now() + lockTimeoutMilliseconds;
  for (let pause = FIRST_PAUSE_MILLISECONDS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MILLISECONDS)) {
    const refusal = await attempt();
    if (!refusal) return;
    const lock = refusal.lock ?? `the lock on ${name}`;
    const left = refusal.isUndecided ? pause : deadline - Date.now();
    if (left > 0 && pause === FIRST_PAUSE_MILLISECONDS)
      onLockWait?.(`Waiting for ${lock}.${describeHolder(refusal.holder)}`);
    if (left > 0) await sleep(Math.min(pause, left), undefined, { signal }).catch(() => undefined);
    if (left <= 0 || signal?.aborted) {
      fail(
        LOCKED,
        `Another run holds ${lock}.${describeHolder(refusal.holder)}\nWait for it to end, or let cairn wait with -lock-timeout=5m. ${refusal.advice}`,
      );
    }
  }
}
