import type { Configuration } from "../../config/module.js";
import { doubtsFinishedBy, operationsOf } from "../../graph/operations.js";
import type { Plan } from "../../plan/plan.js";
import type { RunStatus } from "../../records/run-facts.js";
import { fail, warning } from "../../syntax/diagnostic.js";
import type { ResumeOptions } from "../api.js";
import type { ActiveRun } from "../applying/execution.js";
import { deleteHalfMade, planReplacements } from "../applying/half-made.js";
import { hasRun } from "../applying/invocation.js";
import { isFinished } from "../applying/operation.js";
import { compareFiles, hasChanged } from "../recovery/changed-files.js";
import { compareVariables } from "../recovery/changed-variables.js";
import { settleDoubts } from "../recovery/doubts.js";
import { refuseIfOvertaken, requireSameProviders } from "../recovery/fitness.js";
import { approvedPlan, lastApproval, rebuild, wasAdaptive } from "../recovery/rebuild.js";
import { approvedInputs, recordedValues } from "../run/approved-inputs.js";
import type { Command } from "../run/command.js";
import { droppedPolicies } from "../run/owed-policies.js";
import { hasPolicies, PolicyCheck } from "../run/policy-check.js";
import { configurationOf } from "../run/project-folder.js";
import { hasSameActions, restOfPlan } from "../run/rest-of-plan.js";
import { Rounds, unfinished } from "../run/rounds.js";
import { Actors } from "../walk/actors.js";

/** Whoever has changed the files since may no longer want what was approved: a revert is the usual answer to a failure. */
async function compareWithFolder(
  command: Command,
  plan: Plan,
  configuration: Configuration,
  options: ResumeOptions,
): Promise<void> {
  const { host } = command.folder;
  const files = compareFiles(host, plan);
  const variables = compareVariables(host, configuration.root.module, plan, options);
  const findings = [...files.pairs.filter(hasChanged), ...files.errors, ...variables.changed, ...variables.errors];
  if (!findings.length) return;
  const { describeChanges } = await import("../recovery/changes-text.js");
  const lines = await command.withContext(
    { configuration, variables: recordedValues(plan) },
    async ({ schemas, secrets }) => describeChanges(files, variables, schemas).map((line) => secrets.mask(line)),
  );
  const summary = "The configuration differs from the one that was approved";
  if (options.asRecorded)
    return command.report([warning(summary, ["These changes were set aside:", ...lines].join("\n"))]);
  const waysOut = [
    "Nothing has been changed. To plan from what the files say now:",
    `  cairn ${plan.settings.mode === "destroy" ? "destroy" : "apply"}`,
    "To finish what was approved, whatever they say:",
    "  cairn resume -as-recorded",
    "To give the run up:",
    "  cairn abandon",
  ];
  fail(summary, [...lines, "", ...waysOut].join("\n"));
}

/** Finishes the last apply or destroy from its recorded plan. */
export async function resume(command: Command, options: ResumeOptions): Promise<RunStatus> {
  const store = await command.open("write");
  const { undertaking } = store.state;
  // Even a run that changes nothing ends with an export.
  if (undertaking?.status !== "open" && store.isFileBehind) await command.begin(store);
  if (!undertaking || undertaking.status === "finished" || undertaking.status === "abandoned") return "succeeded";
  const [first = ""] = undertaking.runs;
  if (undertaking.status === "superseded") {
    fail(
      "The unfinished run can no longer be resumed",
      `The state has been changed since run ${first} stopped. Run "cairn apply" to plan from where things are now.`,
    );
  }
  const approval = lastApproval(store.journal, undertaking);
  if (wasAdaptive(store.journal, undertaking)) command.inheritedParallelism = "auto";
  const dropped = droppedPolicies(store, undertaking, options);
  const plan = await approvedPlan(store, approval);
  const configuration = configurationOf(plan.configuration);
  // A rollback was approved as something else than what the folder says.
  if (!plan.settings.rollback) await compareWithFolder(command, plan, configuration, options);
  return command.withContext(
    await approvedInputs(command, plan, configuration, options.asRecorded),
    async (context) => {
      requireSameProviders(plan, context);
      const actors = new Actors();
      const settled = rebuild(store.journal, undertaking, actors);
      const left = operationsOf(plan, store.state, context.ancestry).filter((it) => !isFinished(actors, it));
      const remaining = [...new Set(left.flatMap(({ change }) => change ?? []))];
      const { saved, round } = approval.data;
      const invocations = plan.invocations?.filter((it) => !hasRun(actors, store.state, it));
      options.presentResume?.(first, remaining, invocations ?? []);
      const begin = (): Promise<ActiveRun> => command.begin(store, context, { runs: undertaking.runs, actors });
      // A verdict needs a run to be recorded in. Without policies, a resume that is declined leaves no trace.
      const early = hasPolicies(options) ? await begin() : undefined;
      const rest = early && restOfPlan(context, early, plan, left);
      if (rest && !(await new PolicyCheck(command, context, early.log, options).allows(rest, round))) return "failed";
      if (!((await options.approveResume?.(first, remaining)) ?? true)) return "cancelled";

      const run = early ?? (await begin());
      const check = new PolicyCheck(command, context, run.log, options);
      for (const policy of dropped) await check.record({ policy, round, plan: plan.id, verdict: "set_aside" });
      const runs = [...undertaking.runs, run.log.id];
      actors.resumeWork(runs);
      command.plan = plan;
      command.report(await settleDoubts(context, run, { ...options, except: doubtsFinishedBy(left, run.state) }));
      refuseIfOvertaken(plan, run.state);
      const rounds = new Rounds(command, context, run, options, runs, settled);
      const { plan: replacement, refusals } = planReplacements(context, run.state, plan, left);
      // Settling the doubts may have turned a create into an update or a replacement, which no policy has seen.
      const revised = rest && restOfPlan(context, run, plan, left, replacement.changes);
      if (replacement.changes.length > 0) {
        const objection = await rounds.review(replacement, 1, revised && { plan: revised, round });
        if (objection) return objection;
        command.report(await deleteHalfMade(context, run, replacement));
      } else if (revised && !hasSameActions(rest, revised) && !(await check.allows(revised, round))) {
        return unfinished(run);
      }
      command.report(refusals);
      if (!(await rounds.carryOut(plan))) return unfinished(run);
      return plan.deferred.length && !saved ? rounds.converge(plan.settings, { plan, round }) : rounds.finish(plan);
    },
  );
}
