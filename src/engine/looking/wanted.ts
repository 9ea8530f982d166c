import { withoutDroppedAttributes } from "../../providers/dropped-attributes.js";
import type { ResourceSchema } from "../../providers/schema.js";
import type { Doubt } from "../../state/object.js";
import { fail } from "../../syntax/diagnostic.js";
import { decodeJson } from "../../values/json.js";
import { markPaths } from "../../values/marks.js";
import { describeProblem, ValueError } from "../../values/path.js";
import { SENSITIVE } from "../../values/value.js";
import type { Wanted } from "./lookup.js";

/** What a create's intent says of its object. Both looks start from this, so that they ask the same. */
export function wantedBy(
  { planned, sensitivePaths = [], identity }: Pick<Doubt, "planned" | "sensitivePaths" | "identity">,
  schema: ResourceSchema,
): Wanted | undefined {
  if (planned === undefined) return undefined;
  const { type } = schema.block;
  try {
    return {
      value: markPaths(decodeJson(withoutDroppedAttributes(planned, type), type), sensitivePaths, SENSITIVE),
      identity: identity === undefined ? undefined : schema.identity && decodeJson(identity, schema.identity.type),
    };
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    return fail(
      "The create was planned under another schema",
      `It does not fit this provider: ${describeProblem(caught)}.`,
    );
  }
}
