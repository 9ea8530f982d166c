// How objects and doubts are stored where their dependencies would grow with the square of their number: in place of
// its list, one has the number of an entry in a table. Its holder, such as a run or a plan file, stores the table too.
import { damaged } from "../../journal/fault.js";
import type { BlockList } from "./block-lists.js";
import { type ListEntry, ListTable, listAt } from "./list-table.js";

/** A list that is no longer than this is always written out. */
const SHORT = 64;
/** So many names of longer lists are written out first, so that all but the largest estates keep the oldest format. */
const NAMES_WRITTEN_OUT = 100_000;

interface Dependent {
  readonly dependencies: BlockList;
}

export type AsStored<Holder extends Dependent> = Omit<Holder, "dependencies"> & {
  readonly dependencies: BlockList | number;
};

/** A stretch of a table. */
interface Addition {
  readonly from?: number;
  readonly entries?: readonly ListEntry[];
}

export class ListWriter {
  readonly #table = new ListTable();
  #namesLeft = NAMES_WRITTEN_OUT;
  #entriesTaken = 0;
  #isUsed = false;

  stored<Holder extends Dependent>(holder: Holder): AsStored<Holder> {
    const { dependencies } = holder;
    if (dependencies.length <= SHORT) return holder;
    this.#namesLeft -= dependencies.length;
    if (this.#namesLeft >= 0) return holder;
    this.#isUsed = true;
    return { ...holder, dependencies: this.#table.numberOf(dependencies) };
  }

  /** What the table has gained since the last call. Undefined if nothing that was stored meanwhile uses the table. */
  takeAddition(): string | undefined {
    if (!this.#isUsed) return undefined;
    const [from, entries] = [this.#entriesTaken, this.#table.entries.slice(this.#entriesTaken)];
    this.#entriesTaken += entries.length;
    this.#isUsed = false;
    return JSON.stringify((entries.length > 0 ? { from, entries } : {}) satisfies Addition);
  }
}

export class ListReader {
  readonly #entries: ListEntry[] = [];
  readonly #lists = new Map<number, BlockList>();

  constructor(addition?: string) {
    if (addition) this.add(addition);
  }

  add(addition: string): void {
    const { from = 0, entries = [] }: Addition = JSON.parse(addition);
    for (const [index, entry] of entries.entries()) this.#entries[from + index] = entry;
  }

  restored<Holder extends Dependent>(stored: AsStored<Holder>): Holder {
    const { dependencies: number } = stored;
    if (typeof number !== "number") return stored as Holder;
    const dependencies =
      this.#lists.get(number) ??
      listAt(this.#entries, number) ??
      damaged(`the list of dependencies ${number} is missing`);
    this.#lists.set(number, dependencies);
    return { ...stored, dependencies } as Holder;
  }
}
