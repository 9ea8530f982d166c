import type { ResourceMode } from "../../config/address.js";
import type { MockValues } from "../../config/module.js";
import { inProcessDefaults, readStored, refusal, type ValueReply } from "../../providers/in-process.js";
import type { Provider } from "../../providers/provider.js";
import type { BlockSchema, ProviderSchema } from "../../providers/schema.js";
import { withoutWriteOnly } from "../../providers/schema-paths.js";
import { error } from "../../syntax/diagnostic.js";
import { placeOf } from "../../syntax/source.js";
import { nullValue } from "../../values/construct.js";
import { describeProblem, ValueError } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { unknownAsNull } from "../../values/walk.js";
import { type Place, withComputedUnknown, withComputedValues, withUnknownValues } from "./made-up-values.js";

export interface MockTerms {
  readonly schema: ProviderSchema;
  /** An instance of the real provider, for the calls that need no configuration and reach nothing. */
  real(): Promise<Provider>;
  /** The block that gives values, if one does. */
  readonly block?: MockValues;
  /** That block is an override, and no mock provider's defaults. */
  readonly isOverride: boolean;
  /** Evaluates the block's values, so it may throw a DiagnosticError. */
  place(): Place;
}

export interface MockedProvider extends Provider {
  /** The object that an import finds for a resource with these arguments. */
  imported(type: string, configuration: Value): ValueReply;
}

const noImport = (): ValueReply =>
  refusal(
    "Cannot import from a mock provider",
    "A mock provider has no objects. Add an override_resource block for the resource that is imported into.",
  );

/** Answers for a provider without reaching anything real. It keeps nothing: an object is whatever the state says. */
export function mockedProvider({ schema, real, block, isOverride, place }: MockTerms): MockedProvider {
  const schemaOf = (mode: ResourceMode, type: string): BlockSchema => {
    const found = schema[mode].get(type);
    if (!found) throw new Error(`a mock was asked about the unknown type ${type}`);
    return found.block;
  };
  const filled = (fill: typeof withComputedValues, shape: BlockSchema, value: Value): ValueReply => {
    try {
      return { value: fill(shape, withoutWriteOnly(shape, value), place()) };
    } catch (caught) {
      if (!(caught instanceof ValueError) || !block) throw caught;
      const detail = `What is given at ${placeOf((block.values ?? block).range)} does not fit: ${describeProblem(caught)}.`;
      const diagnostic = { ...error("Failed to compute attribute", detail), path: caught.path };
      return { value: nullValue(shape.type), diagnostics: [diagnostic] };
    }
  };
  return {
    ...inProcessDefaults,
    validate: async (...given) => (await real()).validate(...given),
    callFunction: async (...given) => (await real()).callFunction(...given),
    move: async (request) => (await real()).move(request),
    upgrade: async (type, stored) => readStored(stored, schemaOf("managed", type).type),
    upgradeIdentity: async (type, stored) => {
      const identity = schema.managed.get(type)?.identity;
      return identity ? readStored(stored, identity.type) : { value: nullValue() };
    },
    read: async ({ current }) => current,
    // Only a create makes values up, and no change needs a replacement, since that is the real provider's knowledge.
    async plan({ type, prior, proposed }) {
      if (prior.value.kind !== "null" || proposed.kind === "null") return { ...prior, value: proposed };
      const shape = schemaOf("managed", type);
      if (block?.during === "plan") return filled(withComputedValues, shape, proposed);
      return { value: withComputedUnknown(shape, proposed) };
    },
    async apply({ type, prior, planned }) {
      if (prior.kind !== "null") return planned;
      return filled(withUnknownValues, schemaOf("managed", type), planned.value);
    },
    readData: async ({ type, configuration }) => filled(withComputedValues, schemaOf("data", type), configuration),
    import: async () => ({ objects: [], diagnostics: noImport().diagnostics }),
    imported: (type, configuration) =>
      isOverride ? filled(withComputedValues, schemaOf("managed", type), unknownAsNull(configuration)) : noImport(),
    open: async () =>
      refusal(
        "No ephemeral resource types in mock providers",
        "A mock provider cannot open one. Give it a real provider, or leave its module out with override_module.",
      ),
    planAction: async () => ({}),
    invoke: async () => ({}),
  };
}
