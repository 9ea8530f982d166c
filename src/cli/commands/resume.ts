import type { ResumeOptions, RunResult } from "../../engine/api.js";
import type { ResourceChange } from "../../plan/plan.js";
import { hasEffect } from "../../plan/summary.js";
import { objectKey } from "../../state/object.js";
import { fail } from "../../syntax/diagnostic.js";
import type { CommandHandler } from "../command.js";
import { counted, plainLine } from "../render/style.js";
import { AFTER_DEFERRAL, deferredLines } from "../run/deferred.js";
import { approved, approvingRounds, conclude } from "../run/execution.js";
import { concludeEdit, nextStep } from "../run/outcome.js";
import { actionName, sendChanges } from "../run/plan-view.js";
import { type PreparedRun, withPreparedRun } from "../run/prepare.js";

function approveResume(prepared: PreparedRun, run: string, remaining: readonly ResourceChange[]): Promise<boolean> {
  const { context, progress } = prepared;
  const changes = remaining.filter(hasEffect);
  progress.standAside();
  progress.changes = changes;
  context.say(context.style.bold(`Resuming run ${run}, with ${counted(changes.length, "approved change")} left.`));
  if (context.messages) sendChanges(context.messages, changes);
  else for (const change of changes) context.say(`  ${actionName(change).padEnd(7)}  ${plainLine(objectKey(change))}`);
  return approved(prepared, "Do you want to finish this run");
}

async function idleLines({ project }: PreparedRun, { run }: RunResult): Promise<string[]> {
  const { deferred } = await project.status();
  const left = [
    "The last apply left these for a later round:",
    ...deferredLines(deferred, '"cairn status -json"'),
    AFTER_DEFERRAL,
  ];
  return [
    "Nothing to resume.",
    ...(run ? ["The state file was behind the journal, and has been exported."] : []),
    ...(deferred.length > 0 ? left.map(plainLine) : []),
  ];
}

export const resume: CommandHandler = (context, args) =>
  withPreparedRun(context, args, async (prepared) => {
    const options: ResumeOptions = {
      ...approvingRounds(prepared),
      ...(args.has("in-doubt") && { answerDoubt: async () => "retry" }),
      asRecorded: args.enabled("as-recorded"),
      approveResume: (run, remaining) => approveResume(prepared, run, remaining),
    };
    const result = await prepared.project.resume(options);
    if (result.status === "succeeded" && !result.plan)
      return concludeEdit(context, result, await idleLines(prepared, result));
    return conclude(prepared, result, result.plan?.settings.mode === "destroy" ? "destroy" : "apply");
  });

export const resolve: CommandHandler = (context, args) =>
  withPreparedRun(context, args, async ({ project, options, progress }) => {
    const [address, id] = [args.operand(0), args.text("adopt")];
    if (Boolean(id) === args.enabled("retry")) {
      fail("Give one answer", "Use -adopt=ID if the object was created, or -retry if it was not.");
    }
    const result = await project.resolve(address, id ? { adopt: id } : "retry", options);
    progress.stop();
    const done = id ? `Adopted the object as ${address}.` : `${address} is no longer in doubt, and may be tried again.`;
    const next =
      result.state && nextStep([...result.state.doubts.values()], result.state.undertaking?.status === "open");
    return concludeEdit(context, result, [plainLine(done), ...(next ? [next] : [])]);
  });
