import type { TestObserver } from "../../engine/testing/results.js";
import type { Summary } from "./summary.js";

export interface TestView extends TestObserver {
  ended(summary: Summary): void;
}

export interface ViewSettings {
  readonly isVerbose: boolean;
  readonly isCleanup: boolean;
  /** The command that destroys what is left, with this one's `-journal-dir`. */
  readonly cleanupCommand: string;
}
