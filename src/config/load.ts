import { resolve } from "node:path";
import { builtInFunctions } from "../eval/functions/library.js";
import { diagnosticsOf, fail } from "../syntax/diagnostic.js";
import { cleanPath } from "../system/clean-path.js";
import { withoutLinks } from "../system/links.js";
import type { Value } from "../values/value.js";
import { type EarlyInputs, resolveCall } from "./call-source.js";
import { diskReader, type FileSpan, memoryReader } from "./files.js";
import { checkFolders } from "./folder-checks.js";
import { installedModuleFinder } from "./installed-modules.js";
import type { ConfigurationSnapshot, Module } from "./module.js";
import { decodeModule } from "./module-decoder.js";
import { recordedRun, underTest } from "./tests/under-test.js";
import { type CallSite, type LoadResult, MODULE_FILE, type ModuleWalk, TreeBuilder } from "./tree-builder.js";

/** The values given for the root module's variables, unconverted. Called only if a module's source needs one. */
export type RootValues = (root: Module) => ReadonlyMap<string, Value>;

export interface TreeOptions {
  readonly variables?: RootValues;
  /** The root module's folder, as a path from `directory`. By default they are one. */
  readonly rootFolder?: string;
  readonly isTested?: boolean;
  readonly readsQueries?: boolean;
}

interface LoadOptions extends TreeOptions {
  readonly dataDirectory: string;
}

export const loadConfiguration = (directory: string, options: LoadOptions): LoadResult =>
  finishWalk(walkConfiguration(directory, options), installedModuleFinder(directory, options.dataDirectory));

/** Loads the module that a test's run names. `site` is that of its `module` block. */
export const loadRunModule = (directory: string, site: CallSite, options: LoadOptions): LoadResult =>
  finishWalk(
    walkRunModule(directory, site, options.variables),
    installedModuleFinder(directory, options.dataDirectory),
  );

/** Yields the run's own module first, and then the calls in it, whose keys begin with its key. */
export function* walkRunModule(directory: string, site: CallSite, variables?: RootValues): ModuleWalk {
  let rootFolder: string;
  try {
    rootFolder = cleanPath(yield site);
    diskReader(directory)(rootFolder, /^$/, site.call.sourceRange);
  } catch (caught) {
    return { diagnostics: diagnosticsOf(caught) };
  }
  const walk = walkConfiguration(directory, { variables, rootFolder, isTested: true });
  let step = walk.next();
  while (!step.done) {
    try {
      step = walk.next(yield { ...step.value, key: `${site.key}.${step.value.key}` });
    } catch (caught) {
      step = walk.throw(caught);
    }
  }
  return step.value;
}

/** Loads a configuration one call at a time, so that init can install each module as it is reached. */
export function walkConfiguration(
  directory: string,
  { variables, rootFolder, isTested, readsQueries }: TreeOptions = {},
): ModuleWalk {
  let values: ReadonlyMap<string, Value> | undefined;
  const inputs: EarlyInputs = {
    directory: resolve(directory),
    rootValues: ({ module }) => (values ??= variables?.(module) ?? new Map()),
    functions: () => builtInFunctions({ directory, now: Date.now, pure: true }),
  };
  return new TreeBuilder({
    readFolder: diskReader(directory),
    rootFolder,
    isTested,
    readsQueries,
    resolveCall: (parent, call) => resolveCall(parent, call, inputs),
    followLinks: (folder) => withoutLinks(directory, folder),
    checkFurther: checkFolders,
  }).build();
}

/** The literals at `withheld` are unknown, whatever the files have there. */
export function loadSnapshot(
  { files, root, modules, sources, importsInModules, test }: ConfigurationSnapshot,
  withheld?: readonly FileSpan[],
): LoadResult {
  const recorded = <Entry>(entries: Readonly<Record<string, Entry>>, key: string): Entry =>
    Object.hasOwn(entries, key)
      ? (entries[key] as Entry)
      : fail("Incomplete saved configuration", `The module "${key}" is missing from it. Make a new plan.`);
  const builder = new TreeBuilder({
    readFolder: memoryReader(files, withheld),
    rootFolder: root,
    isTested: test !== undefined,
    importsOnlyInRoot: !importsInModules,
    resolveCall: (_parent, call, key) => {
      const { source, version } = recorded(sources, key);
      return { ...call, source, version };
    },
    followLinks: (folder) => folder,
  });
  const { configuration, diagnostics } = finishWalk(builder.build(), ({ key }) => recorded(modules, key));
  if (!configuration || !test) return { configuration, diagnostics };
  return { configuration: underTest(configuration, recordedRun(files, test).file, test), diagnostics };
}

export function finishWalk<Result>(walk: ModuleWalk<Result>, find: (site: CallSite) => string): Result {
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
