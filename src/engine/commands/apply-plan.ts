import { formatInstance } from "../../config/address-text.js";
import type { Plan } from "../../plan/plan.js";
import { stopsApply, verdictText } from "../../plan/verdict.js";
import { lastEvent } from "../../records/events.js";
import type { RunStatus } from "../../records/run-facts.js";
import { stateDigest } from "../../state/difference.js";
import { objectKey } from "../../state/object.js";
import type { State } from "../../state/state.js";
import type { StateStore } from "../../store/store.js";
import { fail } from "../../syntax/diagnostic.js";
import type { ExecutionOptions } from "../api.js";
import { hasRun } from "../applying/invocation.js";
import { variablesOfPlan } from "../modules/variables.js";
import { settleDoubts } from "../recovery/doubts.js";
import { refuseIfOvertaken, requireSameProviders } from "../recovery/fitness.js";
import { rebuild } from "../recovery/rebuild.js";
import type { Command } from "../run/command.js";
import { PolicyCheck } from "../run/policy-check.js";
import { configurationOf } from "../run/project-folder.js";
import { Rounds, unfinished } from "../run/rounds.js";
import { Actors } from "../walk/actors.js";

function refuseIfStale({ basis }: Plan, state: State): void {
  const advice = "Make a new plan.";
  if (basis.lineage && state.lineage !== basis.lineage)
    fail("The saved plan is for another state", `Its lineage differs. ${advice}`);
  const owesTheSame = String([...state.owed.keys()].sort()) === String(basis.owed ?? []);
  if (state.serial !== basis.serial || stateDigest(state) !== basis.digest || !owesTheSame) {
    const resume = state.undertaking?.status === "open" ? ' To finish an interrupted apply, run "cairn resume".' : "";
    fail("Saved plan is stale", `The state has changed since it was made. ${advice}${resume}`);
  }
}

/** An action changes no state, so a plan that has stopped after one is not stale. A job's retry would repeat it. */
function refuseIfBegun({ id, invocations }: Plan, { state, journal }: StateStore): void {
  const { undertaking } = state;
  if (!invocations || undertaking?.status !== "open") return;
  if (lastEvent(journal, { run: undertaking.runs[0], name: "plan.approved" })?.data.plan !== id) return;
  const actors = new Actors();
  rebuild(journal, undertaking, actors);
  const done = invocations.find((invocation) => hasRun(actors, state, invocation));
  if (!done) return;
  const detail = `${objectKey(done)} has run, and would run again. Run "cairn resume" to do only what is left, or make a new plan.`;
  fail("The saved plan is partly applied", detail);
}

/** Nobody has reviewed a generated block, in which every secret is null. So it may import an object, and no more. */
function refuseGeneratedChanges({ changes }: Plan): void {
  const changed = changes.filter(({ generatedConfig, action }) => generatedConfig && action !== "no-op");
  if (changed.length === 0) return;
  const addresses = changed.map(({ address }) => formatInstance(address)).join(", ");
  const detail = `It would change ${addresses} to match generated configuration. Review that file, and plan again.`;
  fail("The saved plan changes objects that it has no configuration for", detail);
}

/** Applies the one round of a saved plan. */
export async function applyPlan(command: Command, saved: Plan, options: ExecutionOptions): Promise<RunStatus> {
  const { host } = command.folder;
  if (saved.errored)
    fail("The saved plan is incomplete", "Planning failed, so it cannot be applied. Mend the error and plan again.");
  refuseGeneratedChanges(saved);
  const refusal = saved.verdicts?.find(stopsApply);
  if (refusal)
    fail("The saved plan did not pass its policy", `${verdictText(refusal)}. Mend the cause and plan again.`);
  if (saved.workspace !== host.workspace)
    fail("The saved plan is for another workspace", `Select workspace "${saved.workspace}" first.`);
  const configuration = configurationOf(saved.configuration);
  const variables = await variablesOfPlan(host, configuration.root.module, saved, options);
  const store = await command.open("write", configuration.root.module);
  refuseIfStale(saved, store.state);
  refuseIfBegun(saved, store);
  command.plan = saved;
  command.provenance.inherit(saved.provenance ?? {});
  return command.withContext({ configuration, variables }, async (context) => {
    requireSameProviders(saved, context);
    const run = await command.begin(store, context);
    if (!(await new PolicyCheck(command, context, run.log, options).allows(saved, 1))) return "failed";
    // Approving changes the state, which would leave the plan stale with nothing done.
    if (options.signal?.aborted) return "cancelled";
    const rounds = new Rounds(command, context, run, options, [run.log.id]);
    await rounds.approve(saved, 1, true);
    command.report(await settleDoubts(context, run, { ...options, planning: saved.settings }));
    refuseIfOvertaken(saved, run.state);
    return (await rounds.carryOut(saved)) ? rounds.finish(saved) : unfinished(run);
  });
}
