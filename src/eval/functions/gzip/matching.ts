interface Match {
  readonly length: number;
  readonly distance: number;
}

/** A byte, or a repeat of earlier bytes. */
export type DeflateToken = number | Match;

export interface DeflateBlock {
  readonly tokens: readonly DeflateToken[];
  /** The bytes that the tokens stand for, unless some of them have left the buffer. */
  readonly raw?: Uint8Array;
}

// These are the settings of Go's default compression level. Each of them shows in the output.
const WINDOW = 1 << 15;
const BUFFER = 2 * WINDOW;
const SHORTEST_MATCH = 4;
const LONGEST_MATCH = 258;
const FARTHEST_SHORTEST_MATCH = 4096;
const LONG_ENOUGH_TO_TAKE = 16;
const LONG_ENOUGH_TO_STOP = 128;
const MOST_CANDIDATES = 128;
const HASH_BITS = 17;
const HASH_MULTIPLIER = 0x1e35a7bd;
const TOKENS_PER_BLOCK = 1 << 14;

/** For each position, the nearest earlier one whose next four bytes hash alike, or -1. */
function hashChains(input: Uint8Array): Int32Array {
  const view = new DataView(input.buffer, input.byteOffset, input.length);
  const latest = new Int32Array(1 << HASH_BITS).fill(-1);
  const earlier = new Int32Array(input.length).fill(-1);
  for (let position = 0; position + SHORTEST_MATCH <= input.length; position++) {
    const hash = Math.imul(view.getInt32(position), HASH_MULTIPLIER) >>> (32 - HASH_BITS);
    earlier[position] = latest[hash] ?? -1;
    latest[hash] = position;
  }
  return earlier;
}

function longestMatch(input: Uint8Array, earlier: Int32Array, position: number, oldest: number): Match | undefined {
  const limit = Math.min(LONGEST_MATCH, input.length - position);
  let best: Match | undefined;
  let candidate = earlier[position] ?? -1;
  for (let tries = 0; tries < MOST_CANDIDATES && candidate >= oldest; tries++) {
    let length = 0;
    while (length < limit && input[candidate + length] === input[position + length]) length++;
    const distance = position - candidate;
    const worthwhile = length >= (distance > FARTHEST_SHORTEST_MATCH ? SHORTEST_MATCH + 1 : SHORTEST_MATCH);
    if (worthwhile && length > (best?.length ?? 0)) {
      best = { length, distance };
      if (length >= Math.min(LONG_ENOUGH_TO_STOP, limit)) break;
    }
    candidate = earlier[candidate] ?? -1;
  }
  return best;
}

/** Lazy matching: a match is held back for one byte, in case a longer one starts there. */
export function* blocksOf(input: Uint8Array): Generator<DeflateBlock> {
  const earlier = hashChains(input);
  // Go reads through a buffer that it moves on by half when it runs low, and forgets what has left it.
  let bufferStart = 0;
  const matchAt = (position: number, toBeat: number): Match | undefined => {
    const bufferEnd = bufferStart + BUFFER;
    if (bufferEnd < input.length && bufferEnd - position < SHORTEST_MATCH + LONGEST_MATCH) bufferStart += WINDOW;
    if (toBeat >= LONG_ENOUGH_TO_TAKE) return undefined;
    const match = longestMatch(input, earlier, position, Math.max(bufferStart, position - WINDOW));
    return match && match.length > toBeat ? match : undefined;
  };
  let tokens: DeflateToken[] = [];
  let blockStart = 0;
  let better: Match | undefined;
  for (let position = 0; position < input.length; ) {
    const held = better ?? matchAt(position, 0);
    better = matchAt(position + 1, held?.length ?? 0);
    const taken = better ? undefined : held;
    tokens.push(taken ?? input[position] ?? 0);
    position += taken?.length ?? 1;
    if (tokens.length === TOKENS_PER_BLOCK || position === input.length) {
      yield { tokens, raw: blockStart >= bufferStart ? input.subarray(blockStart, position) : undefined };
      tokens = [];
      blockStart = position;
    }
  }
}
