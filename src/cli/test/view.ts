import type { TestObserver, TestRunResult } from "../../engine/testing/results.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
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

/** The failures that a run expects are shown only under `-verbose`. */
export const diagnosticsToShow = (
  { diagnostics, expected = [] }: TestRunResult,
  { isVerbose }: ViewSettings,
): readonly Diagnostic[] => (isVerbose ? [...expected, ...diagnostics] : diagnostics);
