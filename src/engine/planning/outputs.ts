import type { Output } from "../../config/module.js";
import { refuseInfinity } from "../../eval/evaluate.js";
import type { OutputChange } from "../../plan/plan.js";
import type { Effect, StoredOutput } from "../../state/state.js";
import { nullValue, unmarkDeep } from "../../values/construct.js";
import { identical } from "../../values/identical.js";
import { typesEqual } from "../../values/type.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { unknownAsNull } from "../../values/walk.js";

export function outputChange(
  { name, sensitive, expression }: Output,
  value: Value,
  stored: StoredOutput | undefined,
): OutputChange {
  refuseInfinity(value, expression.range);
  const before = stored?.value ?? nullValue();
  const after = unmarkDeep(value);
  const isSame = stored
    ? isWhollyKnown(after) &&
      identical(before, after) &&
      typesEqual(before.type, after.type) &&
      stored.sensitive === sensitive
    : after.kind === "null";
  const action = isSame ? "no-op" : stored ? "update" : "create";
  return { name, action, before, after, beforeSensitive: stored?.sensitive ?? false, afterSensitive: sensitive };
}

export function outputRemoval(name: string, { value, sensitive }: StoredOutput): OutputChange {
  return {
    name,
    action: "delete",
    before: value,
    after: nullValue(),
    beforeSensitive: sensitive,
    afterSensitive: sensitive,
  };
}

/** A null output is not stored. What a run that left things out could not tell is stored as null. */
export function outputEffects({ name, action, after, afterSensitive }: OutputChange): Effect[] {
  if (action === "no-op") return [];
  const output = after.kind === "null" ? undefined : { value: unknownAsNull(after), sensitive: afterSensitive };
  return [{ kind: "output", name, output }];
}
