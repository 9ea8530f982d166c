import { compareKeys } from "../values/text.js";
import { installedModules } from "./installed-modules.js";
import type { ModuleNode } from "./module.js";
import { formatModuleSource, parseModuleSource } from "./module-source.js";
import { sourceWithoutKeys } from "./url-keys.js";

export interface DeclaredModule {
  readonly name: string;
  /** In its full form, without any password or token. */
  readonly source: string;
  /** For a registry's module: the version that is installed, and what the call allows. */
  readonly version?: string;
  readonly constraint?: string;
  readonly calls: readonly DeclaredModule[];
}

/** The calls that a module makes, in the order of their names. */
export function declaredModules(root: ModuleNode, dataDirectory: string): DeclaredModule[] {
  const installed = installedModules(dataDirectory);
  const callsOf = ({ children }: ModuleNode): DeclaredModule[] =>
    [...children.values()]
      .flatMap((child) => {
        if (!child.call) return [];
        const source = parseModuleSource(child.call.source);
        return {
          name: child.call.name,
          source: sourceWithoutKeys(formatModuleSource(source)),
          version: source.kind === "registry" ? installed.get(child.path.join("."))?.Version : undefined,
          constraint: child.call.version,
          calls: callsOf(child),
        };
      })
      .sort((a, b) => compareKeys(a.name, b.name));
  return callsOf(root);
}
