import type { BlockList } from "./block-lists.js";

/** A block's name, or the numbers of earlier entries, which stand for all their names in that order. */
export type ListEntry = string | readonly number[];

/** True for one number in four. It mixes twice, since the numbers of a chain come in a rhythm that once would keep. */
function endsPiece(number: number): boolean {
  const mixed = Math.imul(number + 1, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1) >>> 30 === 0;
}

/**
 * Numbers lists of blocks, so that what they have in common is held once. A list is cut into pieces, and the list of
 * those is cut again, until one is left. Since the content decides where the cuts fall, a list that differs from a
 * known one by a name adds only a few short entries, wherever that name is.
 */
export class ListTable {
  readonly entries: ListEntry[] = [];
  readonly #names = new Map<string, number>();
  readonly #pieces = new Map<number, number>();
  readonly #lists = new WeakMap<BlockList, number>();

  /** The entry that stands for a list. Equal lists have the same one. */
  numberOf(list: BlockList): number {
    const known = this.#lists.get(list);
    if (known !== undefined) return known;
    let level = list.map((name) => this.#name(name));
    while (level.length > 1) level = this.#cut(level);
    const number = level[0] ?? this.#piece([]);
    this.#lists.set(list, number);
    return number;
  }

  #cut(level: readonly number[]): number[] {
    const pieces: number[] = [];
    for (let start = 0, end = 0; start < level.length; start = end) {
      // Two members at least, so that each level is shorter than the last.
      end = start + 2;
      while (end < level.length && !endsPiece(level[end - 1] ?? 0)) end++;
      pieces.push(this.#piece(level.slice(start, end)));
    }
    return pieces;
  }

  #name(name: string): number {
    let number = this.#names.get(name);
    if (number === undefined) {
      number = this.entries.push(name) - 1;
      this.#names.set(name, number);
    }
    return number;
  }

  #piece(members: readonly number[]): number {
    // A number is a much quicker key than a text. A piece whose key another has taken tries the next.
    for (let key = members.reduce((hash, member) => (Math.imul(hash, 8191) + member) & 0x3fffffff, 1); ; key++) {
      const known = this.#pieces.get(key);
      if (known === undefined) {
        this.#pieces.set(key, this.entries.length);
        return this.entries.push(members) - 1;
      }
      const entry = this.entries[known];
      if (entry?.length === members.length && members.every((member, index) => member === entry[index])) return known;
    }
  }
}

/** The list that an entry stands for. Undefined if it rests on one that is missing, or that does not come before it. */
export function listAt(entries: readonly (ListEntry | undefined)[], number: number): BlockList | undefined {
  const names: string[] = [];
  const add = (at: number): boolean => {
    const entry = entries[at];
    if (typeof entry === "string") return names.push(entry) > 0;
    return entry?.every((member) => member < at && add(member)) ?? false;
  };
  // A copy has no room to grow, which would be a third of a long list.
  return add(number) ? names.slice() : undefined;
}
