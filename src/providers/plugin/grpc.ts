import type { Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { type Exchange, Http2Client } from "./http2/client.js";
import { encodeHeaders, type Header } from "./http2/headers.js";
import { CallRefused, ConnectionLost, type GrpcTransport } from "./transport.js";

const PREFIX_BYTES = 5;
const MEGABYTE = 2 ** 20;
/** The largest request that provider SDKs accept. Refusing a larger one here makes certain that it had no effect. */
const REQUEST_LIMIT_BYTES = 256 * MEGABYTE;
/** The most that go-plugin's client takes. */
const REPLY_LIMIT_BYTES = 2048 * MEGABYTE;
const RESOURCE_EXHAUSTED = 8;
const INTERNAL = 13;

const requestHeaders = (scheme: string, path: string): Buffer =>
  encodeHeaders([
    [":method", "POST"],
    [":scheme", scheme],
    [":authority", "localhost"],
    [":path", path],
    ["content-type", "application/grpc"],
    ["te", "trailers"],
  ]);

function withPrefix(message: Uint8Array): Buffer {
  const body = Buffer.allocUnsafe(PREFIX_BYTES + message.length);
  body[0] = 0;
  body.writeUInt32BE(message.length, 1);
  body.set(message, PREFIX_BYTES);
  return body;
}

const tooLarge = (what: string, limit: number, sent: boolean): CallRefused =>
  new CallRefused(RESOURCE_EXHAUSTED, `the ${what} is larger than ${limit / MEGABYTE} MB`, sent);

/** One request and its one reply. */
class UnaryCall implements Exchange {
  readonly #chunks: Buffer[] = [];
  #size = 0;
  #status?: string;
  #message?: string;

  constructor(
    readonly headers: Buffer,
    readonly body: Buffer,
    private readonly settle: (outcome: Uint8Array | Error) => void,
  ) {}

  /** The status is in the trailers, or in the first headers if the call is refused outright. */
  onHeaders(headers: readonly Header[]): void {
    for (const header of headers) {
      if (header[0] === "grpc-status") this.#status = header[1];
      if (header[0] === "grpc-message") this.#message = header[1];
    }
  }

  onData(chunk: Buffer): void {
    this.#size += chunk.length;
    if (this.#size <= PREFIX_BYTES + REPLY_LIMIT_BYTES) this.#chunks.push(chunk);
  }

  onEnd(failure?: ConnectionLost): void {
    this.settle(failure ?? this.#outcome());
  }

  #outcome(): Uint8Array | Error {
    const size = this.#size;
    if (this.#status === undefined) return new ConnectionLost("the reply has no status", true);
    if (this.#status !== "0")
      return new CallRefused(Number(this.#status), percentDecode(this.#message || `gRPC status ${this.#status}`));
    if (size > PREFIX_BYTES + REPLY_LIMIT_BYTES) return tooLarge("reply", REPLY_LIMIT_BYTES, true);
    const body = Buffer.concat(this.#chunks, size);
    const isWhole = size >= PREFIX_BYTES && body[0] === 0 && body.readUInt32BE(1) === size - PREFIX_BYTES;
    return isWhole ? body.subarray(PREFIX_BYTES) : new CallRefused(INTERNAL, "the reply is not one whole message");
  }
}

/** Gives a function that takes a stream's bytes, however they are cut, and passes on each whole message. */
function messageReader(take: (message: Uint8Array) => void): (chunk: Buffer) => void {
  let rest = Buffer.alloc(0);
  return (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= PREFIX_BYTES) {
      const end = PREFIX_BYTES + rest.readUInt32BE(1);
      if (end > rest.length) return;
      take(rest.subarray(PREFIX_BYTES, end));
      rest = rest.subarray(end);
    }
  };
}

/** gRPC over one socket. It keeps the process alive only while a call is under way. */
export function connectGrpc(socket: Socket): GrpcTransport {
  const client = new Http2Client(socket.setNoDelay().unref());
  const headersByPath = new Map<string, Buffer>();
  const headersFor = (path: string): Buffer => {
    const headers = headersByPath.get(path) ?? requestHeaders("encrypted" in socket ? "https" : "http", path);
    headersByPath.set(path, headers);
    return headers;
  };
  let pending = 0;
  return {
    call: (path, request) =>
      new Promise((resolve, reject) => {
        if (request.length > REQUEST_LIMIT_BYTES) throw tooLarge("request", REQUEST_LIMIT_BYTES, false);
        if (pending++ === 0) socket.ref();
        client.request(
          new UnaryCall(headersFor(path), withPrefix(request), (outcome) => {
            if (--pending === 0) socket.unref();
            if (outcome instanceof Error) reject(outcome);
            else resolve(outcome);
          }),
        );
      }),
    subscribe: (path, onMessage, onLost) =>
      client.request({
        headers: headersFor(path),
        body: withPrefix(new Uint8Array()),
        onHeaders: () => {},
        onData: messageReader(onMessage),
        onEnd: (failure) => failure && onLost(),
      }),
    takesCalls: () => client.takesRequests,
    close: () => client.close(),
  };
}
