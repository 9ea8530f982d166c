import { effectsOf } from "../state/history.js";
import type { Effect, State } from "../state/state.js";
import type { History } from "./history.js";
import type { RunRecord } from "./runs.js";

/** The state at each moment of one run, for a reader that moves back and forth. Each effect is decoded once. */
export class RunStates {
  readonly #start: State;
  readonly #steps: { readonly seq: number; readonly effects: readonly Effect[] }[] = [];

  constructor(
    private readonly history: History,
    private readonly run: Pick<RunRecord, "firstSeq">,
  ) {
    this.#start = history.stateAt(run.firstSeq);
  }

  /** A copy that the caller may keep. */
  at(seq: number): State {
    const { journal } = this.history;
    const after = this.#steps.at(-1)?.seq ?? this.run.firstSeq;
    for (const event of journal.events({ after, until: seq, withEffects: true })) {
      this.#steps.push({ seq: event.seq, effects: effectsOf(journal, event) });
    }
    const state = this.#start.copy();
    for (const step of this.#steps) {
      if (step.seq > seq) break;
      for (const effect of step.effects) state.apply(effect);
    }
    return state;
  }
}
