import type { Diagnostic } from "../syntax/diagnostic.js";

/** Whether a create's errors tell of a time-out, a cancelled call or a broken connection. */
export const mayHaveTakenEffect = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ summary, detail }) => /deadline exceeded|context canceled|connection reset/.test(summary + detail));
