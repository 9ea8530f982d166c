import type { Socket } from "node:net";
import { ConnectionLost } from "../transport.js";
import {
  ACKNOWLEDGED,
  CONTINUATION,
  contentOf,
  DATA,
  END_HEADERS,
  END_STREAM,
  fourBytes,
  frameReader,
  GO_AWAY,
  HEADERS,
  type Http2Frame,
  PING,
  RESET,
  read31Bits,
  SETTINGS,
  WINDOW_UPDATE,
} from "./frames.js";
import { type Header, HeaderReader } from "./headers.js";
import { FIRST_WINDOW_BYTES, Outbox } from "./outbox.js";

/** A request, and the listener for its response. */
export interface Exchange {
  /** From `encodeHeaders`. */
  readonly headers: Buffer;
  /** Never empty. */
  readonly body: Buffer;
  /** The response's headers, and then its trailers. */
  onHeaders(headers: readonly Header[]): void;
  onData(chunk: Buffer): void;
  /** Once this is true, the rest of the response is not wanted and the peer is told to stop. */
  readonly hasEnough?: boolean;
  /** Called once: with nothing if the response is whole, or was enough. */
  onEnd(failure?: ConnectionLost): void;
}

const PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const WINDOW_BYTES = 2 ** 30;
const SETTING = { push: 2, concurrentStreams: 3, streamWindow: 4 };
const SETTING_BYTES = 6;
const NO_ERROR = 0;
const REFUSED_STREAM = 7;
const CANCEL = 8;
/** Go's server pings again after each answer, to measure the link. A prompt answer would double the traffic. */
const PING_DELAY_MILLISECONDS = 20;

const setting = (id: number, value: number): Buffer => Buffer.from([0, id, ...fourBytes(value)]);

/**
 * The client's side of HTTP/2, as far as gRPC uses it. It is written by hand because `node:http2` builds a duplex
 * stream for each request, which costs more than the rest of a provider call. docs/performance.md has the figures.
 */
export class Http2Client {
  readonly #outbox: Outbox;
  readonly #headers = new HeaderReader();
  readonly #open = new Map<number, Exchange>();
  /** The open streams whose response has begun. Whatever the peer says later, it has processed these. */
  readonly #answered = new Set<number>();
  readonly #waiting: Exchange[] = [];
  /** Bytes received and not yet given back to the peer's window, by stream. */
  readonly #received = new Map<number, number>();
  #unfinishedHeaders?: Http2Frame;
  #nextStream = 1;
  /** How many streams the peer takes at once. No request starts until its settings have told. */
  #concurrentStreams?: number;
  /** Set once the connection takes no more requests, to the reason. */
  #ended?: string;

  constructor(private readonly socket: Socket) {
    this.#outbox = new Outbox(socket, (streams) => {
      this.#ended ??= "the connection was closed";
      for (const stream of streams) this.#turnAway(stream, this.#ended);
    });
    const read = frameReader((frame) => this.#take(frame));
    socket.on("data", (chunk: Buffer) => {
      try {
        read(chunk);
      } catch (caught) {
        this.close(`it broke the rules of HTTP/2: ${(caught as Error).message}`);
      }
    });
    socket.on("error", ({ message }) => this.close(message));
    for (const event of ["end", "close"]) socket.on(event, () => this.close());
    socket.write(PREFACE);
    this.#outbox.send(
      SETTINGS,
      0,
      0,
      Buffer.concat([setting(SETTING.push, 0), setting(SETTING.streamWindow, WINDOW_BYTES)]),
    );
    this.#outbox.send(WINDOW_UPDATE, 0, 0, fourBytes(WINDOW_BYTES - FIRST_WINDOW_BYTES));
  }

  get takesRequests(): boolean {
    return this.#ended === undefined;
  }

  request(exchange: Exchange): void {
    this.#waiting.push(exchange);
    this.#startWaiting();
  }

  close(reason = "the connection was closed"): void {
    this.#ended ??= reason;
    this.socket.destroy();
    for (const stream of this.#open.keys()) this.#end(stream, new ConnectionLost(reason, true));
    this.#startWaiting();
  }

  #startWaiting(): void {
    while (this.#ended !== undefined || this.#open.size < (this.#concurrentStreams ?? 0)) {
      const exchange = this.#waiting.shift();
      if (!exchange) return;
      if (this.#ended !== undefined) exchange.onEnd(new ConnectionLost(this.#ended, false));
      else this.#start(exchange);
    }
  }

  #start(exchange: Exchange): void {
    const stream = this.#nextStream;
    this.#nextStream += 2;
    this.#open.set(stream, exchange);
    this.#outbox.send(HEADERS, END_HEADERS, stream, exchange.headers);
    this.#outbox.upload(stream, exchange.body);
  }

  #end(stream: number, failure?: ConnectionLost): void {
    const exchange = this.#open.get(stream);
    this.#open.delete(stream);
    this.#answered.delete(stream);
    this.#received.delete(stream);
    // An answer that comes before the whole request is sent leaves the stream half open.
    if (this.#outbox.abandon(stream) && !failure) this.#outbox.send(RESET, 0, stream, fourBytes(NO_ERROR));
    exchange?.onEnd(failure);
    this.#startWaiting();
    this.#hangUpIfDone();
  }

  /** Ends a stream that the peer is said not to have processed. */
  #turnAway(stream: number, reason: string): void {
    this.#end(stream, new ConnectionLost(reason, this.#answered.has(stream)));
  }

  /** A peer that is going away may wait for this side to close. */
  #hangUpIfDone(): void {
    if (this.#ended !== undefined && this.#open.size === 0) this.socket.destroy();
  }

  #take(frame: Http2Frame): void {
    const { type, flags, stream, payload } = frame;
    if (type === DATA) this.#takeData(frame);
    else if (type === HEADERS || type === CONTINUATION) this.#takeHeaders(frame);
    else if (type === WINDOW_UPDATE) this.#outbox.widen(stream, read31Bits(payload, 0));
    else if (type === SETTINGS && !(flags & ACKNOWLEDGED)) this.#takeSettings(payload);
    else if (type === PING && !(flags & ACKNOWLEDGED)) {
      setTimeout(() => this.#outbox.send(PING, ACKNOWLEDGED, 0, payload), PING_DELAY_MILLISECONDS).unref();
    } else if (type === RESET) {
      const code = payload.readUInt32BE(0);
      if (code === REFUSED_STREAM) this.#turnAway(stream, "it refuses the call");
      else this.#end(stream, new ConnectionLost(`the call was reset with code ${code}`, true));
    } else if (type === GO_AWAY) this.#goAway(read31Bits(payload, 0));
  }

  #takeData(frame: Http2Frame): void {
    const { flags, stream, payload } = frame;
    const exchange = this.#open.get(stream);
    this.#giveBack(0, payload.length);
    exchange?.onData(contentOf(frame));
    if (flags & END_STREAM) this.#end(stream);
    else if (exchange?.hasEnough) this.#cancel(stream);
    else if (exchange) this.#giveBack(stream, payload.length);
  }

  #cancel(stream: number): void {
    this.#outbox.abandon(stream);
    this.#outbox.send(RESET, 0, stream, fourBytes(CANCEL));
    this.#end(stream);
  }

  #giveBack(stream: number, bytes: number): void {
    const total = (this.#received.get(stream) ?? 0) + bytes;
    const isDue = total > WINDOW_BYTES / 2;
    if (isDue) this.#outbox.send(WINDOW_UPDATE, 0, stream, fourBytes(total));
    this.#received.set(stream, isDue ? 0 : total);
  }

  #takeHeaders(frame: Http2Frame): void {
    const begun = this.#unfinishedHeaders;
    const block = begun ? Buffer.concat([begun.payload, frame.payload]) : contentOf(frame);
    const first = begun ?? frame;
    this.#unfinishedHeaders = frame.flags & END_HEADERS ? undefined : { ...first, payload: block };
    if (this.#unfinishedHeaders) return;
    // Decode the headers even for a closed stream, since they add to the HPACK table that later blocks refer to.
    const headers = this.#headers.read(block);
    const exchange = this.#open.get(first.stream);
    if (exchange) this.#answered.add(first.stream);
    exchange?.onHeaders(headers);
    if (first.flags & END_STREAM) this.#end(first.stream);
  }

  #takeSettings(payload: Buffer): void {
    this.#outbox.send(SETTINGS, ACKNOWLEDGED, 0, Buffer.alloc(0));
    this.#concurrentStreams ??= Number.POSITIVE_INFINITY;
    for (let position = 0; position < payload.length; position += SETTING_BYTES) {
      const [id, value] = [payload.readUInt16BE(position), payload.readUInt32BE(position + 2)];
      if (id === SETTING.concurrentStreams) this.#concurrentStreams = value;
      if (id === SETTING.streamWindow) this.#outbox.setStreamWindow(value);
    }
    this.#startWaiting();
  }

  /** Handles GOAWAY: the peer will answer the streams up to `lastStream`, and has not processed the others. */
  #goAway(lastStream: number): void {
    this.#ended ??= "it is closing the connection";
    for (const stream of this.#open.keys()) {
      if (stream > lastStream) this.#turnAway(stream, this.#ended);
    }
    this.#startWaiting();
    this.#hangUpIfDone();
  }
}
