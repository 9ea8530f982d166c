import { type Diagnostic, warning } from "../../syntax/diagnostic.js";
import { formatResourceName, formatTarget } from "../address-text.js";
import type { ModuleNode, Override } from "../module.js";
import { moduleAt } from "../tree.js";

function isDeclared(root: ModuleNode, { target: { module, resource } }: Override): boolean {
  const path = module.map(({ name }) => name);
  const node = moduleAt(root, path);
  return node !== undefined && (!resource || node.module.resources.has(formatResourceName(resource)));
}

/** A warning for each override whose target no block declares. Keys are not checked, since they depend on variables. */
export const strayOverrides = (root: ModuleNode, overrides: readonly Override[]): Diagnostic[] =>
  overrides
    .filter((override) => !isDeclared(root, override))
    .map(({ target, targetRange }) =>
      warning(
        "Invalid override target",
        `The configuration under test has no ${formatTarget(target)}. Correct the address, or remove the override.`,
        targetRange,
      ),
    );
