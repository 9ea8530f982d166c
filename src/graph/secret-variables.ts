import { credentialsOf } from "../config/credentials.js";
import { traversalsIn } from "../eval/references.js";
import type { AttributeSchema, BlockSchema, ProviderSchema } from "../providers/schema.js";
import type { Range } from "../syntax/source.js";
import type { DeclarationOf, Declarations, ResourceDeclaration } from "./declaration.js";
import { usedDirectly } from "./keep-set.js";
import { providerSettings } from "./provider-settings.js";

const holdsSecret = ({ sensitive, writeOnly, nested }: AttributeSchema): boolean =>
  Boolean(sensitive || writeOnly) || [...(nested?.attributes.values() ?? [])].some(holdsSecret);

const blockHoldsSecret = (block: BlockSchema): boolean => secretAttributes(block).length > 0;

const secretNames = new WeakMap<BlockSchema, readonly string[]>();

/** The names of the attributes and nested blocks that are secrets, or can hold one. */
export function secretAttributes(schema: BlockSchema): readonly string[] {
  const names =
    secretNames.get(schema) ??
    [
      ...[...schema.attributes].filter(([, attribute]) => holdsSecret(attribute)),
      ...[...schema.blocks].filter(([, { block }]) => blockHoldsSecret(block)),
    ].map(([name]) => name);
  secretNames.set(schema, names);
  return names;
}

/** Where a block sets sensitive or write-only attributes. A nested block that can hold one counts whole. */
function secretArguments({ resource }: ResourceDeclaration, schema: BlockSchema): Range[] {
  const isSecret = (name: string): boolean => {
    const attribute = schema.attributes.get(name);
    const block = schema.blocks.get(name)?.block ?? (name === "dynamic" ? schema : undefined);
    return attribute ? holdsSecret(attribute) : block !== undefined && blockHoldsSecret(block);
  };
  const { attributes, blocks } = resource.body.everything();
  return [
    ...[...attributes.values()].filter(({ name }) => isSecret(name)),
    ...blocks.filter(({ type, labels }) => isSecret(labels[0] ?? type) || (type !== "dynamic" && isSecret(type))),
  ].map(({ range }) => range);
}

const covers = (outer: Range, inner: Range): boolean =>
  outer.file.name === inner.file.name && outer.start <= inner.start && inner.end <= outer.end;

/** What a provider's block uses, apart from what only its public settings do. */
function secretNeedsOf(provider: DeclarationOf<"provider">, schema: BlockSchema | undefined): string[] {
  const sensitive = schema ? secretAttributes(schema) : [];
  const open = providerSettings(provider).filter(({ name, isPublic }) => isPublic && !sensitive.includes(name));
  return provider.needs
    .filter(({ range }) => !range || !open.some((it) => covers(it.range, range)))
    .map(({ id }) => id);
}

/** The root variables that the journal must not keep: the sensitive ones, and those that feed a place meant for secrets. */
export function secretVariables(declarations: Declarations, schemas: ReadonlyMap<string, ProviderSchema>): Set<string> {
  const sinks = [...declarations.values()].flatMap((declaration): string[] => {
    if (declaration.kind === "provider")
      return secretNeedsOf(declaration, schemas.get(declaration.address.source)?.provider);
    if (declaration.kind === "variable")
      return declaration.variable.sensitive || declaration.variable.ephemeral ? [declaration.id] : [];
    if (declaration.kind !== "resource") return [];
    const { provider, resource, needs } = declaration;
    if (resource.mode === "ephemeral") return [declaration.id];
    const schema = schemas.get(provider.source)?.[resource.mode].get(resource.type)?.block;
    const secrets = schema && blockHoldsSecret(schema) ? secretArguments(declaration, schema) : [];
    const credentials = credentialsOf(resource).map(({ expression }) => expression);
    // A secret may also come in through each.value.
    const mayUseEach = secrets.length > 0 || credentials.flatMap(traversalsIn).some(({ root }) => root === "each");
    if (mayUseEach && resource.forEach) secrets.push(resource.forEach.range);
    secrets.push(...credentials.map(({ range }) => range));
    return needs.filter(({ range }) => range && secrets.some((secret) => covers(secret, range))).map(({ id }) => id);
  });
  const used = [...usedDirectly(declarations, sinks)].map((id) => declarations.get(id));
  return new Set(used.flatMap((it) => (it?.kind === "variable" && !it.module.parent ? [it.variable.name] : [])));
}
