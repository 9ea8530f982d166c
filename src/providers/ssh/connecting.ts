import { type Clock, sleep } from "../../../journal/clock.js";
import { fail } from "../../syntax/diagnostic.js";
import { messageOf } from "../../system/faults.js";
import { formatEndpoint } from "./proxy.js";
import { Session } from "./session.js";
import type { Connection } from "./settings.js";

export interface ConnectingOptions {
  readonly clock: Clock;
  /** Gives up waiting for the host. Work that has begun goes on. */
  readonly signal?: AbortSignal;
  /** Cuts the connection. */
  readonly forceSignal?: AbortSignal;
  onLine(line: string): void;
}

/** A server that takes a connection and then says nothing gets a new one after the longest. */
const ATTEMPT_MILLISECONDS = { shortest: 1000, longest: 60_000 };
const PAUSE_MILLISECONDS = { first: 500, longest: 10_000 };
const NO_ANSWER = "it did not answer";

/** Resolves to the session, or to why there is none. */
async function attempt(
  connection: Connection,
  lifetime: AbortController,
  milliseconds: number,
  { clock, signal }: ConnectingOptions,
): Promise<Session | string> {
  const waiting = new AbortController();
  const stop = (): void => waiting.abort();
  signal?.addEventListener("abort", stop);
  const outcome = await Promise.race([
    Session.open(connection, () => clock.now(), lifetime.signal).catch(messageOf),
    sleep(clock, milliseconds, waiting.signal).then(() => NO_ANSWER),
  ]);
  signal?.removeEventListener("abort", stop);
  stop();
  if (typeof outcome === "string") lifetime.abort();
  return outcome;
}

/**
 * Does the work in a session, and resolves to false if the signal came before there was one. Every failure to connect
 * is tried again until the time-out, since a new machine gets its address, its accounts and its host keys one by one.
 */
export async function inSession(
  connection: Connection,
  options: ConnectingOptions,
  work: (session: Session) => Promise<void>,
): Promise<boolean> {
  const { clock, signal, forceSignal, onLine } = options;
  const deadline = clock.now() + connection.timeoutMilliseconds;
  let reason: string | undefined;
  for (
    let pause = PAUSE_MILLISECONDS.first;
    !signal?.aborted;
    pause = Math.min(2 * pause, PAUSE_MILLISECONDS.longest)
  ) {
    const lifetime = new AbortController();
    const { shortest, longest } = ATTEMPT_MILLISECONDS;
    const outcome = await attempt(
      connection,
      lifetime,
      Math.min(Math.max(deadline - clock.now(), shortest), longest),
      options,
    );
    if (typeof outcome !== "string") {
      const cut = (): void => lifetime.abort();
      forceSignal?.addEventListener("abort", cut);
      try {
        await work(outcome);
        return true;
      } finally {
        forceSignal?.removeEventListener("abort", cut);
        outcome.end();
        cut();
      }
    }
    if (signal?.aborted) break;
    const left = deadline - clock.now();
    if (left <= 0) {
      // The last attempt may have been too short to learn what the earlier ones did.
      const last = outcome === NO_ANSWER ? (reason ?? outcome) : outcome;
      const detail = `${formatEndpoint(connection.target)} was tried for ${connection.timeoutMilliseconds / 1000}s, the connection's timeout. At the last try, ${last}.`;
      fail("No SSH connection", detail);
    }
    if (outcome !== reason) onLine(`Not connected yet: ${outcome}`);
    reason = outcome;
    await sleep(clock, Math.min(pause, left), signal);
  }
  return false;
}
