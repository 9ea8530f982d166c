import { closeSync, fchmodSync, fsyncSync, ftruncateSync, openSync, writeFileSync } from "node:fs";

/** What a file is to hold, whole or in pieces. */
export type Content = string | Uint8Array | Iterable<string>;

/** Gives the number of bytes. */
function writeContent(descriptor: number, content: Content): number {
  let bytes = 0;
  for (const piece of typeof content === "string" || content instanceof Uint8Array ? [content] : content) {
    writeFileSync(descriptor, piece);
    bytes += Buffer.byteLength(piece);
  }
  return bytes;
}

/** Returns once the content is on the disk. Without a mode the file gets the usual one. */
export function writeSynced(path: string, content: Content, mode?: number): void {
  const descriptor = openSync(path, "w", mode);
  try {
    if (mode !== undefined) fchmodSync(descriptor, mode);
    writeContent(descriptor, content);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Replaces the content of a file that exists, and keeps the file. A kill in the middle leaves it torn. */
export function overwriteSynced(path: string, content: Content): void {
  const descriptor = openSync(path, "r+");
  try {
    // Cutting comes last, so that no reader finds the file empty.
    ftruncateSync(descriptor, writeContent(descriptor, content));
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Makes a new or renamed entry of the folder outlive a power cut. */
export function syncFolder(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
