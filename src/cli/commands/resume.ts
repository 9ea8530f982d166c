import type { ResumeOptions, RunResult } from "../../engine/api.js";
import type { Invocation } from "../../plan/invocation.js";
import type { Schemas } from "../../plan/object-value.js";
import type { Plan, ResourceChange } from "../../plan/plan.js";
import { hasEffect } from "../../plan/summary.js";
import { objectKey } from "../../state/object.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import type { CommandHandler } from "../command.js";
import { sendInvocations } from "../progress/action-steps.js";
import { counted, plainLine } from "../render/style.js";
import { AFTER_DEFERRAL, deferredLines } from "../run/deferred.js";
import { approved, approvingRounds, conclude } from "../run/execution.js";
import { concludeEdit } from "../run/outcome.js";
import { actionName, sendChanges, showChanges } from "../run/plan-view.js";
import { type PreparedRun, withPreparedRun } from "../run/prepare.js";

function presentResume(
  { context, progress }: PreparedRun,
  run: string,
  remaining: readonly ResourceChange[],
  invocations: readonly Invocation[],
): void {
  const changes = remaining.filter(hasEffect);
  progress.standAside();
  progress.changes = changes;
  const actions = invocations.length > 0 ? ` and ${counted(invocations.length, "action")}` : "";
  context.say(
    context.style.bold(`Resuming run ${run}, with ${counted(changes.length, "approved change")}${actions} left.`),
  );
  if (context.messages) sendChanges(context.messages, changes);
  else for (const change of changes) context.say(`  ${actionName(change).padEnd(7)}  ${plainLine(objectKey(change))}`);
  if (context.messages) sendInvocations(context.messages, invocations);
  else for (const invocation of invocations) context.say(`  invoke   ${plainLine(objectKey(invocation))}`);
}

/** The approved plan's own creates make the successors, so the work that is counted stays as it was. */
async function presentReplacements({ context, progress }: PreparedRun, plan: Plan, schemas: Schemas): Promise<void> {
  progress.standAside();
  const objects = counted(plan.changes.length, "half-made object");
  context.say(`\n${context.style.bold(`No update can finish ${objects}, so the approved plan needs this too:`)}`);
  await showChanges(context, plan, schemas);
}

async function approveReplacements(
  prepared: PreparedRun,
  plan: Plan,
  warnings: readonly Diagnostic[],
): Promise<boolean> {
  await prepared.context.report(warnings);
  return approved(prepared, `Do you want to replace ${plan.changes.length > 1 ? "them" : "it"}`);
}

async function idleLines({ project }: PreparedRun, { run }: RunResult): Promise<string[]> {
  const { deferred, run: last, abandonedBy } = await project.status();
  const left = [
    "The last apply left these for a later round:",
    ...deferredLines(deferred, '"cairn status -json"'),
    AFTER_DEFERRAL,
  ];
  return [
    abandonedBy ? `Nothing to resume: run ${last?.id} was abandoned.` : "Nothing to resume.",
    ...(run ? ["The state file was behind the journal, and has been exported."] : []),
    ...(deferred.length > 0 ? left.map(plainLine) : []),
  ];
}

export const resume: CommandHandler = (context, args) =>
  withPreparedRun(context, args, async (prepared) => {
    const rounds = approvingRounds(prepared);
    const options: ResumeOptions = {
      ...rounds,
      // A resume's first round was approved long ago, so all that is asked in it is the replacement of half-made objects.
      presentPlan: (plan, round, schemas) =>
        round === 1 ? presentReplacements(prepared, plan, schemas) : rounds.presentPlan(plan, round, schemas),
      approve: (plan, round, schemas, warnings) =>
        round === 1 ? approveReplacements(prepared, plan, warnings) : rounds.approve(plan, round, schemas, warnings),
      ...(args.has("in-doubt") && { answerDoubt: async () => "retry" }),
      asRecorded: args.enabled("as-recorded"),
      changePolicy: args.enabled("change-policy"),
      presentResume: (...left) => presentResume(prepared, ...left),
      approveResume: () => approved(prepared, "Do you want to finish this run"),
    };
    const result = await prepared.project.resume(options);
    if (result.status === "succeeded" && !result.plan)
      return concludeEdit(context, result, await idleLines(prepared, result));
    return conclude(prepared, result, result.plan?.settings.mode === "destroy" ? "destroy" : "apply");
  });
