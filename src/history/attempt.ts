import { DiagnosticError } from "../syntax/diagnostic.js";
import { ValueError } from "../values/path.js";

/** Gives undefined where `work` fails with a user's error. A mistake in an old configuration must not hide the rest of the history. */
export function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (caught) {
    if (caught instanceof DiagnosticError || caught instanceof ValueError) return undefined;
    throw caught;
  }
}
