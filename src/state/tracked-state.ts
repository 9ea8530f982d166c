import { SHARED_LISTS } from "../../journal/event.js";
import { changesFile } from "./difference.js";
import { restoreState, type StoredState, storeState } from "./snapshot.js";
import { type Effect, State } from "./state.js";

/** What the journal notes about the state file. `hash` is that of its bytes, and empty for no file. */
export interface FileEffect {
  /**
   * "announce": the state is about to be exported as this. "confirm": it has been.
   * "adopt": another tool wrote this, and the state now equals it. "overrule": this is to be replaced.
   */
  readonly kind: "announce" | "confirm" | "adopt" | "overrule";
  readonly hash: string;
}

export type TrackedEffect = Effect | FileEffect;

/** Snapshots store this as it is, so its members keep their names. */
interface FileStanding {
  /** The hash of the file as it was last written or adopted. */
  known: string;
  /** The hashes of the exports that may or may not have replaced it since, oldest first. */
  announced: readonly string[];
  /** Whether the state has changes that the known file lacks. */
  unexported: boolean;
  /** Whether it has changes that even the last announced export lacks. */
  unannounced: boolean;
}

const settled = (known: string, unexported: boolean): FileStanding => ({
  known,
  announced: [],
  unexported,
  unannounced: unexported,
});

/** The state, together with what the journal knows of its exported file. Both are the fold of the effects. */
export class TrackedState {
  /** How many effects a reader has to fold after the last snapshot. */
  effectsSinceSnapshot = 0;

  constructor(
    readonly state = new State(),
    public file = settled("", false),
  ) {}

  static decode(text: string, lists?: string): TrackedState {
    const { state, file }: { state: StoredState; file: FileStanding } = JSON.parse(text);
    return new TrackedState(restoreState(state, lists), file);
  }

  /** The values of an event that holds it. */
  encode(): { readonly state: string } {
    const { stored, lists } = storeState(this.state);
    return { state: JSON.stringify({ state: stored, file: this.file }), ...(lists && { [SHARED_LISTS]: lists }) };
  }

  apply(effect: TrackedEffect): void {
    this.effectsSinceSnapshot++;
    const { file } = this;
    if (!("hash" in effect)) {
      if (!file.unannounced && changesFile(this.state, effect)) {
        file.unexported = true;
        file.unannounced = true;
      }
      this.state.apply(effect);
    } else if (effect.kind === "announce") {
      this.file = { ...file, announced: [...file.announced, effect.hash], unannounced: false };
    } else if (effect.kind === "confirm") {
      this.file = settled(effect.hash, file.unannounced || file.announced.at(-1) !== effect.hash);
    } else {
      this.file = settled(effect.hash, effect.kind === "overrule");
    }
  }
}
