import { readdirSync } from "node:fs";
import { request } from "node:http";
import { describe, expect, test } from "vitest";
import { ProcessFolder } from "../support/cli.js";
import { serve } from "./served.js";

const MAIN = { "main.tf": 'resource "terraform_data" "a" {}' };

function statusOf(url: URL, options: { method?: string; path?: string; headers?: Record<string, string> }) {
  return new Promise((resolve, reject) => {
    request(url, options, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });
}

describe("the server", () => {
  test("admits only reads that have its token and name it as their host", async () => {
    const { url, token } = await serve(new ProcessFolder(MAIN));
    const cases = {
      "the printed URL": [{}, 200],
      "by the name localhost": [{ headers: { host: `localhost:${url.port}` } }, 200],
      "the head alone": [{ method: "HEAD" }, 200],
      "no token": [{ path: "/" }, 403],
      "no token for a file": [{ path: "/page.js" }, 403],
      "no token for a query": [{ path: "/api/runs" }, 403],
      "a wrong token": [{ path: `/?token=${"0".repeat(token.length)}` }, 403],
      "a short token": [{ path: `/?token=${token.slice(1)}` }, 403],
      "a token of wide characters": [{ path: `/?token=${"%C3%A9".repeat(token.length)}` }, 403],
      "another host": [{ headers: { host: `cairn.test:${url.port}` } }, 403],
      "a host that starts like its own": [{ headers: { host: `localhost.cairn.test:${url.port}` } }, 403],
      "another port": [{ headers: { host: "127.0.0.1:1" } }, 403],
      "a write": [{ method: "POST" }, 405],
      "no path": [{ path: "*" }, 400],
      "a file of the folder": [{ path: `/../main.tf?token=${token}` }, 404],
      "an unknown run": [{ path: `/api/run?run=nothing&after=0&token=${token}` }, 404],
      "a seq that is no number": [{ path: `/api/state?seq=1e3&token=${token}` }, 400],
    } as const;
    for (const [name, [options, status]] of Object.entries(cases)) {
      expect(await statusOf(url, options), name).toBe(status);
    }
  });

  test("lets the page load only its own files", async () => {
    const { get, url } = await serve(new ProcessFolder(MAIN));
    const response = await get("/");
    expect(url.hostname).toBe("127.0.0.1");
    expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'none';/);
    expect(response.headers.get("content-security-policy")).not.toMatch(/unsafe|http|\*/);
    expect(response.headers.get("referrer-policy")).toBe("no-referrer");
    const files = [...(await response.text()).matchAll(/(?:src|href)="([^"]+)"/g)].map(([, it]) => new URL(it, url));
    expect(files.map(({ origin }) => origin)).toEqual([url.origin, url.origin, url.origin]);
    for (const file of files) expect((await (await fetch(file)).text()).length).toBeGreaterThan(100);
  });

  test("writes nothing, takes no lock, and sees a journal that is made after it started", async () => {
    const folder = new ProcessFolder(MAIN);
    const { ask } = await serve(folder);
    expect((await ask("runs")).runs).toEqual([]);
    expect(readdirSync(folder.dir)).toEqual(["main.tf"]);
    await folder.succeed("apply -auto-approve");
    expect((await ask("runs")).runs).toMatchObject([{ operation: "apply", status: "succeeded", counts: { added: 1 } }]);
  });

  test("ends on a signal, and has a new token on the same port", async () => {
    const folder = new ProcessFolder(MAIN);
    const first = await serve(folder);
    await first.ask("runs");
    const taken = await folder.run(`ui -port=${first.url.port}`);
    expect(taken).toMatchObject({ status: 1, stderr: expect.stringContaining("It is in use") });
    first.child.kill("SIGINT");
    expect((await first.result).status).toBe(0);
    const second = await serve(folder, `-port=${first.url.port}`);
    expect(second.url.port).toBe(first.url.port);
    expect(second.token).not.toBe(first.token);
  });

  test.each(["70000", "-1", "http"])("refuses -port=%s", async (port) => {
    const result = await new ProcessFolder(MAIN).run(`ui -port=${port}`);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("Invalid value for -port") });
  });
});
