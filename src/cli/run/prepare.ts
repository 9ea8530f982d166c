import { hasTag } from "../../../machines/charts.js";
import type { ExecutionOptions } from "../../engine/api.js";
import { isTestState } from "../../system/own-files.js";
import type { Arguments } from "../arguments.js";
import type { Context } from "../context.js";
import { backUp } from "../files.js";
import { runOptions } from "../options.js";
import { Progress } from "../progress/progress.js";
import { type OpenedProject, requireLocalBackend } from "../project.js";
import { projectToChange } from "./state-out.js";

/** What every command that calls providers sets up: the project, the options of its run, and the view of it. */
export interface PreparedRun {
  readonly context: Context;
  readonly args: Arguments;
  readonly project: OpenedProject;
  readonly options: ExecutionOptions;
  readonly progress: Progress;
}

/** Sets up a run, and calls `work` with it. The debugger turns `mayRedraw` off, as it needs the terminal for itself. */
export async function withPreparedRun(
  context: Context,
  args: Arguments,
  work: (prepared: PreparedRun) => Promise<number>,
  mayRedraw = true,
): Promise<number> {
  const project = await projectToChange(context, args);
  const state = args.text("state");
  if (state && !isTestState(state)) await requireLocalBackend(project, "state");
  if (args.has("backup")) backUp(context, args.text("backup"), await project.state());
  const common = runOptions(context, args);
  const progress = new Progress(context, project.events, mayRedraw);
  project.events.subscribe(({ node, to }) => {
    if (node === undefined || to === undefined) return;
    if (hasTag(to, "open")) context.openWrites.add(node);
    else context.openWrites.delete(node);
  });
  context.signals.onStopping = () =>
    progress.note("Interrupted: nothing new starts, and running calls may finish. Interrupt again to stop them.");
  common.forceSignal?.addEventListener("abort", () =>
    progress.note("Stopping the providers. A call that does not answer will be left in doubt."),
  );
  const options: ExecutionOptions = {
    ...common,
    onLookWait: (...wait) => progress.lookWait(...wait),
    onActionProgress: (...said) => progress.actionOutput(...said),
    onProvisionerOutput: (...line) => progress.provisionerOutput(...line),
  };
  try {
    const commands = args.texts("policy");
    const policies = commands.length > 0 && (await import("./policies.js")).policyOptions(context, commands, progress);
    return await work({ context, args, project, options: { ...options, ...policies }, progress });
  } finally {
    context.signals.onStopping = undefined;
    progress.stop();
  }
}
