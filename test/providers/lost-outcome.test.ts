import { once } from "node:events";
import { createServer, get } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { defineProvider } from "../../src/index.js";
import { mayHaveTakenEffect } from "../../src/providers/lost-outcome.js";
import { error, warning } from "../../src/syntax/diagnostic.js";
import { nullValue } from "../../src/values/construct.js";
import { fromNative } from "../../src/values/native.js";

const AWS = "creating SQS Queue (jobs): operation error SQS: CreateQueue, https response error";
const UNSENT = `${AWS} StatusCode: 0, RequestID: , request send failed, Post "https://sqs.example/"`;
const POST = 'Post "https://api.example/things"';

describe("a plugin's error", () => {
  test.each([
    `${POST}: context deadline exceeded`,
    `${POST}: context canceled`,
    `${POST}: EOF`,
    `${POST}: unexpected EOF`,
    `${POST}: net/http: timeout awaiting response headers`,
    `${POST}: net/http: request canceled (Client.Timeout exceeded while awaiting headers)`,
    `${POST}: read tcp 10.0.0.1:5000->10.0.0.2:443: read: connection reset by peer`,
    `${POST}: read tcp 10.0.0.1:5000->10.0.0.2:443: read: no route to host`,
    `${POST}: write: broken pipe`,
    `${POST}: http2: client connection lost`,
    `${POST}: http2: server sent GOAWAY and closed the connection; LastStreamID=3`,
    `${POST}: stream error: stream ID 5; INTERNAL_ERROR; received from peer`,
    `${POST}: http: server closed idle connection`,
    "rpc error: code = DeadlineExceeded desc = too late",
    "rpc error: code = Canceled desc = grpc: the client is closing",
    "rpc error: code = Unavailable desc = transport is closing",
    "rpc error: code = Unavailable desc = error reading from server: EOF",
    "timeout while waiting for state to become 'DONE' (last state: 'RUNNING', timeout: 4m0s)",
    "exceeded max wait time for BucketExists waiter",
    "creating the thing: timeout",
    `${UNSENT}: tls: bad record MAC`,
    `${AWS} StatusCode: 0, RequestID: , canceled, context canceled`,
    `${AWS} StatusCode: 504, RequestID: 1, api error UnknownError: UnknownError`,
    `${AWS} StatusCode: 200, RequestID: 1, deserialization failed, failed to decode response body`,
    "RequestCanceled: request context canceled",
    "Future#WaitForCompletion: context has been cancelled: StatusCode=200",
    "performing CreateOrUpdate: HTTP response was nil; connection may have been reset",
    "performing CreateOrUpdate: unexpected status 502 with response: ",
    'Failure responding to request: StatusCode=504 -- Original Error: Code="GatewayTimeout"',
    'polling after Create: Get "https://api.example/operation": dial tcp: lookup api.example: no such host',
    "googleapi: Error 504: , gatewayTimeout",
    "googleapi: got HTTP response code 502 with body: <html>",
    "Error waiting for Creating Firewall: error while retrieving operation: googleapi: Error 403: Rate Limit Exceeded",
    "408 Request Timeout",
    'the server said {"message":"Endpoint request timed out"}',
  ])("leaves the outcome open: %s", (text) => {
    expect(mayHaveTakenEffect([error(text)])).toBe(true);
    expect(mayHaveTakenEffect([error("Denied"), error("Creating failed", text)])).toBe(true);
    expect(mayHaveTakenEffect([warning(text), error("Denied")])).toBe(false);
  });

  test.each([
    `${UNSENT}: dial tcp 10.0.0.2:443: connect: connection refused`,
    `${UNSENT}: dial tcp 10.0.0.2:443: i/o timeout`,
    `${UNSENT}: dial tcp: lookup sqs.example on 10.0.0.53:53: read udp 10.0.0.1:1->10.0.0.53:53: i/o timeout`,
    `${UNSENT}: tls: failed to verify certificate: x509: certificate signed by unknown authority`,
    `${POST}: dial tcp: lookup api.example: no such host`,
    `${POST}: net/http: TLS handshake timeout`,
    `${POST}: net/http: request canceled while waiting for connection (Client.Timeout exceeded while awaiting headers)`,
    'rpc error: code = Unavailable desc = connection error: desc = "transport: Error while dialing: dial tcp: i/o timeout"',
    "rpc error: code = AlreadyExists desc = it exists",
    `${AWS} StatusCode: 400, RequestID: 504, InvalidAttributeValue: Invalid value for the parameter VisibilityTimeout.`,
    `${AWS} StatusCode: 404, RequestID: , deserialization failed, failed to decode response body`,
    `${AWS} StatusCode: 403, RequestID: 1, api error AccessDenied: not allowed`,
    `${AWS} StatusCode: 500, RequestID: 1, api error InsufficientInstanceCapacity: none left`,
    'Failure sending request: StatusCode=0 -- Original Error: Code="SkuNotAvailable"',
    "Error waiting for instance to create: Quota 'CPUS' exceeded. Limit: 504.0",
    "expected visibility_timeout to be in the range (0 - 43200), got 50400",
    "timeout must be at most 900",
    "The request timeout must be positive",
    "The timeout exceeded the maximum of 900",
    "missing required field: timeout",
    'The queue "timed-out-jobs" exists already',
    "creating Alarm (http-504-errors): the name connection-reset.example is taken",
    "creating Alarm (error-502): the name is taken",
    "port 502 is reserved",
  ])("is a refusal: %s", (text) => {
    expect(mayHaveTakenEffect([error(text)])).toBe(false);
    expect(mayHaveTakenEffect([error("Creating failed", text)])).toBe(false);
  });
});

describe.each(["a handler", "a batch"])("what %s fails with", (kind) => {
  async function diagnosticsOf(create) {
    const batch = { size: 1, waitMilliseconds: 0, apply: async () => [await create().catch((caught) => caught)] };
    const handlers = kind === "a batch" ? { batch } : { create, delete: () => {} };
    const provider = await defineProvider({ resources: { thing: { attributes: {}, ...handlers } } }).start();
    await provider.configure(fromNative({}), false);
    const value = fromNative({});
    const reply = await provider.apply({ type: "thing", prior: nullValue(), planned: { value }, configuration: value });
    expect(reply.diagnostics).toHaveLength(1);
    return reply.diagnostics;
  }
  const isOpen = async (create) => mayHaveTakenEffect(await diagnosticsOf(create));

  async function serving(serve) {
    const server = createServer(serve).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    return { server, url: `http://127.0.0.1:${server.address().port}/` };
  }

  test("leaves the outcome open if the server hangs up", async () => {
    const { url } = await serving(({ socket }) => socket.destroy());
    expect(await isOpen(() => fetch(url))).toBe(true);
    expect(await isOpen(() => once(get(url), "response"))).toBe(true);
  });

  test("leaves the outcome open if the body breaks off", async () => {
    const { url } = await serving(({ socket }, response) => response.write("{", () => socket.end()));
    expect(await isOpen(async () => (await fetch(url)).json())).toBe(true);
  });

  test("leaves the outcome open if the call is given up", async () => {
    const cancellation = new AbortController();
    const { url } = await serving(() => cancellation.abort());
    expect(await isOpen(() => fetch(url, { signal: cancellation.signal }))).toBe(true);
    expect(await isOpen(() => fetch(url, { signal: AbortSignal.timeout(5) }))).toBe(true);
  });

  test("is a refusal if nothing listens", async () => {
    const { server, url } = await serving(() => {});
    await once(server.close(), "close");
    const diagnostics = await diagnosticsOf(() => fetch(url));
    expect(diagnostics[0].detail).toMatch(/^TypeError: fetch failed\nCaused by: connect ECONNREFUSED/);
    expect(mayHaveTakenEffect(diagnostics)).toBe(false);
  });

  const coded = (message, members) => Object.assign(new Error(message), members);
  const fetchFailed = (cause) => new TypeError("fetch failed", { cause });
  const everyAddress = Object.assign(new AggregateError([new Error("connect ETIMEDOUT ::1:443")]), {
    code: "ETIMEDOUT",
  });
  const circular = new Error("no room");
  circular.cause = circular;

  test.each([
    [
      true,
      "no topic\nCaused by: aborted (ECONNRESET)",
      coded("no topic", { cause: coded("aborted", { code: "ECONNRESET" }) }),
    ],
    [true, "no topic (status 504)", coded("no topic", { statusCode: 504 })],
    [true, "no topic (code 502)", coded("no topic", { code: 502 })],
    [true, "no topic\nCaused by: gone (EPIPE)", coded("no topic", { cause: { message: "gone", code: "EPIPE" } })],
    [true, "TypeError: fetch failed", fetchFailed(undefined)],
    [false, "TypeError: fetch failed\nCaused by: connect ETIMEDOUT ::1:443", fetchFailed(everyAddress)],
    [
      false,
      "TypeError: fetch failed\nCaused by: old (CERT_HAS_EXPIRED)",
      fetchFailed(coded("old", { code: "CERT_HAS_EXPIRED" })),
    ],
    [false, "no topic (status 409)", coded("no topic", { status: 409 })],
    [false, "no room", circular],
  ])("leaves the outcome open: %s, with %j", async (expected, detail, thrown) => {
    const diagnostics = await diagnosticsOf(() => Promise.reject(thrown));
    expect([mayHaveTakenEffect(diagnostics), diagnostics[0].detail]).toEqual([expected, detail]);
  });
});
