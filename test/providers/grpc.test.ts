import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { constants, createServer } from "node:http2";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { Channel } from "../../src/providers/plugin/channel.js";
import { connectGrpc } from "../../src/providers/plugin/grpc.js";
import { encodeFrames, frameReader } from "../../src/providers/plugin/http2/frames.js";
import { HeaderReader } from "../../src/providers/plugin/http2/headers.js";

const HEAD = { ":status": 200, "content-type": "application/grpc" };

/** Gives a way to connect cairn's client to Node's own HTTP/2 server. */
async function listening(serve, options = {}) {
  const server = createServer(options).on("stream", (stream, headers) =>
    serve(
      stream.on("error", () => {}),
      headers,
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const transports = [];
  onTestFinished(() => {
    for (const transport of transports) transport.close();
    server.close();
  });
  return async () => {
    const socket = connect(server.address().port, "127.0.0.1").setNoDelay();
    await once(socket, "connect");
    transports.push(connectGrpc(socket));
    return transports.at(-1);
  };
}

const connected = async (serve, options = {}) => (await listening(serve, options))();

async function echo(stream) {
  const body = await buffer(stream.iterator({ destroyOnReturn: false }));
  stream.respond(HEAD, { waitForTrailers: true });
  stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" })).end(body);
}

const refuse = (stream, message) =>
  stream.respond({ ...HEAD, "grpc-status": "3", "grpc-message": message }, { endStream: true });

describe("a call", () => {
  test.each([
    ["the usual settings", {}],
    ["a small window", { settings: { initialWindowSize: 1000 } }],
    ["two streams at a time", { settings: { maxConcurrentStreams: 2 } }],
    ["no header table", { settings: { headerTableSize: 0 } }],
    ["padding", { paddingStrategy: constants.PADDING_STRATEGY_MAX }],
  ])("comes back whole beside others, under %s", async (_name, options) => {
    const transport = await connected(echo, options);
    const requests = [0, 1, 16_379, 16_380, 65_530, 65_531, 200_000, 7].map((size) => Buffer.alloc(size, `${size}`));
    const replies = await Promise.all(requests.map((request) => transport.call("/echo", request)));
    expect(replies.map((reply, index) => requests[index].equals(reply))).not.toContain(false);
  });

  test("is refused in the server's words, whatever they are", async () => {
    let words = "";
    const transport = await connected((stream) => refuse(stream, encodeURIComponent(words)));
    const hears = async (message) => {
      words = message;
      await expect(transport.call("/x", new Uint8Array())).rejects.toMatchObject({ status: 3, message });
    };
    await fc.assert(fc.asyncProperty(fc.string({ unit: "binary", minLength: 1 }), hears), { seed: 1, numRuns: 300 });
    await hears("headers-past-one-frame".repeat(2000));
  });

  test("that is refused before it is all sent frees its stream", async () => {
    const serve = (stream, headers) => (headers[":path"] === "/echo" ? echo(stream) : refuse(stream, "no"));
    const transport = await connected(serve, { settings: { maxConcurrentStreams: 1 } });
    await expect(transport.call("/x", Buffer.alloc(500_000))).rejects.toMatchObject({ status: 3 });
    expect(String(await transport.call("/echo", Buffer.from("next")))).toBe("next");
  });

  test.each([
    ["refuses the stream", false, (stream) => stream.close(constants.NGHTTP2_REFUSED_STREAM)],
    ["resets the stream", true, (stream) => stream.close(constants.NGHTTP2_INTERNAL_ERROR)],
    [
      "refuses a stream that it has begun to answer",
      true,
      (stream) => {
        stream.respond(HEAD);
        stream.session.ping(() => stream.close(constants.NGHTTP2_REFUSED_STREAM));
      },
    ],
    ["gives no status", true, (stream) => stream.respond(HEAD, { endStream: true })],
    ["hangs up", true, (stream) => stream.session.destroy()],
  ])("whose server %s counts as sent: %s", async (_name, sent, serve) => {
    await expect((await connected(serve)).call("/x", new Uint8Array())).rejects.toMatchObject({ sent });
  });

  test("under way is still answered by a server that is going away, and the next is not sent", async () => {
    const transport = await connected((stream) => {
      stream.session.goaway();
      return echo(stream);
    });
    expect(String(await transport.call("/echo", Buffer.from("last")))).toBe("last");
    await expect(transport.call("/echo", new Uint8Array())).rejects.toMatchObject({ sent: false });
  });

  test("goes on after a ping", async () => {
    const transport = await connected((stream) => stream.session.ping(() => echo(stream)));
    expect(String(await transport.call("/echo", Buffer.from("pong")))).toBe("pong");
  });
});

test("a call that finds its socket closed counts as not sent", async () => {
  const folder = mkdtempSync(join(tmpdir(), "cairn-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const server = createServer().on("stream", echo).listen(join(folder, "socket"));
  const socket = connect(join(folder, "socket"));
  const [accepted] = await once(server, "session");
  onTestFinished(() => void server.close());
  const transport = connectGrpc(socket);
  await transport.call("/echo", new Uint8Array());
  // As when cairn is too busy to read that the plugin has hung up.
  socket._handle.readStop();
  accepted.destroy();
  await once(accepted, "close");
  await expect(transport.call("/echo", new Uint8Array())).rejects.toMatchObject({ sent: false });
});

describe("a channel", () => {
  async function channelTo(serve, onMessage = (_message) => {}) {
    const dial = await listening(serve);
    return new Channel(await dial(), dial, { path: "/output", onMessage });
  }

  test("has each call processed once by a server that takes one on each connection", async () => {
    const processed = [];
    const used = new WeakSet();
    const channel = await channelTo((stream, { ":path": path }) => {
      if (path === "/output") return refuse(stream, "no");
      if (used.has(stream.session)) return;
      used.add(stream.session);
      stream.session.goaway(0, stream.id);
      processed.push(path);
      return echo(stream);
    });
    const paths = Array.from({ length: 30 }, (_, index) => `/${index}`);
    const replies = await Promise.all(paths.map((path) => channel.call(path, Buffer.from(path))));
    expect([replies.map(String), processed.toSorted()]).toEqual([paths, paths.toSorted()]);
  });

  test("subscribes again on a new connection once the old one is gone", async () => {
    const heard = [];
    const sessions = [];
    const serve = (stream, { ":path": path }) => {
      if (path !== "/output") return echo(stream);
      stream.respond(HEAD);
      stream.write(Buffer.from([0, 0, 0, 0, 1, sessions.push(stream.session)]));
    };
    const channel = await channelTo(serve, (message) => heard.push(message[0]));
    await expect.poll(() => heard).toEqual([1]);
    sessions[0].goaway(0, 1);
    await channel.call("/echo", new Uint8Array());
    sessions[0].destroy();
    await expect.poll(() => heard).toEqual([1, 2]);
  });
});

test("frames are read the same however their bytes are cut", () => {
  const payload = fc.uint8Array().map((bytes) => Buffer.from(bytes));
  const frame = fc.record({ type: fc.nat(255), flags: fc.nat(255), stream: fc.nat(), payload });
  const property = fc.property(fc.array(frame), fc.integer({ min: 1, max: 30 }), (frames, size) => {
    const [bytes, found] = [encodeFrames(frames), []];
    const read = frameReader((it) => found.push(it));
    for (let start = 0; start < bytes.length; start += size) read(bytes.subarray(start, start + size));
    expect(found).toEqual(frames);
  });
  fc.assert(property, { seed: 1 });
});

test("any bytes give headers or a RangeError", () => {
  const property = fc.property(fc.uint8Array({ maxLength: 200, size: "max" }), (bytes) => {
    try {
      return Array.isArray(new HeaderReader().read(Buffer.from(bytes)));
    } catch (caught) {
      return caught instanceof RangeError;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
