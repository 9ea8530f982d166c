import { hasChanges, isApplyable, leavesWork } from "../../plan/summary.js";
import { shellWord } from "../../system/shell-word.js";
import { type CommandHandler, EXIT } from "../command.js";
import { writePrivateFile } from "../files.js";
import { planSettings } from "../options.js";
import { plainLine, sectionRule } from "../render/style.js";
import { exitStatus, wasRefused } from "../run/outcome.js";
import { showPlan } from "../run/plan-view.js";
import { type PreparedRun, withPreparedRun } from "../run/prepare.js";
import { showVerdict } from "../run/verdict-view.js";

export async function planIn({ context, args, project, options, progress }: PreparedRun): Promise<number> {
  // The verdicts are shown after the plan.
  const recovery = args.enabled("recovery");
  const result = await project.plan({ ...options, ...planSettings(args), recovery, onVerdict: undefined });
  progress.stop();
  const { plan, schemas = new Map() } = result;
  if (plan && !wasRefused(result) && (!plan.errored || context.messages || hasChanges(plan)))
    await showPlan(context, plan, schemas);
  if (result.recovery) (await import("../run/outlook-view.js")).showOutlooks(context, result.recovery);
  for (const verdict of result.verdicts) showVerdict(context, verdict);
  await context.report(result.diagnostics);

  // A plan that failed is saved too: it can be shown, and it replaces an older one that could still be applied.
  const out = args.text("out");
  if (out && plan) {
    const { encodePlan } = await import("../../plan/file.js");
    writePrivateFile(context, out, context.encryption.plans.encrypt(encodePlan(plan)));
  }
  if (!plan || exitStatus(result) !== 0) return exitStatus(result);
  if (out && !context.messages && !context.inAutomation) {
    const apply = `${context.program.command} apply ${plainLine(shellWord(out))}`;
    context.say(`\n${sectionRule(context.style)}\nSaved the plan. To carry out exactly this:\n  ${apply}`);
  }
  return args.enabled("detailed-exitcode") && (isApplyable(plan) || leavesWork(plan)) ? EXIT.changesPresent : EXIT.done;
}

export const plan: CommandHandler = (context, args) => withPreparedRun(context, args, planIn);
