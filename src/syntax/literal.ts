import { unknownValue } from "../values/construct.js";
import type { Value } from "../values/value.js";
import type { Range } from "./source.js";
import type { Expression } from "./tree.js";

/** Whether some of a range is only a stand-in for what was written there. */
export const holdsWithheld = ({ file, start, end }: Range): boolean =>
  file.withheld?.some((span) => span.start < end && start < span.end) ?? false;

/** A string or a number. A withheld one is unknown, so that nothing is worked out from its stand-in. */
export const literalAt = (value: Value, range: Range): Expression => ({
  kind: "literal",
  value: holdsWithheld(range) ? unknownValue(value.type) : value,
  range,
});
