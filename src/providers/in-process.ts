import { type Diagnostic, error } from "../syntax/diagnostic.js";
import { nullValue } from "../values/construct.js";
import { decodeFlat } from "../values/flat.js";
import { decodeJson } from "../values/json.js";
import { describeProblem, ValueError } from "../values/path.js";
import type { ObjectType } from "../values/type.js";
import type { Value } from "../values/value.js";
import { withoutDroppedAttributes } from "./dropped-attributes.js";
import type { Provider, ProviderReply, RawObject } from "./provider.js";
import type { BlockSchema } from "./schema.js";
import { attributeOf } from "./shape.js";

export type ValueReply = ProviderReply & { readonly value: Value };

export const refusal = (summary: string, detail: string): ValueReply => ({
  value: nullValue(),
  diagnostics: [error(summary, detail)],
});

const unsupported = async (what: string): Promise<ValueReply> =>
  refusal("Unsupported operation", `This provider does not support ${what}.`);

/** How a provider in this process answers the calls that it has no use for. */
export const inProcessDefaults: Omit<
  Provider,
  "validate" | "upgrade" | "read" | "plan" | "apply" | "import" | "readData"
> = {
  validateSettings: async () => ({}),
  configure: async () => ({}),
  upgradeIdentity: () => unsupported("resource identities"),
  move: () => unsupported("moving an object to another resource type"),
  open: () => unsupported("ephemeral resources"),
  renew: () => unsupported("ephemeral resources"),
  close: () => unsupported("ephemeral resources"),
  planAction: () => unsupported("actions"),
  invoke: () => unsupported("actions"),
  callFunction: async (name) => ({ error: `this provider has no function named "${name}"` }),
  stop: async () => {},
  shutDown: async () => {},
};

/**
 * Reports required arguments that are null. Decoding checks only that they are written, and leaves this to providers.
 */
export const nullRequiredArguments = (block: BlockSchema, configuration: Value): Diagnostic[] =>
  [...block.attributes]
    .filter(([name, { required }]) => required && attributeOf(configuration, name).kind === "null")
    .map(([name]) => ({
      ...error("Missing required argument", `The argument "${name}" must not be null.`),
      path: [{ attribute: name }],
    }));

/** Reads a stored object under today's type. Attributes that the type no longer has are dropped. */
export function readStored({ json, flat = {} }: RawObject, type: ObjectType): ValueReply {
  try {
    return {
      value: json === undefined ? decodeFlat(flat, type) : decodeJson(withoutDroppedAttributes(json, type), type),
    };
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    return refusal(
      "Unreadable object in the state",
      `It does not fit the provider's schema: ${describeProblem(caught)}.`,
    );
  }
}
