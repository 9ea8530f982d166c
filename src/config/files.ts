import { readdirSync } from "node:fs";
import { posix, resolve } from "node:path";
import { decodeSource } from "../syntax/encoding.js";
import { toDecode } from "../syntax/refusal.js";
import type { Range, SourceFile } from "../syntax/source.js";
import { readAtMost } from "../system/bounded-read.js";
import { onDisk } from "../system/faults.js";
import { groupBy } from "../values/group-by.js";
import { LIMITS } from "../values/limits.js";
import type { Span } from "../values/secret-texts.js";
import { compareKeys } from "../values/text.js";

/** Reads the files of a folder whose names match, in the order of those names. Errors point at `calledFrom`. */
export type FolderReader = (folder: string, pattern: RegExp, calledFrom?: Range) => readonly SourceFile[];

export type FileSpan = Span & { readonly file: string };

/** `name` is relative to `directory`, or absolute. */
export function readSourceFile(directory: string, name: string): SourceFile {
  const path = resolve(directory, name);
  const bytes = onDisk(`Cannot read ${name}`, () => readAtMost(path, LIMITS.fileBytes));
  return decodeSource(name, toDecode(name, bytes, "fileBytes"));
}

export const diskReader =
  (directory: string): FolderReader =>
  (folder, pattern, calledFrom) =>
    onDisk(
      `Cannot read the folder ${folder}`,
      () => readdirSync(resolve(directory, folder), { withFileTypes: true }),
      calledFrom,
    )
      .filter((entry) => pattern.test(entry.name) && !entry.isDirectory())
      .map(({ name }) => posix.join(folder, name))
      .sort(compareKeys)
      .map((name) => readSourceFile(directory, name));

export function memoryReader(
  files: Readonly<Record<string, string>>,
  withheld: readonly FileSpan[] = [],
): FolderReader {
  const spans = groupBy(withheld, ({ file }) => file);
  const sorted = Object.entries(files)
    .sort(([a], [b]) => compareKeys(a, b))
    .map(([name, text]): SourceFile => ({ name, text, withheld: spans.get(name) }));
  const folders = groupBy(sorted, ({ name }) => posix.dirname(name));
  return (folder, pattern) => (folders.get(folder) ?? []).filter(({ name }) => pattern.test(posix.basename(name)));
}
