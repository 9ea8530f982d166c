import { resolve } from "node:path";
import { parseTarget } from "../../config/address-text.js";
import { moveObjects, type StateMove } from "../../state/edit-move.js";
import type { State } from "../../state/state.js";
import { DiagnosticError } from "../../syntax/diagnostic.js";
import type { Arguments } from "../arguments.js";
import type { CommandHandler } from "../command.js";
import type { Context } from "../context.js";
import { backUp } from "../files.js";
import { runOptions } from "../options.js";
import { projectFor } from "../project.js";
import { runEdit } from "../run/edit.js";

/** The other state is written first, so that a crash in between leaves the objects in both and never in neither. */
async function intoOtherState(
  context: Context,
  args: Arguments,
  edit: (other: State) => StateMove[],
): Promise<StateMove[]> {
  const other = await projectFor(context, args, "state-out");
  if (args.enabled("dry-run")) return edit((await other.state()).copy());
  let moves: StateMove[] = [];
  const receive = (state: State): string => {
    backUp(context, args.text("backup-out"), state);
    moves = edit(state);
    return `Received ${moves.length} object(s) from another state.`;
  };
  const result = await other.editState("state mv", receive, runOptions(context, args));
  if (result.status !== "succeeded") throw new DiagnosticError(result.diagnostics);
  await context.report(result.diagnostics);
  return moves;
}

export const move: CommandHandler = (context, args) => {
  const [from, to] = [parseTarget(args.operand(0)), parseTarget(args.operand(1))];
  const [source, out] = [args.text("state") || "terraform.tfstate", args.text("state-out")];
  const leaves = out && resolve(context.directory, out) !== resolve(context.directory, source);
  return runEdit(context, args, "state mv", async (state) => {
    const moves = leaves
      ? await intoOtherState(context, args, (other) => moveObjects(state, from, to, other))
      : moveObjects(state, from, to);
    const lines = moves.map((moved) => `${JSON.stringify(moved.from)} to ${JSON.stringify(moved.to)}`);
    if (args.enabled("dry-run")) return lines.map((line) => `Would move ${line}`);
    return [...lines.map((line) => `Move ${line}`), `Successfully moved ${moves.length} object(s).`];
  });
};
