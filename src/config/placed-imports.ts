import { formatBlock } from "./address-text.js";
import type { Import, ModuleNode } from "./module.js";
import { allModules } from "./tree.js";

/** An `import` block with the module that it is written in. Its address and its expressions start from there. */
export interface PlacedImport extends Import {
  readonly holder: ModuleNode;
}

/** Those of each module come before those of the modules that it calls. */
export const importsIn = (root: ModuleNode): PlacedImport[] =>
  allModules(root).flatMap((holder) => holder.module.imports.map((block) => ({ ...block, holder })));

export const importedBlock = ({ holder, to }: PlacedImport): string =>
  formatBlock([...holder.path, ...to.module.map((step) => step.name)], to);
