import { readResource } from "../../config/blocks/resource.js";
import { DiagnosticCollector } from "../../config/diagnostic-collector.js";
import { FILE_SHAPE } from "../../config/module-decoder.js";
import { formatProviderName } from "../../config/provider-resolution.js";
import { DiagnosticError } from "../../syntax/diagnostic.js";
import { parseFile } from "../../syntax/parse.js";
import { unmarkDeep } from "../../values/construct.js";
import { markPaths, pathsMarked } from "../../values/marks.js";
import { givesAway } from "../../values/secret-texts.js";
import { SENSITIVE, type Value } from "../../values/value.js";
import { Instance } from "../resources/instance.js";
import { idOf } from "../resources/stored-values.js";
import { argumentsFor } from "./arguments.js";
import { resourceBlock } from "./blocks.js";
import { type GeneratedBlock, sourceNameOf } from "./file.js";
import { OwnSecrets } from "./own-secrets.js";

/**
 * An id may be a secret that is never read back, such as `user:password`. So for a type that can hold a secret, it
 * is told only if the object shows it anyway.
 */
function toldId({ walk }: Instance, id: string | undefined, object: Value): string | undefined {
  if (id === undefined || givesAway(id, object)) return undefined;
  return id === idOf(object) || walk.context.secrets.mask(id) === id ? id : undefined;
}

/** The resource block for an object whose `import` block has none. `source` is absent for one that is in the state. */
export async function generateBlock(
  instance: Instance,
  object: Value,
  source?: { readonly id?: string },
): Promise<GeneratedBlock> {
  const { walk, resource, schema, key: address } = instance;
  const provider = resource.provider.implied ? undefined : formatProviderName(resource.provider);
  // An import's marks are only the schema's. The state also knows what an earlier configuration made sensitive.
  const marked = source ? unmarkDeep(object) : walk.context.secrets.mark(object);
  const configuration = markPaths(await argumentsFor(instance, object), pathsMarked(marked, SENSITIVE), SENSITIVE);
  const secrets = new OwnSecrets(schema.block, marked);
  const text = resourceBlock({ ...resource, provider }, schema.block, configuration, secrets);
  return { address, text, id: toldId(instance, source?.id, object) };
}

/** The instance as the generated text declares it, so that the plan is that of the file. */
export function asGenerated({ walk, declaration, module, repeat }: Instance, block: GeneratedBlock): Instance {
  const { body, diagnostics } = parseFile({ name: sourceNameOf(block), text: block.text });
  const [parsed] = body.content(FILE_SHAPE).blocks;
  if (!parsed || diagnostics.length > 0) throw new DiagnosticError(diagnostics);
  return new Instance(
    walk,
    { ...declaration, resource: readResource(parsed, new DiagnosticCollector()) },
    module,
    repeat,
  );
}
