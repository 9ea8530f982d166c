import type { NewEffect, NewEvent } from "./event.js";
import type { Journal } from "./journal.js";
import { hashRow, linkSeed, type Row, sha256 } from "./row.js";

const LAZY_COMMIT_MILLISECONDS = 100;

/** Appends one run's events. All that is queued shares one transaction. */
export class RunWriter {
  /** The hash of the last committed event. */
  head = "";
  /** Why a commit failed. From then on events only queue, until `retry`. */
  failure: unknown;
  #rows: Row[] = [];
  #texts = new Map<string, string>();
  #cancelLazyCommit: (() => void) | undefined;
  #nextCommit: Promise<void> | undefined;

  constructor(
    private readonly journal: Journal,
    readonly id: string,
    private readonly mainLine: boolean,
  ) {}

  append(event: NewEvent, effects: readonly NewEffect[] = []): void {
    const values = Object.entries(event.values ?? {}).map(([name, text]) => [name, this.#store(text)]);
    const recorded = effects.map(({ kind, key, text }) => ({
      kind,
      key,
      value: text === undefined ? undefined : this.#store(text),
    }));
    const data = JSON.stringify(event.data ?? {});
    this.#rows.push({
      run: this.id,
      time: Math.floor(this.journal.clock.now()),
      name: event.name,
      node: event.node ?? null,
      address: event.address ?? null,
      from: event.from ?? null,
      to: event.to ?? null,
      data: data === "{}" ? null : data,
      texts: values.length > 0 ? JSON.stringify(Object.fromEntries(values)) : null,
      effects: recorded.length > 0 ? JSON.stringify(recorded) : null,
    });
    if (this.failure || this.#nextCommit) return;
    this.#cancelLazyCommit ??= this.journal.clock.after(LAZY_COMMIT_MILLISECONDS, () => this.#commit());
  }

  /** Resolves once all that has been appended is committed. Waiting a turn lets others join the transaction. */
  durable(): Promise<void> {
    if (this.failure) return Promise.reject(this.failure);
    if (this.#rows.length === 0) return Promise.resolve();
    this.#nextCommit ??= new Promise((resolve, reject) => {
      this.journal.clock.after(0, () => {
        this.#nextCommit = undefined;
        this.#commit();
        if (this.failure) reject(this.failure);
        else resolve();
      });
    });
    return this.#nextCommit;
  }

  /** Allows another attempt at what a failed commit left in the queue. */
  retry(): void {
    this.failure = undefined;
  }

  /** Commits what is left at once, and leaves no timer behind. */
  close(): void {
    this.#commit();
    this.failure ??= new Error("the run has ended");
  }

  #store(text: string): string {
    const hash = sha256(text);
    this.#texts.set(hash, text);
    return hash;
  }

  #commit(): void {
    this.#cancelLazyCommit?.();
    this.#cancelLazyCommit = undefined;
    const rows = this.#rows;
    if (this.failure || rows.length === 0) return;
    let firstSeq: number;
    try {
      this.journal.options.beforeCommit?.(rows);
      [firstSeq, this.head] = this.journal.tables.transaction(() => this.#insert(rows));
    } catch (caught) {
      this.failure = caught;
      return;
    }
    this.#rows = [];
    this.#texts = new Map();
    this.journal.signals.emit("commit", firstSeq, rows);
  }

  #insert(rows: readonly Row[]): [firstSeq: number, head: string] {
    const { tables } = this.journal;
    let head = this.head;
    if (head === "") {
      const link = { mainLine: this.mainLine, parent: tables.mainHead() };
      tables.insertRun(this.id, link);
      head = linkSeed(link);
    }
    for (const [hash, text] of this.#texts) tables.insertText(hash, text);
    const firstSeq = tables.lastSeq() + 1;
    for (const [index, row] of rows.entries()) {
      head = hashRow(head, row);
      tables.insertRow(firstSeq + index, row, head);
    }
    return [firstSeq, head];
  }
}
