import type { Clock } from "../../../journal/clock.js";

interface Entry {
  readonly answer: Promise<unknown>;
  /** Absent while the call is under way. */
  answeredAt?: number;
}

/** Lets the looks of several creates share one call to a provider, while it is under way and for a moment after. */
export class SharedAnswers {
  readonly #entries = new Map<string, Entry>();

  constructor(
    private readonly clock: Clock,
    private readonly freshMilliseconds: number,
  ) {}

  /** One question must always have the same type of answer. */
  ask<Answer>(question: string, call: () => Promise<Answer>): Promise<Answer> {
    const known = this.#entries.get(question);
    const now = this.clock.now();
    if (known && now - (known.answeredAt ?? now) <= this.freshMilliseconds) return known.answer as Promise<Answer>;
    const answer = call().finally(() => {
      entry.answeredAt = this.clock.now();
    });
    const entry: Entry = { answer };
    this.#entries.set(question, entry);
    return answer;
  }
}
