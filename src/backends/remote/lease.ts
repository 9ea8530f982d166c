import { DiagnosticError, fail } from "../../syntax/diagnostic.js";
import type { Environment } from "../../system/environment.js";
import { describeHolder, type LockInfo, parseLockInfo, type Refusal } from "../lock.js";
import type { RemoteLock } from "./service.js";

interface LockRecord {
  readonly text: string;
  readonly version: string;
}

/** One place where Terraform looks for a lock's record. */
export interface LockSlot {
  read(): Promise<LockRecord | undefined>;
  /** Writes only if the slot is at `version`, or empty where that is undefined. */
  write(text: string, version: string | undefined): Promise<boolean>;
  /** Removes only if the slot is at `version`. */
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

/** Until when a lock is certain to be its holder's. Once that time has passed, no later renewal makes up for it. */
export class Term {
  #end = Number.POSITIVE_INFINITY;
  #loss: string | undefined;
  /** Why the last renewal failed. */
  obstacle: unknown;

  constructor(private readonly milliseconds: number) {}

  get loss(): string | undefined {
    if (Date.now() > this.#end) {
      const reason = this.obstacle instanceof DiagnosticError ? this.obstacle.diagnostics[0]?.detail : undefined;
      this.lose(
        `its lease ran out before it could be renewed${reason ? ` (${reason.replace(/\.?(\n.*)?$/s, "")})` : ""}`,
      );
    }
    return this.#loss;
  }

  /** `began` is when the request that renewed the lock was made. */
  extend(began: number): void {
    if (this.loss === undefined) this.#end = began + this.milliseconds;
    this.obstacle = undefined;
  }

  lose(reason: string): void {
    this.#loss ??= reason;
  }
}

/** A lock that is a record in every one of its slots, and that lapses unless its holder keeps renewing it. */
export class Lease implements RemoteLock {
  #term: Term | undefined;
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

  get loss(): string | undefined {
    return this.#term?.loss;
  }

  async acquire(info: LockInfo): Promise<Refusal | undefined> {
    this.#info = info;
    this.#term = undefined;
    let began: number | undefined;
    for (const slot of this.slots) {
      const record = await slot.read();
      began ??= Date.now();
      const refusal = await this.#take(slot, record);
      if (refusal) {
        await this.release();
        return refusal;
      }
    }
    if (this.slots.length === 0) return undefined;
    this.#term = new Term(this.milliseconds);
    this.#term.extend(began ?? Date.now());
    this.#scheduleRenewal(this.#term);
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
    this.#info = this.#term = undefined;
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
      if (holder.ID === id) await this.#remove(slot, record);
      holders.push(holder);
    }
    return holders;
  }

  /** Some stores ignore a delete's condition, so a lease that could be taken over meanwhile is first extended. */
  async #remove(slot: LockSlot, { text, version }: LockRecord): Promise<void> {
    const holder: LeaseInfo = parseLockInfo(text);
    const isEnding = Date.parse(holder.Expires ?? "") - this.now() < this.milliseconds / 2;
    if (!isEnding) return slot.remove(version);
    const extended = this.#record(holder);
    const record = (await slot.write(extended, version)) ? await slot.read() : undefined;
    if (record?.text === extended) await slot.remove(record.version);
  }

  #record(info: LeaseInfo | undefined = this.#info): string {
    const now = this.now();
    const [Heartbeat, Expires] = [now, now + this.milliseconds].map((time) => new Date(time).toISOString());
    return JSON.stringify({ ...info, Heartbeat, Expires });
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

  async #take(slot: LockSlot, found: LockRecord | undefined): Promise<Refusal | undefined> {
    let record = found;
    if (!record || !this.#refusalBy(parseLockInfo(record.text))) {
      if (await slot.write(this.#record(), record?.version)) return undefined;
      record = await slot.read();
    }
    const holder = parseLockInfo(record?.text);
    // A request that was sent twice is refused by its own first copy.
    if (holder.ID === this.#info?.ID) return undefined;
    return this.#refusalBy(holder) ?? { holder, advice: forceAdvice(holder.ID) };
  }

  /** Renewing goes on after the lease has run out, to keep others away while running calls end. */
  #scheduleRenewal(term: Term): void {
    if (term !== this.#term) return;
    const beat = async (): Promise<void> => {
      try {
        if (!(await this.#renew(term))) return term.lose("it was released by force, or taken over");
      } catch (caught) {
        term.obstacle = caught;
      }
      this.#scheduleRenewal(term);
    };
    this.#timer = setTimeout(() => {
      this.#renewal = beat();
    }, this.milliseconds / BEATS_PER_LEASE).unref();
  }

  /** False if the lock is no longer ours. */
  async #renew(term: Term): Promise<boolean> {
    let began: number | undefined;
    for (const slot of this.slots) {
      const record = await slot.read();
      if (!record || !this.#info || parseLockInfo(record.text).ID !== this.#info.ID) return false;
      began ??= Date.now();
      if (!(await slot.write(this.#record(), record.version))) fail("Not renewed", "the store refused the renewal");
    }
    term.extend(began ?? Date.now());
    return true;
  }
}
