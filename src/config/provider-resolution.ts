import { BUILT_IN_PROVIDER, type ProviderAddress, type ProviderSource } from "./address.js";
import type { Module, ModuleNode, ProviderBlock, ProviderReference } from "./module.js";
import { allModules, moduleAt } from "./tree.js";

type ProviderName = Pick<ProviderReference, "localName" | "alias">;

export const formatProviderName = ({ localName, alias }: ProviderName): string =>
  alias === undefined ? localName : `${localName}.${alias}`;

export const impliedSource = (localName: string): ProviderSource =>
  localName === "terraform" ? BUILT_IN_PROVIDER : `registry.terraform.io/hashicorp/${localName}`;

export const sourceOf = (module: Module, localName: string): ProviderSource =>
  module.requirements.get(localName)?.source ?? impliedSource(localName);

/** An empty block in a child module configures nothing: it is the old way to ask the caller for a configuration. */
export function isEmptyProviderBlock({ body }: ProviderBlock): boolean {
  const { attributes, blocks } = body.everything();
  return attributes.size === 0 && blocks.length === 0;
}

/** Whether a module can be given this configuration. A default one needs no declaration. */
export function declaresProvider(module: Module, name: ProviderName): boolean {
  if (name.alias === undefined || module.providers.has(formatProviderName(name))) return true;
  return module.requirements.get(name.localName)?.configurationAliases.includes(name.alias) ?? false;
}

function blockIn(module: Module, source: ProviderSource, alias: string | undefined): ProviderBlock | undefined {
  for (const block of module.providers.values()) {
    if (block.alias === alias && sourceOf(module, block.localName) === source) return block;
  }
  return undefined;
}

/**
 * The configuration that a module means by a name: its own, the one passed to it, or the default one above it.
 * An alias that nothing configures resolves to an address that has no block.
 */
export const resolveProvider = (node: ModuleNode, reference: ProviderName): ProviderAddress =>
  resolve(node, sourceOf(node.module, reference.localName), reference.alias);

function resolve(node: ModuleNode, source: ProviderSource, alias: string | undefined): ProviderAddress {
  const { module, parent, call, path } = node;
  const own = alias === undefined ? { module: path, source } : { module: path, source, alias };
  if (!parent) return own;
  const block = blockIn(module, source, alias);
  if (block && !isEmptyProviderBlock(block)) return own;
  const passed = call?.providers?.find(
    ({ inChild }) => inChild.alias === alias && sourceOf(module, inChild.localName) === source,
  );
  if (passed) return resolveProvider(parent, passed.inParent);
  return alias === undefined ? resolve(parent, source, undefined) : own;
}

export function providerBlockAt(root: ModuleNode, address: ProviderAddress): ProviderBlock | undefined {
  const node = moduleAt(root, address.module);
  return node && blockIn(node.module, address.source, address.alias);
}

/** The root module may name an alias in `configuration_aliases` alone, and then nothing configures it. */
export const isUnconfiguredAlias = (root: ModuleNode, address: ProviderAddress): boolean =>
  address.alias !== undefined && !providerBlockAt(root, address);

/** Every provider that any module names, the built-in one included, with all version constraints on it. */
export function requiredProviders(...roots: readonly ModuleNode[]): Map<ProviderSource, string[]> {
  const required = new Map<ProviderSource, string[]>();
  for (const module of new Set(roots.flatMap(allModules).map((node) => node.module))) {
    for (const { source, versions } of module.requirements.values()) {
      required.set(source, [...new Set([...(required.get(source) ?? []), ...versions])]);
    }
  }
  return required;
}
