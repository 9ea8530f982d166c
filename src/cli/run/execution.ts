import type { ExecutionOptions, RunResult } from "../../engine/api.js";
import type { Counts } from "../../engine/applying/execution.js";
import { deferredWorkOf } from "../../engine/run/rounds.js";
import type { Plan } from "../../plan/plan.js";
import { hasChanges } from "../../plan/summary.js";
import { stopsApply } from "../../plan/verdict.js";
import type { StoredOutput } from "../../state/state.js";
import { type Diagnostic, fail, warning } from "../../syntax/diagnostic.js";
import { EXIT } from "../command.js";
import type { Context } from "../context.js";
import { plainLine } from "../render/style.js";
import { AFTER_DEFERRAL, deferredLines } from "./deferred.js";
import { askAboutDoubt, canAskAboutDoubts } from "./doubt-question.js";
import { doubtWarning } from "./doubts.js";
import { exitStatus, nextStep, showHead, wasRefused } from "./outcome.js";
import { sendDeferred, sendSummary, showPlan } from "./plan-view.js";
import type { PreparedRun } from "./prepare.js";
import { policyAdvice } from "./verdict-view.js";

export type ApplyKind = "apply" | "destroy" | "refresh";

/** CDK for Terraform knows the first two by their words. */
const QUESTIONS = {
  normal: "Do you want to perform these actions",
  destroy: "Do you really want to destroy all resources",
  "refresh-only": "Do you want to record these findings in the state",
};

/** Asks, unless `-auto-approve` has answered. */
export async function approved({ context, args, project, options }: PreparedRun, question: string): Promise<boolean> {
  if (args.enabled("auto-approve")) return true;
  const where = project.workspace === "default" ? "" : ` in workspace "${plainLine(project.workspace)}"`;
  return context.confirm(`${question}${where}?`, options.signal);
}

/** The run's options, with an `answerDoubt` that asks the user if there is a terminal. */
export function askingAboutDoubts({ context, options, progress }: PreparedRun): ExecutionOptions {
  if (!canAskAboutDoubts(context)) return options;
  return {
    ...options,
    answerDoubt(doubt) {
      progress.standAside();
      return askAboutDoubt(context, doubt, options.signal);
    },
  };
}

/** The options of `askingAboutDoubts`, with what shows each round's plan and asks. */
export function approvingRounds(
  prepared: PreparedRun,
): ExecutionOptions & Required<Pick<ExecutionOptions, "presentPlan" | "approve">> {
  const { context, args, progress } = prepared;
  if (context.messages && !args.enabled("auto-approve")) {
    fail("Approval is needed", "With -json cairn cannot ask. Add -auto-approve, or apply a saved plan.");
  }
  return {
    ...askingAboutDoubts(prepared),
    async presentPlan(plan, round, schemas) {
      progress.standAside();
      progress.changes = plan.changes;
      if (round > 1)
        context.say(`\n${context.style.bold(`Round ${round}: what was deferred has been planned again.`)}`);
      await showPlan(context, plan, schemas);
    },
    async approve(plan, _round, _schemas, warnings) {
      await context.report(warnings);
      if (!hasChanges(plan)) return true;
      if (!context.messages && args.enabled("auto-approve")) context.stdout.line();
      return approved(prepared, QUESTIONS[plan.settings.invoke ? "normal" : plan.settings.mode]);
    },
  };
}

function tally({ imported, added, changed, destroyed }: Counts): string {
  return `${imported > 0 ? `${imported} imported, ` : ""}${added} added, ${changed} changed, ${destroyed} destroyed`;
}

const actionsTally = ({ invoked }: Counts): string => (invoked ? ` Actions: ${invoked} invoked.` : "");

function showCompletion(context: Context, { counts, status }: RunResult, operation: ApplyKind): void {
  const { style } = context;
  const [verdict, paint] = status === "deferred" ? ["incomplete.", style.yellow] : ["complete!", style.green];
  const resources =
    operation === "destroy"
      ? `Destroy ${verdict} Resources: ${counts.destroyed} destroyed.`
      : `Apply ${verdict} Resources: ${tally(counts)}.`;
  const line = resources + actionsTally(counts);
  const changes = { add: counts.added, change: counts.changed, import: counts.imported, remove: counts.destroyed };
  if (context.messages) sendSummary(context.messages, line, changes, operation, counts.invoked);
  else context.stdout.line(`\n${style.bold(paint(line))}`);
}

function deferralWarning(plan: Plan): Diagnostic {
  const lines = deferredLines(deferredWorkOf(plan), '"cairn status -json"');
  const detail = ["A saved plan covers one round. These are left:", ...lines, AFTER_DEFERRAL];
  return warning("Some changes are still deferred", detail.join("\n"));
}

async function showOutputs(context: Context, outputs: ReadonlyMap<string, StoredOutput>): Promise<void> {
  if (!context.messages && outputs.size === 0) return;
  const { outputsToJson, renderOutputs } = await import("../render/state.js");
  if (context.messages) {
    context.messages.sendExact("outputs", `Outputs: ${outputs.size}`, { outputs: outputsToJson(outputs, false) });
  } else {
    context.stdout.write(`\n${context.style.bold("Outputs:")}\n\n${renderOutputs(outputs, context.style)}`);
  }
}

function showWhatIsLeft(context: Context, { state, run, head, counts, verdicts }: RunResult): void {
  if (!state || !run) return;
  if (!head) {
    context.say(`\nDone, but perhaps not all recorded: ${tally(counts)}.\n"cairn status" shows what is recorded.`);
    return;
  }
  const resumable = state.undertaking?.status === "open" && state.undertaking.runs.includes(run);
  if (resumable || state.doubts.size > 0)
    context.say(`\nNot finished. Done and recorded: ${tally(counts)}.${actionsTally(counts)}`);
  const next = nextStep([...state.doubts.values()], resumable);
  if (next) context.say(next);
  const policies = verdicts.flatMap(({ policy, verdict }) => (verdict === "set_aside" ? [] : policy));
  const advice = resumable ? policyAdvice([...new Set(policies)], verdicts.some(stopsApply)) : [];
  for (const line of advice) context.say(plainLine(line));
}

/** Says how a run that changes things has ended, and gives the exit status. */
export async function conclude(
  { context, progress }: PreparedRun,
  result: RunResult,
  operation: ApplyKind,
): Promise<number> {
  progress.stop();
  const status = exitStatus(result);
  const isApplied = status === EXIT.done || status === EXIT.deferred;
  const partial = status === EXIT.deferred ? result.plan : undefined;
  const showsFailedPlan = result.status === "failed" && operation !== "refresh" && !wasRefused(result);
  if (result.plan?.errored && hasChanges(result.plan) && showsFailedPlan)
    await showPlan(context, result.plan, result.schemas ?? new Map());
  if (partial && context.messages) sendDeferred(context.messages, partial);
  await context.report([
    ...result.diagnostics,
    ...result.doubts.map(doubtWarning),
    ...(partial ? [deferralWarning(partial)] : []),
  ]);
  if (result.status === "cancelled") context.say(`${operation === "destroy" ? "Destroy" : "Apply"} cancelled.`);
  else if (!isApplied) showWhatIsLeft(context, result);
  else if (operation !== "refresh") showCompletion(context, result, operation);
  showHead(context, result);
  if (isApplied && operation !== "destroy" && result.state) await showOutputs(context, result.state.outputs);
  return status;
}
