// What can be said of `import` and `removed` blocks without a state.

import { formatResourceName, formatTarget } from "../../config/address-text.js";
import { canGenerateFor } from "../../config/generated-resources.js";
import type { Import, ModuleNode, Resource } from "../../config/module.js";
import { importedBlock, type PlacedImport } from "../../config/placed-imports.js";
import { allModules, moduleAt } from "../../config/tree.js";
import { evaluate, evaluateAs } from "../../eval/evaluate.js";
import type { Scope } from "../../eval/scope.js";
import type { Declarations } from "../../graph/declaration.js";
import { type Diagnostic, error, fail } from "../../syntax/diagnostic.js";
import { placeOf } from "../../syntax/source.js";
import { stringType } from "../../values/type.js";

export function importsWithoutBlocks(imports: readonly PlacedImport[], declarations: Declarations): Diagnostic[] {
  return imports
    .filter((block) => !declarations.has(importedBlock(block)))
    .map((block) => {
      const generating =
        !block.holder.parent && canGenerateFor(block)
          ? '"cairn plan -generate-config-out=generated.tf" writes the block for you.'
          : "-generate-config-out writes blocks only for the root module, and not for for_each or an instance key.";
      const detail = `Declare ${importedBlock(block)}, or correct the address. ${generating}`;
      return error("Import has no resource block", detail, block.to.range);
    });
}

/** Throws for an import that no input could make right. */
export function checkImport({ to, id, identity, forEach }: Import, resource: Resource | undefined, scope: Scope): void {
  if (resource && !to.key !== !(resource.count ?? resource.forEach)) {
    const advice = to.key ? "has neither count nor for_each, so remove the key" : "is repeated, so name one instance";
    fail("Invalid import address", `${formatResourceName(resource)} ${advice}.`, to.range);
  }
  if (forEach) {
    const { kind, type } = evaluate(forEach, scope);
    if (kind === "null" || ["string", "number", "bool"].includes(type.kind))
      fail("Invalid import for_each", "It must be a collection.", forEach.range);
    return;
  }
  const keyKind = to.key && evaluate(to.key, scope).kind;
  if ((resource?.count && keyKind === "string") || (resource?.forEach && keyKind === "number")) {
    fail("Invalid import address", "The keys of count are numbers, and those of for_each are strings.", to.range);
  }
  if (identity) evaluate(identity, scope);
  if (!id) return;
  const value = evaluateAs(id, scope, stringType, "id");
  if (value.kind === "null" || (value.kind === "string" && !value.value))
    fail("Invalid import id", "It must be neither null nor empty.", id.range);
}

export const removedButDeclared = (root: ModuleNode): Diagnostic[] =>
  allModules(root).flatMap((node) =>
    node.module.removed.flatMap(({ from, range }) => {
      const holder = moduleAt(
        node,
        from.module.map(({ name }) => name),
      );
      const block = from.resource ? holder?.module.resources.get(formatResourceName(from.resource)) : holder?.call;
      const detail = `The block at ${placeOf(range)} says that ${formatTarget(from)} was removed. Delete one of the two.`;
      return block ? error("Removed but still declared", detail, block.range) : [];
    }),
  );
