import { mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { syncFolder, writeSynced } from "../../journal/durable-file.js";
import { codeOf } from "../../journal/fault.js";

export function unlessMissing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (caught) {
    if (codeOf(caught) === "ENOENT") return undefined;
    throw caught;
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
    renameSync(temporary, path);
  } catch (caught) {
    rmSync(temporary, { force: true });
    throw caught;
  }
  syncFolder(dirname(path));
}
