import { fail } from "../../syntax/diagnostic.js";
import type { Environment } from "../../system/environment.js";
import { describeHolder, type LockInfo, parseLockInfo, type Refusal } from "../lock.js";
import type { RemoteLock } from "./service.js";

/** One place where Terraform looks for a lock's record. */
export interface LockSlot {
  read(): Promise<{ readonly text: string; readonly version: string } | undefined>;
  /** Writes only if the slot is at `version`, or empty where that is undefined. */
  write(text: string, version: string | undefined): Promise<boolean>;
  remove(version: string): Promise<void>;
}

/** Terraform ignores these two members, and its own locks have neither. */
type LeaseInfo = Partial<LockInfo> & { readonly Heartbeat?: string; readonly Expires?: string };

const DEFAULT_LEASE_SECONDS = 30;
export const BEATS_PER_LEASE = 6;

export function leaseMilliseconds(environment: Environment): number {
  const text = environment.CAIRN_LOCK_LEASE_SECONDS;
  const seconds = text ? Number(text) : DEFAULT_LEASE_SECONDS;
  if (!(seconds >= 1 && seconds <= 86_400)) {
    fail("Invalid lease", "CAIRN_LOCK_LEASE_SECONDS must be a number of seconds from 1 to 86400.");
  }
  return seconds * 1000;
}

export const forceAdvice = (id: string | undefined): string =>
  `If you are sure that its holder is gone, run "cairn force-unlock ${id ?? "ID"}".`;

export function refuseForce(id: string, holder: Partial<LockInfo> | undefined): never {
  if (!holder) fail("The state is not locked", "There is no lock to release.");
  fail("The lock has another id", `The lock that is held is not ${JSON.stringify(id)}:${describeHolder(holder)}`);
}

/** A lock that is a record in every one of its slots, and that lapses unless its holder keeps renewing it. */
export class Lease implements RemoteLock {
  loss: string | undefined;
  #info: LockInfo | undefined;
  #timer: NodeJS.Timeout | undefined;
  #renewal: Promise<void> = Promise.resolve();
  /** The first heartbeat seen of another's lock. A second one proves that its holder lives. */
  #firstSeen: string | undefined;

  /** `now` is the store's time, so that the clocks of two machines need not agree. */
  constructor(
    private readonly slots: readonly LockSlot[],
    private readonly milliseconds: number,
    private readonly now: () => number,
  ) {}

  get id(): string | undefined {
    return this.slots.length > 0 ? this.#info?.ID : undefined;
  }

  async acquire(info: LockInfo): Promise<Refusal | undefined> {
    this.#info = info;
    for (const slot of this.slots) {
      const refusal = await this.#take(slot);
      if (refusal) {
        await this.release();
        return refusal;
      }
    }
    this.#scheduleRenewal();
    return undefined;
  }

  async holder(): Promise<Refusal | undefined> {
    for (const slot of this.slots) {
      const record = await slot.read();
      const refusal = record && this.#refusalBy(parseLockInfo(record.text));
      if (refusal) return refusal;
    }
    return undefined;
  }

  async release(): Promise<void> {
    const id = this.#info?.ID;
    this.#info = undefined;
    clearTimeout(this.#timer);
    await this.#renewal;
    if (id !== undefined) await this.#removeAll(id);
  }

  async force(id: string): Promise<void> {
    const holders = await this.#removeAll(id);
    if (!holders.some(({ ID }) => ID === id)) refuseForce(id, holders[0]);
  }

  async #removeAll(id: string): Promise<LeaseInfo[]> {
    const holders: LeaseInfo[] = [];
    for (const slot of this.slots.toReversed()) {
      const record = await slot.read();
      if (!record) continue;
      const holder = parseLockInfo(record.text);
      if (holder.ID === id) await slot.remove(record.version);
      holders.push(holder);
    }
    return holders;
  }

  #record(): string {
    const now = this.now();
    const [Heartbeat, Expires] = [now, now + this.milliseconds].map((time) => new Date(time).toISOString());
    return JSON.stringify({ ...this.#info, Heartbeat, Expires });
  }

  /** Undefined where the lease has run out. */
  #refusalBy(holder: LeaseInfo): Refusal | undefined {
    const expires = Date.parse(holder.Expires ?? "");
    if (Number.isNaN(expires)) return { holder, advice: forceAdvice(holder.ID) };
    if (expires < this.now()) return undefined;
    this.#firstSeen ??= holder.Heartbeat;
    return {
      holder,
      advice: "cairn takes the lock over by itself once its holder has stopped renewing it.",
      isUndecided: this.#firstSeen === holder.Heartbeat && expires - this.now() <= 2 * this.milliseconds,
    };
  }

  async #take(slot: LockSlot): Promise<Refusal | undefined> {
    let record = await slot.read();
    if (!record || !this.#refusalBy(parseLockInfo(record.text))) {
      if (await slot.write(this.#record(), record?.version)) return undefined;
      record = await slot.read();
    }
    const holder = parseLockInfo(record?.text);
    // A request that was sent twice is refused by its own first copy.
    if (holder.ID === this.#info?.ID) return undefined;
    return this.#refusalBy(holder) ?? { holder, advice: forceAdvice(holder.ID) };
  }

  #scheduleRenewal(): void {
    if (!this.#info || this.loss || this.slots.length === 0) return;
    this.#timer = setTimeout(() => {
      // A missed beat is no loss yet. If another run takes over meanwhile, its first append fences this one out.
      this.#renewal = this.#renew(this.#info?.ID)
        .catch(() => undefined)
        .then(() => this.#scheduleRenewal());
    }, this.milliseconds / BEATS_PER_LEASE).unref();
  }

  async #renew(id: string | undefined): Promise<void> {
    for (const slot of this.slots) {
      const record = await slot.read();
      if (!this.#info) return;
      if (record && parseLockInfo(record.text).ID === id) await slot.write(this.#record(), record.version);
      else this.loss = "it was released by force, or taken over";
    }
  }
}
