import { DiagnosticError } from "../syntax/diagnostic.js";
import { ValueError } from "../values/path.js";

/** What is looked back on may have mistakes, and then a part of it has no answer. */
export function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (caught) {
    if (caught instanceof DiagnosticError || caught instanceof ValueError) return undefined;
    throw caught;
  }
}
