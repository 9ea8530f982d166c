// The data types of RFC 4251, section 5, in which keys, certificates and an agent's messages are written.

export function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** Each part with its length before it. */
export const strings = (...parts: readonly (string | Uint8Array)[]): Buffer =>
  Buffer.concat(parts.map((part) => Buffer.from(part)).flatMap((bytes) => [uint32(bytes.length), bytes]));

/** The bytes of an `mpint` for this unsigned number. */
export function signed(unsigned: Buffer): Buffer {
  const start = unsigned.findIndex((byte) => byte !== 0);
  const digits = unsigned.subarray(start < 0 ? unsigned.length : start);
  return (digits[0] ?? 0) < 0x80 ? digits : Buffer.concat([Buffer.of(0), digits]);
}

export class WireReader {
  position = 0;

  constructor(private readonly source: Buffer) {}

  get isAtEnd(): boolean {
    return this.position === this.source.length;
  }

  uint32(): number {
    return this.#take(4).readUInt32BE();
  }

  uint64(): bigint {
    return this.#take(8).readBigUInt64BE();
  }

  bytes(): Buffer {
    return this.#take(this.uint32());
  }

  text(): string {
    return this.bytes().toString();
  }

  #take(length: number): Buffer {
    if (this.position + length > this.source.length) throw new Error("is cut short");
    this.position += length;
    return this.source.subarray(this.position - length, this.position);
  }
}
