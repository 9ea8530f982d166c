import type { RunResult } from "../../engine/api.js";
import type { Doubt } from "../../state/object.js";
import { prospectOf } from "../../state/prospect.js";
import { hasErrors } from "../../syntax/diagnostic.js";
import { EXIT } from "../command.js";
import type { Context } from "../context.js";

export function exitStatus({ status, diagnostics }: RunResult): number {
  if (status === "in_doubt") return EXIT.inDoubt;
  if (hasErrors(diagnostics)) return EXIT.failed;
  if (status === "deferred") return EXIT.deferred;
  return status === "succeeded" ? EXIT.done : EXIT.failed;
}

/** Prints the journal's head hash. Kept in a CI log, it exposes a journal that is later rewritten or cut short. */
export function showHead(context: Context, { run, head }: RunResult): void {
  if (!head) return;
  const line = `Journal head: ${head}`;
  if (context.messages) context.messages.send("log", line, { journal: { run, head } });
  else context.stdout.line(context.style.dim(line));
}

/** The command that takes things further, if any is needed. */
export function nextStep(doubts: readonly Doubt[], resumable: boolean): string | undefined {
  const step = stepForward(doubts, resumable);
  return resumable ? `${step}\nTo give the run up instead, run "cairn abandon".` : step;
}

function stepForward(doubts: readonly Doubt[], resumable: boolean): string | undefined {
  const then = resumable ? '"cairn resume" to finish the approved plan' : '"cairn apply" to plan afresh';
  const prospects = new Set(doubts.map(prospectOf));
  if (prospects.has("ask")) return `Settle what waits for an answer with "cairn resolve", then run ${then}.`;
  if (prospects.has("try")) return `Run ${then}. What that leaves in doubt needs "cairn resolve".`;
  return resumable || doubts.length > 0 ? `Run ${then}.` : undefined;
}

/** For a run that only edits the state: its diagnostics, or the lines that tell of its success. */
export async function concludeEdit(context: Context, result: RunResult, lines: readonly string[]): Promise<number> {
  await context.report(result.diagnostics);
  if (result.status === "succeeded") for (const line of lines) context.say(line);
  showHead(context, result);
  return exitStatus(result);
}

/** Whether input has passed a limit. How far such a plan got is not shown, since that may be too much to hold or to read. */
export const wasRefused = ({ diagnostics }: RunResult): boolean =>
  diagnostics.some(({ isLimit, severity }) => isLimit && severity === "error");
