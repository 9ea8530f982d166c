import { randomUUID } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import type { Batch } from "../../../journal/batch.js";
import { FORMAT_VERSION } from "../../../journal/schema.js";
import type { ObjectStore } from "../../backends/remote/service.js";
import { fail } from "../../syntax/diagnostic.js";
import { messageOf } from "../../system/faults.js";
import type { Shelf } from "../storage.js";

/** Which log this is, and the first batch that a new machine needs. */
export interface Origin {
  readonly log: string;
  readonly start: number;
}

const ORIGIN = "origin";
const BATCHES = "batches/";
const SHELF = "side/";
const NUMBER_DIGITS = 12;
const AT_ONCE = 16;

const batchName = (number: number): string => BATCHES + String(number).padStart(NUMBER_DIGITS, "0");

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
  readonly shelf: Shelf;

  constructor(
    private readonly objects: ObjectStore,
    readonly name: string,
  ) {
    this.shelf = {
      list: async () => (await objects.list(SHELF)).map((key) => key.slice(SHELF.length)),
      get: async (key) => (await objects.get(SHELF + key))?.toString(),
      put: (key, text) => objects.put(SHELF + key, Buffer.from(text)),
      remove: (key) => objects.remove(SHELF + key),
    };
  }

  async origin(): Promise<Origin | undefined> {
    const content = await this.objects.get(ORIGIN);
    if (!content) return undefined;
    const origin = this.#decode<Partial<Origin>>(ORIGIN, () => content);
    if (typeof origin.log !== "string" || typeof origin.start !== "number") this.damaged(`its ${ORIGIN} is incomplete`);
    return { log: origin.log, start: origin.start };
  }

  /** Begins the log, unless another run just has. */
  async begin(): Promise<Origin> {
    const isEmpty = (await this.numbers()).length === 0;
    if (isEmpty) await this.objects.create(ORIGIN, this.#encode({ log: randomUUID(), start: 1 }));
    return (await this.origin()) ?? this.damaged(`its ${ORIGIN} is missing`);
  }

  setOrigin(origin: Origin): Promise<void> {
    return this.objects.put(ORIGIN, this.#encode(origin));
  }

  async numbers(after = 0): Promise<number[]> {
    return (await this.objects.list(BATCHES, batchName(after))).map((key) => Number(key.slice(BATCHES.length)));
  }

  async batch(number: number): Promise<Batch | undefined> {
    const content = await this.objects.get(batchName(number));
    return content && this.#decode<Batch>(`batch ${number}`, () => gunzipSync(content));
  }

  fetch(numbers: readonly number[]): AsyncGenerator<(readonly [number, Batch])[]> {
    return inGroups(
      numbers,
      async (number) => [number, (await this.batch(number)) ?? this.damaged(`batch ${number} is missing`)] as const,
    );
  }

  /** The nonce makes each writer's bytes its own, also for a batch with nothing in it. */
  pack(batch: Batch): Buffer {
    return gzipSync(this.#encode({ nonce: randomUUID(), ...batch }), { level: 1 });
  }

  /** False if another writer has this number. Sending the same bytes again is harmless. */
  async append(number: number, content: Buffer): Promise<boolean> {
    const name = batchName(number);
    return (await this.objects.create(name, content)) || ((await this.objects.get(name))?.equals(content) ?? false);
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
    for await (const _ of inGroups(names, (name) => this.objects.remove(name)));
  }

  #encode(data: object): Buffer {
    return Buffer.from(JSON.stringify({ format: FORMAT_VERSION, ...data }));
  }

  #decode<Data>(what: string, content: () => Buffer): Data {
    let data: Data & { format?: number };
    try {
      data = { ...JSON.parse(content().toString()) };
    } catch (caught) {
      this.damaged(`its ${what} cannot be read (${caught instanceof SyntaxError ? "not JSON" : messageOf(caught)})`);
    }
    if ((data.format ?? 0) > FORMAT_VERSION) {
      fail(
        "The journal was written by a newer cairn",
        `${this.name} has format ${data.format}. Upgrade cairn to use it.`,
      );
    }
    return data;
  }
}
