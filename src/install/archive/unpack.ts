import { DiagnosticError, fail } from "../../syntax/diagnostic.js";
import type { SizeLimit } from "../size-limit.js";
import { UnpackFolder } from "./destination.js";
import type { Compression } from "./tar.js";

export type ArchiveFormat = "zip" | Compression;

/** By file name ending. All but zip are tar files. */
export const ARCHIVE_FORMATS: ReadonlyMap<string, ArchiveFormat> = new Map([
  ["zip", "zip"],
  ["tar", "none"],
  ["tar.gz", "gzip"],
  ["tgz", "gzip"],
  ["tar.bz2", "bzip2"],
  ["tar.tbz2", "bzip2"],
  ["tbz2", "bzip2"],
  ["tar.xz", "xz"],
  ["txz", "xz"],
]);

export interface Archive {
  readonly path: string;
  readonly format: ArchiveFormat;
  /** The archive's name in messages. */
  readonly title: string;
  readonly limit: SizeLimit;
}

export async function unpack({ path, format, title, limit }: Archive, directory: string): Promise<void> {
  const destination = new UnpackFolder(directory, title, limit);
  try {
    if (format === "zip") await (await import("./zip.js")).unpackZip(path, destination);
    else await (await import("./tar.js")).unpackTar(path, format, destination);
    destination.finish();
  } catch (caught) {
    if (caught instanceof DiagnosticError || !(caught instanceof Error)) throw caught;
    fail("Cannot unpack an archive", `${title}: ${caught.message}`);
  }
}
