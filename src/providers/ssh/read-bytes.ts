import type { Duplex } from "node:stream";

/** The next bytes of a stream. What follows them stays in it. */
export function readBytes(stream: Duplex, length: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const finish = (result: Buffer | Error): void => {
      stream.off("readable", read).off("end", end).off("close", end).off("error", finish);
      if (result instanceof Error) reject(result);
      else resolve(result);
    };
    const end = (): void => finish(new Error("the other side closed the connection"));
    const read = (): void => {
      const bytes: Buffer | null = length === 0 ? Buffer.alloc(0) : stream.read(length);
      if (bytes?.length === length) finish(bytes);
      else if (bytes || stream.readableEnded || stream.destroyed) end();
    };
    stream.on("readable", read).on("end", end).on("close", end).on("error", finish);
    read();
  });
}

export const readByte = async (stream: Duplex): Promise<number> => (await readBytes(stream, 1)).readUInt8();
