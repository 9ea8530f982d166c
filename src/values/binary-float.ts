/**
 * Terraform computes in binary floating point, mostly with 512 bits, and its rounding shows in what it prints (1/3 has 154
 * digits). Decimal libraries round elsewhere, so the two conversions are done here, on exact fractions.
 */
export const FULL_PRECISION = 512;

/** An exact fraction, whose denominator is positive. */
export interface Fraction {
  readonly numerator: bigint;
  readonly denominator: bigint;
}

/** `mantissa * 2^exponent`, where the mantissa is positive and has exactly as many bits as the precision. */
interface BinaryFloat {
  readonly mantissa: bigint;
  readonly exponent: number;
}

const smallestMantissa = (precision: number): bigint => 1n << BigInt(precision - 1);

export const bitLength = (integer: bigint): number => integer.toString(2).length;

export function scale({ numerator, denominator }: Fraction, base: bigint, exponent: number): Fraction {
  const factor = base ** BigInt(Math.abs(exponent));
  return exponent >= 0
    ? { numerator: numerator * factor, denominator }
    : { numerator, denominator: denominator * factor };
}

function roundHalfToEven({ numerator, denominator }: Fraction): bigint {
  const quotient = numerator / denominator;
  const excess = (numerator % denominator) * 2n - denominator;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

function nearestFloat(positive: Fraction, precision: number): BinaryFloat {
  const smallest = smallestMantissa(precision);
  let exponent = bitLength(positive.numerator) - bitLength(positive.denominator) - precision;
  const estimate = scale(positive, 2n, -exponent);
  if (estimate.numerator / estimate.denominator >= smallest * 2n) exponent++;
  const mantissa = roundHalfToEven(scale(positive, 2n, -exponent));
  return mantissa === smallest * 2n ? { mantissa: smallest, exponent: exponent + 1 } : { mantissa, exponent };
}

const magnitudeOf = ({ numerator, denominator }: Fraction): Fraction => ({
  numerator: numerator < 0n ? -numerator : numerator,
  denominator,
});

export const decimalFraction = (digits: bigint, exponent: number): Fraction =>
  scale({ numerator: digits, denominator: 1n }, 10n, exponent);

/** The exact value of the nearest float. */
export function roundToFloat(fraction: Fraction, precision = FULL_PRECISION): Fraction {
  if (fraction.numerator === 0n) return fraction;
  const { mantissa, exponent } = nearestFloat(magnitudeOf(fraction), precision);
  return scale({ numerator: fraction.numerator < 0n ? -mantissa : mantissa, denominator: 1n }, 2n, exponent);
}

/** The fewest decimal digits that identify the float nearest to a fraction's magnitude, which is not zero. */
export function shortestDecimal(
  fraction: Fraction,
  precision = FULL_PRECISION,
): { readonly digits: string; readonly exponent: number } {
  const { mantissa, exponent } = nearestFloat(magnitudeOf(fraction), precision);
  let power = Math.floor(exponent * Math.log10(2)) - 2;
  const quarter = scale(scale({ numerator: 1n, denominator: 1n }, 2n, exponent - 2), 10n, -power);
  // A tie rounds to the even mantissa, so the ends of the rounding interval belong to an even mantissa only.
  const open = mantissa % 2n;
  // Terraform takes the interval to be as wide below as above, even at a power of two.
  let below = ((mantissa * 4n - 2n) * quarter.numerator - 1n + open) / quarter.denominator;
  let highest = ((mantissa * 4n + 2n) * quarter.numerator - open) / quarter.denominator;
  let denominator = quarter.denominator;
  while (highest / 10n > below / 10n) {
    highest /= 10n;
    below /= 10n;
    denominator *= 10n;
    power++;
  }
  const nearest = roundHalfToEven({ numerator: mantissa * 4n * quarter.numerator, denominator });
  const digits = nearest > highest ? highest : nearest <= below ? below + 1n : nearest;
  return { digits: digits.toString(), exponent: power };
}
