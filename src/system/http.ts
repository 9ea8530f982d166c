import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";

export const MOST_REDIRECTS = 10;

/** A URL as messages show it: without the login and the query, where passwords and signed tickets live. */
export const shownUrl = (url: URL): string => url.origin + url.pathname;

export const basicAuthorization = (login: string): string => `Basic ${Buffer.from(login).toString("base64")}`;

/** The "user:password" that stands in a URL, if any does. */
export const loginIn = (url: URL): string | undefined =>
  url.username ? decodeURIComponent(`${url.username}:${url.password}`) : undefined;

/** Gives undefined for a text that is no http or https URL. */
export function parseHttpUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url?.protocol === "https:" || url?.protocol === "http:" ? url : undefined;
}

export interface HttpRequest
  extends Pick<Dispatcher.RequestOptions, "method" | "signal" | "headersTimeout" | "bodyTimeout"> {
  readonly url: URL;
  readonly body?: Buffer;
  /** Asked again at each redirect, so that credentials go only to the origin that they are for. */
  headersFor(url: URL): Record<string, string>;
}

export interface RefusedRedirect {
  readonly reason: "changes the method" | "invalid" | "insecure" | "endless";
  readonly location: string;
}

export interface HttpResponse extends Pick<Dispatcher.ResponseData, "statusCode" | "headers" | "body"> {
  /** The URL that answered, after any redirects. */
  readonly url: URL;
  /** Set where the response is a redirect that was not followed. */
  readonly refusedRedirect?: RefusedRedirect;
}

const REDIRECT_STATUSES = [300, 301, 302, 303, 307, 308];
const METHOD_KEEPING_STATUSES = [307, 308];

/**
 * Stands below undici's redirect interceptor, and hides from it each redirect that must not be followed. Alone, that
 * interceptor would go from https to http, and would turn a POST into a GET, so that a lost write looked like a success.
 */
class RedirectGuard {
  url: URL;
  refused: RefusedRedirect | undefined;
  readonly #visited: string[] = [];

  constructor(private readonly request: HttpRequest) {
    this.url = request.url;
  }

  readonly interceptor: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (options, handler) =>
    dispatch(
      { ...options, headers: this.request.headersFor(this.url) },
      {
        onRequestStart: (...parts) => handler.onRequestStart?.(...parts),
        onResponseStart: (controller, status, headers, message) => {
          const { location, ...otherHeaders } = headers;
          const isFollowed = typeof location === "string" && this.#follows(status, location);
          handler.onResponseStart?.(controller, status, isFollowed ? headers : otherHeaders, message);
        },
        onResponseData: (...parts) => handler.onResponseData?.(...parts),
        onResponseEnd: (...parts) => handler.onResponseEnd?.(...parts),
        onResponseError: (...parts) => handler.onResponseError?.(...parts),
      },
    );

  #follows(status: number, location: string): boolean {
    if (!REDIRECT_STATUSES.includes(status)) return false;
    const refuse = (reason: RefusedRedirect["reason"]): false => {
      this.refused = { reason, location };
      return false;
    };
    if (this.request.method !== "GET" && !METHOD_KEEPING_STATUSES.includes(status)) return refuse("changes the method");
    const next = parseHttpUrl(location, this.url);
    if (!next) return refuse("invalid");
    if (this.url.protocol === "https:" && next.protocol !== "https:") return refuse("insecure");
    this.#visited.push(this.url.origin + pathOf(this.url));
    if (this.#visited.length > MOST_REDIRECTS || this.#visited.includes(next.origin + pathOf(next))) {
      return refuse("endless");
    }
    this.url = next;
    return true;
  }
}

const pathOf = (url: URL): string => url.pathname + url.search;

/** Sends one request, and follows the redirects that are safe. The caller must read or dump the response's body. */
export async function send(dispatcher: Dispatcher, request: HttpRequest): Promise<HttpResponse> {
  // Loading undici is slow, and most commands need only the small functions of this file.
  const { interceptors } = await import("undici");
  const { url, headersFor: _, ...options } = request;
  const guard = new RedirectGuard(request);
  const { statusCode, headers, body } = await dispatcher
    .compose(guard.interceptor, interceptors.redirect({ maxRedirections: MOST_REDIRECTS }))
    .request({ ...options, origin: url.origin, path: pathOf(url) });
  return { statusCode, headers, body, url: guard.url, refusedRedirect: guard.refused };
}

/** A status that says to try again later. */
export class ServerBusy extends Error {
  constructor(
    readonly status: number,
    readonly retryAfterSeconds = 0,
  ) {
    super(`The server answered with status ${status}`);
  }
}

export interface RetryPolicy {
  readonly retries: number;
  /** The wait doubles after each failure, up to the longest. A `ServerBusy` may ask for another. */
  readonly firstWaitMilliseconds: number;
  readonly longestWaitMilliseconds: number;
  isTransient(failure: unknown): boolean;
}

/**
 * Repeats a whole exchange, the reading of the body included, and rejects with the last failure.
 *
 * undici's retry interceptor does not fit. It can continue a body that was cut off only with a Range request, which
 * many servers do not serve. And it waits inside the request, where a backend would count the wait as silence.
 */
export async function retrying<Result>(policy: RetryPolicy, attempt: () => Promise<Result>): Promise<Result> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (failure) {
      if (failures >= policy.retries || !policy.isTransient(failure)) throw failure;
      const askedWait = failure instanceof ServerBusy ? failure.retryAfterSeconds * 1000 : 0;
      await sleep(Math.min(askedWait || policy.firstWaitMilliseconds * 2 ** failures, policy.longestWaitMilliseconds));
    }
  }
}
