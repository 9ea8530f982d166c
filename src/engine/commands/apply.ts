import { formatInstance, parseInstance } from "../../config/address-text.js";
import { MODULE_FILE } from "../../config/tree-builder.js";
import type { Plan, PlanSettings } from "../../plan/plan.js";
import type { RunStatus } from "../../records/run-facts.js";
import { stateDigest } from "../../state/difference.js";
import type { State } from "../../state/state.js";
import { fail } from "../../syntax/diagnostic.js";
import type { ApplyOptions, ExecutionOptions } from "../api.js";
import { validate } from "../checking/validation.js";
import { requireVariables, variablesOfPlan } from "../modules/variables.js";
import { planRound } from "../planning/round.js";
import { focusOf, focusWarnings } from "../planning/selection.js";
import { variableOriginsOf } from "../recovery/changed-variables.js";
import { settleDoubts } from "../recovery/doubts.js";
import { refuseIfOvertaken, requireSameProviders } from "../recovery/fitness.js";
import type { Command } from "../run/command.js";
import { configurationOf } from "../run/project-folder.js";
import { Rounds, unfinished } from "../run/rounds.js";
import type { CommandContext } from "../walk/command-context.js";

function settingsOf(options: Partial<PlanSettings>): PlanSettings {
  const { mode = "normal", targets = [], excludes = [], refresh = true, defer = true, cascade = true } = options;
  const replace = (options.replace ?? []).map(parseInstance);
  if (replace.some((address) => address.mode !== "managed"))
    fail("Invalid -replace", "Only a managed resource can be replaced.");
  if (replace.length && mode !== "normal") fail("Conflicting options", `-replace cannot be used in a ${mode} plan.`);
  if (!refresh && mode === "refresh-only")
    fail("Conflicting options", "-refresh-only cannot be used with -refresh=false.");
  const settings = { mode, targets, excludes, replace: replace.map(formatInstance), refresh, defer, cascade };
  focusOf(settings);
  return settings;
}

/** What comes before the first round. A destroy checks only what it keeps, and does that while planning. */
async function prepare(command: Command, context: CommandContext, settings: PlanSettings, state: State): Promise<void> {
  command.report(focusWarnings(settings, context, state));
  if (settings.mode === "destroy") return;
  if (!Object.keys(context.configuration.snapshot.files).some((name) => MODULE_FILE.test(name))) {
    fail(
      "No configuration files",
      'This folder has no .tf file. To destroy all that the state holds, run "cairn destroy".',
    );
  }
  command.require(await validate(context));
  await requireVariables(context, context.declarations);
}

export async function plan(command: Command, options: Partial<PlanSettings>): Promise<RunStatus> {
  const settings = settingsOf(options);
  const inputs = command.load();
  const store = await command.open("plan", inputs.configuration.root.module);
  return command.withContext(inputs, async (context) => {
    await prepare(command, context, settings, store.state);
    const { actors, state } = await command.begin(store, context);
    actors.startRound({ round: 1, mode: settings.mode });
    const round = await planRound(context, actors, state, settings, new Set());
    command.plan = { ...round.plan, variableOrigins: variableOriginsOf(context) };
    command.report([...round.diagnostics, ...round.checkWarnings]);
    return round.plan.errored ? "failed" : "succeeded";
  });
}

export async function apply(command: Command, options: ApplyOptions): Promise<RunStatus> {
  const settings = settingsOf(options);
  const inputs = command.load();
  const store = await command.open("write", inputs.configuration.root.module);
  return command.withContext(inputs, async (context) => {
    await prepare(command, context, settings, store.state);
    const run = await command.begin(store, context);
    command.report(await settleDoubts(context, run.actors, run.state, { ...options, readsAgain: true }));
    return new Rounds(command, context, run, options, [run.log.id]).converge(settings);
  });
}

function refuseIfStale({ basis }: Plan, state: State): void {
  const advice = "Make a new plan.";
  if (basis.lineage && state.lineage !== basis.lineage)
    fail("The saved plan is for another state", `Its lineage differs. ${advice}`);
  if (state.serial !== basis.serial || stateDigest(state) !== basis.digest) {
    const resume = state.undertaking?.status === "open" ? ' To finish an interrupted apply, run "cairn resume".' : "";
    fail("The saved plan is stale", `The state has changed since it was made. ${advice}${resume}`);
  }
}

export async function applyPlan(command: Command, saved: Plan, options: ExecutionOptions): Promise<RunStatus> {
  const { host } = command.folder;
  if (saved.errored)
    fail("The saved plan is incomplete", "Planning failed, so it cannot be applied. Mend the error and plan again.");
  if (saved.workspace !== host.workspace)
    fail("The saved plan is for another workspace", `Select workspace "${saved.workspace}" first.`);
  const configuration = configurationOf(saved.configuration);
  const variables = await variablesOfPlan(host, configuration.root.module, saved, options);
  const store = await command.open("write", configuration.root.module);
  refuseIfStale(saved, store.state);
  command.plan = saved;
  return command.withContext({ configuration, variables }, async (context) => {
    requireSameProviders(saved, context);
    const run = await command.begin(store, context);
    // Approving changes the state, which would leave the plan stale with nothing done.
    if (options.signal?.aborted) return "cancelled";
    const rounds = new Rounds(command, context, run, options, [run.log.id]);
    await rounds.approve(saved, 1, true);
    command.report(await settleDoubts(context, run.actors, run.state, options));
    refuseIfOvertaken(saved, run.state);
    return (await rounds.carryOut(saved)) ? rounds.finish(saved) : unfinished(run.state);
  });
}
