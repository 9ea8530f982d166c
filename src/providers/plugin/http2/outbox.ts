import type { Socket } from "node:net";
import { DATA, END_STREAM, encodeFrames, HEADERS, type Http2Frame } from "./frames.js";

/** HTTP/2's initial flow-control window, which holds until the peer announces another. */
export const FIRST_WINDOW_BYTES = 65_535;
const FRAME_BYTES = 16_384;

interface Upload {
  rest: Buffer;
  /** The stream's window minus the initial stream window, which the peer may change at any time. */
  credit: number;
}

/** The sending side of a connection. It obeys flow control, and writes all frames of one tick in one system call. */
export class Outbox {
  #frames: Http2Frame[] = [];
  readonly #uploads = new Map<number, Upload>();
  #window = FIRST_WINDOW_BYTES;
  #streamWindow = FIRST_WINDOW_BYTES;

  constructor(
    private readonly socket: Socket,
    /** Hears of the streams whose first frame found the connection closed, so that the peer never saw them. */
    private readonly onUnopened: (streams: readonly number[]) => void,
  ) {}

  send(type: number, flags: number, stream: number, payload: Buffer): void {
    this.#frames.push({ type, flags, stream, payload });
    if (this.#frames.length === 1) process.nextTick(this.#flush);
  }

  /** Sends the whole body of a request, as soon as the peer has room. */
  upload(stream: number, body: Buffer): void {
    this.#uploads.set(stream, { rest: body, credit: 0 });
    this.#advance();
  }

  /** Stops a stream's upload, and tells whether some of the body was still unsent. */
  abandon(stream: number): boolean {
    return this.#uploads.delete(stream);
  }

  widen(stream: number, bytes: number): void {
    const upload = this.#uploads.get(stream);
    if (upload) upload.credit += bytes;
    if (stream === 0) this.#window += bytes;
    this.#advance();
  }

  setStreamWindow(bytes: number): void {
    this.#streamWindow = bytes;
    this.#advance();
  }

  #advance(): void {
    for (const [stream, upload] of this.#uploads) {
      for (;;) {
        const { rest, credit } = upload;
        const size = Math.min(rest.length, FRAME_BYTES, this.#window, this.#streamWindow + credit);
        if (size <= 0) break;
        this.#window -= size;
        if (size === rest.length) {
          this.send(DATA, END_STREAM, stream, rest);
          this.#uploads.delete(stream);
          break;
        }
        this.send(DATA, 0, stream, rest.subarray(0, size));
        upload.rest = rest.subarray(size);
        upload.credit -= size;
      }
    }
  }

  readonly #flush = (): void => {
    const frames = this.#frames;
    this.#frames = [];
    this.socket.write(encodeFrames(frames));
    // A write that fails at once has written nothing. One that fails part of the way is reported later.
    if (this.socket.errored) this.onUnopened(frames.filter(({ type }) => type === HEADERS).map(({ stream }) => stream));
  };
}
