export const DATA = 0;
export const HEADERS = 1;
export const RESET = 3;
export const SETTINGS = 4;
export const PING = 6;
export const GO_AWAY = 7;
export const WINDOW_UPDATE = 8;
export const CONTINUATION = 9;

export const END_STREAM = 0x1;
export const ACKNOWLEDGED = 0x1;
export const END_HEADERS = 0x4;
const PADDED = 0x8;
const PRIORITY = 0x20;

const HEAD_BYTES = 9;
const PRIORITY_BYTES = 5;

export interface Http2Frame {
  readonly type: number;
  readonly flags: number;
  /** Zero stands for the connection. */
  readonly stream: number;
  readonly payload: Buffer;
}

/** Stream ids and window sizes leave their first bit unused. */
export const read31Bits = (bytes: Buffer, position: number): number => bytes.readUInt32BE(position) & 0x7fffffff;

export function fourBytes(number: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32BE(number);
  return bytes;
}

export function encodeFrames(frames: readonly Http2Frame[]): Buffer {
  const bytes = Buffer.allocUnsafe(frames.reduce((size, { payload }) => size + HEAD_BYTES + payload.length, 0));
  let position = 0;
  for (const { type, flags, stream, payload } of frames) {
    bytes.writeUInt32BE(payload.length * 0x100 + type, position);
    bytes[position + 4] = flags;
    bytes.writeUInt32BE(stream, position + 5);
    bytes.set(payload, position + HEAD_BYTES);
    position += HEAD_BYTES + payload.length;
  }
  return bytes;
}

/** What a frame of data or headers carries, without its padding and priority. */
export function contentOf({ type, flags, payload }: Http2Frame): Buffer {
  const start = (flags & PADDED ? 1 : 0) + (type === HEADERS && flags & PRIORITY ? PRIORITY_BYTES : 0);
  return start ? payload.subarray(start, payload.length - (flags & PADDED ? payload.readUInt8(0) : 0)) : payload;
}

/** Gives a function that takes a connection's bytes, however they are cut, and passes on each whole frame. */
export function frameReader(take: (frame: Http2Frame) => void): (chunk: Buffer) => void {
  let rest: Buffer | undefined;
  return (chunk) => {
    const bytes = rest ? Buffer.concat([rest, chunk]) : chunk;
    let position = 0;
    while (position + HEAD_BYTES <= bytes.length) {
      const lengthAndType = bytes.readUInt32BE(position);
      const end = position + HEAD_BYTES + (lengthAndType >>> 8);
      if (end > bytes.length) break;
      take({
        type: lengthAndType & 0xff,
        flags: bytes.readUInt8(position + 4),
        stream: read31Bits(bytes, position + 5),
        payload: bytes.subarray(position + HEAD_BYTES, end),
      });
      position = end;
    }
    rest = position < bytes.length ? bytes.subarray(position) : undefined;
  };
}
