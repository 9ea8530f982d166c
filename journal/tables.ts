import type { Statement } from "better-sqlite3";
import { announcingWait } from "./busy.js";
import type { Database } from "./database.js";
import type { Encryption } from "./encryption.js";
import { RUN_FINISHED, type RunSummary } from "./event.js";
import { damaged } from "./fault.js";
import { formatOfRow, type Row, type RunLink, type StoredRow, sha256 } from "./row.js";
import { migrate, PLAIN_FORMAT, versionOf } from "./schema.js";

export interface EventFilter {
  /** A whole id. */
  readonly run?: string;
  readonly address?: string;
  /** This address, and each that goes on from it with a dot, a bracket or a space. */
  readonly within?: string;
  readonly name?: string;
  /** Only events with a greater `seq`. */
  readonly after?: number;
  /** Only events with this `seq` or a smaller one. */
  readonly until?: number;
  /** Only events of this time or later. */
  readonly since?: number;
  /** Only events of this time or earlier. */
  readonly noLaterThan?: number;
  readonly withEffects?: boolean;
  readonly mainLine?: boolean;
  readonly descending?: boolean;
  readonly limit?: number;
}

export interface StoredRun extends RunLink {
  readonly id: string;
  readonly firstSeq: number;
  readonly lastSeq: number;
}

const FIRST_PAGE_ROWS = 16;
const LARGEST_PAGE_ROWS = 2048;

const ROW_COLUMNS = `seq, runs.id, time, name, nodes.text, addresses.text, from_state, to_state, data, texts, effects`;
const ROW_JOINS = `LEFT JOIN runs ON runs.key = events.run
  LEFT JOIN subjects AS nodes ON nodes.key = events.node
  LEFT JOIN subjects AS addresses ON addresses.key = events.address`;
type Text = string | null;
type Columns = [number, string, number, string, Text, Text, Text, Text, Text, Text, Text, Buffer];

const RUNS = `SELECT id, main_line AS mainLine, parent,
  (SELECT min(seq) FROM events WHERE run = runs.key) AS firstSeq,
  (SELECT max(seq) FROM events WHERE run = runs.key) AS lastSeq FROM runs`;

/** Each run with what its first and last events say. */
const summaries = (condition: string): string => `SELECT id, main_line, parent, first.seq, first.time, first.data,
    last.seq, last.time, last.name = '${RUN_FINISHED}', iif(last.name = '${RUN_FINISHED}', last.data, NULL), lower(hex(last.hash))
  FROM runs CROSS JOIN events AS first ON first.seq = (SELECT min(seq) FROM events WHERE run = runs.key)
    CROSS JOIN events AS last ON last.seq = (SELECT max(seq) FROM events WHERE run = runs.key) ${condition}`;
const [ALL_SUMMARIES, ONE_SUMMARY] = [summaries("ORDER BY first.seq"), summaries("WHERE id = ?")];
type SummaryColumns = [string, number, string, number, number, Text, number, number, number, Text, string];

function toSummary(columns: SummaryColumns, { eventData }: Encryption): RunSummary {
  const [id, mainLine, parent, firstSeq, started, facts, lastSeq, lastTime, isFinished, ending, head] = columns;
  const { status, counts, stateFileBehind }: Pick<RunSummary, "status" | "counts" | "stateFileBehind"> =
    ending === null ? {} : JSON.parse(eventData.decrypt(ending));
  return {
    id,
    mainLine: Boolean(mainLine),
    parent,
    firstSeq,
    lastSeq,
    facts: facts === null ? {} : JSON.parse(eventData.decrypt(facts)),
    started,
    ended: isFinished ? lastTime : undefined,
    status,
    counts,
    stateFileBehind,
    head,
  };
}

/** A condition for a prefix. It is written as a range, so that an index can answer it. */
const beginsWith = (column: string, name = "prefix"): string =>
  `${column} >= @${name} AND ${column} < @${name} || char(1114111)`;

const IS_ADDRESS = "EXISTS (SELECT 1 FROM events WHERE address = subjects.key)";
const SUBJECTS_WITHIN = `FROM subjects WHERE ${beginsWith("text", "within")}
  AND substr(text, length(@within) + 1, 1) IN ('', '.', '[', ' ')`;

/** Each page sorts what the index finds for all the addresses, so for more than these a scan in order is faster. */
const MOST_ADDRESSES_TO_MERGE = 4;

/** Names the narrowest index for a filter, since SQLite's planner has no statistics to choose it by. */
function indexFor(filter: EventFilter, addresses: number): string {
  if (filter.address !== undefined || addresses <= MOST_ADDRESSES_TO_MERGE) return "INDEXED BY events_by_address";
  if (filter.name !== undefined) return "INDEXED BY events_by_name";
  if (filter.run !== undefined) return "INDEXED BY events_by_run";
  return filter.withEffects ? "INDEXED BY events_with_effects" : "NOT INDEXED";
}

function rowQuery(filter: EventFilter, addresses: number, hash: "hash" | "NULL"): string {
  const conditions = [
    "seq > @after AND seq <= @until",
    filter.run !== undefined && "events.run = (SELECT key FROM runs WHERE id = @run)",
    filter.address !== undefined && "events.address = (SELECT key FROM subjects WHERE text = @address)",
    filter.within !== undefined && `events.address IN (SELECT key ${SUBJECTS_WITHIN})`,
    filter.name !== undefined && "name = @name",
    filter.since !== undefined && "time >= @since",
    filter.noLaterThan !== undefined && "time <= @noLaterThan",
    filter.withEffects && "effects IS NOT NULL",
    filter.mainLine && "runs.main_line",
  ];
  // SQLite compiles a statement again each time that a bare parameter is bound as its limit.
  return `SELECT ${ROW_COLUMNS}, ${hash} FROM events ${indexFor(filter, addresses)} ${ROW_JOINS}
    WHERE ${conditions.filter(Boolean).join(" AND ")} ORDER BY seq ${filter.descending ? "DESC" : ""} LIMIT +@limit`;
}

/** The SQL that reads and appends. It takes and gives plain content, and no other code reads `data` or a value's text. */
export class Tables {
  readonly #statements = new Map<string, Statement<unknown[]>>();
  readonly #subjectKeys = new Map<string, number>();
  readonly #runKeys = new Map<string, number>();

  constructor(
    readonly database: Database,
    private readonly encryption: Encryption,
  ) {}

  statement<Result = unknown>(sql: string): Statement<unknown[], Result> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.database.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement as Statement<unknown[], Result>;
  }

  scalar<Result>(sql: string, ...parameters: unknown[]): Result | undefined {
    return (
      this.statement<Result>(sql)
        .pluck()
        .get(...parameters) ?? undefined
    );
  }

  /** Holds the write lock from the start, so that what `work` reads is still true when it writes. */
  transaction<Result>(work: () => Result): Result {
    // Cached keys last for one transaction: another process may have pruned their rows, or a rollback undone them.
    this.#subjectKeys.clear();
    this.#runKeys.clear();
    announcingWait(this.database, () => this.statement("BEGIN IMMEDIATE").run());
    try {
      const result = work();
      this.statement("COMMIT").run();
      return result;
    } finally {
      if (this.database.inTransaction) this.statement("ROLLBACK").run();
    }
  }

  rows(filter: EventFilter): Generator<StoredRow> {
    return this.#rows(filter, "hash");
  }

  /** A third quicker than `rows`, since each hash needs a buffer of its own. */
  rowsWithoutHashes(filter: EventFilter): Generator<Omit<StoredRow, "hash">> {
    return this.#rows(filter, "NULL");
  }

  /** Reads by pages, so that no statement stays open while the caller works. */
  *#rows(filter: EventFilter, hashColumn: "hash" | "NULL"): Generator<StoredRow> {
    const addresses = filter.within === undefined ? undefined : this.addressesWithin(filter.within);
    // The index has the events of a single address in order, so that query needs no sorting.
    if (addresses?.length === 1 && filter.address === undefined)
      return yield* this.#rows({ ...filter, within: undefined, address: addresses[0] }, hashColumn);
    const statement = this.statement<Columns>(rowQuery(filter, addresses?.length ?? Infinity, hashColumn)).raw();
    const bounds = { after: filter.after ?? 0, until: filter.until ?? Number.MAX_SAFE_INTEGER };
    // The index of names or addresses spans all runs, so a run's own span narrows the search.
    const run =
      filter.run !== undefined &&
      (filter.name ?? filter.address ?? filter.within) !== undefined &&
      this.run(filter.run);
    if (run) {
      bounds.after = Math.max(bounds.after, run.firstSeq - 1);
      bounds.until = Math.min(bounds.until, run.lastSeq);
    }
    let left = filter.limit ?? Number.POSITIVE_INFINITY;
    for (let size = FIRST_PAGE_ROWS; left > 0; size = Math.min(size * 4, LARGEST_PAGE_ROWS)) {
      const limit = Math.min(size, left);
      const page = statement.all({ ...filter, ...bounds, limit });
      for (const [seq, run, time, name, node, address, from, to, stored, texts, effects, hash] of page) {
        if (filter.descending) bounds.until = seq - 1;
        else bounds.after = seq;
        const data = stored === null ? null : this.encryption.eventData.decrypt(stored);
        yield { seq, run, time, name, node, address, from, to, data, texts, effects, hash };
      }
      left = page.length < limit ? 0 : left - limit;
    }
  }

  /** In the order in which they began. */
  runs(): StoredRun[] {
    const runs = this.statement<StoredRun>(`${RUNS} WHERE firstSeq IS NOT NULL ORDER BY firstSeq`).all();
    return runs.map((run) => ({ ...run, mainLine: Boolean(run.mainLine) }));
  }

  run(id: string): StoredRun | undefined {
    const run = this.statement<StoredRun>(`${RUNS} WHERE id = ? AND firstSeq IS NOT NULL`).get(id);
    return run && { ...run, mainLine: Boolean(run.mainLine) };
  }

  summaries(): RunSummary[] {
    const runs = this.statement<SummaryColumns>(ALL_SUMMARIES).raw().all();
    return runs.map((columns) => toSummary(columns, this.encryption));
  }

  summary(id: string): RunSummary | undefined {
    const columns = this.statement<SummaryColumns>(ONE_SUMMARY).raw().get(id);
    return columns && toSummary(columns, this.encryption);
  }

  runIds(prefix: string): string[] {
    const sql = `SELECT id FROM runs WHERE ${beginsWith("id")} ORDER BY id`;
    return this.statement<string>(sql).pluck().all({ prefix });
  }

  addresses(prefix: string): string[] {
    const sql = `SELECT text FROM subjects WHERE ${beginsWith("text")} AND ${IS_ADDRESS} ORDER BY text`;
    return this.statement<string>(sql).pluck().all({ prefix });
  }

  addressesWithin(within: string): string[] {
    return this.statement<string>(`SELECT text ${SUBJECTS_WITHIN} AND ${IS_ADDRESS} ORDER BY text`)
      .pluck()
      .all({ within });
  }

  hasEffectsAfter(seq: number, except: string): boolean {
    const sql = `SELECT 1 FROM events INDEXED BY events_with_effects
      WHERE effects IS NOT NULL AND seq > ? AND run IS NOT (SELECT key FROM runs WHERE id = ?) LIMIT 1`;
    return this.scalar(sql, seq, except) !== undefined;
  }

  lastSeq(): number {
    return this.scalar<number>("SELECT max(seq) FROM events") ?? 0;
  }

  hashAt(seq: number): string {
    return this.scalar<string>("SELECT lower(hex(hash)) FROM events WHERE seq = ?", seq) ?? "";
  }

  /** The hash of the last main-line event that comes before this `seq`. */
  mainHead(before = Number.MAX_SAFE_INTEGER): string {
    const last = "SELECT max(seq) FROM events WHERE run = runs.key AND seq < ?";
    return this.hashAt(this.scalar<number>(`SELECT max((${last})) FROM runs WHERE main_line`, before) ?? 0);
  }

  /** A value's text, or what is wrong with it. */
  checkedText(hash: string): { readonly text: string } | { readonly fault: "is missing" | "has been changed" } {
    const stored = this.scalar("SELECT text FROM texts WHERE hash = ?", hash);
    if (stored === undefined) return { fault: "is missing" };
    const text = typeof stored === "string" ? this.encryption.values.decrypt(stored) : undefined;
    return text !== undefined && sha256(text) === hash ? { text } : { fault: "has been changed" };
  }

  text(hash: string): string {
    const found = this.checkedText(hash);
    return "text" in found ? found.text : damaged(`the stored value ${hash} ${found.fault}`);
  }

  insertText(hash: string, text: string): void {
    this.statement("INSERT OR IGNORE INTO texts (hash, text) VALUES (?, ?)").run(
      hash,
      this.encryption.values.encrypt(text),
    );
  }

  insertRun(id: string, { mainLine, parent }: RunLink): void {
    const sql = "INSERT INTO runs (id, main_line, parent) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
    this.statement(sql).run(id, Number(mainLine), parent);
  }

  insertRow(seq: number, row: Row, hash: string): void {
    const format = formatOfRow(row);
    if (format > PLAIN_FORMAT && versionOf(this.database) < format) migrate(this.database, format);
    this.statement("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, unhex(?))").run(
      seq,
      this.#runKey(row.run),
      row.time,
      row.name,
      this.#subjectKey(row.node),
      this.#subjectKey(row.address),
      row.from,
      row.to,
      row.data === null ? null : this.encryption.eventData.encrypt(row.data),
      row.texts,
      row.effects,
      hash,
    );
  }

  #runKey(id: string): number {
    const key = this.#runKeys.get(id) ?? this.scalar<number>("SELECT key FROM runs WHERE id = ?", id);
    if (key === undefined) damaged(`the run ${id} has been removed`);
    this.#runKeys.set(id, key);
    return key;
  }

  /** Nodes and addresses are long and come back in every run, so each is stored once. */
  #subjectKey(text: string | null): number | null {
    if (text === null) return null;
    const key =
      this.#subjectKeys.get(text) ??
      this.scalar<number>("SELECT key FROM subjects WHERE text = ?", text) ??
      Number(this.statement("INSERT INTO subjects (text) VALUES (?)").run(text).lastInsertRowid);
    this.#subjectKeys.set(text, key);
    return key;
  }
}
