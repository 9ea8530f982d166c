import { type InstanceAddress, UNKNOWN_KEY } from "../../../config/address.js";
import { blockOf, formatInstance, formatResourceName, targetContains } from "../../../config/address-text.js";
import { failAbout } from "../../../eval/involved-values.js";
import type { Scope } from "../../../eval/scope.js";
import type { ResourceDeclaration } from "../../../graph/declaration.js";
import { doneNodeOf } from "../../../graph/walk-graph.js";
import { type Invocation, isForDelete } from "../../../plan/invocation.js";
import { sensitivePaths, withoutWriteOnly, writeOnlyPaths } from "../../../providers/schema-paths.js";
import { type CallSubject, objectKey } from "../../../state/object.js";
import { DiagnosticError, diagnosticsOf, fail, warning } from "../../../syntax/diagnostic.js";
import type { Range } from "../../../syntax/source.js";
import { unmarkDeep } from "../../../values/construct.js";
import { groupBy } from "../../../values/group-by.js";
import { markPaths } from "../../../values/marks.js";
import { isWhollyKnown, SENSITIVE } from "../../../values/value.js";
import type { Expansion } from "../../modules/expansion.js";
import type { ModuleInstance } from "../../modules/module-instance.js";
import { expandIn } from "../../modules/named-values.js";
import { ActionInstance, actionKeysIn, bareRepeat, moduleOrBlank, repeatAt } from "../../resources/action-instance.js";
import { conditionOf, entriesFor, keyOf, type TriggerEntry } from "../../resources/action-triggers.js";
import { blockNode, expandBlock } from "../../resources/instance.js";
import { consistsOf, SUCCEEDED, type Task } from "../../scheduling/task.js";
import type { Draft } from "../draft.js";
import { deferralBy } from "../prior.js";
import { type Firing, firingsFor } from "./firings.js";

/** An invocation whose arguments are still to be evaluated. */
interface Request {
  readonly action: ActionInstance;
  readonly terms: Omit<Invocation, "provider" | "configuration">;
  /** A failure only warns, since nothing in the configuration may describe the caller any more. */
  readonly isOptional?: boolean;
}

/** The task that plans an action's invocations, once its callers are planned. */
export function actionTask(draft: Draft, declaration: ResourceDeclaration): Task {
  const { walk, terms } = draft;
  return walk.runner.task(blockNode(declaration, doneNodeOf(declaration)), async () => {
    const requests = await (terms.settings.invoke ? invoked(draft, declaration) : triggered(draft, declaration));
    return consistsOf(requests.map((request) => requestTask(draft, request)));
  });
}

function requestTask(draft: Draft, request: Request): Task {
  const { action, terms, isOptional } = request;
  return draft.walk.runner.task(action.taskNode("action", objectKey(terms)), async () => {
    try {
      draft.invocations.push(await planned(draft, request));
    } catch (caught) {
      if (!isOptional) throw caught;
      warnOfOmission(draft, objectKey(terms), caught, action.resource.range);
    }
    return SUCCEEDED;
  });
}

function warnOfOmission({ walk }: Draft, what: string, caught: unknown, range: Range): void {
  const causes = diagnosticsOf(caught).map(({ summary, detail }) => `${summary}: ${detail}`);
  const detail = `${what} is left out, since the configuration no longer has the object that it is for.\n${causes.join("\n")}`;
  walk.diagnostics.accept([warning("An action will not run", detail, range)]);
}

async function planned(draft: Draft, { action, terms }: Request): Promise<Invocation> {
  const { block } = action.schema;
  const given = await action.configuration();
  const configuration = markPaths(withoutWriteOnly(block, given), sensitivePaths(block, given), SENSITIVE);
  const mayWait = terms.trigger && (!isForDelete(terms) || draft.prerequisiteOf(action.declaration.id));
  if (!mayWait && !isWhollyKnown(configuration)) {
    const detail = terms.trigger
      ? `${action.key} runs when what it refers to may be gone, so the plan must know its arguments. Use "caller" for the object that is destroyed. If it refers to something that does not exist, apply that first, or take the trigger out.`
      : `${action.key} refers to something that does not exist yet. Run "cairn apply" first.`;
    fail("The action's arguments are not known", detail);
  }
  const { deferred } = action.accept(
    await action.connection.provider.planAction(action.address.type, unmarkDeep(given)),
  );
  const hasWriteOnly = writeOnlyPaths(block, given).length > 0 || undefined;
  const invocation = { ...terms, provider: action.providerAddress, configuration, hasWriteOnly };
  // Unknown values need no later round: the apply asks the provider again, once all is known.
  const deferral = deferred === "absent_prereq" && deferralBy(action, deferred);
  if (deferral) draft.premature.set(invocation, deferral);
  return invocation;
}

const declaredKeys = new WeakMap<ModuleInstance, Map<string, Promise<Expansion | undefined>>>();

/** A destroy takes a block's keys from the state, which has no `each.value`. These are the configuration's, if it can say. */
function declaredKeysOf({ walk }: Draft, module: ModuleInstance, { id, resource }: ResourceDeclaration) {
  const known = declaredKeys.get(module) ?? new Map<string, Promise<Expansion | undefined>>();
  const expansion =
    known.get(id) ?? expandIn(walk.evaluator, module, resource).catch((caught: unknown) => void diagnosticsOf(caught));
  declaredKeys.set(module, known.set(id, expansion));
  return expansion;
}

/** What a caller's triggers see. An object whose key the configuration no longer has gets no `each.value`. */
async function callerScope(
  draft: Draft,
  { caller }: TriggerEntry,
  module: ModuleInstance,
  address: InstanceAddress,
): Promise<Scope> {
  const { walk } = draft;
  const isDestroy = walk.policy.former !== undefined;
  const expansion =
    isDestroy && caller.resource.forEach
      ? await declaredKeysOf(draft, module, caller)
      : module.resources.get(formatResourceName(address))?.expansion;
  const repeat = (expansion && repeatAt(expansion, address.key)) ?? bareRepeat(caller.resource, address.key);
  return walk.evaluator.scope(module, repeat);
}

async function triggered(draft: Draft, declaration: ResourceDeclaration): Promise<Request[]> {
  const { walk, state } = draft;
  if (draft.terms.settings.mode === "refresh-only") return [];
  const entries = groupBy(entriesFor(walk.context.declarations, declaration), ({ caller }) => caller.id);
  const requests: Request[] = [];
  for (const firing of firingsFor(draft, declaration)) {
    const { event, caller, change } = firing;
    const module = moduleOrBlank(walk, caller.address.module);
    const isOptional =
      module.isFormer || change?.reason?.startsWith("delete_because") || (!change && event === "after_destroy");
    const counts = new Map<string, number>();
    for (const entry of entries.get(blockOf(caller.address)) ?? []) {
      if (!entry.trigger.events.includes(event)) continue;
      try {
        const action = await actionFor(draft, declaration, module, firing, entry);
        if (!action) continue;
        const ordinal = (counts.get(action.key) ?? 0) + 1;
        counts.set(action.key, ordinal);
        const subject = {
          address: action.address,
          occasion: { event, caller, ordinal: ordinal > 1 ? ordinal : undefined },
        };
        if (!change && !state.owed.has(objectKey(subject))) continue;
        const trigger = { ...entry.place, onFailure: entry.trigger.onFailure, operation: firing.operation };
        requests.push({ action, isOptional, terms: { ...subject, trigger, isOwed: change ? undefined : true } });
      } catch (caught) {
        if (!isOptional)
          throw new DiagnosticError(diagnosticsOf(caught).map((it) => ({ ...it, address: objectKey(caller) })));
        warnOfOmission(draft, `The ${event} action of ${objectKey(caller)}`, caught, entry.entry.range);
      }
    }
  }
  return requests;
}

/** The instance that an entry names for one event, unless its condition is false. */
async function actionFor(
  draft: Draft,
  declaration: ResourceDeclaration,
  module: ModuleInstance,
  { caller, value }: Firing,
  mention: TriggerEntry,
): Promise<ActionInstance | undefined> {
  const { walk } = draft;
  const { trigger, entry } = mention;
  const scope = await callerScope(draft, mention, module, caller.address);
  const isMet = await walk.evaluator.evaluate(() => conditionOf(trigger, scope));
  if (isMet === false) return undefined;
  if (isMet === undefined && trigger.condition && !draft.prerequisiteOf(declaration.id)) {
    const detail = "It depends on values that only an apply gives, but the plan has to list the actions that will run.";
    failAbout(trigger.condition, scope, "Condition must be known", detail, "unknown");
  }
  const key = await walk.evaluator.evaluate(() => keyOf(entry, scope));
  const expansion = await actionKeysIn(walk, declaration, module);
  const mayHaveKey = expansion.unknown && typeof key === (declaration.resource.count ? "number" : "string");
  const repeat = mayHaveKey ? bareRepeat(declaration.resource, key) : repeatAt(expansion, key);
  if (repeat) return new ActionInstance(walk, declaration, module, repeat, value);
  const name = formatInstance(module.addressOf(declaration.resource, key));
  const advice = expansion.by ? `Name one of the keys of its ${expansion.by}.` : "Remove the key.";
  return fail("Reference to non-existent action instance", `There is no ${name}. ${advice}`, entry.range);
}

/** What `-invoke` names. An action that uses `caller` runs once for each object whose triggers name it. */
async function invoked(draft: Draft, declaration: ResourceDeclaration): Promise<Request[]> {
  const { walk, terms } = draft;
  const [named, ...callerTargets] = terms.focus.targets;
  const instances = (await expandBlock(walk, declaration)).filter(
    ({ address }) => named && targetContains(named, address),
  );
  if (instances.some(({ address, unknownKeys }) => unknownKeys || address.key === UNKNOWN_KEY))
    fail(
      "The action's keys are not known",
      'They depend on something that does not exist yet. Run "cairn apply" first.',
    );
  if (instances.length === 0)
    fail("Nothing to invoke", `The configuration declares no ${terms.settings.invoke}. Check its keys.`);
  if (!declaration.calls?.usesCaller) {
    if (callerTargets.length)
      fail(
        "Conflicting options",
        `-target chooses among an action's callers, and ${declaration.id} does not use "caller".`,
      );
    return instances.map(({ module, repeat, address }) => ({
      action: new ActionInstance(walk, declaration, module, repeat),
      terms: { address },
    }));
  }
  const byKey = new Map(instances.map((instance) => [instance.key, instance]));
  const entries = groupBy(entriesFor(walk.context.declarations, declaration), ({ caller }) => caller.id);
  const requests = new Map<string, Request>();
  for (const { address, deposed } of draft.state.objects.values()) {
    const module = walk.evaluator.root.find(address.module);
    const isChosen = callerTargets.length === 0 || callerTargets.some((target) => targetContains(target, address));
    for (const mention of (module && isChosen && !deposed && entries.get(blockOf(address))) || []) {
      if (!module) continue;
      const scope = await callerScope(draft, mention, module, address);
      const key = await walk.evaluator.evaluate(() => keyOf(mention.entry, scope));
      const instance = byKey.get(formatInstance(module.addressOf(declaration.resource, key)));
      if (!instance) continue;
      const subject: CallSubject = { address: instance.address, occasion: { event: "invoke", caller: { address } } };
      const action = new ActionInstance(walk, declaration, module, instance.repeat, walk.evaluator.valueAt(address));
      requests.set(objectKey(subject), { action, terms: subject });
    }
  }
  if (requests.size > 0) return [...requests.values()];
  const among = callerTargets.length ? " among the targets" : "";
  return fail(
    "The action has no caller",
    `${terms.settings.invoke} uses "caller", and no existing object${among} triggers it.`,
  );
}
