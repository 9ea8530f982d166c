// The `store` block of a terraform_data, which keeps a copy of its write-only `input`.
import type { ModuleNode } from "../../config/module.js";
import { allModules } from "../../config/tree.js";
import type { Body } from "../../syntax/tree.js";
import { nullValue, unknownValue } from "../../values/construct.js";
import { identical } from "../../values/identical.js";
import { isJsonObject, type JsonData, parseJson } from "../../values/json-text.js";
import { type Path, stepKey } from "../../values/path.js";
import { boolType, dynamicType } from "../../values/type.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { blockSchema } from "../block-schema.js";
import type { NestedBlockSchema } from "../schema.js";
import { attributeOf, mapMembers, withAttributes } from "../shape.js";

export const storeSchema: NestedBlockSchema = {
  nesting: "single",
  block: blockSchema([
    ["input", { type: dynamicType, optional: true, writeOnly: true }],
    ["output", { type: dynamicType, computed: true }],
    ["replace", { type: boolType, optional: true }],
    ["sensitive", { type: boolType, optional: true }],
    ["sensitive_output", { type: dynamicType, computed: true, sensitive: true }],
    ["version", { type: dynamicType, optional: true }],
  ]),
};

const OUTPUTS = ["output", "sensitive_output"];

const outputOf = (store: Value): string => {
  const sensitive = attributeOf(store, "sensitive");
  return sensitive.kind === "bool" && sensitive.value ? "sensitive_output" : "output";
};

const isSame = (before: Value, after: Value): boolean =>
  (before.kind === "null" && after.kind === "null") || (isWhollyKnown(after) && identical(before, after));

/** `prior` is null for a new object. Only `configured` has the input. */
export function plannedStore(prior: Value, proposed: Value, configured: Value): Value {
  if (proposed.kind === "null" || proposed.kind === "unknown") return proposed;
  if (attributeOf(proposed, "sensitive").kind === "unknown")
    return withAttributes(proposed, { input: nullValue(), output: unknownValue(), sensitive_output: unknownValue() });
  const [held, input] = [attributeOf(prior, outputOf(prior)), attributeOf(configured, "input")];
  const version = attributeOf(proposed, "version");
  const isCurrent = version.kind === "null" ? isSame(held, input) : isSame(attributeOf(prior, "version"), version);
  const value = prior.kind !== "null" && isCurrent ? held : unknownValue(input.type);
  const none = nullValue();
  return withAttributes(proposed, { input: none, output: none, sensitive_output: none, [outputOf(proposed)]: value });
}

/** The outputs whose change replaces the object. A `replace` that is not known yet may turn out to be true. */
export function forcingOutputs(prior: Value, planned: Value): Path[] {
  const replace = attributeOf(planned, "replace");
  if (replace.kind === "null" || (replace.kind === "bool" && !replace.value)) return [];
  return OUTPUTS.filter((name) => !isSame(attributeOf(prior, name), attributeOf(planned, name))).map((name) => [
    { attribute: "store" },
    { attribute: name },
  ]);
}

export const appliedStore = (planned: Value, configured: Value): Value =>
  mapMembers(planned, (member) => (member.kind === "unknown" ? attributeOf(configured, "input") : member));

/** The input itself is stored as null, which has no members to mark. So a secret within it marks all of it. */
export function upToStoreInput(path: Path): Path {
  const start = path.slice(0, 2);
  return start.map(stepKey).join(".") === "store.input" ? start : path;
}

/** The `store` in the JSON of a terraform_data. Undefined if it was written with a schema that has none. */
export function storeIn(attributes: string): JsonData | undefined {
  const data = attributes.includes('"store"') ? parseJson(attributes) : null;
  return isJsonObject(data) ? data.store : undefined;
}

const hasStoreBlock = (body: Body): boolean =>
  body
    .partialContent({ attributes: [], blocks: { store: [], dynamic: ["type"] } })
    .blocks.some(({ type, labels }) => type === "store" || labels[0] === "store");

export const declaresStore = (root: ModuleNode): boolean =>
  allModules(root).some(({ module }) =>
    [...module.resources.values()].some(({ type, body }) => type === "terraform_data" && hasStoreBlock(body)),
  );
