const AVERAGED = 16;

/** A mean in which the latest numbers count most. */
export class RecentMean {
  value = 0;
  #count = 0;

  note(number: number): void {
    this.value += (number - this.value) / Math.min(++this.#count, AVERAGED);
  }
}
