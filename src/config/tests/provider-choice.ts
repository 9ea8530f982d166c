import { fail } from "../../syntax/diagnostic.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { ProviderSource } from "../address.js";
import type { Module, ModuleNode, ProviderBlock, ProviderReference, TestSetting } from "../module.js";
import { declaresProvider, formatProviderName, impliedSource, sourceOf } from "../provider-resolution.js";
import { allModules } from "../tree.js";
import type { RunBlock } from "./run-block.js";
import type { TestFile } from "./test-file.js";

type Passed = TestSetting["providers"][number];

export interface ProviderChoice {
  readonly file: TestFile;
  readonly run: RunBlock;
  /** The module that the run runs. */
  readonly root: ModuleNode;
  /** The module under test, whose `required_providers` says what the file's names mean. */
  readonly main: Module;
  /** Whether a block needs this run's outputs, or those of a later one. */
  readonly comesLater: (block: ProviderBlock) => boolean;
}

/** The test file's providers that a run gets, each under the name that its module has for it. */
export function chooseProviders(choice: ProviderChoice): Passed[] {
  return choice.run.providers.length > 0 ? mapped(choice) : [...choice.file.providers.values()].flatMap(byName(choice));
}

function sourceNamed({ main, root }: ProviderChoice, localName: string): ProviderSource {
  const modules = [main, ...allModules(root).map(({ module }) => module)];
  const naming = modules.find(({ requirements }) => requirements.has(localName));
  return naming ? sourceOf(naming, localName) : impliedSource(localName);
}

const localNameOf = ({ requirements }: Module, source: ProviderSource): string | undefined =>
  [...requirements].find(([, requirement]) => requirement.source === source)?.[0];

const byName =
  (choice: ProviderChoice) =>
  (block: ProviderBlock): Passed[] => {
    const { root, comesLater } = choice;
    const { alias } = block;
    const source = sourceNamed(choice, block.localName);
    const localName = localNameOf(root.module, source);
    const passed = { from: formatProviderName(block), localName: localName ?? block.localName, alias, source };
    if (localName !== undefined) return declaresProvider(root.module, { localName, alias }) ? [passed] : [];
    // Terraform gives the real default provider to a called module here, even in place of a mock.
    const isInherited = alias === undefined && allModules(root).some(({ module }) => localNameOf(module, source));
    return isInherited && !root.module.requirements.has(block.localName) && !comesLater(block) ? [passed] : [];
  };

export function declaredProviderName(file: TestFile, reference: ProviderReference): string {
  const name = formatProviderName(reference);
  if (file.providers.has(name)) return name;
  const detail = `${file.name} has no provider or mock_provider block for ${name}.${didYouMean(name, file.providers.keys())}`;
  return fail("Undeclared provider configuration", detail, reference.range);
}

function mapped(choice: ProviderChoice): Passed[] {
  const { file, run, root } = choice;
  return run.providers.map(({ inChild, inParent }) => {
    const from = declaredProviderName(file, inParent);
    const { localName, alias, range } = inChild;
    const source = sourceNamed(choice, inParent.localName);
    const expected = root.module.requirements.get(localName)?.source ?? source;
    if (expected !== source)
      fail("Provider type mismatch", `${from} is ${source}, but the module's ${localName} is ${expected}.`, range);
    if (!declaresProvider(root.module, inChild)) {
      const detail = `The module has no provider block for ${formatProviderName(inChild)}, and does not list it in configuration_aliases.`;
      fail("Undeclared provider configuration", detail, range);
    }
    return { from, localName, alias, source };
  });
}
