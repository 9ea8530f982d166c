import { LiveRun } from "../../debugger/live-run.js";
import { liveSession, recordedSession } from "../../debugger/open.js";
import type { Frontend } from "../../debugger/session.js";
import { withHistory } from "../../history/history.js";
import { diagnosticsOf } from "../../syntax/diagnostic.js";
import type { Arguments } from "../arguments.js";
import { EXIT } from "../command.js";
import { applyIn, destroyIn } from "../commands/apply.js";
import { planIn } from "../commands/plan.js";
import type { Context } from "../context.js";
import { projectFor } from "../project.js";
import { type PreparedRun, withPreparedRun } from "../run/prepare.js";

const OPERATIONS = { plan: planIn, apply: applyIn, destroy: destroyIn };

export type DebuggedOperation = keyof typeof OPERATIONS;

const viewingOf = ({ directory, environment }: Context, args: Arguments) => ({
  directory,
  environment,
  showSensitive: args.enabled("show-sensitive"),
});

/** Runs the very command, with its output, its questions and its exit status. */
export function debugLive(
  context: Context,
  args: Arguments,
  operation: DebuggedOperation,
  frontend: Frontend,
): Promise<number> {
  const work = async (command: PreparedRun): Promise<number> => {
    const control = new LiveRun(operation === "plan" ? "plan" : "write", context.trapSignals().signal, (hooks) =>
      OPERATIONS[operation]({ ...command, options: { ...command.options, ...hooks } }),
    );
    try {
      const session = await liveSession(control, viewingOf(context, args));
      if (session) await frontend(session);
    } catch (caught) {
      await context.report(diagnosticsOf(caught));
      return (await control.quit()) || EXIT.failed;
    } finally {
      // Even after a bug in the frontend, the calls under way are to be recorded.
      await control.quit();
    }
    return control.result;
  };
  return withPreparedRun(context, args, work, false);
}

export async function debugRecorded(context: Context, args: Arguments, frontend: Frontend): Promise<number> {
  await withHistory(await projectFor(context, args), (history) =>
    frontend(recordedSession(history, args.text("run") ?? "last", viewingOf(context, args))),
  );
  return 0;
}
