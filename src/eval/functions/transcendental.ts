// JavaScript's Math.log and Math.exp round their last bit otherwise than Terraform does on x86-64, and that bit
// decides `ceil(log(n, 2))`. So both are worked out here, by the same series in the same order.
import { add, multiply, toDouble } from "../../values/number.js";
import { DOUBLE_PRECISION, doubleValue } from "../../values/precision.js";

/** ln 2 in two parts, of which the first has few enough bits to be multiplied exactly. */
const LN2_FOR_LOG = [0.6931471803691238, 1.9082149292705877e-10] as const;
const LN2_FOR_EXP = [0.693147180559663, 2.8235290563031577e-13] as const;

/** The minimax polynomial for ln((1 + s) / (1 - s)), by alternate powers of s², highest first. */
const ODD_TERMS = [0.14798198605116586, 0.1818357216161805, 0.2857142874366239, 0.6666666666666735];
const EVEN_TERMS = [0.15313837699209373, 0.22222198432149784, 0.3999999999940942];
const TAYLOR_TERMS = [40320, 5040, 720, 120, 24, 6, 2, 1].map((factorial) => 1 / factorial);

const polynomial = (terms: readonly number[], x: number): number => terms.reduce((total, term) => term + x * total);

/** `a * b + c`, rounded once. */
function fused(a: number, b: number, c: number): number {
  const product = multiply(doubleValue(a).value, doubleValue(b).value);
  return toDouble(add(product, doubleValue(c).value, DOUBLE_PRECISION));
}

export function logarithm(x: number): number {
  if (!(x > 2 ** -1000 && x < 2 ** 1000)) return Math.log(x);
  let twos = Math.round(Math.log2(x));
  if (x / 2 ** twos < Math.SQRT1_2) twos--;
  else if (x / 2 ** twos >= Math.SQRT2) twos++;
  const excess = x / 2 ** twos - 1;
  const ratio = excess / (2 + excess);
  const square = ratio * ratio;
  const fourth = square * square;
  const series = square * polynomial(ODD_TERMS, fourth) + fourth * polynomial(EVEN_TERMS, fourth);
  const halfSquare = 0.5 * excess * excess;
  const [high, low] = LN2_FOR_LOG;
  return twos * high - (halfSquare - (ratio * (halfSquare + series) + twos * low) - excess);
}

/** The series is taken at a sixteenth of what is left after the powers of two, and squared four times. */
export function exponential(x: number): number {
  if (!(Math.abs(x) < 700)) return Math.exp(x);
  // Adding and taking away this much rounds to a whole number, with a tie going to the even one.
  const twos = x * Math.LOG2E + 1.5 * 2 ** 52 - 1.5 * 2 ** 52;
  const small = LN2_FOR_EXP.reduce<number>((rest, part) => fused(-twos, part, rest), x) / 16;
  let excess = small * TAYLOR_TERMS.reduce((total, term) => fused(total, small, term));
  for (let squarings = 0; squarings < 3; squarings++) excess *= excess + 2;
  return fused(excess, excess + 2, 1) * 2 ** twos;
}
