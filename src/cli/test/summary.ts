import { type TestFileResult, type TestStatus, worstOf } from "../../engine/testing/results.js";

export interface Summary {
  readonly status: TestStatus;
  readonly passed: number;
  readonly failed: number;
  readonly errored: number;
  readonly skipped: number;
}

/** People are not told a failure from an error, as in Terraform. */
export const statusWord = (status: TestStatus): string => (status === "error" ? "fail" : status);

export const countOf = (runs: TestFileResult["runs"], wanted: TestStatus): number =>
  runs.filter(({ status }) => status === wanted).length;

/** Tests that were stopped have not passed, even if no run has failed. */
export function summaryOf(files: readonly TestFileResult[], wasInterrupted: boolean): Summary {
  const runs = files.flatMap((file) => file.runs);
  return {
    status: wasInterrupted ? "error" : worstOf(files.map(({ status }) => status)),
    passed: countOf(runs, "pass"),
    failed: countOf(runs, "fail"),
    errored: countOf(runs, "error"),
    skipped: countOf(runs, "skip"),
  };
}

export const verdictOf = ({ status }: Summary): string => (status === "pass" ? "Success!" : "Failure!");

export const tallyOf = ({ passed, failed, errored, skipped }: Summary): string =>
  `${passed} passed, ${failed + errored} failed${skipped > 0 ? `, ${skipped} skipped` : ""}.`;
