import { createHash } from "node:crypto";
import type { Dispatcher } from "undici";
import { fail } from "../../../syntax/diagnostic.js";
import {
  basicAuthorization,
  loginIn,
  type RetryPolicy,
  retrying,
  ServerBusy,
  send,
  shownUrl,
} from "../../../system/http.js";
import { type Patience, Silence } from "../../remote/patience.js";
import { unreachable } from "../../remote/remote-store.js";

export interface HttpReply {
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

const isBusy = (status: number): boolean => status === 429 || (status >= 500 && status !== 501);

export class HttpClient {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly patience: Patience,
    private readonly settings: ClientSettings,
  ) {}

  /** Any status but the expected ones is an error. */
  async request(method: string, url: URL, expected: readonly number[], body?: string): Promise<HttpReply> {
    const { retries, shortestWaitSeconds, longestWaitSeconds } = this.settings;
    const policy: RetryPolicy = {
      retries,
      firstWaitMilliseconds: shortestWaitSeconds * 1000,
      longestWaitMilliseconds: longestWaitSeconds * 1000,
      isTransient: (failure) => !(failure instanceof Silence),
    };
    const content = body === undefined ? undefined : Buffer.from(body);
    const reply = await retrying(policy, async () => {
      const reply = await this.patience.watch((signal) => this.#exchange(method, url, content, signal));
      if (isBusy(reply.status)) throw new ServerBusy(reply.status);
      return reply;
    }).catch((failure: unknown) => {
      if (failure instanceof ServerBusy) refused(method, url, failure.status);
      throw unreachable(shownUrl(url), failure);
    });
    return expected.includes(reply.status) ? reply : refused(method, url, reply.status);
  }

  async #exchange(method: string, url: URL, body: Buffer | undefined, signal: AbortSignal): Promise<HttpReply> {
    const { username, password = "" } = this.settings;
    const login = username ? `${username}:${password}` : loginIn(url);
    const headersFor = ({ origin }: URL): Record<string, string> => ({
      ...(login && origin === url.origin && { authorization: basicAuthorization(login) }),
      ...(body && contentHeaders(body)),
    });
    const response = await send(this.dispatcher, { method, url, body, signal, headersFor });
    return { status: response.statusCode, body: Buffer.from(await response.body.arrayBuffer()) };
  }
}

function refused(method: string, url: URL, status: number): never {
  const advice = status === 401 || status === 403 ? " Check the username and password." : "";
  return fail("The backend refused a request", `${method} ${shownUrl(url)} gave status ${status}.${advice}`);
}

const contentHeaders = (body: Buffer): Record<string, string> => ({
  "content-type": "application/json",
  "content-length": String(body.length),
  "content-md5": createHash("md5").update(body).digest("base64"),
});
