import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";

const CHUNK_BYTES = 2 ** 16;

/** A file's bytes, or undefined if it has more than `most`. A pipe or a device tells no size, and may never end. */
export function readAtMost(path: string, most: number): Buffer | undefined {
  const descriptor = openSync(path, "r");
  try {
    const { size } = fstatSync(descriptor);
    if (size > 0) return size > most ? undefined : readFileSync(descriptor);
    const chunks: Buffer[] = [];
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let total = 0; total <= most; ) {
      const length = readSync(descriptor, buffer);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(buffer.subarray(0, length)));
      total += length;
    }
    return undefined;
  } finally {
    closeSync(descriptor);
  }
}
