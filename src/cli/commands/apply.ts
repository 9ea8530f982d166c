import { hasErrors } from "../../syntax/diagnostic.js";
import type { Run } from "../command.js";
import { EXIT } from "../exit-statuses.js";
import { readNamedFile } from "../files.js";
import { planSettings } from "../options.js";
import { approvingRounds, askingAboutDoubts, conclude } from "../run/execution.js";
import { sendChanges } from "../run/plan-view.js";
import { judgePlanningOptions } from "../run/saved-plan-options.js";
import { type Session, withSession } from "../run/session.js";

async function applySaved(session: Session, name: string): Promise<number> {
  const { context, args, project, progress } = session;
  const { decodePlan } = await import("../../plan/file.js");
  const plan = decodePlan(await readNamedFile(context, name), name);
  const verdict = judgePlanningOptions(args, plan.settings);
  await context.report(verdict);
  if (hasErrors(verdict)) return EXIT.failed;
  const operations = plan.changes.filter(({ action }) => action !== "no-op");
  if (context.messages && !plan.errored) sendChanges(context.messages, operations);
  progress.changes = plan.changes;
  return conclude(session, await project.applyPlan(plan, askingAboutDoubts(session)), "apply");
}

export async function applyIn(session: Session): Promise<number> {
  const [saved] = session.args.operands;
  if (saved !== undefined) return applySaved(session, saved);
  const result = await session.project.apply({ ...approvingRounds(session), ...planSettings(session.args) });
  return conclude(session, result, "apply");
}

export async function destroyIn(session: Session): Promise<number> {
  const result = await session.project.apply({ ...approvingRounds(session), ...planSettings(session.args, "destroy") });
  return conclude(session, result, "destroy");
}

export const apply: Run = (context, args) => withSession(context, args, applyIn);

export const destroy: Run = (context, args) => withSession(context, args, destroyIn);

export const refresh: Run = (context, args) =>
  withSession(context, args, async (session) => {
    const result = await session.project.apply({ ...session.options, ...planSettings(args, "refresh-only") });
    return conclude(session, result, "refresh");
  });
