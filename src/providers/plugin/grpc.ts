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

/** A request, and the status with which its response ends. */
abstract class Call<Result> implements Exchange {
  #status?: string;
  #message?: string;

  constructor(
    readonly headers: Buffer,
    readonly body: Buffer,
    private readonly settle: (outcome: Result | Error) => void,
  ) {}

  /** The status is in the trailers, or in the first headers if the call is refused outright. */
  onHeaders(headers: readonly Header[]): void {
    for (const header of headers) {
      if (header[0] === "grpc-status") this.#status = header[1];
      if (header[0] === "grpc-message") this.#message = header[1];
    }
  }

  abstract onData(chunk: Buffer): void;

  onEnd(failure?: ConnectionLost): void {
    this.settle(failure ?? this.outcome());
  }

  protected abstract outcome(): Result | Error;

  protected badStatus(): Error | undefined {
    if (this.#status === undefined) return new ConnectionLost("the reply has no status", true);
    if (this.#status === "0") return undefined;
    return new CallRefused(Number(this.#status), percentDecode(this.#message || `gRPC status ${this.#status}`));
  }
}

/** One request and its one reply. */
class UnaryCall extends Call<Uint8Array> {
  readonly #chunks: Buffer[] = [];
  #size = 0;

  onData(chunk: Buffer): void {
    this.#size += chunk.length;
    if (this.#size <= PREFIX_BYTES + REPLY_LIMIT_BYTES) this.#chunks.push(chunk);
  }

  protected outcome(): Uint8Array | Error {
    return this.badStatus() ?? this.#reply();
  }

  #reply(): Uint8Array | Error {
    const size = this.#size;
    if (size > PREFIX_BYTES + REPLY_LIMIT_BYTES) return tooLarge("reply", REPLY_LIMIT_BYTES, true);
    const body = Buffer.concat(this.#chunks, size);
    const isWhole = size >= PREFIX_BYTES && body[0] === 0 && body.readUInt32BE(1) === size - PREFIX_BYTES;
    return isWhole ? body.subarray(PREFIX_BYTES) : new CallRefused(INTERNAL, "the reply is not one whole message");
  }
}

/** One request and its many replies. */
class StreamingCall extends Call<undefined> {
  hasEnough = false;
  #unreadBytes = 0;
  /** What `wantsMore` threw. It ends this call, and must not end the connection that others share. */
  #thrown?: Error;

  constructor(
    headers: Buffer,
    body: Buffer,
    settle: (outcome: undefined | Error) => void,
    private readonly wantsMore: (message: Uint8Array) => boolean,
  ) {
    super(headers, body, settle);
  }

  readonly #read = messageReader((message) => {
    this.#unreadBytes -= PREFIX_BYTES + message.length;
    this.hasEnough ||= !this.wantsMore(message);
  });

  onData(chunk: Buffer): void {
    this.#unreadBytes += chunk.length;
    try {
      this.#read(chunk);
    } catch (caught) {
      this.#thrown = caught as Error;
      this.hasEnough = true;
    }
  }

  protected outcome(): undefined | Error {
    if (this.hasEnough) return this.#thrown;
    const cutShort = this.#unreadBytes > 0 ? new CallRefused(INTERNAL, "the last reply is cut short") : undefined;
    return this.badStatus() ?? cutShort;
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
  const send = <Result>(
    request: Uint8Array,
    callOf: (body: Buffer, settle: (outcome: Result | Error) => void) => Exchange,
  ): Promise<Result> =>
    new Promise((resolve, reject) => {
      if (request.length > REQUEST_LIMIT_BYTES) throw tooLarge("request", REQUEST_LIMIT_BYTES, false);
      if (pending++ === 0) socket.ref();
      client.request(
        callOf(withPrefix(request), (outcome) => {
          if (--pending === 0) socket.unref();
          if (outcome instanceof Error) reject(outcome);
          else resolve(outcome);
        }),
      );
    });
  return {
    call: (path, request) => send(request, (body, settle) => new UnaryCall(headersFor(path), body, settle)),
    stream: (path, request, wantsMore) =>
      send<undefined>(request, (body, settle) => new StreamingCall(headersFor(path), body, settle, wantsMore)),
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
