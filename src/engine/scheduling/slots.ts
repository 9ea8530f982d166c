import TinyQueue from "tinyqueue";

export const DEFAULT_WIDTH = 10;

/** Decides how many slots there are. */
export interface Limit {
  /** Whether one more may be taken. After a no, a slot that is left or a call of `wake` is the time to ask again. */
  admits(taken: number, wake: () => void): boolean;
  /** Hears that one has been taken, or left. */
  count(change: 1 | -1): void;
}

/** Calls that go to their provider together, and so share a slot. */
export interface Batch {
  readonly size: number;
  /** How many batches have left. A call that comes after one has left needs a new slot. */
  readonly sent: number;
}

const ALONE: Batch = { size: 1, sent: 0 };

interface Slot {
  readonly sent: number;
  room: number;
  running: number;
}

/** The items that wait for one kind of batch, and the slot that they may still join. */
interface Lane<Item> {
  readonly batch: Batch;
  readonly waiting: TinyQueue<Item>;
  slot?: Slot;
}

/** Hands out the parallel slots, to the most urgent first. */
export class Slots<Item> {
  readonly #lanes = new Map<Batch, Lane<Item>>();
  readonly #holders = new Map<Item, Slot>();
  #taken = 0;
  #waiting = 0;

  constructor(
    private readonly limit: Limit,
    private readonly wake: () => void,
    private readonly compare: (first: Item, second: Item) => number,
  ) {}

  get isIdle(): boolean {
    return this.#taken === 0 && this.#waiting === 0;
  }

  get taken(): number {
    return this.#taken;
  }

  /** The most urgent of the items that wait. */
  get first(): Item | undefined {
    return [...this.#lanes.values()].flatMap(({ waiting }) => waiting.peek() ?? []).sort(this.compare)[0];
  }

  enqueue(item: Item, batch = ALONE): void {
    const lane = this.#lanes.get(batch) ?? { batch, waiting: new TinyQueue<Item>([], this.compare) };
    this.#lanes.set(batch, lane);
    lane.waiting.push(item);
    this.#waiting++;
  }

  /** An item that may start now. It holds its slot until `leave`. */
  next(): Item | undefined {
    let best: { readonly lane: Lane<Item>; readonly item: Item } | undefined;
    for (const lane of this.#lanes.values()) {
      const { slot, batch, waiting } = lane;
      const item = waiting.peek();
      if (item === undefined) continue;
      if (slot?.running && slot.room && slot.sent === batch.sent) return this.#seat(item, lane, slot);
      if (!best || this.compare(item, best.item) < 0) best = { lane, item };
    }
    if (!best || !this.limit.admits(this.#taken, this.wake)) return undefined;
    const { lane, item } = best;
    this.#count(1);
    lane.slot = { sent: lane.batch.sent, room: lane.batch.size, running: 0 };
    return this.#seat(item, lane, lane.slot);
  }

  leave(item: Item): void {
    const slot = this.#holders.get(item);
    this.#holders.delete(item);
    if (slot && --slot.running === 0) this.#count(-1);
  }

  #count(change: 1 | -1): void {
    this.#taken += change;
    this.limit.count(change);
  }

  #seat(item: Item, lane: Lane<Item>, slot: Slot): Item {
    lane.waiting.pop();
    this.#waiting--;
    slot.room--;
    slot.running++;
    this.#holders.set(item, slot);
    return item;
  }
}
