import { posix } from "node:path";
import { type Diagnostic, diagnosticsOf, fail } from "../syntax/diagnostic.js";
import { refusePast } from "../syntax/refusal.js";
import type { Range, SourceFile } from "../syntax/source.js";
import { cleanPath } from "../system/clean-path.js";
import { LIMITS } from "../values/limits.js";
import { WRONG_VERSION } from "./blocks/settings.js";
import { checkCall } from "./call-checks.js";
import { DiagnosticCollector } from "./diagnostic-collector.js";
import type { FolderReader } from "./files.js";
import type { Configuration, ConfigurationSnapshot, Module, ModuleCall, ModuleNode, UnreadBlock } from "./module.js";
import { decodeModule, QUERY_FILE } from "./module-decoder.js";
import { parseModuleSource } from "./module-source.js";
import { checkUnreadBackend, OPENTOFU_FILE, onlyForOpenTofu, unreadBlocks } from "./opentofu-files.js";
import { parseRuleFile } from "./rule-file.js";
import { allModules } from "./tree.js";
import { checkTree } from "./tree-checks.js";
import { sourceWithoutKeys, textWithoutSourceKeys } from "./url-keys.js";

/** Names that start with a dot are what editors and file systems leave behind. */
export const MODULE_FILE = /^[^.].*\.tf(?:\.json)?$/s;
export const RULE_FILE = /^[^.].*\.cairn\.hcl$/s;

export interface LoadResult {
  /** Absent if there are errors. */
  readonly configuration?: Configuration;
  readonly diagnostics: readonly Diagnostic[];
}

/** A call whose module has to be found. */
export interface CallSite {
  /** The names of the calls from the root, joined with dots. */
  readonly key: string;
  readonly call: ModuleCall;
  /** Where a local source leads, from the root module. */
  readonly localDirectory?: string;
}

/**
 * Yields each call, callers first, and is told its folder (from the root module, with forward slashes).
 * A DiagnosticError thrown into it is reported, and the walk goes on with the next call.
 */
export type ModuleWalk<Result = LoadResult> = Generator<CallSite, Result, string>;

/** Where a configuration comes from: a folder, or a snapshot. */
export interface TreeOrigin {
  readonly readFolder: FolderReader;
  readonly rootFolder?: string;
  /** A test runs the root module. The rule files of the working folder then hold for it too. */
  readonly isTested?: boolean;
  /** The blocks of query files are added to their modules. */
  readonly readsQueries?: boolean;
  /** The `import` blocks of called modules are left out. */
  readonly importsOnlyInRoot?: boolean;
  /** Gives a call its final source and version. Throws a DiagnosticError. */
  resolveCall(parent: ModuleNode, call: ModuleCall, key: string): ModuleCall;
  /** A local module is known by its real folder, from which its own `../` leads on. */
  followLinks(directory: string): string;
  checkFurther?(root: ModuleNode, problems: DiagnosticCollector): void;
}

type GrowingNode = ModuleNode & { readonly children: Map<string, ModuleNode> };

export class TreeBuilder {
  private readonly problems = new DiagnosticCollector();
  private readonly modules = new Map<string, Module | undefined>();
  private readonly files: SourceFile[] = [];
  private readonly unread = new Map<string, readonly UnreadBlock[]>();
  private calls = 0;

  constructor(private readonly origin: TreeOrigin) {}

  *build(): ModuleWalk {
    const { problems } = this;
    const { rootFolder = ".", isTested = false } = this.origin;
    const module = this.moduleIn(rootFolder);
    const root: GrowingNode | undefined = module && { path: [], module, children: new Map() };
    if (root) {
      yield* this.addChildren(root);
      checkTree(root, isTested, problems);
      this.origin.checkFurther?.(root, problems);
      problems.add(checkUnreadBackend(root.module, this.unread.get(rootFolder)));
    }
    const ruleFolders = [...new Set([rootFolder, isTested ? "." : rootFolder])];
    const ruleFiles = ruleFolders.flatMap((folder) => this.read(folder, RULE_FILE) ?? []).map(parseRuleFile);
    for (const { diagnostics } of ruleFiles) problems.add(diagnostics);
    const diagnostics = withoutRepeats(problems.diagnostics).sort(wrongVersionFirst);
    if (!root || problems.failed) return { diagnostics };
    const cascadeRules = ruleFiles.flatMap((file) => file.cascadeRules);
    const lookupRules = ruleFiles.flatMap((file) => file.lookupRules);
    const driftRules = ruleFiles.flatMap((file) => file.driftRules);
    return {
      configuration: {
        root,
        cascadeRules,
        lookupRules,
        driftRules,
        unread: this.unread,
        snapshot: snapshotOf(root, this.files),
      },
      diagnostics,
    };
  }

  private read(directory: string, pattern: RegExp, calledFrom?: Range): readonly SourceFile[] | undefined {
    const files = this.problems.attempt(() => this.origin.readFolder(directory, pattern, calledFrom));
    for (const file of files ?? []) this.files.push(file);
    return files;
  }

  private moduleIn(directory: string, calledFrom?: Range): Module | undefined {
    if (!this.modules.has(directory)) {
      const files = this.read(directory, MODULE_FILE, calledFrom);
      const queries = (files && this.origin.readsQueries && this.read(directory, QUERY_FILE, calledFrom)) || [];
      const isCalled = calledFrom !== undefined;
      const { module, diagnostics = [] } = files ? decodeModule(directory, [...files, ...queries], isCalled) : {};
      this.problems.add(diagnostics);
      const unread = files && this.read(directory, OPENTOFU_FILE, calledFrom);
      if (files?.length === 0 && unread?.[0]) this.problems.add([onlyForOpenTofu(unread[0], calledFrom)]);
      if (files && unread?.length) this.unread.set(directory, unreadBlocks(unread, files));
      const ignoresImports = isCalled && this.origin.importsOnlyInRoot;
      this.modules.set(directory, module && ignoresImports ? { ...module, imports: [] } : module);
    }
    return this.modules.get(directory);
  }

  private *addChildren(parent: GrowingNode): ModuleWalk<void> {
    for (const written of parent.module.calls.values()) {
      const path = [...parent.path, written.name];
      try {
        if (++this.calls > LIMITS.moduleCalls) refusePast("moduleCalls", written.sourceRange);
        const key = path.join(".");
        const call = this.origin.resolveCall(parent, written, key);
        const source = parseModuleSource(call.source, call.sourceRange);
        const localDirectory =
          source.kind === "local"
            ? this.origin.followLinks(posix.join(parent.module.directory, source.path))
            : undefined;
        const directory = cleanPath(yield { key, call, localDirectory });
        checkRecursion(parent, directory, call);
        const module = this.moduleIn(directory, call.range);
        if (!module) continue;
        checkCall(parent, call, module, this.problems);
        const child: GrowingNode = { path, module, parent, call, children: new Map() };
        parent.children.set(call.name, child);
        yield* this.addChildren(child);
      } catch (caught) {
        this.problems.add(diagnosticsOf(caught));
      }
    }
  }
}

function checkRecursion(parent: ModuleNode, directory: string, call: ModuleCall): void {
  for (let node: ModuleNode | undefined = parent; node; node = node.parent) {
    if (node.module.directory !== directory) continue;
    fail(
      "Module calls itself",
      `This leads back to the module in ${directory}, so it would never end.`,
      call.sourceRange,
    );
  }
  if (parent.path.length >= LIMITS.moduleDepth) refusePast("moduleDepth", call.sourceRange);
}

/** Puts errors about `required_version` first, since a module for another version may cause all the others. */
const wrongVersionFirst = (a: Diagnostic, b: Diagnostic): number =>
  Number(b.summary === WRONG_VERSION) - Number(a.summary === WRONG_VERSION);

/** A module that is called twice would otherwise have each of its mistakes reported twice. */
export function withoutRepeats(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const keyOf = ({ summary, detail, range }: Diagnostic): string =>
    JSON.stringify([summary, detail, range?.file.name, range?.start]);
  return [...new Map(diagnostics.map((diagnostic) => [keyOf(diagnostic), diagnostic])).values()];
}

function snapshotOf(root: ModuleNode, files: readonly SourceFile[]): ConfigurationSnapshot {
  const called = allModules(root).flatMap(({ path, module, call }) =>
    call ? { key: path.join("."), module, call } : [],
  );
  return {
    files: Object.fromEntries(files.map((file) => [file.name, textWithoutSourceKeys(file)])),
    ...(root.module.directory !== "." && { root: root.module.directory }),
    modules: Object.fromEntries(called.map(({ key, module }) => [key, module.directory])),
    sources: Object.fromEntries(
      called.map(({ key, call: { source, version } }) => [key, { source: sourceWithoutKeys(source), version }]),
    ),
    ...(called.some(({ module }) => module.imports.length > 0) && { importsInModules: true }),
  };
}
