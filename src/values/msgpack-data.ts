// MessagePack to and from JavaScript data. It is written by hand because the libraries drop a string's byte order mark
// and replace bytes that are not UTF-8, and a provider must get its strings back exactly: see raw-bytes.ts.
import { ValueError } from "./path.js";
import { bytesOfText, hasRawBytes, textOfBytes } from "./raw-bytes.js";

export class Extension {
  constructor(
    readonly code: number,
    readonly bytes: Uint8Array,
  ) {}
}

export type PackedData =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | Extension
  | readonly PackedData[]
  | ReadonlyMap<PackedData, PackedData>;

/** The first byte of each format. Where a format comes in several widths, the wider ones follow it. */
const FIXED_MAP = 0x80;
const FIXED_ARRAY = 0x90;
const FIXED_STRING = 0xa0;
const NIL = 0xc0;
const FALSE = 0xc2;
const TRUE = 0xc3;
const BINARY_8 = 0xc4;
const EXTENSION_8 = 0xc7;
const FLOAT_32 = 0xca;
const FLOAT_64 = 0xcb;
const UNSIGNED_8 = 0xcc;
const UNSIGNED_64 = 0xcf;
const SIGNED_8 = 0xd0;
const SIGNED_32 = 0xd2;
const SIGNED_64 = 0xd3;
const FIXED_EXTENSION = 0xd4;
const STRING_8 = 0xd9;
const ARRAY_16 = 0xdc;
const MAP_16 = 0xde;
const NEGATIVE = 0xe0;

class Reader {
  position = 0;

  constructor(private readonly bytes: Buffer) {}

  /** Throws a RangeError if the bytes end too early or nest too deep. */
  read(): PackedData {
    const { bytes } = this;
    const code = bytes[this.#skip(1)] as number;
    if (code < FIXED_MAP) return code;
    if (code < FIXED_ARRAY) return this.#map(code - FIXED_MAP);
    if (code < FIXED_STRING) return this.#array(code - FIXED_ARRAY);
    if (code < NIL) return this.#string(code - FIXED_STRING);
    if (code === NIL) return null;
    if (code < FALSE) throw new RangeError("the format is not in use");
    if (code <= TRUE) return code === TRUE;
    if (code < EXTENSION_8) return this.#binary(this.#unsigned(1 << (code - BINARY_8)));
    if (code < FLOAT_32) return this.#extension(this.#unsigned(1 << (code - EXTENSION_8)));
    if (code === FLOAT_32) return bytes.readFloatBE(this.#skip(4));
    if (code === FLOAT_64) return bytes.readDoubleBE(this.#skip(8));
    if (code < UNSIGNED_64) return this.#unsigned(1 << (code - UNSIGNED_8));
    if (code === UNSIGNED_64) return bytes.readBigUInt64BE(this.#skip(8));
    if (code < SIGNED_64) return this.#signed(1 << (code - SIGNED_8));
    if (code === SIGNED_64) return bytes.readBigInt64BE(this.#skip(8));
    if (code < STRING_8) return this.#extension(1 << (code - FIXED_EXTENSION));
    if (code < ARRAY_16) return this.#string(this.#unsigned(1 << (code - STRING_8)));
    if (code < MAP_16) return this.#array(this.#unsigned(2 << (code - ARRAY_16)));
    return code < NEGATIVE ? this.#map(this.#unsigned(2 << (code - MAP_16))) : code - 0x100;
  }

  /** Moves past `length` bytes, and gives the position where they start. */
  #skip(length: number): number {
    this.position += length;
    if (this.position > this.bytes.length) throw new RangeError("the data is cut short");
    return this.position - length;
  }

  #unsigned(width: number): number {
    return this.bytes.readUIntBE(this.#skip(width), width);
  }

  #signed(width: number): number {
    return this.bytes.readIntBE(this.#skip(width), width);
  }

  #string(length: number): string {
    return textOfBytes(this.bytes, this.#skip(length), this.position);
  }

  #binary(length: number): Uint8Array {
    return this.bytes.subarray(this.#skip(length), this.position);
  }

  #extension(length: number): Extension {
    return new Extension(this.#signed(1), this.#binary(length));
  }

  #array(length: number): PackedData[] {
    const items: PackedData[] = [];
    while (items.length < length) items.push(this.read());
    return items;
  }

  #map(size: number): Map<PackedData, PackedData> {
    const entries = new Map<PackedData, PackedData>();
    for (let count = 0; count < size; count++) entries.set(this.read(), this.read());
    return entries;
  }
}

/** Throws a ValueError. Binary data and extensions are views of the bytes. */
export function unpackData(bytes: Uint8Array): PackedData {
  const reader = new Reader(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  try {
    const data = reader.read();
    if (reader.position === bytes.length) return data;
  } catch (caught) {
    if (!(caught instanceof RangeError)) throw caught;
  }
  throw new ValueError("the data is not valid MessagePack");
}

class Writer {
  bytes = Buffer.allocUnsafe(512);
  length = 0;

  write(data: PackedData): void {
    if (typeof data === "string") this.#string(data);
    else if (data === null) this.#byte(NIL);
    else if (typeof data === "boolean") this.#byte(data ? TRUE : FALSE);
    else if (typeof data === "number" || typeof data === "bigint") this.#number(data);
    else if (data instanceof Uint8Array) {
      this.#size(BINARY_8, data.length);
      this.#append(data);
    } else if (data instanceof Extension) {
      if (data.bytes.length === 1) this.#byte(FIXED_EXTENSION);
      else this.#size(EXTENSION_8, data.bytes.length);
      this.#byte(data.code);
      this.#append(data.bytes);
    } else if ("length" in data) {
      this.#count(FIXED_ARRAY, ARRAY_16, data.length);
      for (const item of data) this.write(item);
    } else {
      this.#count(FIXED_MAP, MAP_16, data.size);
      for (const [key, member] of data) {
        this.write(key);
        this.write(member);
      }
    }
  }

  /** Makes room, which may replace `bytes`, and gives the position of that room. */
  #reserve(length: number): number {
    const start = this.length;
    this.length += length;
    if (this.length > this.bytes.length) {
      const larger = Buffer.allocUnsafe(this.length * 2);
      this.bytes.copy(larger, 0, 0, start);
      this.bytes = larger;
    }
    return start;
  }

  #byte(byte: number): void {
    const position = this.#reserve(1);
    this.bytes[position] = byte;
  }

  #append(bytes: Uint8Array): void {
    const position = this.#reserve(bytes.length);
    this.bytes.set(bytes, position);
  }

  #unsigned(code: number, width: number, value: number): void {
    this.#byte(code);
    const position = this.#reserve(width);
    this.bytes.writeUIntBE(value, position, width);
  }

  /** Writes a size in the narrowest of a format's widths of 8, 16 and 32 bits. */
  #size(narrowest: number, size: number): void {
    const step = size < 0x100 ? 0 : size < 0x10000 ? 1 : 2;
    this.#unsigned(narrowest + step, 1 << step, size);
  }

  #count(fixed: number, sixteenBits: number, count: number): void {
    if (count < 16) this.#byte(fixed + count);
    else if (count < 0x10000) this.#unsigned(sixteenBits, 2, count);
    else this.#unsigned(sixteenBits + 1, 4, count);
  }

  #string(text: string): void {
    const size = Buffer.byteLength(text);
    const raw = size > text.length && hasRawBytes(text) ? bytesOfText(text) : undefined;
    const length = raw?.length ?? size;
    if (length < 32) this.#byte(FIXED_STRING + length);
    else this.#size(STRING_8, length);
    const position = this.#reserve(length);
    if (raw) this.bytes.set(raw, position);
    else this.bytes.write(text, position);
  }

  /** A bigint must fit in 64 bits with its sign. */
  #number(number: number | bigint): void {
    if (typeof number === "number" && (number | 0) === number) {
      if (number >= -32 && number < FIXED_MAP) this.#byte(number & 0xff);
      else if (number > 0) this.#size(UNSIGNED_8, number);
      else this.#unsigned(SIGNED_32, 4, number >>> 0);
      return;
    }
    this.#byte(typeof number === "number" ? FLOAT_64 : SIGNED_64);
    const position = this.#reserve(8);
    if (typeof number === "number") this.bytes.writeDoubleBE(number, position);
    else this.bytes.writeBigInt64BE(number, position);
  }
}

export function packData(data: PackedData): Uint8Array {
  const writer = new Writer();
  writer.write(data);
  return writer.bytes.subarray(0, writer.length);
}
