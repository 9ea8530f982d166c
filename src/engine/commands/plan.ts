import { importsToGenerate } from "../../config/generated-resources.js";
import { stopsApply } from "../../plan/verdict.js";
import type { OnCachedSchema } from "../../providers/plugin/factory.js";
import type { RunStatus } from "../../records/run-facts.js";
import { fail } from "../../syntax/diagnostic.js";
import type { PlanOptions, RunResult } from "../api.js";
import { planRound } from "../planning/round.js";
import { variableOriginsOf } from "../recovery/changed-variables.js";
import type { Command } from "../run/command.js";
import { PolicyCheck } from "../run/policy-check.js";
import { prepare, settingsOf } from "../run/preparation.js";

/**
 * Makes a plan that may take schemas from the cache. A failure stands only once the plugins have confirmed those
 * schemas. Otherwise the plan is made again, with none.
 */
export async function plan(
  newCommand: (onCachedSchema?: OnCachedSchema) => Command,
  options: PlanOptions,
): Promise<RunResult> {
  const attempt = (command: Command): Promise<RunResult> => command.perform(() => planOnce(command, options));
  const checks: (() => Promise<boolean>)[] = [];
  const result = await attempt(newCommand((isConfirmed) => void checks.push(isConfirmed)));
  if (result.status !== "failed") return result;
  const confirmed = await Promise.all(checks.map((isConfirmed) => isConfirmed()));
  return confirmed.includes(false) ? attempt(newCommand()) : result;
}

async function planOnce(command: Command, options: PlanOptions): Promise<RunStatus> {
  const settings = settingsOf(options);
  if (options.generateConfig && settings.mode !== "normal")
    fail("Conflicting options", `-generate-config-out cannot be used in a ${settings.mode} plan.`);
  const inputs = command.load();
  const { module } = inputs.configuration.root;
  const store = await command.open("plan", module);
  const toGenerate = options.generateConfig ? importsToGenerate(module) : [];
  return command.withContext({ ...inputs, toGenerate }, async (context) => {
    await prepare(command, context, settings, store.state);
    const run = await command.begin(store, context);
    run.actors.startRound({ round: 1, mode: settings.mode });
    const round = await planRound(context, run, settings, new Set(), {
      foreseesRecovery: options.recovery,
      standsAlone: true,
    });
    command.recovery = round.outlooks;
    if (options.generateConfig) command.generated = round.generated;
    const provenance = await command.provenance.ofPlan(round.plan.time);
    command.plan = { ...round.plan, variableOrigins: variableOriginsOf(context), provenance };
    command.report([...round.diagnostics, ...round.checkWarnings]);
    if (round.plan.errored) return "failed";
    const verdicts = await new PolicyCheck(command, context, run.log, options).verdictsOn(command.plan, 1);
    if (verdicts.length > 0) command.plan = { ...command.plan, verdicts };
    return verdicts.some(stopsApply) ? "failed" : "succeeded";
  });
}
