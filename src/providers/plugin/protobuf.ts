// Protocol buffers from tables of fields. pbf reads and writes the wire format, so no .proto file is loaded at
// start-up.

import Pbf from "pbf";
import { replaceRawBytes, textOfBytes } from "../../values/raw-bytes.js";

const VARINT = 0;
const DELIMITED = 2;

export interface Codec<Content> {
  readonly wireType: number;
  read(reader: Pbf): Content;
  write(writer: Pbf, content: Content): void;
}

export interface Message<Content> extends Codec<Content> {
  /** Throws if the bytes are no such message. Its `bytes` fields are views of them. */
  decode(bytes: Uint8Array): Content;
  encode(content: Content): Uint8Array;
}

export type ContentOf<Of> = Of extends Codec<infer Content> ? Content : never;

type Field = readonly [number: number, codec: Codec<unknown>, repetition?: "repeated"];

type Contents<Fields extends Record<string, Field>> = {
  readonly [Name in keyof Fields]?: Fields[Name][2] extends "repeated"
    ? readonly ContentOf<Fields[Name][1]>[]
    : ContentOf<Fields[Name][1]>;
};

export const integer: Codec<number> = {
  wireType: VARINT,
  read: (reader) => reader.readVarint(true),
  write: (writer, content) => writer.writeVarint(content),
};

export const flag: Codec<boolean> = {
  wireType: VARINT,
  read: (reader) => reader.readBoolean(),
  write: (writer, content) => writer.writeBoolean(content),
};

/** Strings are decoded here, because pbf's reader drops a byte order mark and replaces bytes that are not UTF-8. */
export const text: Codec<string> = {
  wireType: DELIMITED,
  read(reader) {
    const { buffer, byteOffset, length } = reader.readBytes();
    return textOfBytes(Buffer.from(buffer, byteOffset, length));
  },
  write: (writer, content) => writer.writeString(replaceRawBytes(content)),
};

export const bytes: Codec<Uint8Array> = {
  wireType: DELIMITED,
  read: (reader) => reader.readBytes(),
  write: (writer, content) => writer.writeBytes(content),
};

/** A message from the table of its fields. Fields that the table does not name are skipped. */
export function message<const Fields extends Record<string, Field>>(fields: Fields): Message<Contents<Fields>> {
  const table = Object.entries(fields).map(([name, [number, codec, repeated]]) => ({ name, number, codec, repeated }));
  const byNumber = new Map(table.map((field) => [field.number, field]));

  function readField(number: number, content: Record<string, unknown>, reader: Pbf): void {
    const field = byNumber.get(number);
    if (!field) return;
    if (reader.type !== field.codec.wireType) throw new RangeError(`the field ${field.name} is of the wrong kind`);
    const value = field.codec.read(reader);
    const earlier = content[field.name];
    if (Array.isArray(earlier)) earlier.push(value);
    else content[field.name] = field.repeated ? [value] : value;
  }

  function readUntil(reader: Pbf, end: number): Contents<Fields> {
    const content = reader.readFields(readField, {}, end);
    if (reader.pos !== end) throw new RangeError("the message is cut short");
    return content as Contents<Fields>;
  }

  function writeFields(content: Readonly<Record<string, unknown>>, writer: Pbf): void {
    for (const { name, number, codec } of table) {
      const value = content[name];
      if (value === undefined) continue;
      for (const item of Array.isArray(value) ? value : [value]) {
        writer.writeTag(number, codec.wireType);
        codec.write(writer, item);
      }
    }
  }

  return {
    wireType: DELIMITED,
    read: (reader) => readUntil(reader, reader.readVarint() + reader.pos),
    write: (writer, content) => writer.writeRawMessage(writeFields, content),
    decode: (encoded) => readUntil(new Pbf(encoded), encoded.length),
    encode(content) {
      // A small `allocUnsafe` buffer comes from Node's pool, which costs far less than a new one for each call.
      const writer = new Pbf(Buffer.allocUnsafe(512));
      writeFields(content, writer);
      return writer.finish();
    },
  };
}
