import { closeSync, createReadStream, writeFileSync } from "node:fs";
import { PassThrough, pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { Parser, type ReadEntry } from "tar";
import type { UnpackFolder } from "./destination.js";

export type Compression = "none" | "gzip" | "bzip2" | "xz";

// `pipeline` needs a callback. An error also destroys its last stream, whose reader then reports it.
const reportedByReader = (): void => {};

async function decompressed(path: string, compression: Compression): Promise<AsyncIterable<Uint8Array>> {
  switch (compression) {
    case "none":
      return createReadStream(path);
    case "gzip":
      return pipeline(createReadStream(path), createGunzip(), reportedByReader);
    case "bzip2": {
      const { default: unbzip2 } = await import("unbzip2-stream");
      return pipeline(createReadStream(path), unbzip2(), new PassThrough(), reportedByReader);
    }
    case "xz": {
      const { default: xz } = await import("xz-decompress");
      return new xz.XzReadableStream(Readable.toWeb(createReadStream(path)) as ReadableStream<Uint8Array>);
    }
  }
}

function unpackEntry(entry: ReadEntry, destination: UnpackFolder): void {
  if (entry.type === "Directory") destination.addDirectory(entry.path);
  else if (entry.type === "SymbolicLink") destination.addLink(entry.path, entry.linkpath ?? "");
  else if (entry.type === "Link") destination.addCopy(entry.path, entry.linkpath ?? "");
  else {
    const file = destination.addFile(entry.path, entry.size, entry.mode ?? 0);
    entry.on("end", () => closeSync(file)).on("data", (chunk) => writeFileSync(file, chunk));
  }
  entry.resume();
}

/** The parser calls back from within `write` and `end`, so whatever a callback throws comes out of those. */
export async function unpackTar(path: string, compression: Compression, destination: UnpackFolder): Promise<void> {
  const parser = new Parser({ strict: true, onReadEntry: (entry) => unpackEntry(entry, destination) });
  parser.on("error", (cause) => {
    throw cause;
  });
  for await (const chunk of await decompressed(path, compression)) parser.write(Buffer.from(chunk));
  parser.end();
}
