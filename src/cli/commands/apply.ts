import { hasErrors } from "../../syntax/diagnostic.js";
import { type CommandHandler, EXIT } from "../command.js";
import { readNamedFile } from "../files.js";
import { planSettings } from "../options.js";
import { unreadSentence } from "../render/unread.js";
import { approvingRounds, askingAboutDoubts, conclude } from "../run/execution.js";
import { sendChanges, sendUnread } from "../run/plan-view.js";
import { type PreparedRun, withPreparedRun } from "../run/prepare.js";
import { judgePlanningOptions } from "../run/saved-plan-options.js";

async function applySaved(prepared: PreparedRun, name: string): Promise<number> {
  const { context, args, project, progress } = prepared;
  const { decodePlan } = await import("../../plan/file.js");
  const plan = decodePlan(context.encryption.plans.decrypt(await readNamedFile(context, name)), name);
  const verdict = judgePlanningOptions(args, plan.settings);
  await context.report(verdict);
  if (hasErrors(verdict)) return EXIT.failed;
  const operations = plan.changes.filter(({ action }) => action !== "no-op");
  if (context.messages && !plan.errored) sendChanges(context.messages, operations);
  if (context.messages) sendUnread(context.messages, plan);
  else if (plan.unread?.length) context.stdout.line(`When this plan was made, ${unreadSentence(plan.unread)}`);
  progress.changes = plan.changes;
  return conclude(prepared, await project.applyPlan(plan, askingAboutDoubts(prepared)), "apply");
}

export async function applyIn(prepared: PreparedRun): Promise<number> {
  const [saved] = prepared.args.operands;
  if (saved !== undefined) return applySaved(prepared, saved);
  const result = await prepared.project.apply({ ...approvingRounds(prepared), ...planSettings(prepared.args) });
  return conclude(prepared, result, "apply");
}

export async function destroyIn(prepared: PreparedRun): Promise<number> {
  const result = await prepared.project.apply({
    ...approvingRounds(prepared),
    ...planSettings(prepared.args, "destroy"),
  });
  return conclude(prepared, result, "destroy");
}

export const apply: CommandHandler = (context, args) => withPreparedRun(context, args, applyIn);

export const destroy: CommandHandler = (context, args) => withPreparedRun(context, args, destroyIn);

export const refresh: CommandHandler = (context, args) =>
  withPreparedRun(context, args, async (prepared) => {
    const result = await prepared.project.apply({ ...prepared.options, ...planSettings(args, "refresh-only") });
    return conclude(prepared, result, "refresh");
  });
