import { closeSync, existsSync, fchmodSync, fstatSync, openSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { formatStateFile } from "../state/file-writer.js";
import type { State } from "../state/state.js";
import { fail } from "../syntax/diagnostic.js";
import { toDecode } from "../syntax/refusal.js";
import { readAtMost } from "../system/bounded-read.js";
import { onDisk } from "../system/faults.js";
import { isOwnFile } from "../system/own-files.js";
import { LIMITS } from "../values/limits.js";
import type { Context } from "./context.js";

/** A file that the user named, or standard input for "-". */
export async function readNamedFile(context: Context, name: string): Promise<string> {
  if (name === "-") return text(context.input.stream);
  const bytes = onDisk(`Cannot read ${name}`, () => readAtMost(resolve(context.directory, name), LIMITS.stateBytes));
  return new TextDecoder().decode(toDecode(name, bytes, "stateBytes"));
}

/** The text of a state file that the user named, which may be one that cairn stored, such as a backup. */
export const decryptedState = (context: Context, text: string): string =>
  context.encryption.state.decrypt(Buffer.from(text)).toString();

/** Files that `-out` and `-backup` refuse to overwrite, since a slip of tab completion could name one. */
const IRREPLACEABLE = /\.(tf|tfvars)(\.json)?$|\.hcl$|(^|[/\\])terraform\.tfstate$/;

/** Plans and states hold secrets, so only their owner may read them, even where the file existed before. */
export function writePrivateFile(context: Context, name: string, content: string): void {
  const path = resolve(context.directory, name);
  if (existsSync(path) && (IRREPLACEABLE.test(path) || isOwnFile(path))) {
    fail(`Cannot write ${name}`, "That would replace a configuration, a state or a journal. Choose another name.");
  }
  onDisk(`Cannot write ${name}`, () => {
    const file = openSync(path, "w", 0o600);
    if (fstatSync(file).isFile()) fchmodSync(file, 0o600);
    writeFileSync(file, content);
    closeSync(file);
  });
}

/** For `-backup`, where "-" means none. */
export function backUp(context: Context, name: string | undefined, state: State): void {
  if (name && name !== "-" && state.lineage) {
    writePrivateFile(context, name, context.encryption.state.encrypt(formatStateFile(state)));
  }
}
