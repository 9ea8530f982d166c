import { formatInstance, parseInstance } from "../../config/address-text.js";
import type { Configuration } from "../../config/module.js";
import { providerBlockAt } from "../../config/provider-resolution.js";
import { isNamed } from "../../graph/targeting.js";
import { attempt } from "../../history/attempt.js";
import type { History } from "../../history/history.js";
import { readsOfPlans } from "../../history/recorded-reads.js";
import { redactedVariables, refuseRedactedConfiguration } from "../../history/redactions.js";
import type { RunInputs } from "../../history/run-inputs.js";
import type { PlanSettings } from "../../plan/plan.js";
import type { RecordedReads, RollbackTerms } from "../../plan/rollback-terms.js";
import type { State } from "../../state/state.js";
import { diagnosticsOf, fail, warning } from "../../syntax/diagnostic.js";
import type { RollbackOptions } from "../api.js";
import { agree, gatherVariables } from "../modules/variables.js";
import { focusOf } from "../planning/selection.js";
import { rereadable } from "../recovery/changed-variables.js";
import { type Borrowing, borrowProviders } from "../rollback/borrowed-providers.js";
import { conversionWarnings } from "../rollback/conversions.js";
import { withCredentials } from "../rollback/credentials.js";
import { checkModules } from "../rollback/modules.js";
import { changedProviders, guardsOf, type ProviderInputs, unmarkedSince } from "../rollback/newer.js";
import { checkProviderVersions } from "../rollback/provider-versions.js";
import type { PastApply, Timeline } from "../rollback/timeline.js";
import { variablesFor, withoutUndeclared } from "../rollback/variables.js";
import { type Whereabouts, whereaboutsSince } from "../rollback/whereabouts.js";
import type { Command, CommandInputs } from "./command.js";
import { configurationOf, type ProjectFolder } from "./project-folder.js";

export interface Recall {
  readonly command: Command;
  readonly options: RollbackOptions;
  readonly settings: PlanSettings;
  readonly history: History;
  readonly timeline: Timeline;
  readonly state: State;
  readonly apply: PastApply;
}

/** A configuration that came after the one to go back to. It has a `run` unless it is the folder's. */
interface Newer extends ProviderInputs {
  readonly run?: string;
}

function appliedBy({ history }: Recall, apply: PastApply | undefined): Newer | undefined {
  const configuration = apply && attempt(() => history.inputs(apply.run.id)?.configuration);
  return configuration && { configuration, run: apply.run.id, defaulted: apply.approvals[0]?.data.defaulted };
}

/** The folder's configuration if it loads, and then the last one that was applied from a folder. */
function newerConfigurations(recall: Recall): Newer[] {
  const { command, options, timeline } = recall;
  const today = attempt(() => command.folder.configuration(options));
  const last = appliedBy(
    recall,
    timeline.appliesBefore(Infinity).find(({ facts }) => !facts.rollsBackTo),
  );
  const detail = `So cairn cannot see what they protect.${last ? ` It heeds prevent_destroy as run ${last.run} recorded it.` : ""}`;
  if (!today) command.report([warning("Today's files do not load", detail)]);
  return [...(today ? [{ configuration: today, defaulted: last?.defaulted }] : []), ...(last ? [last] : [])];
}

/** The folder may have been reverted already, and then only the journal has the provider blocks that the objects need. */
function withMostProviders(candidates: readonly Newer[], state: State): Newer | undefined {
  const providers = [...new Set([...state.objects.values()].map(({ provider }) => provider))];
  const count = ({ configuration }: Newer): number =>
    providers.filter((provider) => providerBlockAt(configuration.root, provider)).length;
  return candidates.toSorted((a, b) => count(b) - count(a))[0];
}

function borrow(recall: Recall, recorded: Configuration, lender: Newer, { moves }: Whereabouts): Borrowing {
  const { command, settings, history, state } = recall;
  const [focus, back] = [focusOf(settings), new Map(moves)];
  const objects = [...state.objects.values(), ...state.doubts.values()].map(({ address, provider }) => {
    const former = back.get(formatInstance(address));
    return { provider, address: former === undefined ? address : parseInstance(former) };
  });
  const named = objects.filter(({ address }) => isNamed(focus, address));
  const borrowing = borrowProviders(recorded, lender.configuration, named);
  if (borrowing.providers.length === 0) return borrowing;
  if (lender.run) refuseRedactedConfiguration(history.journal, lender.run);
  const lead = `The recorded configuration lacks these, so their objects are reached as ${lender.run ? `run ${lender.run} says` : "today's files say"}:`;
  const detail = [lead, ...borrowing.providers.map((id) => `  ${id}`)].join("\n");
  command.report([warning("Provider configurations are borrowed", detail)]);
  return borrowing;
}

/** A borrowed provider block that read an earlier value could look for its objects in the wrong place. */
function requireSameValues(
  { command, options }: Recall,
  shared: readonly string[],
  lender: Newer,
  inputs: CommandInputs,
): void {
  const { module } = lender.configuration.root;
  const { host } = command.folder;
  const today = gatherVariables(host, module, rereadable(host, withoutUndeclared(options, module))).values;
  for (const name of shared) {
    const [own, newer] = [inputs.configuration.root.module.variables.get(name), module.variables.get(name)];
    const [used, wanted] = [
      inputs.variables.get(name)?.value ?? own?.default,
      today.get(name)?.value ?? (lender.defaulted?.includes(name) ? newer?.default : undefined),
    ];
    if (newer && used && wanted && agree(newer, used, wanted)) continue;
    fail(
      "A borrowed provider configuration needs today's value",
      `It reads var.${name}, and the value that the rollback would use may not be the one that the objects were made with. Give today's with -var, or keep that provider's objects with -exclude.`,
    );
  }
}

async function installedVersion(folder: ProjectFolder, source: string): Promise<string | undefined> {
  const pool = await folder.providers(new Map([[source, []]])).catch((caught: unknown) => {
    if (diagnosticsOf(caught).some(({ summary }) => !summary.endsWith("is not installed"))) throw caught;
  });
  return pool?.versions[source];
}

function readsOf({ history, apply }: Recall): RecordedReads[] | undefined {
  if (apply.approvals.some(({ data }) => data.focused === undefined)) return undefined;
  return readsOfPlans(history.journal, apply.approvals);
}

async function withTodaysCredentials({ command, options, apply }: Recall, inputs: RunInputs): Promise<Configuration> {
  if (inputs.withheldLiterals.length === 0) return inputs.configuration;
  const today = attempt(() => command.folder.configuration(options));
  const { snapshot, warnings } = await withCredentials(command.folder.host, apply.run.id, inputs, today, options);
  command.report(warnings);
  return configurationOf(snapshot);
}

/** What a past apply was made from, as far as the journal holds it. The rest is asked for, or refused by name. */
export async function recalledInputs(recall: Recall): Promise<CommandInputs & { readonly terms: RollbackTerms }> {
  const { command, options, history, timeline, state, apply } = recall;
  const { accept = [] } = options;
  const { folder } = command;
  const run = apply.run.id;
  refuseRedactedConfiguration(history.journal, run);
  const inputs = history.inputs(run) ?? fail(`Run ${run} recorded no configuration`, "Name another run.");
  const recorded = await withTodaysCredentials(recall, inputs);
  command.require([
    ...(await checkProviderVersions(recorded, {
      run,
      recorded: inputs.providers,
      installed: (source) => installedVersion(folder, source),
      isAccepted: accept.includes("providers"),
    })),
    ...checkModules(recorded, folder.host.directory, accept.includes("modules")),
  ]);

  const whereabouts = whereaboutsSince(history.journal, apply.seq, state);
  const candidates = newerConfigurations(recall);
  const newer = candidates[0]?.configuration ?? recorded;
  const lender: Newer = withMostProviders(candidates, state) ?? { configuration: recorded };
  const borrowing = borrow(recall, recorded, lender, whereabouts);
  const configuration = borrowing.providers.length > 0 ? configurationOf(borrowing.snapshot) : recorded;
  const shared = borrowing.variables.filter((name) => recorded.root.module.variables.has(name));
  const borrowed = borrowing.variables.filter((name) => !shared.includes(name));
  const defaulted = apply.approvals[0]?.data.defaulted;
  const optional = borrowed.filter((name) => lender.defaulted?.includes(name));
  const redacted = redactedVariables(history.journal, inputs);
  const held = { run, variables: inputs.variables, redacted, defaulted, borrowed, optional };
  const { values, warnings } = await variablesFor(
    folder.host,
    configuration.root.module,
    held,
    newer.root.module,
    options,
  );
  command.report([...warnings, ...unmarkedSince(recorded, newer), ...conversionWarnings(whereabouts)]);
  requireSameValues(recall, shared, lender, { configuration, variables: values });
  const last = appliedBy(recall, timeline.appliesBefore(Infinity)[0]) ?? lender;
  const terms: RollbackTerms = {
    run,
    finishedBy: apply.runs.at(-1) ?? run,
    ...whereabouts,
    guarded: guardsOf(newer, state, whereabouts),
    changedProviders: changedProviders({ configuration: inputs.configuration, defaulted }, last, state),
    reads: readsOf(recall),
    acceptsFiles: accept.includes("files"),
  };
  return { configuration, variables: values, terms };
}
