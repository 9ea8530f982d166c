import { formatInstance, parseInstance } from "../../config/address-text.js";
import { revisionOf } from "../../history/provenance.js";
import type { RunStatus } from "../../records/run-facts.js";
import { type Doubt, objectKey } from "../../state/object.js";
import type { StateStore } from "../../store/store.js";
import { type Diagnostic, fail, hasErrors } from "../../syntax/diagnostic.js";
import type { Resolution } from "../api.js";
import { adoptJob, requireCreate } from "../recovery/adoption.js";
import { allowRetry, confirmAction, type RecoveringRun } from "../recovery/doubt-jobs.js";
import { settleDoubts } from "../recovery/doubts.js";
import { runProviderJobs } from "../recovery/provider-jobs.js";
import { approvedPlan, lastApproval } from "../recovery/rebuild.js";
import { secondLookJobs } from "../recovery/second-look.js";
import { approvedInputs } from "../run/approved-inputs.js";
import type { Command } from "../run/command.js";
import type { CommandContext } from "../walk/command-context.js";

function doubtAt({ state }: StateStore, text: string): Doubt {
  const address = state.doubts.has(text) ? text : formatInstance(parseInstance(text));
  const exact = state.doubts.get(address);
  const [doubt, other] = exact
    ? [exact]
    : [...state.doubts.values()].filter((it) => formatInstance(it.address) === address);
  if (doubt?.action === "invoke" && other)
    fail(`Several invocations of ${address} are in doubt`, `Name one in full, as in '${objectKey(doubt)}'.`);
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

/** The doubts that an answer is about. With no address, these are all that it can be about. */
function doubtsFor(store: StateStore, addresses: readonly string[], answer: Resolution): Doubt[] {
  const named = [...new Set(addresses.map((address) => doubtAt(store, address)))];
  const all = [...store.state.doubts.values()];
  if (typeof answer === "object" && "ask" in answer) {
    if (all.length === 0) fail("Nothing is in doubt", "There is nothing to answer.");
    return named.length ? named : all;
  }
  if (answer !== "adopt-found" && named.length === 0) fail("No address is given", "Name what is in doubt.");
  const object = answer === "ran" && named.find(({ action }) => action !== "invoke");
  if (object)
    fail(`${objectKey(object)} is no action`, '-ran answers only for an action. "cairn status" shows the answers.');
  if (answer === "retry" || answer === "ran") return named;
  named.forEach(requireCreate);
  if (answer !== "adopt-found" && named.length > 1)
    fail("One object cannot answer several doubts", "Give one address with an id, or use -adopt-found.");
  const creates = named.length ? named : all.filter(({ action }) => action === "create");
  return creates.length ? creates : fail("No create is in doubt", "There is nothing to adopt.");
}

function carryOut(
  context: CommandContext,
  run: RecoveringRun,
  doubts: readonly Doubt[],
  answer: Exclude<Resolution, "retry" | "ran">,
  readsAgain: boolean,
): Promise<readonly Diagnostic[]> {
  if (answer === "adopt-found") return adoptFound(context, run, doubts, readsAgain);
  if ("ask" in answer) {
    const only = new Set(doubts.map(objectKey));
    return settleDoubts(context, run, { answerDoubt: answer.ask, readsAgain, only });
  }
  const jobs = doubts.map((doubt) => adoptJob(run, doubt, answer));
  return runProviderJobs(context, run.actors, run.state, jobs, readsAgain);
}

/** Answers doubts. It uses the configuration that the creates were approved with, for as long as the journal has that. */
export async function resolve(command: Command, addresses: readonly string[], answer: Resolution): Promise<RunStatus> {
  const store = await command.open("write");
  const { state, journal } = store;
  const doubts = doubtsFor(store, addresses, answer);
  if (answer === "retry" || answer === "ran") {
    const run = await command.begin(store);
    for (const doubt of doubts) {
      if (answer === "ran") confirmAction(run.actors, doubt);
      else allowRetry(run, doubt, "person");
    }
    return "succeeded";
  }
  const open = state.undertaking?.status === "open" ? state.undertaking : undefined;
  if (open) command.provenance.inherit(revisionOf(journal, open.runs[0] ?? ""));
  const inputs = open
    ? await approvedInputs(command, await approvedPlan(store, lastApproval(journal, open)))
    : command.load();
  return command.withContext(inputs, async (context) => {
    const diagnostics = await carryOut(context, await command.begin(store, context), doubts, answer, !open);
    command.report(diagnostics);
    const isLeft = doubts.some((doubt) => state.doubts.has(objectKey(doubt)));
    if (isLeft && (answer === "adopt-found" || "ask" in answer)) return "in_doubt";
    return isLeft || hasErrors(diagnostics) ? "failed" : "succeeded";
  });
}
