import { didYouMean } from "../syntax/suggest.js";
import type { DiagnosticCollector } from "./diagnostic-collector.js";
import type { Module, ModuleNode, ProviderReference } from "./module.js";
import { formatProviderName, isEmptyProviderBlock, resolveProvider, sourceOf } from "./provider-resolution.js";
import { allModules } from "./tree.js";

/** The checks that depend on where a module stands in the tree. */
export function checkTree(root: ModuleNode, isTested: boolean, problems: DiagnosticCollector): void {
  // A test calls the module that it runs.
  if (!isTested) checkRootOutputs(root.module, problems);
  for (const node of allModules(root)) {
    if (node.parent) warnOfRootOnlyBlocks(node.module, problems);
    if (node.parent) refuseLists(node.module, problems);
    checkAliases(node, problems);
  }
}

function checkRootOutputs({ outputs }: Module, problems: DiagnosticCollector): void {
  for (const { ephemeral, deprecatedRange, range } of outputs.values()) {
    if (ephemeral) {
      problems.error(
        "Ephemeral output in the root module",
        "Root outputs are stored, so none can be ephemeral.",
        range,
      );
    }
    if (deprecatedRange) {
      problems.error("Deprecated output in the root module", "It has no caller to warn. Remove this.", deprecatedRange);
    }
  }
}

function warnOfRootOnlyBlocks({ backend, providers }: Module, problems: DiagnosticCollector): void {
  if (backend) problems.warning("Backend ignored", "Only the root module's backend is used.", backend.headerRange);
  for (const block of providers.values()) {
    if (!isEmptyProviderBlock(block)) continue;
    const detail =
      "To be given a configuration, name the provider in required_providers, with any configuration_aliases.";
    problems.warning("Empty provider block is deprecated", detail, block.range);
  }
}

function refuseLists({ resources }: Module, problems: DiagnosticCollector): void {
  for (const { mode, range } of resources.values()) {
    if (mode === "list")
      problems.error("List in a called module", "Only the root module can have list blocks. Move it there.", range);
  }
}

function checkAliases(node: ModuleNode, problems: DiagnosticCollector): void {
  const { module } = node;
  const references: ProviderReference[] = [
    ...Array.from(module.resources.values(), ({ provider }) => provider),
    ...[...module.calls.values()].flatMap(({ providers = [] }) => providers.map(({ inParent }) => inParent)),
    ...module.imports.flatMap(({ provider }) => provider ?? []),
  ];
  for (const reference of references) {
    if (reference.alias === undefined || isAvailable(node, reference, reference.alias)) continue;
    const name = formatProviderName(reference);
    const detail = `No provider block declares ${name}, and no caller passes it.${didYouMean(name, module.providers.keys())}`;
    problems.error("Undeclared provider configuration", detail, reference.range);
  }
}

function isAvailable(node: ModuleNode, reference: ProviderReference, alias: string): boolean {
  const { module } = node;
  // A reusable module can be validated by itself, without the caller that would pass its aliases.
  if (module.requirements.get(reference.localName)?.configurationAliases.includes(alias)) return true;
  const address = resolveProvider(node, reference);
  if (address.module.length < node.path.length) return true;
  return [...module.providers.values()].some(
    (block) => block.alias === alias && sourceOf(module, block.localName) === address.source,
  );
}
