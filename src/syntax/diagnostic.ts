import type { Path } from "../values/path.js";
import type { TypeJson } from "../values/type-text.js";
import type { InvolvedValue } from "./involved-value.js";
import type { Range } from "./source.js";

/** A function as it was called, and its signature. */
export interface CalledFunction {
  readonly name: string;
  readonly parameters: readonly { readonly name: string; readonly type: TypeJson }[];
  readonly variadic?: { readonly name: string; readonly type: TypeJson };
  readonly returns: TypeJson;
}

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  /** What went wrong in full sentences, and the way out. */
  readonly detail?: string;
  readonly range?: Range;
  /** What the expression that failed had read. */
  readonly values?: readonly InvolvedValue[];
  /** The function whose call has failed. */
  readonly called?: CalledFunction;
  /** The address of the resource instance or other object that the diagnostic is about. */
  readonly address?: string;
  /** What has the condition that is false, such as `var.size` or `check.health`. A test may expect that. */
  readonly failedCondition?: string;
  /** The attribute that a provider blames, until the engine has turned it into a range. */
  readonly path?: Path;
  /** Input has passed a limit. Finding that out can take seconds, so the other instances are not tried. */
  readonly isLimit?: boolean;
}

export const error = (summary: string, detail?: string, range?: Range): Diagnostic => ({
  severity: "error",
  summary,
  detail,
  range,
});

export const warning = (summary: string, detail?: string, range?: Range): Diagnostic => ({
  severity: "warning",
  summary,
  detail,
  range,
});

export const hasErrors = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some((diagnostic) => diagnostic.severity === "error");

/** A mistake of the user's or a fault of the world. Anything else that is thrown is a bug in cairn. */
export class DiagnosticError extends Error {
  constructor(readonly diagnostics: readonly Diagnostic[]) {
    // try() and can() make these routine, and nobody sees their stack.
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = 0;
    super(diagnostics.map(({ summary, detail }) => (detail ? `${summary}: ${detail}` : summary)).join("\n"));
    Error.stackTraceLimit = limit;
  }
}

export function fail(summary: string, detail?: string, range?: Range): never {
  throw new DiagnosticError([error(summary, detail, range)]);
}

/** The diagnostics of a caught `DiagnosticError`. Any other error is a bug, and is thrown again. */
export function diagnosticsOf(caught: unknown): readonly Diagnostic[] {
  if (caught instanceof DiagnosticError) return caught.diagnostics;
  throw caught;
}
