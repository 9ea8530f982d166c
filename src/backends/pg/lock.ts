import type pg from "pg";
import { messageOf } from "../../system/faults.js";
import type { LockInfo, Refusal } from "../lock.js";
import { BEATS_PER_LEASE, forceAdvice, refuseForce } from "../remote/lease.js";
import type { RemoteLock } from "../remote/service.js";
import type { Database } from "./database.js";

/** Terraform holds this one instead of a row's id for as long as it works on a workspace that had no row. */
const CREATION_KEY = "-1";
const ID_PREFIX = "session-";

interface Holder {
  readonly pid: number;
  readonly user: string | null;
  readonly application: string | null;
  readonly address: string | null;
  readonly since: Date | null;
}

/** Terraform's advisory lock. It ends with its session, and the server ends a session whose heartbeat has stopped. */
export class AdvisoryLock implements RemoteLock {
  loss: string | undefined;
  id: string | undefined;
  #session: pg.Client | undefined;
  #heartbeat: NodeJS.Timeout | undefined;

  constructor(
    private readonly database: Database,
    private readonly workspace: string,
    private readonly leaseMilliseconds: number,
  ) {}

  async acquire(info: LockInfo): Promise<Refusal | undefined> {
    await this.database.prepare();
    const session = this.database.session(`cairn ${info.Operation} by ${info.Who}`);
    this.loss = undefined;
    session.on("error", (cause) => {
      this.loss ??= `its session ended (${messageOf(cause)})`;
    });
    try {
      await session.connect();
      this.#session = session;
      if (!(await this.#take(session))) {
        await this.release();
        return (await this.holder()) ?? { holder: {}, advice: "It has been released since." };
      }
      this.id = ID_PREFIX + (await session.query("SELECT pg_backend_pid() AS pid")).rows[0].pid;
      // Servers before version 14 lack the setting, and rely on TCP's keepalive.
      await session.query("SELECT set_config(name, $1, false) FROM pg_settings WHERE name = 'idle_session_timeout'", [
        String(Math.round(this.leaseMilliseconds)),
      ]);
    } catch (caught) {
      throw this.database.explain(caught);
    }
    const beat = (): void => void session.query("SELECT 1").catch(() => undefined);
    this.#heartbeat = setInterval(beat, this.leaseMilliseconds / BEATS_PER_LEASE).unref();
    return undefined;
  }

  async holder(): Promise<Refusal | undefined> {
    const [holder] = await this.#holders();
    return holder && { holder: describe(holder), advice: forceAdvice(ID_PREFIX + holder.pid) };
  }

  async release(): Promise<void> {
    const session = this.#session;
    this.#session = this.id = undefined;
    clearInterval(this.#heartbeat);
    // Ending the session frees its locks only a moment later.
    if (!this.loss) await session?.query("SELECT pg_advisory_unlock_all()").catch(() => undefined);
    await session?.end();
  }

  async force(id: string): Promise<void> {
    const holders = await this.#holders();
    const holder =
      holders.find(({ pid }) => ID_PREFIX + pid === id) ?? refuseForce(id, holders[0] && describe(holders[0]));
    await this.database.read("SELECT pg_terminate_backend($1)", holder.pid);
  }

  async #take(session: pg.Client): Promise<boolean> {
    const tryLock = async (key: string): Promise<boolean> =>
      (await session.query("SELECT pg_try_advisory_lock($1::bigint) AS taken", [key])).rows[0].taken;
    if (!(await tryLock(CREATION_KEY))) return false;
    const { rows } = await session.query(`SELECT id FROM ${this.database.states} WHERE name = $1`, [this.workspace]);
    if (rows.length === 0) return true;
    const isTaken = await tryLock(rows[0].id);
    await session.query("SELECT pg_advisory_unlock($1::bigint)", [CREATION_KEY]);
    return isTaken;
  }

  #holders(): Promise<Holder[]> {
    return this.database.read<Holder>(
      `SELECT pid, usename AS user, application_name AS application, host(client_addr) AS address, backend_start AS since
       FROM pg_locks JOIN pg_stat_activity USING (pid)
       WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND datname = current_database()
         AND (classid::bigint << 32 | objid::bigint) IN ($2::bigint, (SELECT id FROM ${this.database.states} WHERE name = $1))`,
      this.workspace,
      CREATION_KEY,
    );
  }
}

const describe = ({ pid, user, application, address, since }: Holder): Partial<LockInfo> => ({
  ID: ID_PREFIX + pid,
  Who: [user, address].filter(Boolean).join("@"),
  Info: application ?? undefined,
  Created: since?.toISOString(),
});
