import { compareInstances, formatInstance } from "../../config/address-text.js";
import { TERRAFORM_VERSION } from "../../config/version.js";
import type { StoredObject } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { parseJson, stringifyJson } from "../../values/json-text.js";
import { compareKeys } from "../../values/text.js";
import { typeToJson } from "../../values/type-text.js";
import { objectValueOf, type Schemas, schemaOf } from "../object-value.js";
import { checksToJson } from "./checks.js";
import { keyToJson, moduleTreeToJson, sortedMap, unlessEmpty } from "./parts.js";
import { knownPart, sensitiveMask } from "./value.js";

const FORMAT_VERSION = "1.0";

type Contents = Pick<State, "objects" | "outputs" | "checks">;

/** What `show -json` prints for a state. */
export const stateToJson = (state: State, schemas: Schemas): string =>
  stringifyJson(stateToData(state, schemas) ?? { format_version: FORMAT_VERSION });

/** By address, with an instance's current object before its deposed ones. */
export const sortedObjects = (state: Contents): StoredObject[] =>
  [...state.objects.values()].sort(
    (a, b) => compareInstances(a.address, b.address) || compareKeys(a.deposed ?? "", b.deposed ?? ""),
  );

/** Undefined for an empty state. */
export function stateToData(state: Contents, schemas: Schemas): unknown {
  if (state.objects.size === 0 && state.outputs.size === 0) return undefined;
  return {
    format_version: FORMAT_VERSION,
    terraform_version: TERRAFORM_VERSION,
    values: {
      outputs: sortedMap(state.outputs, ({ sensitive, value }) => ({
        sensitive,
        value: knownPart(value),
        type: typeToJson(value.type),
      })),
      root_module: moduleTreeToJson(sortedObjects(state), (object) => objectToJson(object, schemas)),
    },
    checks: checksToJson(state.checks),
  };
}

export function objectToJson(object: StoredObject, schemas: Schemas): unknown {
  const { address, identity } = object;
  const value = objectValueOf(object, schemaOf(object, schemas));
  return {
    address: formatInstance(address),
    mode: address.mode,
    type: address.type,
    name: address.name,
    index: keyToJson(address.key),
    provider_name: object.provider.source,
    schema_version: object.schemaVersion,
    values: knownPart(value),
    sensitive_values: sensitiveMask(value),
    depends_on: unlessEmpty(object.dependencies),
    tainted: object.tainted || undefined,
    deposed_key: object.deposed,
    identity_schema_version: identity?.version,
    identity: identity && parseJson(identity.json),
  };
}
