import { formatProvider } from "../../config/address-text.js";
import type { PlanSettings } from "../../plan/plan.js";
import { type Doubt, objectKey } from "../../state/object.js";
import { isHarmless } from "../../state/prospect.js";
import { type Diagnostic, diagnosticsOf } from "../../syntax/diagnostic.js";
import { declarationOf, deposedSources, providerOf } from "../resources/stored-objects.js";
import type { CommandContext } from "../walk/command-context.js";
import { type Adoption, adoptJob } from "./adoption.js";
import { allowRetry, confirmAction, type RecoveringRun, readJob } from "./doubt-jobs.js";
import { type ProviderJob, runProviderJobs } from "./provider-jobs.js";
import { secondLookJobs } from "./second-look.js";

/** "ran" is for an action alone. */
export type DoubtAnswer = Adoption | "retry" | "ran" | "wait";

export interface Settlement {
  readonly answerDoubt?: (doubt: Doubt) => Promise<DoubtAnswer>;
  /** Whether the data sources behind a provider are read again. */
  readonly readsAgain?: boolean;
  /** The doubts that are left to the operations which repeat their writes. */
  readonly except?: ReadonlySet<string>;
  /** The doubts to settle, where that is not all of them. */
  readonly only?: ReadonlySet<string>;
  /** The settings of the plan that follows. */
  readonly planning?: PlanSettings;
}

/** Whether a doubt that is open as `run` ends is a question for a person, and not just work for the next run. */
export function needsAnswer(doubt: Doubt, run: string): boolean {
  if (doubt.action !== "create") return true;
  const verdict = doubt.secondLook?.verdict;
  return !(
    verdict === "absent" ||
    verdict === "not_ready" ||
    (doubt.run === run && (doubt.repeatable || isHarmless(doubt)))
  );
}

/** What goes wrong only warns: the doubt then waits. */
async function attempt(
  context: CommandContext,
  { actors, state }: RecoveringRun,
  jobs: readonly ProviderJob[],
  readsAgain: boolean,
): Promise<Diagnostic[]> {
  const found = jobs.length ? await runProviderJobs(context, actors, state, jobs, readsAgain).catch(diagnosticsOf) : [];
  return found.map((diagnostic) => ({ ...diagnostic, severity: "warning" }));
}

/** Settles every doubt that cairn can settle alone, and asks about the others. */
export async function settleDoubts(
  context: CommandContext,
  run: RecoveringRun,
  settlement: Settlement,
): Promise<Diagnostic[]> {
  const { actors, state } = run;
  const { readsAgain = false, except, only, answerDoubt: ask, planning } = settlement;
  const chosen = (): Doubt[] => [...state.doubts.values()].filter((doubt) => only?.has(objectKey(doubt)) ?? true);
  const mayBeRepeated = (doubt: Doubt): boolean =>
    doubt.repeatable === true &&
    (except?.has(objectKey(doubt)) ??
      (planning?.mode === "normal" && declarationOf(context, doubt.address) !== undefined));
  const open = chosen().filter((doubt) => !except?.has(objectKey(doubt)));
  const creates = open.filter(({ action }) => action === "create");
  for (const doubt of creates.filter(isHarmless)) allowRetry(run, doubt, "harmless");
  // Settling a doubt would lose the key that makes its create safe to repeat.
  const sought = creates.filter(
    (doubt) => !isHarmless(doubt) && !(doubt.idempotencyKey && mayBeRepeated(doubt) && !doubt.firstLook),
  );
  const jobs = [
    ...open.flatMap((doubt) => (doubt.action === "update" ? readJob(state, doubt) : [])),
    ...secondLookJobs(context, run, sought, {
      settlesAbsent: (doubt) => !(doubt.idempotencyKey && mayBeRepeated(doubt)),
      awaitsReadiness: true,
      destroysAll: planning?.mode === "destroy" && planning.targets.length + planning.excludes.length === 0,
    }),
  ];
  const deposedSourceOf = deposedSources(context, state);
  // An object may lie behind a deposed source of its provider, where only a plan looks for it.
  const isReadByPlan = (doubt: Doubt): boolean =>
    planning !== undefined && deposedSourceOf(formatProvider(providerOf(context, doubt))) !== undefined;
  const deletes = open.flatMap((doubt) =>
    doubt.action === "delete" && !isReadByPlan(doubt) ? { ...readJob(state, doubt), mayBeDropped: true } : [],
  );
  const warnings = [
    ...(await attempt(context, run, deletes, readsAgain)),
    ...(await attempt(context, run, jobs, readsAgain)),
  ];

  const adoptions: ProviderJob[] = [];
  for (const doubt of chosen()) {
    // Where a later apply has passed a create over already, the next plan will hardly repeat it.
    const isLeftToPlan = mayBeRepeated(doubt) && (except !== undefined || state.undertaking?.runs.includes(doubt.run));
    const isQuestion =
      doubt.action === "provision" || doubt.action === "invoke" || (doubt.action === "create" && !isLeftToPlan);
    // The ids on offer stay as they are, since an answer names one of them.
    const [{ planned, identity } = doubt] = context.secrets.shownDoubts([doubt]);
    const mayAsk = isQuestion && ask && !context.options.signal?.aborted;
    const answer = mayAsk ? await ask({ ...doubt, planned, identity }) : "wait";
    if (answer === "retry") allowRetry(run, doubt, "person");
    else if (answer === "ran" && doubt.action === "invoke") confirmAction(actors, doubt);
    else if (typeof answer === "object") adoptions.push(adoptJob(run, doubt, answer));
  }
  return [...warnings, ...(await attempt(context, run, adoptions, readsAgain))];
}

/**
 * Looks for the creates that this run has lost to a time-out or with their provider, so that the state file has them.
 * One that is not there stays in doubt until the next run, since its request may still be on its way.
 */
export function lookForLostCreates(context: CommandContext, run: RecoveringRun, id: string): Promise<Diagnostic[]> {
  const lost = [...run.state.doubts.values()].filter((doubt) => doubt.run === id && doubt.firstLook?.seen);
  const terms = { settlesAbsent: () => false, awaitsReadiness: false };
  return attempt(context, run, context.options.signal?.aborted ? [] : secondLookJobs(context, run, lost, terms), false);
}
