import { formatInstance, parseInstance } from "../../config/address-text.js";
import type { RunStatus } from "../../records/run-facts.js";
import { type Doubt, objectKey } from "../../state/object.js";
import type { StateStore } from "../../store/store.js";
import { fail, hasErrors } from "../../syntax/diagnostic.js";
import type { DoubtAnswer } from "../recovery/doubts.js";
import { adoptJob, allowRetry } from "../recovery/doubts.js";
import { runProviderJobs } from "../recovery/provider-jobs.js";
import { approvedPlan, lastApproval } from "../recovery/rebuild.js";
import { approvedInputs } from "../run/approved-inputs.js";
import type { Command } from "../run/command.js";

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
  const job = adoptJob(state, doubt, answer.adopt);
  const open = state.undertaking?.status === "open" ? state.undertaking : undefined;
  const inputs = open
    ? await approvedInputs(command, await approvedPlan(store, lastApproval(journal, open)))
    : command.load();
  return command.withContext(inputs, async (context) => {
    const { actors } = await command.begin(store, context);
    const diagnostics = await runProviderJobs(context, actors, state, [job], !open);
    command.report(diagnostics);
    return hasErrors(diagnostics) || state.doubts.has(objectKey(doubt)) ? "failed" : "succeeded";
  });
}
