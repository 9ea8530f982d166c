import { formatInstance, parseInstance } from "../../config/address-text.js";
import type { Configuration } from "../../config/module.js";
import type { GivenValue } from "../../config/variable-sources.js";
import { doubtsFinishedBy, operationsOf } from "../../graph/operations.js";
import type { Plan } from "../../plan/plan.js";
import type { RunStatus } from "../../records/run-facts.js";
import { type Doubt, objectKey } from "../../state/object.js";
import type { StateStore } from "../../store/store.js";
import { fail, hasErrors, warning } from "../../syntax/diagnostic.js";
import type { ResumeOptions } from "../api.js";
import { isFinished } from "../applying/operation.js";
import { variablesOfPlan } from "../modules/variables.js";
import { compareFiles, hasChanged } from "../recovery/changed-files.js";
import { compareVariables } from "../recovery/changed-variables.js";
import type { DoubtAnswer } from "../recovery/doubts.js";
import { adopting, allowRetry, settleDoubts } from "../recovery/doubts.js";
import { refuseIfOvertaken, requireSameProviders } from "../recovery/fitness.js";
import { approvedPlan, lastApproval, rebuild } from "../recovery/history.js";
import { runProviderJobs } from "../recovery/provider-jobs.js";
import type { Command } from "../run/command.js";
import { configurationOf } from "../run/project-folder.js";
import { Rounds, unfinished } from "../run/rounds.js";
import { Actors } from "../walk/actors.js";

const recordedValues = ({ variables }: Plan): Map<string, GivenValue> =>
  new Map([...variables].map(([name, value]) => [name, { value, explicit: false }]));

/** With `asRecorded`, a value that is given now and differs from the plan's gives way to it. */
async function inputsOf(
  command: Command,
  plan: Plan,
  configuration = configurationOf(plan.configuration),
  asRecorded = false,
): Promise<ReturnType<Command["load"]>> {
  const binding = asRecorded ? { ...plan, variables: new Map() } : plan;
  const variables = await variablesOfPlan(command.folder.host, configuration.root.module, binding, command.options);
  return { configuration, variables: new Map([...variables, ...recordedValues(plan)]) };
}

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
  ];
  fail(summary, [...lines, "", ...waysOut].join("\n"));
}

/** Finishes the last apply or destroy from its recorded plan. */
export async function resume(command: Command, options: ResumeOptions): Promise<RunStatus> {
  const store = await command.open("write");
  const { undertaking } = store.state;
  // Even a run that changes nothing ends with an export.
  if (undertaking?.status !== "open" && store.isFileBehind) await command.begin(store);
  if (!undertaking || undertaking.status === "finished") return "succeeded";
  const [first = ""] = undertaking.runs;
  if (undertaking.status === "superseded") {
    fail(
      "The unfinished run can no longer be resumed",
      `The state has been changed since run ${first} stopped. Run "cairn apply" to plan from where things are now.`,
    );
  }
  const approval = lastApproval(store.journal, undertaking);
  const plan = await approvedPlan(store, approval);
  const configuration = configurationOf(plan.configuration);
  await compareWithFolder(command, plan, configuration, options);
  return command.withContext(await inputsOf(command, plan, configuration, options.asRecorded), async (context) => {
    requireSameProviders(plan, context);
    const actors = new Actors();
    const settled = rebuild(store.journal, undertaking, actors);
    const left = operationsOf(plan, store.state, context.ancestry).filter((it) => !isFinished(actors, it));
    const remaining = [...new Set(left.flatMap(({ change }) => change ?? []))];
    if (!((await options.approveResume?.(first, remaining)) ?? true)) return "cancelled";

    const run = await command.begin(store, context, { runs: undertaking.runs, actors });
    const runs = [...undertaking.runs, run.log.id];
    actors.resumeWork(runs);
    command.plan = plan;
    command.report(
      await settleDoubts(context, actors, run.state, { ...options, except: doubtsFinishedBy(left, run.state) }),
    );
    refuseIfOvertaken(plan, run.state);
    const rounds = new Rounds(command, context, run, options, runs, settled);
    if (!(await rounds.carryOut(plan))) return unfinished(run.state);
    const { saved, round } = approval.data;
    return plan.deferred.length && !saved ? rounds.converge(plan.settings, { plan, round }) : rounds.finish(plan);
  });
}

function doubtAt({ state }: StateStore, text: string): Doubt {
  const address = state.doubts.has(text) ? text : formatInstance(parseInstance(text));
  const doubt =
    state.doubts.get(address) ?? [...state.doubts.values()].find((it) => formatInstance(it.address) === address);
  const others = state.doubts.size ? `In doubt are: ${[...state.doubts.keys()].join(", ")}.` : "Nothing is.";
  return doubt ?? fail(`${address} is not in doubt`, others);
}

/** Answers a doubt. It uses the configuration that the create was approved with, for as long as the journal has that. */
export async function resolve(
  command: Command,
  address: string,
  answer: Exclude<DoubtAnswer, "wait">,
): Promise<RunStatus> {
  const store = await command.open("write");
  const { state, journal } = store;
  const doubt = doubtAt(store, address);
  if (answer === "retry") {
    allowRetry((await command.begin(store)).actors, doubt);
    return "succeeded";
  }
  const job = adopting(state, doubt, answer.adopt);
  const open = state.undertaking?.status === "open" ? state.undertaking : undefined;
  const inputs = open
    ? await inputsOf(command, await approvedPlan(store, lastApproval(journal, open)))
    : command.load();
  return command.withContext(inputs, async (context) => {
    const { actors } = await command.begin(store, context);
    const diagnostics = await runProviderJobs(context, actors, state, [job], !open);
    command.report(diagnostics);
    return hasErrors(diagnostics) || state.doubts.has(objectKey(doubt)) ? "failed" : "succeeded";
  });
}
