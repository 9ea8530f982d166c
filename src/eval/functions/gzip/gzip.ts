import { lazyLibrary } from "../lazy.js";
import { BitWriter, writeBlock, writeStored } from "./block.js";
import { blocksOf } from "./matching.js";

const zlib = lazyLibrary<typeof import("node:zlib")>("node:zlib");

/** DEFLATE, with no name, no time and an unknown operating system. */
const HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);
const NOTHING = new Uint8Array();

/**
 * Gives the very bytes that Terraform's base64gzip does, which is why the compressor is written by hand. Any other,
 * zlib included, makes other choices, and a changed byte in a machine's user data would replace the machine.
 */
export function gzip(input: Uint8Array): Buffer {
  const writer = new BitWriter();
  for (const block of blocksOf(input)) writeBlock(writer, block);
  // Terraform flushes the stream and then closes it. Each of those leaves an empty block.
  writeStored(writer, NOTHING, false);
  writeStored(writer, NOTHING, true);
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(zlib().crc32(input), 0);
  trailer.writeUInt32LE(input.length, 4);
  return Buffer.concat([HEADER, writer.bytes(), trailer]);
}
