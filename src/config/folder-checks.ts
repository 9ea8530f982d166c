// Rules that hold for the files in a folder, but not for a saved configuration: an earlier release may have run
// one that breaks them, and its history must still open.
import { traversalsIn } from "../eval/references.js";
import { textOf } from "../syntax/source.js";
import { attributesOf } from "../syntax/static.js";
import { formatResourceName } from "./address-text.js";
import { constantValue } from "./constant.js";
import type { DiagnosticCollector } from "./diagnostic-collector.js";
import type { Import, Module, ModuleNode, Resource } from "./module.js";
import { formatProviderName } from "./provider-resolution.js";
import { parseReference } from "./reference.js";
import { allModules } from "./tree.js";

export function checkFolders(root: ModuleNode, problems: DiagnosticCollector): void {
  for (const module of new Set(allModules(root).map((node) => node.module))) {
    checkImportDestinations(module, problems);
    checkImportProviders(module, problems);
    checkProviderMeta(module, problems);
    for (const resource of module.resources.values()) problems.attempt(() => checkPostconditions(resource, problems));
  }
}

function checkImportDestinations({ imports }: Module, problems: DiagnosticCollector): void {
  const destinations = new Map<string, Import["to"]>();
  for (const { to, forEach } of imports) {
    if (!forEach) problems.declare(destinations, "import into", textOf(to.range).replace(/^"|"$/g, ""), to);
  }
}

function checkImportProviders({ imports, resources }: Module, problems: DiagnosticCollector): void {
  for (const { to, provider } of imports) {
    const used = resources.get(formatResourceName(to))?.provider;
    if (!provider || !used) continue;
    if (!used.implied && formatProviderName(provider) === formatProviderName(used)) continue;
    const detail = `The resource uses the provider ${formatProviderName(used)}. Set "provider" on the resource, and not here.`;
    problems.error("Invalid import block", detail, provider.range);
  }
}

function checkProviderMeta({ providerMeta }: Module, problems: DiagnosticCollector): void {
  for (const body of providerMeta.values()) {
    for (const { expression } of attributesOf(body, problems.diagnostics).values()) {
      problems.attempt(() => constantValue(expression));
    }
  }
}

function checkPostconditions(resource: Resource, problems: DiagnosticCollector): void {
  const name = formatResourceName(resource);
  const expressions = resource.postconditions.flatMap(({ condition, message }) => [condition, message]);
  for (const reference of expressions.flatMap(traversalsIn).map(parseReference)) {
    if (reference.kind !== "resource" || formatResourceName(reference.resource) !== name) continue;
    const detail = `A postcondition cannot name ${name}, which it belongs to. Write "self" for the object that it checks.`;
    problems.error("Invalid reference in a postcondition", detail, reference.range);
  }
}
