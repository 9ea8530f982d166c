import { boolValue, nullValue, unknownValue } from "../../values/construct.js";
import { withMarks, withoutMarks } from "../../values/marks.js";
import { boolType } from "../../values/type.js";
import { EPHEMERAL, SENSITIVE, type Value } from "../../values/value.js";
import { transform } from "../../values/walk.js";
import type { ValueFunction } from "../scope.js";
import { ANYTHING, anyValue, define, type FunctionFamily } from "./signature.js";

const remarking = (change: (value: Value) => Value): ValueFunction =>
  define({
    parameters: [anyValue("value", ANYTHING)],
    returns: (value) => value.type,
    mayBeNull: true,
    call: ([value]) => change(value),
  });

function nullIfEphemeral(value: Value): Value {
  if (!(value.marks & EPHEMERAL)) return value;
  // An unknown's marks are not final, so it may yet turn out not to be ephemeral.
  const blank = value.kind === "unknown" ? unknownValue(value.type) : nullValue(value.type);
  return withMarks(blank, value.marks & ~EPHEMERAL);
}

const isSensitive = define({
  parameters: [anyValue("value", ANYTHING)],
  returns: boolType,
  mayBeNull: true,
  call([value]) {
    if (value.marks & SENSITIVE) return boolValue(true);
    return value.kind === "unknown" ? unknownValue(boolType) : boolValue(false);
  },
});

export const markFunctions: FunctionFamily = {
  ephemeralasnull: remarking((value) => transform(value, nullIfEphemeral)),
  issensitive: isSensitive,
  nonsensitive: remarking((value) => withoutMarks(value, SENSITIVE)),
  sensitive: remarking((value) => withMarks(value, SENSITIVE)),
};
