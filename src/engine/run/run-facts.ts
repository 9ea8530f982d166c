import type { NewEvent } from "../../../journal/event.js";
import { typeNameOf } from "../../config/address-text.js";
import { secretsGiven } from "../../config/variable-sources.js";
import { withoutCredentials } from "../../config/withheld-literals.js";
import { isResource } from "../../graph/declaration.js";
import { secretAttributes, secretVariables } from "../../graph/secret-variables.js";
import { schemaOf } from "../../plan/object-value.js";
import type { BlockSchema } from "../../providers/schema.js";
import type { RunEventData } from "../../records/event-data.js";
import type { State } from "../../state/state.js";
import { objectValue } from "../../values/construct.js";
import { pack } from "../../values/packed.js";
import { typeToJson } from "../../values/type-text.js";
import type { CommandContext } from "../walk/command-context.js";

/** What an audit needs in order to read the run without its folder or its providers. */
export function inputsEvent(
  { configuration, variables, declarations, schemas, providers }: CommandContext,
  state: State,
): NewEvent {
  const secret = secretVariables(declarations, schemas);
  for (const [name, given] of variables) if (secretsGiven(given).length > 0) secret.add(name);
  const declared = [...configuration.root.module.variables.values()];
  const kept = declared.flatMap(({ name, default: fallback }) => {
    const value = secret.has(name) ? undefined : (variables.get(name)?.value ?? fallback);
    return value ? [[name, value] as const] : [];
  });
  const types = new Map<string, BlockSchema>();
  const blocks = [...declarations.values()].flatMap((it) =>
    isResource(it) ? [{ address: it.resource, provider: it.provider }] : [],
  );
  for (const object of [...blocks, ...state.objects.values()]) {
    const name = typeNameOf(object.address);
    const schema = types.has(name) ? undefined : schemaOf(object, schemas);
    if (schema) types.set(name, schema.block);
  }
  const byType = (describe: (block: BlockSchema) => unknown): string =>
    JSON.stringify(
      Object.fromEntries(
        [...types].sort(([a], [b]) => (a < b ? -1 : 1)).map(([name, block]) => [name, describe(block)]),
      ),
    );
  const { snapshot, withheld } = withoutCredentials(configuration);
  const data: RunEventData["run.inputs"] = {
    providers: providers.versions,
    withheldVariables: [...secret].sort(),
    ...(withheld.length > 0 && { withheldLiterals: withheld }),
  };
  const values = {
    configuration: JSON.stringify(snapshot),
    variables: pack(objectValue(kept)),
    types: byType((block) => typeToJson(block.type)),
    secretAttributes: byType(secretAttributes),
  };
  return { name: "run.inputs", data, values };
}
