import { accessSync, closeSync, constants, lstatSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type GeneratedBlock, generatedFile } from "../engine/generating/file.js";
import { type Diagnostic, diagnosticsOf, fail } from "../syntax/diagnostic.js";
import { onDisk } from "../system/faults.js";
import type { Arguments } from "./arguments.js";
import type { Context } from "./context.js";

function refuseExisting(name: string): never {
  const detail = `Generated configuration goes only into a new file. Choose another name than ${name}, or move that file away.`;
  return fail("Target generated file already exists", detail);
}

/** The file that `-generate-config-out` names. It refuses one that could not be written, before any provider is asked. */
export function generationTarget({ directory }: Context, args: Arguments): string | undefined {
  const name = args.text("generate-config-out");
  if (!name) return undefined;
  const path = resolve(directory, name);
  if (onDisk(`Cannot write ${name}`, () => lstatSync(path, { throwIfNoEntry: false }))) refuseExisting(name);
  onDisk(`Cannot write ${name}`, () => accessSync(dirname(path), constants.W_OK));
  if (name.endsWith(".tf.json"))
    fail(`Cannot write ${name}`, "Generated configuration is not JSON. End the name in .tf.");
  return name;
}

/** The exclusive flag refuses a file that has appeared meanwhile, and a link wherever it leads. */
function createFile(path: string, name: string, text: string): void {
  let file: number;
  try {
    file = openSync(path, "wx");
  } catch (caught) {
    if ((caught as NodeJS.ErrnoException).code === "EEXIST") refuseExisting(name);
    throw caught;
  }
  try {
    writeFileSync(file, text);
  } catch (caught) {
    rmSync(path);
    throw caught;
  } finally {
    closeSync(file);
  }
}

/** Writes the blocks, if there are any. It gives the diagnostics with their places in the file, and its own. */
export function writeGenerated(
  { directory }: Context,
  name: string,
  blocks: readonly GeneratedBlock[],
  diagnostics: readonly Diagnostic[],
): { readonly isWritten: boolean; readonly diagnostics: readonly Diagnostic[] } {
  if (blocks.length === 0) return { isWritten: false, diagnostics };
  const { text, locate } = generatedFile(name, blocks);
  try {
    onDisk(`Cannot write ${name}`, () => createFile(resolve(directory, name), name, text));
    return { isWritten: true, diagnostics: diagnostics.map(locate) };
  } catch (caught) {
    return { isWritten: false, diagnostics: [...diagnostics, ...diagnosticsOf(caught)] };
  }
}
