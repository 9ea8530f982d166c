import { closeSync, mkdirSync, openSync, readSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { type Content, overwriteSynced, syncFolder, writeSynced } from "../../journal/durable-file.js";
import { codeOf } from "../../journal/fault.js";

export function unlessMissing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (caught) {
    if (codeOf(caught) === "ENOENT") return undefined;
    throw caught;
  }
}

/** A file's content, a piece at a time. Each piece is overwritten by the next. */
export function* readPieces(path: string): Generator<Uint8Array> {
  const descriptor = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(1 << 18);
    for (let length = readSync(descriptor, buffer); length > 0; length = readSync(descriptor, buffer))
      yield buffer.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Gives a draft, which holds `content`, its final name. A file that is mounted by itself, as a container's volume can
 * be, cannot be replaced, and is overwritten.
 */
export function putInPlace(draft: string, path: string, content: Content): "replaced" | "overwritten" {
  try {
    renameSync(draft, path);
    return "replaced";
  } catch (caught) {
    if (codeOf(caught) !== "EBUSY") throw caught;
    overwriteSynced(path, content);
    rmSync(draft);
    return "overwritten";
  }
}

/** Writes a file atomically and durably. `temporary` must be on the same file system. */
export function replaceFile(
  path: string,
  content: string | Uint8Array,
  mode?: number,
  temporary = `${path}.partial`,
): void {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeSynced(temporary, content, mode);
    putInPlace(temporary, path, content);
  } catch (caught) {
    rmSync(temporary, { force: true });
    throw caught;
  }
  syncFolder(dirname(path));
}
