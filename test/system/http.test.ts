import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { dispatcherFor } from "../../src/system/dispatcher.js";
import { type HttpRequest, type RetryPolicy, retrying, ServerBusy, send } from "../../src/system/http.js";
import { startServer } from "../install/server.js";

const redirect = (status: number, location: string) => (_request: IncomingMessage, response: ServerResponse) =>
  response.writeHead(status, { location }).end();

const echo = async (request: IncomingMessage, response: ServerResponse) =>
  response.end(`${request.method} ${await text(request)}`);

async function ask(url: string, request: Partial<HttpRequest> = {}, ca?: string) {
  const dispatcher = dispatcherFor({ ca }, {});
  onTestFinished(() => dispatcher.destroy());
  const response = await send(dispatcher, { method: "GET", url: new URL(url), headersFor: () => ({}), ...request });
  return {
    status: response.statusCode,
    url: response.url.href,
    refused: response.refusedRedirect?.reason,
    body: await response.body.text(),
  };
}

describe("a redirect", () => {
  const write = { method: "POST", body: Buffer.from("state") };

  test.each([301, 302, 303, 307, 308])("with status %i is followed by a GET", async (status) => {
    const { url, routes } = await startServer();
    routes.set("/a", redirect(status, "b?c")).set("/b", echo);
    expect(await ask(`${url}/a`)).toEqual({ status: 200, url: `${url}/b?c`, body: "GET " });
  });

  test.each([307, 308])("with status %i takes a write's method and body along", async (status) => {
    const { url, routes } = await startServer();
    routes.set("/a", redirect(status, "/b")).set("/b", echo);
    expect(await ask(`${url}/a`, write)).toMatchObject({ status: 200, body: "POST state" });
  });

  test.each([301, 302, 303])("with status %i does not turn a write into a GET", async (status) => {
    const { url, routes, requests } = await startServer();
    routes.set("/a", redirect(status, "/b")).set("/b", echo);
    expect(await ask(`${url}/a`, write)).toMatchObject({ status, refused: "changes the method" });
    expect(requests).toHaveLength(1);
  });

  test("from https to http is not followed", async () => {
    const [secure, plain] = [await startServer({ secure: true }), await startServer()];
    secure.routes.set("/a", redirect(307, `${plain.url}/b`));
    expect(await ask(`${secure.url}/a`, {}, secure.certificate)).toMatchObject({ status: 307, refused: "insecure" });
    expect(plain.requests).toEqual([]);
  });

  test("to something that is no http URL is not followed", async () => {
    const { url, routes } = await startServer();
    routes.set("/a", redirect(302, "http://["));
    expect(await ask(`${url}/a`)).toMatchObject({ status: 302, refused: "invalid" });
  });

  test("is followed ten times, and no more", async () => {
    const { url, routes } = await startServer();
    for (let left = 1; left <= 11; left++) routes.set(`/${left}`, redirect(302, `/${left - 1}`));
    routes.set("/0", echo).set("/circle", redirect(302, "/circle"));
    expect(await ask(`${url}/10`)).toMatchObject({ status: 200 });
    expect(await ask(`${url}/11`)).toMatchObject({ status: 302, refused: "endless" });
    expect(await ask(`${url}/circle`)).toMatchObject({ status: 302, refused: "endless" });
  });

  test("may lead back to a URL that has been asked before, as while servers choose a leader", async () => {
    const { url, routes } = await startServer();
    routes.set("/a", redirect(307, "/b")).set("/b", (request, response) => {
      routes.set("/a", echo);
      redirect(307, "/a")(request, response);
    });
    expect(await ask(`${url}/a`, write)).toEqual({ status: 200, url: `${url}/a`, body: "POST state" });
  });

  test("gives each origin its own headers", async () => {
    const [home, elsewhere] = [await startServer(), await startServer()];
    home.routes.set("/a", redirect(302, `${elsewhere.url}/b`)).set("/c", echo);
    elsewhere.routes.set("/b", redirect(302, `${home.url}/c`));
    await ask(`${home.url}/a`, {
      headersFor: ({ origin }): Record<string, string> => (origin === home.url ? { authorization: "secret" } : {}),
    });
    expect(home.requests).toMatchObject([{ authorization: "secret" }, { authorization: "secret" }]);
    expect(elsewhere.requests).toEqual([{ url: "/b" }]);
  });
});

describe("retrying", () => {
  const policy: RetryPolicy = {
    retries: 2,
    firstWaitMilliseconds: 0,
    longestWaitMilliseconds: 1,
    isTransient: (failure) => failure instanceof ServerBusy,
  };

  test.each([
    ["a transient failure until the retries are spent, within the longest wait", new ServerBusy(503, 3600), 3],
    ["no other failure", new Error("refused"), 1],
  ])("repeats %s", async (_name, failure, expected) => {
    let attempts = 0;
    const attempt = async () => {
      attempts++;
      throw failure;
    };
    await expect(retrying(policy, attempt)).rejects.toBe(failure);
    expect(attempts).toBe(expected);
  });
});
