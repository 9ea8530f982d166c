// What `test -verbose -json` says of a run. It goes into logs, so unlike `show -json` it holds no sensitive value.
import type { TestRunResult } from "../../engine/testing/results.js";
import { planToJson } from "../../plan/json/plan.js";
import { providerSchemasToJson } from "../../plan/json/schemas.js";
import { stateToJson } from "../../plan/json/state.js";
import { isJsonObject, parseJson } from "../../values/json-text.js";

type Outcome = NonNullable<TestRunResult["outcome"]>;

/** Each member that holds values, with the member beside it that says which of them are sensitive. */
const MASK_BESIDE: Readonly<Record<string, string>> = {
  before: "before_sensitive",
  after: "after_sensitive",
  values: "sensitive_values",
  value: "sensitive",
};

const membersOf = (data: unknown): Readonly<Record<string, unknown>> => (isJsonObject(data) ? data : {});

function withoutSensitive(data: unknown, mask: unknown, maskText: (text: string) => string): unknown {
  if (mask === true) return null;
  if (typeof data === "string") return maskText(data);
  if (Array.isArray(data))
    return data.map((item, index) => withoutSensitive(item, Array.isArray(mask) && mask[index], maskText));
  if (!isJsonObject(data)) return data;
  const maskOf = (name: string): unknown =>
    membersOf(mask)[name] ?? (Object.hasOwn(MASK_BESIDE, name) ? data[MASK_BESIDE[name] ?? ""] : undefined);
  return Object.fromEntries(
    Object.entries(data).map(([name, it]) => [name, withoutSensitive(it, maskOf(name), maskText)]),
  );
}

/** The type of the message, and its one field. */
export function verboseMessage(outcome: Outcome): readonly [type: "test_plan" | "test_state", fields: object] {
  const { schemas, secrets, configuration } = outcome;
  const masked = (text: string) => membersOf(withoutSensitive(parseJson(text), undefined, (it) => secrets.mask(it)));
  const providers = {
    provider_format_version: "1.0",
    provider_schemas: providerSchemasToJson(schemas),
  };
  if ("state" in outcome) {
    const { format_version, values } = masked(stateToJson(outcome.state, schemas));
    return [
      "test_state",
      { state_format_version: format_version, root_module: {}, ...membersOf(values), ...providers },
    ];
  }
  const plan = masked(planToJson(outcome.plan, configuration, schemas));
  const { output_changes, resource_changes, resource_drift, relevant_attributes } = plan;
  const changes = { output_changes, resource_changes, resource_drift, relevant_attributes };
  return ["test_plan", { plan_format_version: plan.format_version, ...changes, ...providers }];
}
