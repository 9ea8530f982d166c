/** For each symbol, its length in bits (0 if unused) and its bits in the order in which they are written. */
export interface Code {
  readonly lengths: readonly number[];
  readonly bits: readonly number[];
}

interface Coin {
  readonly weight: number;
  readonly symbols: readonly number[];
}

const LONGEST_CODE = 15;

function reversed(bits: number, length: number): number {
  let result = 0;
  for (let index = 0; index < length; index++) result = (result << 1) | ((bits >> index) & 1);
  return result;
}

/** The code that RFC 1951, 3.2.2, derives from the lengths. */
export function canonicalCode(lengths: readonly number[]): Code {
  const bits = lengths.map(() => 0);
  for (let length = 1, next = 0; length <= LONGEST_CODE; length++, next *= 2) {
    for (const [symbol, own] of lengths.entries()) if (own === length) bits[symbol] = reversed(next++, length);
  }
  return { lengths, bits };
}

function paired(coins: readonly Coin[]): Coin[] {
  return Array.from({ length: coins.length >> 1 }, (_, index) => {
    const [a, b] = coins.slice(2 * index, 2 * index + 2) as [Coin, Coin];
    return { weight: a.weight + b.weight, symbols: a.symbols.concat(b.symbols) };
  });
}

/**
 * The shortest code within a length limit, by package-merge. Several are equally short, and the bytes match Terraform's
 * only if a package goes before a symbol in a tie.
 */
export function shortestCode(counts: readonly number[], limit = LONGEST_CODE): Code {
  const byWeight = (a: Coin, b: Coin): number => a.weight - b.weight;
  const singles = counts
    .flatMap((weight, symbol) => (weight > 0 ? [{ weight, symbols: [symbol] }] : []))
    .sort(byWeight);
  if (singles.length <= 2) return canonicalCode(counts.map((count) => Math.min(count, 1)));
  let coins: Coin[] = singles;
  for (let level = 1; level < Math.min(limit, singles.length - 1); level++) {
    coins = paired(coins).concat(singles).sort(byWeight);
  }
  const chosen = coins.slice(0, 2 * singles.length - 2).flatMap((coin) => coin.symbols);
  return canonicalCode(tally(chosen, counts.length));
}

/** How often each of the symbols below `size` occurs. */
export function tally(symbols: readonly number[], size: number): number[] {
  const counts = new Array<number>(size).fill(0);
  for (const symbol of symbols) counts[symbol] = (counts[symbol] ?? 0) + 1;
  return counts;
}
