import type { ProviderAddress } from "../../config/address.js";
import type { ModuleNode, ProviderBlock } from "../../config/module.js";
import { providerBlockAt } from "../../config/provider-resolution.js";
import { constantScope } from "../../eval/scope.js";
import type { DeclarationOf } from "../../graph/declaration.js";
import { batchersOf } from "../../providers/batch.js";
import { emptyValue } from "../../providers/block-schema.js";
import { rangeOfPath } from "../../providers/body-references.js";
import { decodeBody } from "../../providers/decode.js";
import type { Provider, ProviderReply } from "../../providers/provider.js";
import type { BlockSchema } from "../../providers/schema.js";
import { type Diagnostic, fail } from "../../syntax/diagnostic.js";
import type { Range } from "../../syntax/source.js";
import type { Body } from "../../syntax/tree.js";
import { unmarkDeep } from "../../values/construct.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { mockedConnection, type ProviderConnection } from "../connections/connections.js";
import { SUCCEEDED, type Task } from "../scheduling/task.js";
import type { Walk } from "./walk.js";

/** How a provider is used while some of its settings are unknown. */
export interface UnknownSettings extends Pick<ProviderConnection, "waitsFor" | "readerFor"> {
  readonly mayDefer: boolean;
}

/** What a plan decides about a provider. In other walks no provider may defer. */
export interface UnknownSettingsRule {
  /** Whether the provider may defer although its settings are known. */
  readonly mayDefer: boolean;
  whenUnknown(): Promise<UnknownSettings>;
}

/** Points a provider's diagnostics at the arguments that they blame. */
export function located(
  diagnostics: readonly Diagnostic[] | undefined,
  schema: BlockSchema,
  block: { readonly body: Body; readonly range: Range } | undefined,
): Diagnostic[] {
  return (diagnostics ?? []).map(({ path, ...diagnostic }) => ({
    ...diagnostic,
    range: block && ((path?.length ? rangeOfPath(block.body, schema, path) : undefined) ?? block.range),
  }));
}

async function settingsOf(
  walk: Walk,
  { id, module }: DeclarationOf<"provider">,
  schema: BlockSchema,
  block?: ProviderBlock,
): Promise<Value> {
  if (block) {
    const [instance = walk.evaluator.root] = walk.evaluator.instancesOf(module);
    return unmarkDeep(await walk.evaluator.decode(block.body, schema, walk.evaluator.scope(instance)));
  }
  const required = [...schema.attributes].filter(([, attribute]) => attribute.required).map(([name]) => `"${name}"`);
  if (required.length)
    fail("Provider needs a configuration", `Add a provider block for ${id} that sets ${required.join(", ")}.`);
  return emptyValue(schema);
}

/** The task that evaluates a provider's settings, starts its process and configures it. Validation only checks them. */
export function providerTask(walk: Walk, declaration: DeclarationOf<"provider">, rule?: UnknownSettingsRule): Task {
  const { id, address } = declaration;
  const { configuration, providers, schemas, clock, paces, mocks } = walk.context;
  const instance = { configuration: address };
  const block = providerBlockAt(configuration.root, address);
  return walk.runner.task({ node: id, chart: "provider", range: block?.range, cost: 1 }, async (actor) => {
    const schema =
      schemas.get(address.source)?.provider ??
      fail("Provider is not installed", `Run "cairn init" to install ${address.source}.`);
    const isValidating = walk.policy.providers === "checked";
    // Settings may come from elsewhere, such as the environment, so an empty block is judged only when it is used.
    if (isValidating && (!block || isEmpty(block.body))) return SUCCEEDED;
    if (!isValidating && mocks?.hides(address.module)) return SUCCEEDED;
    const mocked = mocks?.providerFor(address);
    const settings = mocked ? emptyValue(schema) : await settingsOf(walk, declaration, schema, block);
    actor.send("CONFIGURE");
    if (mocked) {
      walk.connections.add(instance, mockedConnection(mocked, settings));
      actor.send("CONFIGURED");
      return SUCCEEDED;
    }
    const accept = ({ diagnostics }: ProviderReply): void =>
      walk.diagnostics.accept(located(diagnostics, schema, block));
    const provider = await (isValidating ? providers.unconfigured(address.source) : providers.claim(instance));
    accept(await provider.validateSettings(settings));
    if (isValidating) return SUCCEEDED;
    const { mayDefer, ...limits } =
      rule && !isWhollyKnown(settings) ? await rule.whenUnknown() : { mayDefer: rule?.mayDefer ?? false };
    const connect = async (claimed: Provider): Promise<void> => {
      const started = paces?.paced(instance, claimed, walk.policy.onlyReads === true) ?? claimed;
      accept(await started.configure(settings, mayDefer));
      const batcherOf = batchersOf(started, (milliseconds, callback) => clock.after(milliseconds, callback));
      let successor: Promise<void> | undefined;
      const restart = (): Promise<void> => (successor ??= providers.claim(instance).then(connect));
      walk.connections.add(instance, { provider: started, settings, batcherOf, restart, ...limits });
    };
    await connect(provider);
    actor.send("CONFIGURED");
    return SUCCEEDED;
  });
}

function isEmpty(body: Body): boolean {
  const { attributes, blocks } = body.everything();
  return attributes.size + blocks.length === 0;
}

/** A module's `provider_meta` for a provider. */
export function metaOf(walk: Walk, { module }: ModuleNode, { source }: ProviderAddress): Value | undefined {
  for (const [localName, body] of module.providerMeta) {
    if (module.requirements.get(localName)?.source !== source) continue;
    const schema = walk.context.schemas.get(source)?.providerMeta;
    if (!schema) fail("Unsupported provider_meta", `Provider ${source} takes no provider_meta block.`, body.range);
    return decodeBody(body, schema, constantScope());
  }
  return undefined;
}
