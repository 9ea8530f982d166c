import { randomUUID } from "node:crypto";
import { nullValue, objectValue, stringValue, unknownValue } from "../../values/construct.js";
import { identical } from "../../values/identical.js";
import type { Path } from "../../values/path.js";
import { dynamicType, mapType, objectType, stringType } from "../../values/type.js";
import { isMapping, type Value } from "../../values/value.js";
import { blockSchema, emptyValue } from "../block-schema.js";
import { readStored, refusal } from "../in-process.js";
import type { Provider } from "../provider.js";
import type { AttributeSchema, ResourceSchema } from "../schema.js";
import { attributeOf, withAttributes } from "../shape.js";
import { appliedStore, forcingOutputs, plannedStore, storeSchema } from "./store-block.js";

const ATTRIBUTES: readonly (readonly [string, AttributeSchema])[] = [
  ["id", { type: stringType, computed: true }],
  ["input", { type: dynamicType, optional: true }],
  ["output", { type: dynamicType, computed: true }],
  ["triggers_replace", { type: dynamicType, optional: true }],
];

const identityType = objectType([["id", stringType]]);

const nullResourceType = objectType([
  ["id", stringType],
  ["triggers", mapType(stringType)],
]);

/**
 * Terraform 1.15 and OpenTofu know no `store`. Where nothing uses it the schema lacks it, since even a null one
 * would change the state, and each value that is made of a whole object.
 */
export const terraformDataSchema = (hasStore: boolean): ResourceSchema => ({
  version: 0,
  block: blockSchema(ATTRIBUTES, hasStore ? [["store", storeSchema]] : []),
  identity: {
    version: 0,
    type: identityType,
    requiredForImport: ["id"],
    descriptions: new Map([["id", "The object's id."]]),
  },
});

const storeOf = (object: Value): Value => attributeOf(object, "store");

type Lifecycle = Pick<Provider, "upgrade" | "upgradeIdentity" | "read" | "plan" | "apply" | "import" | "move">;

export const terraformData = ({ block }: ResourceSchema): Lifecycle => ({
  upgrade: async (_type, stored) => readStored(stored, block.type),
  upgradeIdentity: async (_type, stored) => readStored(stored, identityType),
  read: async ({ current }) => current,

  async plan({ prior, proposed, configuration }) {
    if (proposed.kind === "null") return { value: proposed };
    const changed = (name: string): boolean => !identical(attributeOf(prior.value, name), attributeOf(proposed, name));
    const input = attributeOf(proposed, "input");
    const exists = prior.value.kind !== "null";
    const store = plannedStore(storeOf(prior.value), storeOf(proposed), storeOf(configuration));
    const triggers: Path[] = changed("triggers_replace") ? [[{ attribute: "triggers_replace" }]] : [];
    const requiresReplace = exists ? [...triggers, ...forcingOutputs(storeOf(prior.value), store)] : [];
    if (!exists || requiresReplace.length > 0) {
      const id = unknownValue(stringType, { notNull: true });
      const output = input.kind === "null" ? input : unknownValue(input.type);
      return { value: withAttributes(proposed, { id, output, store }), requiresReplace };
    }
    const output = changed("input") ? unknownValue(input.type) : attributeOf(proposed, "output");
    return { value: withAttributes(proposed, { output, store }) };
  },

  async apply({ planned: { value }, configuration }) {
    const [id, output] = [attributeOf(value, "id"), attributeOf(value, "output")];
    return {
      value: withAttributes(value, {
        id: id.kind === "unknown" ? stringValue(randomUUID()) : id,
        output: output.kind === "unknown" ? attributeOf(value, "input") : output,
        store: appliedStore(storeOf(value), storeOf(configuration)),
      }),
    };
  },

  async import(type, by) {
    const id = "id" in by ? stringValue(by.id) : attributeOf(by.identity, "id");
    return { objects: [{ type, value: withAttributes(emptyValue(block), { id }) }] };
  },

  async move({ sourceProvider, sourceType, source }) {
    if (!sourceProvider.endsWith("/hashicorp/null") || sourceType !== "null_resource") {
      return refusal(
        "Unsupported move",
        `Only a null_resource can become a terraform_data, and this is a ${sourceType}.`,
      );
    }
    const stored = readStored(source, nullResourceType);
    if (stored.diagnostics) return stored;
    const triggers = attributeOf(stored.value, "triggers");
    return {
      value: withAttributes(emptyValue(block), {
        id: attributeOf(stored.value, "id"),
        // The same braces that were converted to a map there stay an object here.
        triggers_replace: isMapping(triggers) ? objectValue(triggers.entries) : nullValue(),
      }),
    };
  },
});
