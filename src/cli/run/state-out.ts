import { resolve } from "node:path";
import { objectionTo, replaceState } from "../../state/edit.js";
import { isBlank } from "../../state/edit-selection.js";
import { resumableRuns, type State } from "../../state/state.js";
import { DiagnosticError, fail } from "../../syntax/diagnostic.js";
import type { Arguments } from "../arguments.js";
import type { Context } from "../context.js";
import { runOptions } from "../options.js";
import { type OpenedProject, projectFor, requireLocalBackend } from "../project.js";

/**
 * The project whose state a command changes. With `-state-out` that is the named file, which first gets a copy of
 * the state that is read. So the run is journalled beside the file that holds its results.
 */
export async function projectToChange(context: Context, args: Arguments): Promise<OpenedProject> {
  const source = await projectFor(context, args);
  const [read, out] = [args.text("state"), args.text("state-out")];
  if (!out || (read && resolve(context.directory, read) === resolve(context.directory, out))) return source;
  await requireLocalBackend(source, "state-out");
  const state = await source.state();
  if (state.doubts.size > 0) {
    fail(
      "A state with doubts cannot go to -state-out",
      'Its doubts would stay behind. "cairn status" shows how to settle them.',
    );
  }
  if (state.owed.size > 0) {
    const detail = "They would stay behind, and never run. Resume or apply once without -state-out.";
    fail("A state that is owed actions cannot go to -state-out", detail);
  }
  const target = await projectFor(context, args, "state-out");
  if (isBlank(state) && isBlank(await target.state())) return target;
  const result = await target.editState("state-out", (held) => copyInto(held, state, out), runOptions(context, args));
  if (result.status !== "succeeded") throw new DiagnosticError(result.diagnostics);
  await context.report(result.diagnostics);
  return target;
}

/** Typing one command twice must not lose the objects that the first made, as it does in Terraform. */
function copyInto(held: State, source: State, name: string): string {
  const hasWorkLeft = held.doubts.size + resumableRuns(held).length > 0;
  if (hasWorkLeft || objectionTo(source, held)) {
    fail(
      `-state-out would overwrite ${name}`,
      `It holds what the state that is read does not. Go on from it with -state=${name}, or name another file.`,
    );
  }
  const isCopy = held.lineage === source.lineage && held.serial === source.serial;
  replaceState(held, source, true);
  // Writing the file raises the serial by one, and a saved plan applies only to the serial that it was made from.
  if (!isCopy) held.serial = Math.max(0, source.serial - 1);
  return "Copied the state that the next run starts from.";
}
