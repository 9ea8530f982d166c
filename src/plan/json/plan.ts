import { formatInstance, formatModule } from "../../config/address-text.js";
import type { Configuration } from "../../config/module.js";
import { TERRAFORM_VERSION } from "../../config/version.js";
import { unmarkDeep } from "../../values/construct.js";
import { stringifyJson } from "../../values/json-text.js";
import { markPaths } from "../../values/marks.js";
import { stepKey } from "../../values/path.js";
import { compareKeys } from "../../values/text.js";
import { typeToJson } from "../../values/type-text.js";
import { isMapping, isWhollyKnown, SENSITIVE, type Value } from "../../values/value.js";
import { type Schemas, schemaOf } from "../object-value.js";
import type { Action, OutputChange, Plan, ResourceChange } from "../plan.js";
import { relevantAttributes } from "../relevance.js";
import { isApplyable, leavesWork, reportedChanges, shownDoubtsOf } from "../summary.js";
import { checksToJson } from "./checks.js";
import { configurationToJson } from "./configuration.js";
import { doubtToJson } from "./doubt.js";
import { invocationToJson } from "./invocations.js";
import { keyToJson, moduleTreeToJson, sortedMap, unlessEmpty } from "./parts.js";
import { stateToData } from "./state.js";
import { knownPart, sensitiveMask, unknownMask } from "./value.js";

/** What `show -json` prints for a plan. */
export function planToJson(plan: Plan, configuration: Configuration, schemas: Schemas): string {
  const { targets, excludes } = plan.settings;
  const reported = reportedChanges(plan);
  return stringifyJson({
    format_version: "1.2",
    terraform_version: TERRAFORM_VERSION,
    variables: variablesToJson(plan, configuration),
    planned_values: plannedValuesToJson(plan, schemas),
    resource_drift: unlessEmpty(reported.drift)?.map(changeToJson),
    resource_changes: unlessEmpty(reported.changes)?.map(changeToJson),
    deferred_changes: unlessEmpty(plan.deferred)?.map(({ reason, change }) => ({
      reason,
      resource_change: changeToJson(change),
    })),
    in_doubt: unlessEmpty(shownDoubtsOf(plan))?.map(doubtToJson),
    unread_resources: unlessEmpty(plan.unread),
    output_changes: sortedMap(byName(plan.outputs), outputChangeToJson),
    action_invocations: plan.invocations?.map(invocationToJson),
    deferred_action_invocations: plan.deferredInvocations?.map((invocation) => ({
      reason: "deferred_prereq",
      action_invocation: invocationToJson(invocation),
    })),
    prior_state: priorStateToJson(plan, schemas),
    configuration: configurationToJson(configuration, schemas),
    relevant_attributes: unlessEmpty(relevantAttributes(plan, configuration, schemas))?.map(({ address, path }) => ({
      resource: formatInstance(address),
      attribute: path.map(stepKey),
    })),
    checks: checksToJson(plan.checks),
    timestamp: new Date(plan.time).toISOString().replace(/\.\d+/, ""),
    applyable: isApplyable(plan),
    complete: !plan.errored && !leavesWork(plan) && targets.length + excludes.length === 0,
    errored: plan.errored,
  });
}

const byName = (outputs: readonly OutputChange[]) => outputs.map((output) => [output.name, output] as const);

/** An ephemeral variable is not in the plan, so it shows its default or nothing. */
function variablesToJson(plan: Plan, { root }: Configuration): unknown {
  const values = new Map(plan.variables);
  for (const [name, variable] of root.module.variables)
    if (variable.default && !values.has(name)) values.set(name, variable.default);
  return sortedMap(values, (value) => ({ value: knownPart(value) }));
}

const isSensitive = (output: OutputChange): boolean => output.beforeSensitive || output.afterSensitive;

const hasKnownMember = (value: Value): boolean =>
  isMapping(value) && [...value.entries.values()].some(({ kind }) => kind !== "unknown");

/** In Terraform's planned values a replacement lacks the marks of its schema. Its `after_sensitive` has them. */
const plannedValueOf = ({ after, configuredSecrets }: ResourceChange): Value =>
  configuredSecrets ? markPaths(unmarkDeep(after), configuredSecrets, SENSITIVE) : after;

function plannedValuesToJson(plan: Plan, schemas: Schemas): unknown {
  const remaining = plan.changes
    .filter(({ action, deposed }) => action !== "delete" && action !== "forget" && !deposed)
    .map((change) => ({ address: change.address, text: formatInstance(change.address), change }))
    .sort((a, b) => compareKeys(a.text, b.text));
  return {
    outputs: sortedMap(byName(plan.outputs.filter(({ action }) => action !== "delete")), (output) => ({
      sensitive: isSensitive(output),
      ...(isWhollyKnown(output.after) && {
        type: output.after.kind === "null" && output.action === "no-op" ? "dynamic" : typeToJson(output.after.type),
        value: knownPart(output.after),
      }),
    })),
    root_module: moduleTreeToJson(remaining, ({ address, text, change }) => {
      const schema = schemaOf(change, schemas);
      const identity = identityToJson(change.afterIdentity);
      return {
        address: text,
        mode: address.mode,
        type: address.type,
        name: address.name,
        index: keyToJson(address.key),
        provider_name: change.provider.source,
        schema_version: schema?.version ?? 0,
        values: hasKnownMember(change.after) ? knownPart(change.after) : undefined,
        sensitive_values: sensitiveMask(plannedValueOf(change)),
        identity_schema_version: identity && (schema?.identity?.version ?? 0),
        identity,
      };
    }),
  };
}

/** As in Terraform, the prior state's outputs show the values that planning has found, where those are known. */
function priorStateToJson({ priorState, outputs: changes }: Plan, schemas: Schemas): unknown {
  const outputs = new Map(priorState.outputs);
  for (const { name, action, before, after, beforeSensitive, afterSensitive } of changes) {
    if (action === "delete") outputs.set(name, { value: before, sensitive: beforeSensitive });
    if (after.kind !== "null" && isWhollyKnown(after)) outputs.set(name, { value: after, sensitive: afterSensitive });
  }
  return stateToData({ objects: priorState.objects, outputs, checks: [] }, schemas);
}

const identityToJson = (identity: Value | undefined): unknown => (identity && knownPart(identity)) ?? undefined;

const actionsOf = (action: Action): string[] => (action === "no-op" ? [action] : action.split("-"));

function changeToJson(change: ResourceChange): unknown {
  const { address, previousAddress, before, after, importing } = change;
  return {
    address: formatInstance(address),
    previous_address: previousAddress && formatInstance(previousAddress),
    module_address: formatModule(address.module) || undefined,
    mode: address.mode,
    type: address.type,
    name: address.name,
    index: keyToJson(address.key),
    index_unknown: typeof address.key === "symbol" || undefined,
    provider_name: change.provider.source,
    deposed: change.deposed,
    change: {
      actions: actionsOf(change.action),
      before: knownPart(before),
      after: knownPart(after),
      after_unknown: isWhollyKnown(after) ? {} : unknownMask(after),
      before_sensitive: sensitiveMask(before),
      after_sensitive: sensitiveMask(after),
      replace_paths: unlessEmpty(change.replacePaths)?.map((path) => path.map(stepKey)),
      importing: importing && { id: importing.id, identity: identityToJson(importing.identity) },
      generated_config: change.generatedConfig,
      before_identity: identityToJson(change.beforeIdentity),
      after_identity: identityToJson(change.afterIdentity),
    },
    action_reason: change.reason,
  };
}

const outputChangeToJson = (output: OutputChange): unknown => ({
  actions: actionsOf(output.action),
  before: knownPart(output.before),
  after: knownPart(output.after),
  after_unknown: !isWhollyKnown(output.after) && unknownMask(output.after),
  before_sensitive: isSensitive(output),
  after_sensitive: isSensitive(output),
});
