import { callFunction } from "../../eval/call.js";
import { terraformProviderFunctions } from "../../eval/functions/terraform-provider.js";
import { ArgumentError, constantScope } from "../../eval/scope.js";
import { ValueError } from "../../values/path.js";
import { dynamicType } from "../../values/type.js";
import { blockSchema } from "../block-schema.js";
import { inProcessDefaults } from "../in-process.js";
import type { Provider, ProviderFactory } from "../provider.js";
import type { FunctionSchema, ProviderSchema, ResourceSchema } from "../schema.js";
import { type RemoteStateReader, readRemoteOutputs, remoteStateSchema, validateRemoteState } from "./remote-state.js";
import { terraformData, terraformDataSchema } from "./terraform-data.js";

const FUNCTION_SUMMARIES: Readonly<Record<string, string>> = {
  decode_tfvars: "Reads the text of a `.tfvars` file as an object",
  encode_expr: "Writes a value as the text of an expression",
  encode_tfvars: "Writes an object as the text of a `.tfvars` file",
};

/** Saved plans and unfinished runs are held to their providers' versions, so this does not follow cairn's releases. */
const VERSION = "1.15.5";

const builtInSchema = (dataSchema: ResourceSchema): ProviderSchema => ({
  provider: blockSchema([]),
  managed: new Map([["terraform_data", dataSchema]]),
  data: new Map([["terraform_remote_state", remoteStateSchema]]),
  ephemeral: new Map(),
  action: new Map(),
  list: new Map(),
  functions: new Map(
    Array.from(terraformProviderFunctions, ([name, { parameters, returns }]): [string, FunctionSchema] => [
      name,
      {
        parameters,
        returns: typeof returns === "function" ? dynamicType : returns,
        summary: FUNCTION_SUMMARIES[name],
        description: `${FUNCTION_SUMMARIES[name]}.`,
      },
    ]),
  ),
  capabilities: { moveResourceState: true },
});

interface BuiltInOptions {
  readonly readRemoteState: RemoteStateReader;
  /** Whether `terraform_data` has its `store` block. */
  readonly hasStore?: boolean;
}

/** The provider that needs no installing: `terraform_data`, `terraform_remote_state` and `provider::terraform::*`. */
export function builtInProvider({ readRemoteState, hasStore = true }: BuiltInOptions): ProviderFactory {
  const dataSchema = terraformDataSchema(hasStore);
  const schema = builtInSchema(dataSchema);
  const provider: Provider = {
    ...inProcessDefaults,
    ...terraformData(dataSchema),
    validate: async (mode, _type, configuration) =>
      mode === "data" ? { diagnostics: validateRemoteState(configuration) } : {},
    readData: ({ configuration }) => readRemoteOutputs(configuration, readRemoteState),
    async callFunction(name, values) {
      const definition = terraformProviderFunctions.get(name);
      if (!definition) return inProcessDefaults.callFunction(name, values);
      try {
        return { value: callFunction(definition, values, constantScope()) };
      } catch (caught) {
        if (caught instanceof ArgumentError) return { error: caught.message, argument: caught.index };
        if (caught instanceof ValueError) return { error: caught.message };
        throw caught;
      }
    },
  };
  return { version: VERSION, schema: async () => schema, start: async () => provider };
}
