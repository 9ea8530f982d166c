import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { fail } from "../../../syntax/diagnostic.js";
import { shownUrl } from "../../../system/url.js";
import { type Patience, Silence } from "../../remote/patience.js";
import { unreachable } from "../../remote/service.js";

export interface Reply {
  readonly status: number;
  readonly body: Buffer;
}

export interface ClientSettings {
  readonly username?: string;
  readonly password?: string;
  readonly retries: number;
  readonly shortestWaitSeconds: number;
  readonly longestWaitSeconds: number;
}

const MOST_REDIRECTS = 10;

const isTransient = (status: number): boolean => status === 429 || (status >= 500 && status !== 501);

export class HttpClient {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly patience: Patience,
    private readonly settings: ClientSettings,
  ) {}

  /** Any status but the expected ones is an error. */
  async request(method: string, url: URL, expected: readonly number[], body?: string): Promise<Reply> {
    const { retries, shortestWaitSeconds, longestWaitSeconds } = this.settings;
    const content = body === undefined ? undefined : Buffer.from(body);
    for (let attempt = 0; ; attempt++) {
      const isLast = attempt >= retries;
      const reply = await this.patience
        .watch((signal) => this.#send(method, url, content, signal))
        .catch((caught: unknown) => {
          if (isLast || caught instanceof Silence) throw unreachable(shownUrl(url), caught);
        });
      if (reply && expected.includes(reply.status)) return reply;
      if (reply && (isLast || !isTransient(reply.status))) {
        const advice = reply.status === 401 || reply.status === 403 ? " Check the username and password." : "";
        fail("The backend refused a request", `${method} ${shownUrl(url)} gave status ${reply.status}.${advice}`);
      }
      await sleep(Math.min(shortestWaitSeconds * 2 ** attempt, longestWaitSeconds) * 1000);
    }
  }

  /** Follows only redirects that keep the method, and sends credentials to the first origin alone. */
  async #send(method: string, start: URL, body: Buffer | undefined, signal: AbortSignal): Promise<Reply> {
    let url = start;
    for (let redirects = 0; ; redirects++) {
      const { statusCode: status, ...response } = await this.dispatcher.request({
        method,
        origin: url.origin,
        path: url.pathname + url.search,
        headers: { ...(url.origin === start.origin && this.#login(start)), ...(body && describing(body)) },
        body,
        signal,
      });
      const reply = { status, body: Buffer.from(await response.body.arrayBuffer()) };
      const { location } = response.headers;
      const isFollowed = status === 307 || status === 308 || (method === "GET" && status >= 301 && status <= 303);
      if (!isFollowed || typeof location !== "string" || redirects === MOST_REDIRECTS) return reply;
      const next = new URL(location, url);
      if (url.protocol === "https:" && next.protocol !== "https:") return reply;
      url = next;
    }
  }

  #login(url: URL): { authorization?: string } {
    const { username, password = "" } = this.settings;
    const login = username
      ? `${username}:${password}`
      : url.username && decodeURIComponent(`${url.username}:${url.password}`);
    return login ? { authorization: `Basic ${Buffer.from(login).toString("base64")}` } : {};
  }
}

const describing = (body: Buffer): Record<string, string> => ({
  "content-type": "application/json",
  "content-length": String(body.length),
  "content-md5": createHash("md5").update(body).digest("base64"),
});
