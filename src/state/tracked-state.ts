import { changesFile } from "./difference.js";
import { fromStateData, type StateData, toStateData } from "./snapshot.js";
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

interface FileStanding {
  /** The file as it was last known to be. */
  known: string;
  /** Exports that may or may not have replaced it, oldest first. */
  announced: readonly string[];
  /** Whether the state has changes that the known file lacks, and whether the last announced one lacks any. */
  unexported: boolean;
  unannounced: boolean;
}

const settled = (known: string, unexported: boolean): FileStanding => ({
  known,
  announced: [],
  unexported,
  unannounced: unexported,
});

/** The state, with how its exported file stands to it. */
export class TrackedState {
  /** How many effects a reader has to fold after the last snapshot. */
  effectsSinceSnapshot = 0;

  constructor(
    readonly state = new State(),
    public file = settled("", false),
  ) {}

  static decode(text: string): TrackedState {
    const { state, file }: { state: StateData; file: FileStanding } = JSON.parse(text);
    return new TrackedState(fromStateData(state), file);
  }

  encode(): string {
    return JSON.stringify({ state: toStateData(this.state), file: this.file });
  }

  apply(effect: TrackedEffect): void {
    this.effectsSinceSnapshot++;
    const { file } = this;
    if (!("hash" in effect)) {
      if (!file.unannounced && changesFile(this.state, effect)) file.unexported = file.unannounced = true;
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
