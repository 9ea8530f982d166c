import type { ProviderSource } from "../../config/address.js";
import { formatModule, formatResourceName } from "../../config/address-text.js";
import type {
  Configuration,
  Module,
  ModuleCall,
  ModuleNode,
  ProviderReference,
  Repetition,
  Resource,
} from "../../config/module.js";
import { impliedSource } from "../../config/provider-resolution.js";
import { formatConstraints } from "../../config/version.js";
import { PROVISIONER_SCHEMAS } from "../../providers/provisioner-schemas.js";
import type { Expression, Traversal } from "../../syntax/tree.js";
import { compareKeys } from "../../values/text.js";
import type { Schemas } from "../object-value.js";
import { bodyToJson, expressionToJson, formatTraversal } from "./expressions.js";
import { sortedMap, unlessEmpty } from "./parts.js";
import { knownPart } from "./value.js";

interface Rendering {
  readonly schemas: Schemas;
  /** `provider_config`, which fills as the modules are visited. */
  readonly providers: Map<string, unknown>;
}

/** For each provider configuration that a module can name, its key in `provider_config`. */
type ProviderKeys = ReadonlyMap<string, { readonly key: string; readonly source: ProviderSource }>;

/** The `configuration` of a JSON plan. */
export function configurationToJson({ root }: Configuration, schemas: Schemas): unknown {
  const context: Rendering = { schemas, providers: new Map() };
  const rootModule = moduleToJson(root, new Map(), context);
  return { provider_config: sortedMap(context.providers), root_module: rootModule };
}

const nameOf = ({ localName, alias }: Omit<ProviderReference, "range">): string =>
  alias ? `${localName}.${alias}` : localName;

/** A provider that its type alone would imply is listed under that name too, whatever the module calls it. */
function withImpliedNames(requirements: Module["requirements"]): Module["requirements"] {
  const implied = [...requirements.values()].flatMap((requirement) => {
    const type = requirement.source.slice(requirement.source.lastIndexOf("/") + 1);
    const isImplied = !requirements.has(type) && requirement.source === impliedSource(type);
    return isImplied ? [[type, { ...requirement, versions: [], configurationAliases: [] }] as const] : [];
  });
  return new Map([...requirements, ...implied]);
}

/** A configuration that is passed or inherited keeps its caller's key. Any other gets an entry of its own. */
function declareProviders({ module, call, path }: ModuleNode, caller: ProviderKeys, context: Rendering): ProviderKeys {
  const address = formatModule(path.map((name) => ({ name })));
  const passed = new Map(call?.providers?.map(({ inChild, inParent }) => [nameOf(inChild), nameOf(inParent)]));
  const requirements = withImpliedNames(module.requirements);
  const required = [...requirements].flatMap(([localName, { configurationAliases }]) =>
    [undefined, ...configurationAliases].map((alias) => ({ localName, alias })),
  );
  const keys = new Map<string, { key: string; source: ProviderSource }>();
  for (const { localName, alias } of [
    ...required,
    ...module.providers.values(),
    ...(call?.providers ?? []).map(({ inChild }) => inChild),
  ]) {
    const name = nameOf({ localName, alias });
    const block = module.providers.get(name);
    const requirement = requirements.get(localName);
    const given = block && !passed.has(name) ? undefined : caller.get(passed.get(name) ?? name);
    if (given && (passed.has(name) || given.source === requirement?.source)) keys.set(name, given);
    if (keys.has(name) || !requirement) continue;
    const { source, versions } = requirement;
    const key = address ? `${address}:${name}` : name;
    const schema = context.schemas.get(source);
    keys.set(name, { key, source });
    context.providers.set(key, {
      name: localName,
      full_name: source,
      alias,
      version_constraint: formatConstraints(versions) || undefined,
      module_address: address || undefined,
      expressions: block && schema && bodyToJson(block.body, schema.provider),
    });
  }
  return keys;
}

function moduleToJson(node: ModuleNode, caller: ProviderKeys, context: Rendering): unknown {
  const { module, children } = node;
  const keys = declareProviders(node, caller, context);
  const resources = (mode: Resource["mode"]): Resource[] =>
    [...module.resources.values()]
      .filter((resource) => resource.mode === mode)
      .sort((a, b) => compareKeys(formatResourceName(a), formatResourceName(b)));
  return {
    outputs: sortedMap(module.outputs, (output) => ({
      sensitive: output.sensitive || undefined,
      expression: expressionToJson(output.expression),
      depends_on: dependenciesToJson(output),
      description: output.description || undefined,
    })),
    resources: unlessEmpty([...resources("managed"), ...resources("data")])?.map((resource) =>
      resourceToJson(resource, keys, context),
    ),
    module_calls: sortedMap(module.calls, (call, name) => {
      const child = children.get(name);
      return callToJson(child?.call ?? call, child ? moduleToJson(child, keys, context) : {});
    }),
    variables: sortedMap(module.variables, (variable) => ({
      default: variable.default && knownPart(variable.default),
      description: variable.description || undefined,
      sensitive: variable.sensitive || undefined,
    })),
    actions: unlessEmpty(resources("action"))?.map((action) => ({
      address: formatResourceName(action),
      type: action.type,
      name: action.name,
      provider_config_key: keys.get(nameOf(action.provider))?.key ?? nameOf(action.provider),
      ...repetitionToJson(action),
    })),
  };
}

const dependenciesToJson = ({ dependsOn }: { dependsOn: readonly Traversal[] }): unknown =>
  unlessEmpty(dependsOn)?.map(formatTraversal);

function repetitionToJson({ count, forEach }: Repetition) {
  const unlessBlank = (expression: Expression | undefined): unknown => {
    const json = expression && expressionToJson(expression);
    return json?.constant_value !== undefined || json?.references ? json : undefined;
  };
  return { count_expression: unlessBlank(count), for_each_expression: unlessBlank(forEach) };
}

function resourceToJson(resource: Resource, keys: ProviderKeys, { schemas }: Rendering): unknown {
  const { mode, type, name } = resource;
  const provider = keys.get(nameOf(resource.provider));
  const schema = provider && schemas.get(provider.source)?.[mode].get(type);
  return {
    address: formatResourceName(resource),
    mode,
    type,
    name,
    provider_config_key: provider?.key ?? nameOf(resource.provider),
    provisioners: unlessEmpty(resource.provisioners)?.map(({ type, body }) => ({
      type,
      expressions: bodyToJson(body, PROVISIONER_SCHEMAS[type]),
    })),
    expressions: schema && bodyToJson(resource.body, schema.block),
    schema_version: schema?.version ?? 0,
    ...repetitionToJson(resource),
    depends_on: dependenciesToJson(resource),
  };
}

const callToJson = (call: ModuleCall, module: unknown): unknown => ({
  source: call.source,
  expressions: sortedMap(call.arguments, ({ expression }) => expressionToJson(expression)),
  ...repetitionToJson(call),
  module,
  version_constraint: call.version,
  depends_on: dependenciesToJson(call),
});
