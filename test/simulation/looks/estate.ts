import type { VirtualClock } from "../clock.js";
import { isNamed, type Way } from "./design.js";

export interface Arguments {
  name: string | null;
  parent: string | null;
  zone: number;
  size: number | null;
  tags: Record<string, string> | null;
}

export interface Item extends Arguments {
  readonly id: string;
  readonly way: Way;
  sealed: boolean;
  showsAt: number;
  readyAt: number;
  /** Its create has answered, so a read by its id finds it even before it shows. */
  isTold?: boolean;
  /** Somebody else has made it. These are the addresses in doubt whose evidence cannot tell it from their own. */
  stranger?: { readonly passesFor: Set<string> };
}

/** A cloud that cairn shares with others. It knows who has made what, and no look can see that. */
export class Estate {
  readonly items = new Set<Item>();
  /** What each idempotency key has made. */
  readonly keys = new Map<string, Item>();
  #made = 0;

  constructor(private readonly clock: VirtualClock) {}

  add(way: Way, given: Arguments, more: Partial<Item> = {}): Item {
    const id = isNamed(way) ? given.name : `${way}#${this.#made++}`;
    if (this.get(way, id)) throw new Error(`the name ${id} is taken`);
    const { name, parent, zone, size, tags } = given;
    const item = { id, way, name, parent, zone, size, tags, sealed: true, showsAt: 0, readyAt: 0, ...more };
    this.items.add(item);
    return item;
  }

  get(way: Way, id: string): Item | undefined {
    return [...this.items].find((item) => item.way === way && item.id === id);
  }

  /** What a look can see now. */
  showing(way: Way): Item[] {
    return [...this.items].filter((item) => item.way === way && item.showsAt <= this.clock.now());
  }

  isReady({ readyAt }: Item): boolean {
    return readyAt <= this.clock.now();
  }

  get ours(): Item[] {
    return [...this.items].filter(({ stranger }) => !stranger);
  }
}
