import { formatInstance, parseInstance } from "../../config/address-text.js";
import type { RunStatus } from "../../records/run-facts.js";
import { type Doubt, objectKey } from "../../state/object.js";
import type { StateStore } from "../../store/store.js";
import { type Diagnostic, fail, hasErrors } from "../../syntax/diagnostic.js";
import type { Resolution } from "../api.js";
import { adoptJob, requireCreate } from "../recovery/adoption.js";
import { allowRetry, type RecoveringRun } from "../recovery/doubt-jobs.js";
import { runProviderJobs } from "../recovery/provider-jobs.js";
import { approvedPlan, lastApproval } from "../recovery/rebuild.js";
import { secondLookJobs } from "../recovery/second-look.js";
import { approvedInputs } from "../run/approved-inputs.js";
import type { Command } from "../run/command.js";
import type { CommandContext } from "../walk/command-context.js";

function doubtAt({ state }: StateStore, text: string): Doubt {
  const address = state.doubts.has(text) ? text : formatInstance(parseInstance(text));
  const doubt =
    state.doubts.get(address) ?? [...state.doubts.values()].find((it) => formatInstance(it.address) === address);
  const others = state.doubts.size ? `In doubt are: ${[...state.doubts.keys()].join(", ")}.` : "Nothing is.";
  return doubt ?? fail(`${address} is not in doubt`, others);
}

/** Looks afresh, and adopts the candidate of each doubt that has just one. */
async function adoptFound(
  context: CommandContext,
  run: RecoveringRun,
  doubts: readonly Doubt[],
  readsAgain: boolean,
): Promise<Diagnostic[]> {
  const { actors, state } = run;
  const looks = secondLookJobs(context, run, doubts, { settlesAbsent: () => false, awaitsReadiness: false });
  const looked = looks.length ? await runProviderJobs(context, actors, state, looks, readsAgain) : [];
  const adoptions = doubts.flatMap((asked) => {
    const doubt = state.doubts.get(objectKey(asked));
    return doubt?.foundId === undefined ? [] : adoptJob(run, doubt, { adopt: doubt.foundId });
  });
  return [...looked, ...(adoptions.length ? await runProviderJobs(context, actors, state, adoptions, readsAgain) : [])];
}

/** Answers doubts. It uses the configuration that the creates were approved with, for as long as the journal has that. */
export async function resolve(command: Command, addresses: readonly string[], answer: Resolution): Promise<RunStatus> {
  const store = await command.open("write");
  const { state, journal } = store;
  const named = [...new Set(addresses.map((address) => doubtAt(store, address)))];
  if (answer !== "adopt-found" && named.length === 0) fail("No address is given", "Name what is in doubt.");
  if (answer === "retry") {
    const { actors } = await command.begin(store);
    for (const doubt of named) allowRetry(actors, doubt, "person");
    return "succeeded";
  }
  named.forEach(requireCreate);
  if (answer !== "adopt-found" && named.length > 1)
    fail("One object cannot answer several doubts", "Give one address with an id, or use -adopt-found.");
  const doubts = named.length ? named : [...state.doubts.values()].filter(({ action }) => action === "create");
  if (doubts.length === 0) fail("No create is in doubt", "There is nothing to adopt.");
  const open = state.undertaking?.status === "open" ? state.undertaking : undefined;
  const inputs = open
    ? await approvedInputs(command, await approvedPlan(store, lastApproval(journal, open)))
    : command.load();
  return command.withContext(inputs, async (context) => {
    const run = await command.begin(store, context);
    const diagnostics =
      answer === "adopt-found"
        ? await adoptFound(context, run, doubts, !open)
        : await runProviderJobs(
            context,
            run.actors,
            state,
            doubts.map((doubt) => adoptJob(run, doubt, answer)),
            !open,
          );
    command.report(diagnostics);
    if (hasErrors(diagnostics)) return "failed";
    if (!doubts.some((doubt) => state.doubts.has(objectKey(doubt)))) return "succeeded";
    return answer === "adopt-found" ? "in_doubt" : "failed";
  });
}
