import { RecentMean } from "./recent-mean.js";

const FEWEST_SAMPLES = 5;
/** Only the first calls count. Later ones may be slow because there are too many at once. */
const MOST_SAMPLES = 32;

/** How many times the median a timely call may take, where times are steady and where they scatter widely. */
const LEAST_FACTOR = 1.25;
const GREATEST_FACTOR = 6;

/** How long one kind of call takes when its service keeps up. */
export class UsualTime {
  /** A call that takes longer is late. */
  longest = Infinity;
  readonly recent = new RecentMean();
  readonly #samples: number[] = [];

  get isKnown(): boolean {
    return this.#samples.length >= FEWEST_SAMPLES;
  }

  note(milliseconds: number): void {
    this.recent.note(milliseconds);
    const samples = this.#samples;
    if (samples.length >= MOST_SAMPLES) return;
    samples.push(milliseconds);
    if (!this.isKnown) return;
    samples.sort((a, b) => a - b);
    const [quartile = 0, median = 0] = [samples[samples.length >> 2], samples[samples.length >> 1]];
    // The scatter is taken from the quicker half, which holds no call that was throttled and tried again. Three
    // quartile steps above the median are two standard deviations of a log-normal time.
    const scatter = (median / Math.max(quartile, 1)) ** 3;
    this.longest = median * Math.min(Math.max(scatter, LEAST_FACTOR), GREATEST_FACTOR);
  }
}
