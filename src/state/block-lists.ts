// Lists of blocks, as an object's dependencies are. They are transitive, so a chain of N blocks has N lists of up to N
// names. These functions read as little of a list as they can, and give back the list itself where it does not change.

export type BlockList = readonly string[];

/** The last list that each was found equal to, since the instances of a block all ask the same. */
const equals = new WeakMap<BlockList, BlockList>();

export function sameBlocks(first: BlockList, second: BlockList): boolean {
  if (first.length !== second.length) return false;
  if (first === second || first.length === 0 || equals.get(first) === second) return true;
  if (first.some((block, index) => block !== second[index])) return false;
  equals.set(first, second);
  return true;
}

const verdicts = new WeakMap<BlockList, boolean>();

/** Whether a list is sorted and has no name twice. One from a state that was edited by hand may not be. */
function isOrdered(list: BlockList): boolean {
  let verdict = verdicts.get(list);
  if (verdict === undefined) {
    verdict = list.every((block, index) => index === 0 || (list[index - 1] ?? "") < block);
    verdicts.set(list, verdict);
  }
  return verdict;
}

/** Where a block is in an ordered list, or would be. */
function placeOf(list: BlockList, block: string): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((list[middle] ?? "") < block) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A list as short as this is searched faster than it is looked up. */
const SHORT = 16;

export const hasBlock = (list: BlockList, block: string): boolean =>
  list.length > SHORT && isOrdered(list) ? list[placeOf(list, block)] === block : list.includes(block);

/** A list with further blocks, sorted. It is the same list if it has them all. */
export function withBlocks(list: BlockList, blocks: BlockList): BlockList {
  if (blocks.length === 0 || sameBlocks(list, blocks)) return list;
  if (list.length === 0 && blocks.length === 1) return blocks;
  const added = [...new Set(blocks.filter((block) => !hasBlock(list, block)))].sort();
  if (added.length === 0) return list;
  if (added.length > SHORT || list.length <= SHORT || !isOrdered(list)) return [...new Set([...list, ...added])].sort();
  const all = added.reduce((longer, block) => longer.toSpliced(placeOf(longer, block), 0, block), list);
  verdicts.set(all, true);
  return all;
}
