// Holds synchronous work to the limits. The state is global, since values are built far from whoever evaluates.
import { heapHasRoom, heapWording } from "./heap.js";
import { LIMITS, type LimitName, type Wording, wordingOf } from "./limits.js";
import { ValueError } from "./path.js";

/** Values of this size take some megabytes at most. */
const SIZE_BETWEEN_LOOKS = 20_000;
const BYTES_WORTH_A_LOOK = 2 ** 21;

let spent = 0;
let nextLook = 5 * SIZE_BETWEEN_LOOKS;
let isMetering = false;
let passed: LimitError | undefined;
/** The heap was found full where nothing may be refused. */
let wasFull = false;

/**
 * Input has passed a limit. Terraform might have had a value there, so `try` and the like must not fall back on another:
 * metered work that makes one of these is refused as a whole, whoever catches it.
 */
export class LimitError extends ValueError {
  constructor(readonly wording: Wording) {
    super(`${wording[1]}, which is cairn's limit`);
    if (isMetering) passed ??= this;
  }
}

export const pastLimit = (name: LimitName): LimitError => new LimitError(wordingOf(name));

/** The limit that the metered work under way has passed. */
export const limitPassed = (): LimitError | undefined => passed;

/**
 * Runs work that may be refused for its size or for lack of memory, and throws the LimitError if it was. Other work
 * never is, since what a provider has answered must be recorded, and what a state holds must be read.
 */
export function metered<Result>(work: () => Result): Result {
  const wasMetering = isMetering;
  isMetering = true;
  try {
    const result = work();
    if (passed) throw passed;
    return result;
  } catch (caught) {
    throw passed ?? caught;
  } finally {
    isMetering = wasMetering;
    if (!wasMetering) passed = undefined;
  }
}

export function requireWithin(name: LimitName, amount: number): void {
  if (amount > LIMITS[name] && isMetering) throw pastLimit(name);
}

function look(bytes: number): void {
  nextLook = spent + SIZE_BETWEEN_LOOKS;
  if (!isMetering) wasFull ||= !heapHasRoom(0);
  else if (passed || !heapHasRoom(bytes)) throw passed ?? new LimitError(heapWording());
}

/** Counts what has been built, and now and then looks at the heap. */
export function spend(size: number): void {
  spent += size;
  if (spent >= nextLook) look(0);
}

/** The size of all that the process has built. Only differences mean anything. */
export const spentSoFar = (): number => spent;

/** Comes before a step that takes about this much memory at a stroke. */
export function reserve(bytes: number): void {
  if (bytes >= BYTES_WORTH_A_LOOK) look(bytes);
  else spend(bytes >> 8);
}

export const hasRoomFor = (bytes: number): boolean => bytes < BYTES_WORTH_A_LOOK || heapHasRoom(bytes);

/** For a place where work that is not metered can stop in good order: whether that work has filled the heap. */
export function hasFilledHeap(): boolean {
  if (!wasFull) return false;
  wasFull = false;
  return !heapHasRoom(0);
}
