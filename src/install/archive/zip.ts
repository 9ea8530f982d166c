import { createWriteStream } from "node:fs";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import yauzl from "yauzl";
import type { UnpackFolder } from "./destination.js";

const KIND_BITS = 0o170000;
const LINK = 0o120000;
const LONGEST_LINK = 4096;

export async function unpackZip(path: string, destination: UnpackFolder): Promise<void> {
  // Names are left undecoded so that the destination, not the library, judges them.
  const archive = await yauzl.openPromise(path, { decodeStrings: false });
  for await (const entry of archive.eachEntry()) {
    const name = entry.fileNameRaw.toString().replaceAll("\\", "/");
    const mode = entry.externalFileAttributes >>> 16;
    if (name.endsWith("/")) destination.addDirectory(name);
    else if ((mode & KIND_BITS) === LINK && entry.uncompressedSize <= LONGEST_LINK) {
      destination.addLink(name, await text(await archive.openReadStreamPromise(entry)));
    } else {
      const fd = destination.addFile(name, entry.uncompressedSize, mode);
      await pipeline(await archive.openReadStreamPromise(entry), createWriteStream("", { fd }));
    }
  }
}
