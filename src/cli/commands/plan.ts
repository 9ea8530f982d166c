import { resolve } from "node:path";
import { hasChanges, isApplyable, leavesWork } from "../../plan/summary.js";
import { fail } from "../../syntax/diagnostic.js";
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
  const out = args.text("out");
  const generating = args.text("generate-config-out") ? await import("../generated-file.js") : undefined;
  const target = generating?.generationTarget(context, args);
  if (target && out && resolve(context.directory, target) === resolve(context.directory, out))
    fail("Conflicting options", "-out and -generate-config-out name the same file.");
  const generateConfig = target !== undefined;
  const planned = await project.plan({
    ...options,
    ...planSettings(args),
    recovery,
    generateConfig,
    onVerdict: undefined,
  });
  progress.stop();
  // Blocks that the provider has refused are written too, so that they can be mended by hand.
  const written = target
    ? generating?.writeGenerated(context, target, planned.generated ?? [], planned.diagnostics)
    : undefined;
  const result = { ...planned, diagnostics: written?.diagnostics ?? planned.diagnostics };
  const { plan, schemas = new Map() } = result;
  if (plan && !wasRefused(result) && (!plan.errored || context.messages || hasChanges(plan)))
    await showPlan(context, plan, schemas);
  if (result.recovery) (await import("../run/outlook-view.js")).showOutlooks(context, result.recovery);
  for (const verdict of result.verdicts) showVerdict(context, verdict);
  await context.report(result.diagnostics);
  if (written?.isWritten && !context.messages)
    context.say(`\n${plainLine(`Generated configuration is in ${target}. Review it, then plan again.`)}`);

  // A plan that failed is saved too: it can be shown, and it replaces an older one that could still be applied.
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
