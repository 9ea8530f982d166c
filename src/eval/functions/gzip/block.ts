import { type Code, canonicalCode, shortestCode, tally } from "./huffman.js";
import type { DeflateBlock, DeflateToken } from "./matching.js";

// The alphabets and the three kinds of block are those of RFC 1951, 3.2.4 to 3.2.7.
const END_OF_BLOCK = 256;
const LITERAL_SYMBOLS = 286;
const DISTANCE_SYMBOLS = 30;
const HEADER_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
const LONGEST_HEADER_CODE = 7;
const LONGEST_STORED = 0xffff;
const STORED_OVERHEAD_BYTES = 5;

type Alphabet = "literal" | "distance" | "header";

/** A symbol and the plain bits that follow it. */
interface Word {
  readonly alphabet: Alphabet;
  readonly symbol: number;
  readonly extra: number;
  readonly extraCount: number;
}

type Field = readonly [bits: number, count: number];

const word = (alphabet: Alphabet, symbol: number, extra = 0, extraCount = 0): Word => ({
  alphabet,
  symbol,
  extra,
  extraCount,
});

/** Lengths and distances are written like floats: the symbol holds the magnitude and the leading bits. */
function rangeWord(alphabet: Alphabet, firstSymbol: number, offset: number, leadingBits: number): Word {
  const extraCount = Math.max(0, 31 - Math.clz32(offset) - leadingBits);
  const symbol = firstSymbol + (extraCount << leadingBits) + (offset >> extraCount);
  return word(alphabet, symbol, offset & ((1 << extraCount) - 1), extraCount);
}

function tokenWords(token: DeflateToken): Word[] {
  if (typeof token === "number") return [word("literal", token)];
  const length = token.length === 258 ? word("literal", 285) : rangeWord("literal", 257, token.length - 3, 2);
  return [length, rangeWord("distance", 0, token.distance - 1, 1)];
}

function runWords(length: number, count: number): Word[] {
  const words = length === 0 ? [] : [word("header", length)];
  let left = count - words.length;
  while (left >= 3) {
    const taken = Math.min(left, length === 0 ? 138 : 6);
    if (length !== 0) words.push(word("header", 16, taken - 3, 2));
    else words.push(taken >= 11 ? word("header", 18, taken - 11, 7) : word("header", 17, taken - 3, 3));
    left -= taken;
  }
  return words.concat(new Array(left).fill(word("header", length)));
}

function lengthWords(lengths: readonly number[]): Word[] {
  const starts = lengths.flatMap((length, index) => (length === lengths[index - 1] ? [] : [index]));
  return starts.flatMap((start, run) => runWords(lengths[start] ?? 0, (starts[run + 1] ?? lengths.length) - start));
}

const countsOf = (words: readonly Word[], alphabet: Alphabet, size: number): number[] =>
  tally(
    words.filter((each) => each.alphabet === alphabet).map((each) => each.symbol),
    size,
  );

const withoutFinalZeros = (lengths: readonly number[], fewest: number): number[] =>
  lengths.slice(0, Math.max(fewest, lengths.findLastIndex((length) => length > 0) + 1));

const encoded = ({ symbol, extra, extraCount }: Word, code: Code): Field[] => [
  [code.bits[symbol] ?? 0, code.lengths[symbol] ?? 0],
  [extra, extraCount],
];

const sizeOf = (fields: readonly Field[]): number => fields.reduce((size, [, count]) => size + count, 0);

/** A way to write a block's words: what precedes them, and their codes. */
interface Layout {
  readonly header: readonly Field[];
  readonly literal: Code;
  readonly distance: Code;
}

function fixedLayout(): Layout {
  const lengths = Array.from({ length: 288 }, (_, symbol) =>
    symbol < 144 || symbol >= 280 ? 8 : symbol < 256 ? 9 : 7,
  );
  const distance = canonicalCode(new Array(DISTANCE_SYMBOLS).fill(5));
  return { header: [[0b010, 3]], literal: canonicalCode(lengths), distance };
}

function dynamicLayout(literalCounts: readonly number[], distanceCounts: readonly number[]): Layout {
  const literal = shortestCode(literalCounts);
  const distance = shortestCode(distanceCounts);
  const literalLengths = withoutFinalZeros(literal.lengths, 257);
  const distanceLengths = withoutFinalZeros(distance.lengths, 1);
  const words = lengthWords(literalLengths.concat(distanceLengths));
  const code = shortestCode(countsOf(words, "header", HEADER_ORDER.length), LONGEST_HEADER_CODE);
  const ordered = HEADER_ORDER.map((symbol) => code.lengths[symbol] ?? 0);
  const headerLengths = withoutFinalZeros(ordered, 4);
  const header: Field[] = [
    [0b100, 3],
    [literalLengths.length - 257, 5],
    [distanceLengths.length - 1, 5],
    [headerLengths.length - 4, 4],
    ...headerLengths.map((length): Field => [length, 3]),
    ...words.flatMap((each) => encoded(each, code)),
  ];
  return { header, literal, distance };
}

export function writeStored(writer: BitWriter, bytes: Uint8Array, final: boolean): void {
  writer.write(final ? 1 : 0, 3);
  writer.finishByte();
  writer.write(bytes.length, 16);
  writer.write(~bytes.length & 0xffff, 16);
  for (const byte of bytes) writer.write(byte, 8);
}

/**
 * Writes a block in the smallest of DEFLATE's three forms. In a tie fixed codes beat dynamic ones, and both beat
 * storing.
 */
export function writeBlock(writer: BitWriter, { tokens, raw }: DeflateBlock): void {
  const words = tokens.flatMap(tokenWords).concat(word("literal", END_OF_BLOCK));
  const literalCounts = countsOf(words, "literal", LITERAL_SYMBOLS);
  const distanceCounts = countsOf(words, "distance", DISTANCE_SYMBOLS);
  // A block without matches still describes one distance, and is charged for using it.
  if (!distanceCounts.some((count) => count > 0)) distanceCounts[0] = 1;
  const cost = (counts: number[], { lengths }: Code): number =>
    counts.reduce((size, count, symbol) => size + count * (lengths[symbol] ?? 0), 0);
  const extraSize = words.reduce((size, each) => size + each.extraCount, 0);
  const size = ({ header, literal, distance }: Layout): number =>
    sizeOf(header) + cost(literalCounts, literal) + cost(distanceCounts, distance) + extraSize;

  const fixed = fixedLayout();
  const dynamic = dynamicLayout(literalCounts, distanceCounts);
  const layout = size(dynamic) < size(fixed) ? dynamic : fixed;
  if (raw && raw.length <= LONGEST_STORED && (raw.length + STORED_OVERHEAD_BYTES) * 8 < size(layout)) {
    writeStored(writer, raw, false);
    return;
  }
  const body = words.flatMap((each) => encoded(each, each.alphabet === "literal" ? layout.literal : layout.distance));
  for (const [bits, count] of layout.header.concat(body)) writer.write(bits, count);
}

/** Packs bits into bytes, the least significant first. */
export class BitWriter {
  private readonly written: number[] = [];
  private pending = 0;
  private pendingCount = 0;

  /** Takes at most 16 bits at a time. */
  write(bits: number, count: number): void {
    this.pending |= bits << this.pendingCount;
    for (this.pendingCount += count; this.pendingCount >= 8; this.pendingCount -= 8) {
      this.written.push(this.pending & 0xff);
      this.pending >>>= 8;
    }
  }

  finishByte(): void {
    this.write(0, (8 - this.pendingCount) % 8);
  }

  bytes(): Uint8Array {
    return Uint8Array.from(this.written);
  }
}
