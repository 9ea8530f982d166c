import { formatInstance } from "../../config/address-text.js";
import type { Module } from "../../config/module.js";
import { recordedRun } from "../../config/tests/under-test.js";
import type { Assignment, GivenValue } from "../../config/variable-sources.js";
import type { FunctionDefinition } from "../../eval/scope.js";
import { usedDirectly } from "../../graph/keep-set.js";
import { attempt } from "../../history/attempt.js";
import type { Plan } from "../../plan/plan.js";
import { type Doubt, objectKey } from "../../state/object.js";
import { type Diagnostic, fail, warning } from "../../syntax/diagnostic.js";
import { isWhollyKnown } from "../../values/value.js";
import type { ExecutionOptions } from "../api.js";
import type { RunSecrets } from "../modules/run-secrets.js";
import { type DoubtAnswer, settleDoubts } from "../recovery/doubts.js";
import type { CommandInputs } from "../run/command.js";
import { settingsOf } from "../run/preparation.js";
import { configurationOf } from "../run/project-folder.js";
import { Rounds } from "../run/rounds.js";
import type { CommandContext } from "../walk/command-context.js";
import { carriersOf, passedBlocks } from "./preparation.js";
import type { Leftover, Teardown } from "./results.js";
import type { StateAccess } from "./state-access.js";
import type { TeardownInputs } from "./teardown-inputs.js";
import { TestValues } from "./values.js";

export interface TeardownTerms {
  readonly options: ExecutionOptions;
  /** The test's own teardown reads no object first, as in Terraform, and repeats no warning of its runs. */
  readonly isCleanup: boolean;
  /** The configuration and the variables of the last apply. It may throw a DiagnosticError. */
  inputsFrom(stored: TeardownInputs): CommandInputs;
  onBegin(run: string): void;
  onSecrets?(secrets: RunSecrets): void;
}

/** With a default in place of the value that it had, a provider could look in another account, and find nothing to destroy. */
function requireEphemeralValues({ declarations, variables }: CommandContext, stored: TeardownInputs): void {
  const providers = [...declarations.values()].flatMap(({ kind, id }) => (kind === "provider" ? id : []));
  const needed = usedDirectly(declarations, providers);
  for (const name of stored.ephemeralVariables.filter((it) => !variables.has(it) && needed.has(`var.${it}`))) {
    const detail = `A provider needs var.${name}, which is never stored. Give it as you did to the test, or with -var=${name}=VALUE.`;
    fail("No value for an ephemeral variable", detail);
  }
}

/** No later test will know of an object with `destroy = false`, so this is the one chance to name it. */
function forgottenBy(plan: Plan | undefined, left: Leftover | undefined): Diagnostic[] {
  const kept = new Set(left?.objects.map(({ instance }) => instance));
  const forgotten = (plan?.changes ?? []).filter(({ action }) => action === "forget");
  const names = forgotten.map(({ address }) => formatInstance(address)).filter((name) => !kept.has(name));
  if (names.length === 0) return [];
  const detail = [
    "These have destroy = false, so they still exist, and no state knows of them:",
    ...names.map((it) => `  ${it}`),
  ];
  return [warning("The teardown has forgotten objects", detail.join("\n"))];
}

/** With other credentials than the test had, a provider finds nothing, and the only record of these objects is about to go. */
function missedBy(plan: Plan | undefined, before: Leftover, after: Leftover | undefined): Diagnostic[] {
  const accounted = new Set([
    ...(plan?.changes ?? []).map(({ address }) => formatInstance(address)),
    ...(after?.objects ?? []).map(({ instance }) => instance),
    ...before.doubts.flatMap(({ action, address }) => (action === "delete" ? formatInstance(address) : [])),
  ]);
  const missed = before.objects.filter(({ instance }) => !accounted.has(instance));
  if (missed.length === 0) return [];
  const detail = [
    "Their providers say that these are gone. If the test had another account or region than this cleanup, they still exist there:",
    ...missed.map(({ instance, id }) => `  ${instance}${id === undefined ? "" : ` (id ${id})`}`),
  ];
  return [warning("The cleanup has not found some objects", detail.join("\n"))];
}

/**
 * What was to follow a create or an update no longer matters once the object is to be destroyed. A provisioner or an
 * action of a destroy must be safe to run twice, since each destroy that follows a failed one repeats it.
 */
const needsNoAnswer = ({ action }: Doubt): boolean => action === "provision" || action === "invoke";

/** No state will know of these doubts once the teardown has passed over them. */
function passedOver(before: Leftover, after: Leftover | undefined): Diagnostic[] {
  const open = new Set(after?.doubts.map(objectKey));
  const names = before.doubts
    .filter((doubt) => needsNoAnswer(doubt) && !open.has(objectKey(doubt)))
    .map((doubt) => `  ${doubt.action === "provision" ? "a provisioner of " : ""}${objectKey(doubt)}`);
  if (names.length === 0) return [];
  const detail = ["These were cut off, and whatever they have made is in no state:", ...names];
  return [warning("The outcome of some actions or provisioners is not known", detail.join("\n"))];
}

/** Destroys what a test's state holds. Undefined if that is nothing. */
export async function tearDown(access: StateAccess, terms: TeardownTerms): Promise<Teardown | undefined> {
  const before = await access.remains();
  if (!before) return undefined;
  const { file, run } = before.left;
  const { options, isCleanup } = terms;
  if (options.signal?.aborted) return { file, run, destroyed: 0, diagnostics: [], left: before.left };
  terms.onBegin(run);
  const command = access.command("destroy", run, options, before.inputs.workspace);
  const { counts, diagnostics, plan } = await command.perform(async () => {
    const settings = settingsOf({ mode: "destroy", refresh: isCleanup });
    const inputs = terms.inputsFrom(before.inputs);
    const store = await command.open("write");
    return command.withContext(inputs, async (context) => {
      terms.onSecrets?.(context.secrets);
      requireEphemeralValues(context, before.inputs);
      const active = await command.begin(store, context);
      const answerDoubt = async (doubt: Doubt): Promise<DoubtAnswer> =>
        needsNoAnswer(doubt) ? "retry" : ((await options.answerDoubt?.(doubt)) ?? "wait");
      command.report(await settleDoubts(context, active, { answerDoubt, readsAgain: true, planning: settings }));
      return new Rounds(command, context, active, {}, [active.log.id]).converge(settings);
    });
  });
  const after = await access.remains();
  const news = diagnostics.filter(
    ({ severity, address }) => isCleanup || severity === "error" || address !== undefined,
  );
  return {
    file,
    run,
    destroyed: counts.destroyed,
    diagnostics: [
      ...news,
      ...forgottenBy(plan, after?.left),
      ...missedBy(plan, before.left, after?.left),
      ...passedOver(before.left, after?.left),
    ],
    left: after?.left,
  };
}

/** In place of the teardown of a state that another one, which could not be emptied, may need. */
export async function heldBack(access: StateAccess, by: string): Promise<Teardown | undefined> {
  const left = (await access.remains())?.left;
  if (!left) return undefined;
  const detail = `What the run "${by}" has left may need them, so they are destroyed only once that is gone.`;
  const diagnostics = [warning(`The objects of the run "${left.run}" are kept`, detail)];
  return { file: left.file, run: left.run, destroyed: 0, diagnostics, left };
}

/**
 * The inputs of an apply whose command is gone. A value that was never stored is worked out again from the recorded
 * test file. So is one that comes straight from `-var` or `-var-file`, since a stored credential may have expired.
 */
export function recalledInputs(
  stored: TeardownInputs,
  functions: ReadonlyMap<string, FunctionDefinition>,
  outsideFor: (declared: Module["variables"]) => ReadonlyMap<string, Assignment>,
): CommandInputs {
  const configuration = configurationOf(stored.snapshot);
  const { files, test } = stored.snapshot;
  if (!test) throw new Error("a test's snapshot names no test");
  const { file, run } = recordedRun(files, test);
  const outside = outsideFor(new Map([...configuration.root.module.variables, ...file.declared]));
  const values = new TestValues(file, outside, functions);
  for (const [name, outputs] of stored.outputs) values.outputs.set(name, outputs);
  const carriers = carriersOf(values, passedBlocks(file, test.providers));
  const variables = new Map<string, GivenValue>();
  for (const [name, variable] of configuration.root.module.variables) {
    const today = attempt(carriers.get(name) ?? (() => values.ofRunVariable(run, name, variable)));
    const value = stored.variables.get(name);
    const recorded = value && { value, explicit: false, isSecret: stored.secretVariables.includes(name) };
    const known = today && isWhollyKnown(today.value) ? today : values.fromOutside(name, variable);
    const given = stored.ephemeralVariables.includes(name) ? known : recorded && today?.explicit ? today : recorded;
    if (given) variables.set(name, given);
  }
  return { configuration, variables };
}
