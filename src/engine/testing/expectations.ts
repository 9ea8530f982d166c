// Which of a run's failures its `expect_failures` excuses.
import type { ExpectedFailure } from "../../config/tests/run-block.js";
import { type Diagnostic, error } from "../../syntax/diagnostic.js";

/** The warnings of a check block fail a test. Those of a refresh's conditions do not. */
export const isCheckWarning = ({ severity, failedCondition = "" }: Diagnostic): boolean =>
  severity === "warning" && /(^|\.)check\.[^.]+$/.test(failedCondition);

const isFailure = (diagnostic: Diagnostic): boolean => diagnostic.severity === "error" || isCheckWarning(diagnostic);

const excuses = ({ address }: ExpectedFailure, diagnostic: Diagnostic): boolean => {
  const { failedCondition = "" } = diagnostic;
  return isFailure(diagnostic) && (failedCondition === address || failedCondition.startsWith(`${address}[`));
};

export const isExpected = (expected: readonly ExpectedFailure[], diagnostic: Diagnostic): boolean =>
  expected.some((failure) => excuses(failure, diagnostic));

/** The failures that nothing excuses, all as errors. */
export const unexpectedAmong = (expected: readonly ExpectedFailure[], found: readonly Diagnostic[]): Diagnostic[] =>
  found.filter((it) => isFailure(it) && !isExpected(expected, it)).map((it) => ({ ...it, severity: "error" }));

export const missingAmong = (expected: readonly ExpectedFailure[], found: readonly Diagnostic[]): Diagnostic[] =>
  expected
    .filter((failure) => !found.some((diagnostic) => excuses(failure, diagnostic)))
    .map(({ address, range }) =>
      error("Missing expected failure", `A condition of ${address} was expected to fail, and none did.`, range),
    );
