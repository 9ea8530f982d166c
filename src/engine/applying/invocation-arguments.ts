import { comesBefore, type Invocation, isForDelete } from "../../plan/invocation.js";
import { isWriteOnlyPath, withoutWriteOnly } from "../../providers/schema-paths.js";
import { compatibilityProblems } from "../../providers/validity.js";
import { objectKey } from "../../state/object.js";
import { fail } from "../../syntax/diagnostic.js";
import { unmarkDeep } from "../../values/construct.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { transform, valueAt } from "../../values/walk.js";
import { ActionInstance, actionKeysIn, bareRepeat, moduleOrBlank, repeatAt } from "../resources/action-instance.js";
import type { Instance, ObjectAccess } from "../resources/instance.js";
import { propose } from "../resources/proposal.js";
import { valuesIn } from "../resources/stored-objects.js";
import { storedValue, toRemote } from "../resources/stored-values.js";
import type { Execution } from "./execution.js";

const UNFIT = "The action no longer fits the approved plan";

/** What `caller` stands for now: the object as it was, as it is to be, or as it has been written. */
async function callerOf(
  execution: Execution,
  invocation: Invocation,
  instances: ReadonlyMap<string, Instance>,
): Promise<Value | undefined> {
  const { walk, state } = execution;
  const { occasion, trigger } = invocation;
  if (!occasion) return undefined;
  if (trigger && isForDelete(invocation)) return execution.changeAt(trigger.operation)?.before;
  const key = objectKey(occasion.caller);
  const instance = comesBefore(invocation) ? instances.get(key) : undefined;
  if (!instance) return valuesIn(walk.context, state)(occasion.caller.address);
  const old = occasion.event === "before_update" ? state.objects.get(key) : undefined;
  const prior = old && { ...toRemote(old, instance.schema), value: storedValue(old, instance.schema.block.type) };
  return (await propose(instance, await instance.configuration(), prior, {})).after;
}

/** The arguments that the plan has shown, with those evaluated that it did not know or could not keep. */
export async function finalArguments(
  execution: Execution,
  { declaration, schema: { block } }: ObjectAccess,
  invocation: Invocation,
  instances: ReadonlyMap<string, Instance>,
): Promise<Value> {
  const { walk } = execution;
  const { address, configuration: planned, hasWriteOnly } = invocation;
  const isKnown = isWhollyKnown(planned);
  walk.context.secrets.note(planned, block);
  if (!declaration || (isKnown && !hasWriteOnly)) return planned;
  const module = moduleOrBlank(walk, address.module);
  const expansion = await actionKeysIn(walk, declaration, module);
  const repeat =
    repeatAt(expansion, address.key) ??
    (isKnown
      ? bareRepeat(declaration.resource, address.key)
      : fail(UNFIT, "Its block has no such instance. Plan again."));
  const caller = declaration.calls?.usesCaller ? await callerOf(execution, invocation, instances) : undefined;
  const given = await new ActionInstance(walk, declaration, module, repeat, caller).configuration();
  const plain = unmarkDeep(given);
  const final = isKnown
    ? transform(unmarkDeep(planned), (value, path) => (isWriteOnlyPath(block, path) && valueAt(plain, path)) || value)
    : given;
  if (!isWhollyKnown(final)) {
    const cause = comesBefore(invocation) ? "that only its caller's change gives" : "that this run left out";
    fail("Arguments are still unknown", `${objectKey(invocation)} refers to something ${cause}.`);
  }
  const problems = compatibilityProblems(block, planned, withoutWriteOnly(block, final));
  if (problems.length) fail(UNFIT, `${problems.map((it) => `  ${it}`).join("\n")}\nIt was not run. Plan again.`);
  return final;
}
