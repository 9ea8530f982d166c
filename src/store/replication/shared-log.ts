import { randomUUID } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import type { EventBatch } from "../../../journal/batch.js";
import type { Cipher } from "../../../journal/encryption.js";
import { formatOfRow } from "../../../journal/row.js";
import { NEWEST_FORMAT, PLAIN_FORMAT, REDACTED_FORMAT } from "../../../journal/schema.js";
import { fail } from "../../syntax/diagnostic.js";
import { messageOf } from "../../system/faults.js";
import type { Remnant, SideFiles } from "../storage.js";

/** Named byte strings beside one state. */
export interface ObjectStore {
  get(name: string): Promise<Buffer | undefined>;
  put(name: string, content: Buffer): Promise<void>;
  /** False if the name is taken. */
  create(name: string, content: Buffer): Promise<boolean>;
  /** The names that begin with `prefix`, sorted. With `after`, only those that sort later. */
  list(prefix: string, after?: string): Promise<string[]>;
  /** Erases it, with any earlier versions that the store keeps, since it may hold secrets. */
  remove(name: string): Promise<void>;
  /** Erases what `put` has replaced and `remove` has left, as far as the store lets it. Gives what may be left. */
  eraseEarlier(): Promise<Remnant[]>;
}

/** Which log this is, and the first batch that a new machine needs. */
export interface LogOrigin {
  readonly log: string;
  readonly start: number;
  /** The batch of the latest redaction, which a copy that holds earlier events must not skip. */
  readonly redacted?: number;
}

export type NumberedBatch = readonly [number: number, batch: EventBatch];

const ORIGIN = "origin";
const BATCHES = "batches/";
const SIDE_FILES = "side/";
const NUMBER_DIGITS = 12;
const AT_ONCE = 16;

const batchName = (number: number): string => BATCHES + String(number).padStart(NUMBER_DIGITS, "0");

/** The oldest format whose readers understand a batch. */
function formatOf({ rows, needs }: EventBatch): number {
  const least = needs === undefined ? PLAIN_FORMAT : REDACTED_FORMAT;
  return rows.reduce((format, row) => Math.max(format, formatOfRow(row)), least);
}

/** Works on a few at a time, and gives the results in order. */
async function* inGroups<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result[]> {
  for (let index = 0; index < items.length; index += AT_ONCE) {
    yield await Promise.all(items.slice(index, index + AT_ONCE).map(work));
  }
}

/** The ordered batches of a journal's main line, as they lie beside a remote state. */
export class SharedLog {
  readonly sideFiles: SideFiles;

  constructor(
    private readonly objects: ObjectStore,
    readonly name: string,
    private readonly cipher: Cipher<Buffer>,
  ) {
    this.sideFiles = {
      list: async () => (await objects.list(SIDE_FILES)).map((key) => key.slice(SIDE_FILES.length)),
      get: async (key) => (await objects.get(SIDE_FILES + key))?.toString(),
      put: (key, text) => objects.put(SIDE_FILES + key, Buffer.from(text)),
      remove: (key) => objects.remove(SIDE_FILES + key),
    };
  }

  async origin(): Promise<LogOrigin | undefined> {
    const content = await this.objects.get(ORIGIN);
    if (!content) return undefined;
    const origin = this.#decode<Partial<LogOrigin>>(ORIGIN, () => content);
    if (typeof origin.log !== "string" || typeof origin.start !== "number") this.damaged(`its ${ORIGIN} is incomplete`);
    return { log: origin.log, start: origin.start, redacted: origin.redacted };
  }

  /** Begins the log, unless another run just has. */
  async begin(): Promise<LogOrigin> {
    const isEmpty = (await this.numbers()).length === 0;
    if (isEmpty) await this.objects.create(ORIGIN, this.#encode({ log: randomUUID(), start: 1 }));
    return (await this.origin()) ?? this.damaged(`its ${ORIGIN} is missing`);
  }

  setOrigin(origin: LogOrigin): Promise<void> {
    return this.objects.put(
      ORIGIN,
      this.#encode(origin, origin.redacted === undefined ? PLAIN_FORMAT : REDACTED_FORMAT),
    );
  }

  async numbers(after = 0): Promise<number[]> {
    return (await this.objects.list(BATCHES, batchName(after))).map((key) => Number(key.slice(BATCHES.length)));
  }

  async batch(number: number): Promise<EventBatch | undefined> {
    const stored = await this.objects.get(batchName(number));
    if (!stored) return undefined;
    // Decrypting stands outside `#decode`, so that a wrong key is not reported as damage.
    const packed = this.cipher.decrypt(stored);
    return this.#decode<EventBatch>(`batch ${number}`, () => gunzipSync(packed));
  }

  fetch(numbers: readonly number[]): AsyncGenerator<NumberedBatch[]> {
    return inGroups(
      numbers,
      async (number) => [number, (await this.batch(number)) ?? this.damaged(`batch ${number} is missing`)] as const,
    );
  }

  /** A batch as it is stored. Its nonce lets `append` tell its own earlier upload from a rival's batch that is equal. */
  pack(batch: EventBatch): Buffer {
    const content = this.#encode({ ...batch, nonce: randomUUID() }, formatOf(batch));
    return this.cipher.encrypt(gzipSync(content, { level: 1 }));
  }

  /** False if another writer has this number. Sending the same bytes again is harmless. */
  async append(number: number, content: Buffer): Promise<boolean> {
    const name = batchName(number);
    if (await this.objects.create(name, content)) return true;
    const existing = await this.objects.get(name);
    return existing?.equals(content) ?? false;
  }

  /** Puts a redacted batch in the place of the one that it was made from. */
  replace(number: number, batch: EventBatch): Promise<void> {
    return this.objects.put(batchName(number), this.pack(batch));
  }

  eraseEarlier(): Promise<Remnant[]> {
    return this.objects.eraseEarlier();
  }

  async dropBefore(number: number): Promise<void> {
    await this.#remove((await this.numbers()).filter((old) => old < number).map(batchName));
  }

  async erase(): Promise<void> {
    await this.#remove(await this.objects.list(""));
  }

  damaged(problem: string): never {
    fail(
      "The shared journal is damaged",
      `${this.name}: ${problem}. It has been left as it is.\nRestore it from a backup, or move all of it away. cairn then starts a new journal from the state, so look first for objects that an unfinished run may have created.`,
    );
  }

  async #remove(names: readonly string[]): Promise<void> {
    for await (const _ of inGroups(names, (name) => this.objects.remove(name))) {
      // Each group is removed as it is asked for.
    }
  }

  #encode(data: object, format = PLAIN_FORMAT): Buffer {
    return Buffer.from(JSON.stringify({ ...data, format }));
  }

  #decode<Data>(what: string, content: () => Buffer): Data {
    let data: Data & { format?: number };
    try {
      data = { ...JSON.parse(content().toString()) };
    } catch (caught) {
      this.damaged(`its ${what} cannot be read (${caught instanceof SyntaxError ? "not JSON" : messageOf(caught)})`);
    }
    if ((data.format ?? 0) > NEWEST_FORMAT) {
      fail(
        "The journal was written by a newer cairn",
        `${this.name} has format ${data.format}. Upgrade cairn to use it.`,
      );
    }
    return data;
  }
}
