import { blockOf } from "../../config/address-text.js";
import { isResource } from "../../graph/declaration.js";
import type { Operation } from "../../graph/operations.js";
import { isPlanned, selectDeclarations } from "../../graph/targeting.js";
import type { Plan, ResourceChange } from "../../plan/plan.js";
import { isReplacement } from "../../plan/summary.js";
import { objectKey } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { nullValue } from "../../values/construct.js";
import { groupBy } from "../../values/group-by.js";
import { compareKeys } from "../../values/text.js";
import type { ActiveRun } from "../applying/execution.js";
import { isInvoked } from "../applying/invocation.js";
import { focusOf } from "../planning/selection.js";
import { valuesIn } from "../resources/stored-objects.js";
import type { CommandContext } from "../walk/command-context.js";

/** What is left of a change, of which these operations are not done. */
function restOfChange(
  context: CommandContext,
  state: State,
  change: ResourceChange,
  left: readonly Operation[],
): ResourceChange {
  const removal = left.find((it) => it.kind === "delete" || it.kind === "forget");
  const nothing = nullValue(change.after.type);
  if (!left.some(({ kind }) => kind === "write"))
    return removal && isReplacement(change)
      ? {
          ...change,
          action: removal.kind === "forget" ? "forget" : "delete",
          deposed: removal.deposed,
          after: nothing,
          replacePaths: undefined,
        }
      : change;
  if (change.action === "update" || removal) return change;
  const adopted = state.objects.get(objectKey(change))?.adopted && valuesIn(context, state)(change.address);
  const plain = { ...change, reason: undefined, replacePaths: undefined };
  return adopted ? { ...plain, action: "update", before: adopted } : { ...plain, action: "create", before: nothing };
}

/** A rule may ask for one object because of another, so it must see those too that need no more work. */
function objectsAtRest(context: CommandContext, { state }: ActiveRun, plan: Plan): ResourceChange[] {
  if (plan.settings.mode === "destroy") return [];
  const deferred = new Set(plan.deferred.map(({ change }) => blockOf(change.address)));
  const focus = focusOf(plan.settings);
  const selected = selectDeclarations(context.declarations, context.ancestry, focus, []);
  return [...state.objects.values()].flatMap(({ address, provider, deposed }) => {
    const block = selected.get(blockOf(address));
    const isCovered = isResource(block, "managed") && isPlanned(focus, block, address);
    const isWanted = isCovered && !deposed && !deferred.has(blockOf(address));
    const value = isWanted && valuesIn(context, state)(address);
    return value ? { address, provider, action: "no-op", before: value, after: value } : [];
  });
}

/**
 * What a resume is about to do, as a plan from the state as it is now: the operations that are `left`, the update that
 * finishes each adopted object, and the `replacements` of half-made ones. It is for a policy to read, and is not applied.
 */
export function restOfPlan(
  context: CommandContext,
  run: ActiveRun,
  plan: Plan,
  left: readonly Operation[],
  replacements: readonly ResourceChange[] = [],
): Plan {
  const rest = [...groupBy(left, ({ change }) => change)].flatMap(([change, operations]) =>
    change ? restOfChange(context, run.state, change, operations) : [],
  );
  const all = [...objectsAtRest(context, run, plan), ...rest, ...replacements];
  const byKey = new Map(all.map((change) => [objectKey(change), change]));
  const changes = [...byKey].sort(([a], [b]) => compareKeys(a, b)).map(([, change]) => change);
  const invocations = plan.invocations?.filter((invocation) => !isInvoked(run.actors, invocation));
  return { ...plan, priorState: run.state.copy(), changes, invocations: invocations?.length ? invocations : undefined };
}

/** Whether two plans do the same to the same objects. */
export const hasSameActions = (first: Plan, second: Plan): boolean => actionsOf(first) === actionsOf(second);

const actionsOf = ({ changes }: Plan): string =>
  JSON.stringify(changes.flatMap((change) => (change.action === "no-op" ? [] : [objectKey(change), change.action])));
