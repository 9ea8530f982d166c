import { traversalsIn } from "../eval/references.js";
import type { Range } from "../syntax/source.js";
import { didYouMean } from "../syntax/suggest.js";
import type { Attribute } from "../syntax/tree.js";
import type { DiagnosticCollector } from "./diagnostic-collector.js";
import type { Module, ModuleCall, ModuleNode } from "./module.js";
import { declaresProvider, formatProviderName, isEmptyProviderBlock, sourceOf } from "./provider-resolution.js";
import { parseReference } from "./reference.js";

/** Checks that a call fits the module it calls. */
export function checkCall(parent: ModuleNode, call: ModuleCall, child: Module, problems: DiagnosticCollector): void {
  checkArguments(parent.module, call, child, problems);
  checkPassedProviders(parent.module, call, child, problems);
  checkOwnProviders(parent, call, child, problems);
}

function checkArguments(parent: Module, call: ModuleCall, child: Module, problems: DiagnosticCollector): void {
  for (const [name, argument] of call.arguments) {
    const variable = child.variables.get(name);
    if (variable?.constant) problems.attempt(() => checkConstantArgument(parent, argument, problems));
    if (variable) continue;
    const detail = `The module "${call.name}" has no variable named "${name}".${didYouMean(name, child.variables.keys())}`;
    problems.error("Unsupported argument", detail, argument.nameRange);
  }
  for (const variable of child.variables.values()) {
    if (variable.default !== undefined || call.arguments.has(variable.name)) continue;
    const detail = `The module "${call.name}" needs a value for "${variable.name}", which has no default.`;
    problems.error("Missing required argument", detail, call.range);
  }
}

function checkConstantArgument(parent: Module, { name, expression }: Attribute, problems: DiagnosticCollector): void {
  for (const reference of traversalsIn(expression).map(parseReference)) {
    if (reference.kind === "local" || reference.kind === "path") continue;
    if (reference.kind === "variable" && parent.variables.get(reference.name)?.constant !== false) continue;
    const detail = `"${name}" is a const variable, so its value can use only other const variables and locals.`;
    problems.error("Value is not constant", detail, reference.range);
  }
}

function checkPassedProviders(parent: Module, call: ModuleCall, child: Module, problems: DiagnosticCollector): void {
  const passedNames = new Set<string>();
  for (const { inChild, inParent } of call.providers ?? []) {
    const name = formatProviderName(inChild);
    passedNames.add(name);
    const block = child.providers.get(name);
    const [given, expected] = [sourceOf(parent, inParent.localName), sourceOf(child, inChild.localName)];
    if (block && !isEmptyProviderBlock(block)) {
      const detail = `The module configures ${name} itself, so it cannot be passed. Remove one of the two.`;
      problems.error("Provider is already configured", detail, inChild.range);
    } else if (given !== expected) {
      const detail = `${formatProviderName(inParent)} is ${given}, but the module's ${name} is ${expected}. Make the two required_providers agree.`;
      problems.error("Provider type mismatch", detail, inChild.range);
    } else if (!declaresProvider(child, inChild)) {
      const detail = `The module does not expect ${name}. Add it to configuration_aliases in its required_providers.`;
      problems.warning("Undeclared provider configuration", detail, inChild.range);
    }
  }
  for (const [localName, { configurationAliases }] of child.requirements) {
    for (const name of configurationAliases.map((alias) => formatProviderName({ localName, alias }))) {
      if (passedNames.has(name) || child.providers.has(name)) continue;
      const detail = `The module needs the provider configuration ${name}. Pass it in the "providers" argument.`;
      problems.error("Missing provider configuration", detail, call.range);
    }
  }
}

/** The count, for_each or depends_on that is nearest on the way to a module. */
function repetitionAbove(node: ModuleNode | undefined, call: ModuleCall | undefined): Range | undefined {
  if (!node || !call) return undefined;
  return (call.count ?? call.forEach ?? call.dependsOn[0])?.range ?? repetitionAbove(node.parent, node.call);
}

function checkOwnProviders(parent: ModuleNode, call: ModuleCall, child: Module, problems: DiagnosticCollector): void {
  const configured = [...child.providers.values()].find((block) => !isEmptyProviderBlock(block));
  const range = configured && repetitionAbove(parent, call);
  if (!range) return;
  problems.error(
    "Module with provider blocks cannot use count, for_each or depends_on",
    `The module in ${child.directory} configures ${formatProviderName(configured)} itself. Move that block to the root module and pass it with "providers".`,
    range,
  );
}
