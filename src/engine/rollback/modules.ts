import { existsSync } from "node:fs";
import { posix, resolve } from "node:path";
import { modulePrefix } from "../../config/address-text.js";
import { diskReader, memoryReader } from "../../config/files.js";
import type { Configuration, ModuleNode } from "../../config/module.js";
import { parseModuleSource } from "../../config/module-source.js";
import { allModules } from "../../config/tree.js";
import { MODULE_FILE } from "../../config/tree-builder.js";
import { textWithoutSourceKeys } from "../../config/url-keys.js";
import { type Diagnostic, error, warning } from "../../syntax/diagnostic.js";
import type { SourceFile } from "../../syntax/source.js";

const isDownloaded = ({ call, parent }: ModuleNode): boolean =>
  call !== undefined &&
  (parseModuleSource(call.source, call.sourceRange).kind !== "local" || (parent !== undefined && isDownloaded(parent)));

const contentOf = (files: readonly SourceFile[]): string =>
  JSON.stringify(
    files.map((file) => [posix.basename(file.name), textWithoutSourceKeys(file).replaceAll("\r\n", "\n")]),
  );

/** What is wrong with a module's folder. A local module is expected to have been edited. */
function troubleWith(node: ModuleNode, files: readonly SourceFile[], directory: string): string | undefined {
  const folder = node.module.directory;
  if (!existsSync(resolve(directory, folder))) return `its folder ${folder} is gone`;
  const isOther = isDownloaded(node) && contentOf(diskReader(directory)(folder, MODULE_FILE)) !== contentOf(files);
  return isOther ? `its folder ${folder} holds another version` : undefined;
}

/**
 * The journal has each module's `.tf` files, and none of the others in its folder. So a folder that is not as it was
 * matters to a module that uses `path.module`, and only to such a one.
 */
export function checkModules({ root, snapshot }: Configuration, directory: string, isAccepted: boolean): Diagnostic[] {
  const recorded = memoryReader(snapshot.files);
  return allModules(root).flatMap((node) => {
    const files = recorded(node.module.directory, MODULE_FILE);
    const trouble = node.call && troubleWith(node, files, directory);
    if (!node.call || !trouble) return [];
    const name = modulePrefix(node.path).slice(0, -1);
    const summary = `${name} is not as it was installed`;
    const lead = `The journal has its .tf files, and ${trouble}.`;
    if (!files.some(({ text }) => text.includes("path.module")))
      return [warning(summary, `${lead} It does not use path.module, so the recorded files are enough.`)];
    if (isAccepted) return [warning(summary, `${lead} What it reaches through path.module is as it is today.`)];
    const version = node.call.version ? ` and version ${node.call.version}` : "";
    const putBack = isDownloaded(node)
      ? `Give the call its recorded source${version} again and run "cairn init"`
      : "Put the folder back";
    const wayOut = `It reaches other files through path.module. ${putBack}, or go on with -accept=modules.`;
    return [error(summary, `${lead} ${wayOut}`, node.call.range)];
  });
}
