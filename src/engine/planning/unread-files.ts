import { blockOf, modulePrefix } from "../../config/address-text.js";
import type { UnreadBlock } from "../../config/module.js";
import { twinOf } from "../../config/opentofu-files.js";
import { allModules } from "../../config/tree.js";
import type { Declaration } from "../../graph/declaration.js";
import type { ResourceChange } from "../../plan/plan.js";
import { objectKey } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { type Diagnostic, error } from "../../syntax/diagnostic.js";
import type { Draft } from "./draft.js";

const NAMES_SHOWN = 5;

/** Whether a block is the one at an address, or lies in the module there. */
const liesAt = (address: string, block: string): boolean => `${block}.`.startsWith(`${address}.`);

/** A provider's id is not its name in the configuration. */
function isAt(address: string, declaration: Declaration): boolean {
  if (declaration.kind !== "provider") return liesAt(address, declaration.id);
  const { path, module } = declaration.module;
  return [...module.requirements].some(
    ([name, { source }]) =>
      source === declaration.address.source && address === `${modulePrefix(path)}provider.${name}`,
  );
}

/** What the plan would do to existing objects and outputs only because this block is not read. */
function harmedBy(draft: Draft, stored: State, prefix: string, unread: UnreadBlock): string[] {
  const { declarations, ancestry } = draft.walk.context;
  const { name, hasTwin, addsInstances } = unread;
  const changes = [...draft.changes.values()];
  if (name === undefined) {
    const mayDeclare = (block: string): boolean => block.startsWith(prefix) && !(hasTwin && declarations.has(block));
    return changes.filter(({ action, address }) => action === "delete" && mayDeclare(blockOf(address))).map(objectKey);
  }
  const address = prefix + name;
  // A block that a .tf file declares too is there for Terraform to read, unless OpenTofu made the objects from the other file.
  const wasInUse = !hasTwin || stored.openTofuProviders.size > 0;
  const named = [...declarations.values()].filter((it) => isAt(address, it)).map(({ id }) => id);
  const shaped = new Set(wasInUse ? [...named, ...ancestry.below(named)] : []);
  const isHarmed = (change: ResourceChange): boolean => {
    const block = blockOf(change.address);
    if (change.action === "no-op" || change.address.mode !== "managed") return false;
    if (shaped.has(block))
      return stored.objects.has(objectKey({ ...change, address: change.previousAddress ?? change.address }));
    if (change.action !== "delete" || !liesAt(address, block)) return false;
    return wasInUse || (addsInstances && !(draft.terms.settings.mode === "destroy" && declarations.has(block)));
  };
  // A provider that is configured otherwise may look in the wrong place, and take every object for gone.
  const lost = draft.drift.filter(
    (it) => it.action === "delete" && name.startsWith("provider.") && shaped.has(blockOf(it.address)),
  );
  const outputs = draft.outputs.filter((it) => it.action === "delete" && address === `output.${it.name}`);
  const objects = new Set([...changes.filter(isHarmed), ...lost].map(objectKey));
  return [...objects, ...(wasInUse && addsInstances && outputs.length ? [address] : [])];
}

/** Refuses a plan that takes what a `.tofu` file declares for removed or changed. `stored` is the state before it. */
export function checkUnreadFiles(draft: Draft, stored: State): Diagnostic[] {
  const { root, unread } = draft.walk.context.configuration;
  return allModules(root).flatMap(({ path, module }) =>
    (unread.get(module.directory) ?? []).flatMap((block) => {
      const harmed = harmedBy(draft, stored, modulePrefix(path), block).sort();
      if (!harmed.length) return [];
      const file = block.range.file.name;
      const more = harmed.length > NAMES_SHOWN ? ` and ${harmed.length - NAMES_SHOWN} more` : "";
      const cause = block.name
        ? "Without this declaration"
        : "This one does not parse, so it may declare anything. Without it";
      const wayOut = block.hasTwin
        ? "Make its .tf twin agree with it"
        : `Rename ${file} to ${twinOf(block.range.file)}`;
      const detail = `cairn reads only .tf and .tf.json files. ${cause} the plan would delete or change ${harmed.slice(0, NAMES_SHOWN).join(", ")}${more}. ${wayOut}, or remove the file if that is what you want.`;
      return [error(`${file} is for OpenTofu`, detail, block.range)];
    }),
  );
}
