// V8 ends the process with a native trace when its heap is full, so cairn looks for itself, and stops a little earlier.
import type { Wording } from "./limits.js";

const MEBIBYTE = 2 ** 20;
/** The young generation is this share of a heap that V8 has sized for the machine, and never more than these bytes. */
const YOUNG = { share: 1 / 40, mostBytes: 192 * MEBIBYTE };
/** From four fifths on, V8 may give up. What is left also has to do for ending the run in good order. */
const FULL_SHARE = 0.75;
/** The gap between the two shares keeps forced collections far apart. */
const SUSPECT_SHARE = 0.85;

/** These modules take milliseconds to load, and a small run never looks at its heap. */
const v8 = (): typeof import("node:v8") => process.getBuiltinModule("node:v8");

let collector: (() => void) | undefined;

function collectGarbage(): void {
  if (!collector) {
    v8().setFlagsFromString("--expose-gc");
    collector = process.getBuiltinModule("node:vm").runInNewContext("gc") as () => void;
  }
  collector();
}

/** V8's figure for the limit includes the young generation, where nothing can stay, and whose size it does not tell. */
function heapBytes(): number {
  const limit = v8().getHeapStatistics().heap_size_limit;
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(" ");
  const given = Number(/.*--max.old.space.size=(\d+)/.exec(flags)?.[1]) * MEBIBYTE;
  // A program that uses the library may have changed NODE_OPTIONS for its children.
  return given < limit && given >= limit - YOUNG.mostBytes ? given : limit * (1 - YOUNG.share);
}

/** Whether the heap can take this much more. Garbage does not count against it. */
export function heapHasRoom(bytes: number): boolean {
  const share = (): number => (v8().getHeapStatistics().used_heap_size + bytes) / heapBytes();
  if (share() < SUSPECT_SHARE) return true;
  collectGarbage();
  return share() < FULL_SHARE;
}

export const HEAP_IS_FULL = "Not enough memory";

export function heapWording(): Wording {
  const mebibytes = Math.round(heapBytes() / MEBIBYTE);
  return [
    HEAP_IS_FULL,
    `this needs more memory than Node's heap of ${mebibytes} MiB leaves room for`,
    `Make the values or the configuration smaller, or raise the heap: NODE_OPTIONS=--max-old-space-size=${2 * mebibytes}.`,
  ];
}
