import { resolve } from "node:path";
import { builtInFunctions } from "../eval/functions/library.js";
import { diagnosticsOf, fail } from "../syntax/diagnostic.js";
import { withoutLinks } from "../system/links.js";
import type { Value } from "../values/value.js";
import { type EarlyInputs, resolveCall } from "./call-source.js";
import { diskReader, memoryReader } from "./files.js";
import { checkFolders } from "./folder-checks.js";
import { installedModuleFinder } from "./installed-modules.js";
import type { ConfigurationSnapshot, Module } from "./module.js";
import { decodeModule } from "./module-decoder.js";
import { type CallSite, type LoadResult, MODULE_FILE, type ModuleWalk, TreeBuilder } from "./tree-builder.js";

/** The values given for the root module's variables, unconverted. Called only if a module's source needs one. */
export type RootValues = (root: Module) => ReadonlyMap<string, Value>;

interface LoadOptions {
  readonly dataDirectory: string;
  readonly variables?: RootValues;
  /** The root module's folder, as a path from `directory`. By default they are one. */
  readonly rootFolder?: string;
}

export function loadConfiguration(
  directory: string,
  { dataDirectory, variables, rootFolder }: LoadOptions,
): LoadResult {
  return finishWalk(
    walkConfiguration(directory, variables, rootFolder),
    installedModuleFinder(directory, dataDirectory),
  );
}

/** Loads a configuration one call at a time, so that init can install each module as it is reached. */
export function walkConfiguration(directory: string, variables?: RootValues, rootFolder?: string): ModuleWalk {
  let values: ReadonlyMap<string, Value> | undefined;
  const inputs: EarlyInputs = {
    directory: resolve(directory),
    rootValues: ({ module }) => (values ??= variables?.(module) ?? new Map()),
    functions: () => builtInFunctions({ directory, now: Date.now, pure: true }),
  };
  return new TreeBuilder({
    readFolder: diskReader(directory),
    rootFolder,
    resolveCall: (parent, call) => resolveCall(parent, call, inputs),
    followLinks: (folder) => withoutLinks(directory, folder),
    checkFurther: checkFolders,
  }).build();
}

export function loadSnapshot({ files, root, modules, sources }: ConfigurationSnapshot): LoadResult {
  const recorded = <Entry>(entries: Readonly<Record<string, Entry>>, key: string): Entry =>
    Object.hasOwn(entries, key)
      ? (entries[key] as Entry)
      : fail("Incomplete saved configuration", `The module "${key}" is missing from it. Make a new plan.`);
  const builder = new TreeBuilder({
    readFolder: memoryReader(files),
    rootFolder: root,
    resolveCall: (_parent, call, key) => {
      const { source, version } = recorded(sources, key);
      return { ...call, source, version };
    },
    followLinks: (folder) => folder,
  });
  return finishWalk(builder.build(), ({ key }) => recorded(modules, key));
}

function finishWalk(walk: ModuleWalk, find: (site: CallSite) => string): LoadResult {
  let step = walk.next();
  while (!step.done) {
    try {
      step = walk.next(find(step.value));
    } catch (caught) {
      step = walk.throw(caught);
    }
  }
  return step.value;
}

/** The root module alone, as far as its files can be read, for commands that need only its backend. */
export function loadRootModule(directory: string): Module | undefined {
  try {
    return decodeModule(".", diskReader(directory)(".", MODULE_FILE)).module;
  } catch (caught) {
    diagnosticsOf(caught);
    return undefined;
  }
}
