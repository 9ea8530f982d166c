import { within } from "../child-process.js";
import { ConnectionLost, type GrpcTransport } from "./transport.js";

/** A stream from the plugin that is to stay open for as long as there are calls. */
export interface Subscription {
  readonly path: string;
  onMessage(message: Uint8Array): void;
}

/** The waits before each further try of a call that the plugin did not take. */
const RETRY_MILLISECONDS = [0, 10, 20, 40, 80, 160, 320, 640, 1280];

/**
 * Makes calls to one plugin, and reconnects when needed. A call is sent again only if the plugin certainly never
 * processed it, since a repeated create would make a second object.
 */
export class Channel {
  #current: GrpcTransport;
  /** Connections that have been replaced. The plugin may still answer calls on them. */
  readonly #earlier = new Set<GrpcTransport>();
  /** For each connection, how many calls were made on it and not turned away. */
  readonly #taken = new WeakMap<GrpcTransport, number>();
  #connecting?: Promise<GrpcTransport>;
  #isSubscribed = false;
  #isClosed = false;
  readonly #wakeUps = new Set<(value: unknown) => void>();

  constructor(
    first: GrpcTransport,
    private readonly connect: () => Promise<GrpcTransport>,
    private readonly subscription: Subscription,
  ) {
    this.#current = first;
    this.#subscribe();
  }

  /** Rejects with a CallRefused or a ConnectionLost. */
  call(path: string, request: Uint8Array): Promise<Uint8Array> {
    return this.#send((transport) => transport.call(path, request));
  }

  /** Rejects as `call` does. */
  stream(path: string, request: Uint8Array, wantsMore: (message: Uint8Array) => boolean): Promise<void> {
    return this.#send((transport) => transport.stream(path, request, wantsMore));
  }

  async #send<Result>(callOver: (transport: GrpcTransport) => Promise<Result>): Promise<Result> {
    for (let retries = 0; ; ) {
      let transport: GrpcTransport | undefined;
      try {
        transport = this.#current.takesCalls() ? this.#current : await this.#reconnect();
        this.#subscribe();
        this.#count(transport, 1);
        return await callOver(transport);
      } catch (caught) {
        if (!(caught instanceof ConnectionLost) || caught.sent || this.#isClosed) throw caught;
        if (transport) this.#count(transport, -1);
        const wait = RETRY_MILLISECONDS[retries];
        if (wait === undefined) throw caught;
        await this.#pause(wait);
        // A try does not count if the connection closed after it took other calls: the plugin is making progress.
        const madeProgress = transport && !transport.takesCalls() && this.#taken.get(transport);
        if (!madeProgress) retries++;
      }
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const transport of [this.#current, ...this.#earlier]) transport.close();
    for (const wakeUp of this.#wakeUps) wakeUp(undefined);
  }

  #count(transport: GrpcTransport, calls: number): void {
    this.#taken.set(transport, (this.#taken.get(transport) ?? 0) + calls);
  }

  async #pause(milliseconds: number): Promise<void> {
    let wakeUp = (_: unknown): void => {};
    const closed = new Promise((resolve) => {
      wakeUp = resolve;
    });
    this.#wakeUps.add(wakeUp);
    await within(milliseconds, closed);
    this.#wakeUps.delete(wakeUp);
  }

  #reconnect(): Promise<GrpcTransport> {
    this.#connecting ??= this.#replaceCurrent().finally(() => {
      this.#connecting = undefined;
    });
    return this.#connecting;
  }

  async #replaceCurrent(): Promise<GrpcTransport> {
    if (this.#isClosed) return this.#current;
    const transport = await this.connect().catch(({ message }: Error) => {
      throw new ConnectionLost(message, false);
    });
    this.#earlier.add(this.#current);
    this.#current = transport;
    if (this.#isClosed) transport.close();
    return transport;
  }

  #subscribe(): void {
    const transport = this.#current;
    if (this.#isSubscribed || !transport.takesCalls()) return;
    this.#isSubscribed = true;
    transport.subscribe(this.subscription.path, this.subscription.onMessage, () => {
      this.#isSubscribed = false;
      // A new connection is subscribed at once. The same one waits for the next call, so a refusal does not loop.
      if (transport !== this.#current) this.#subscribe();
    });
  }
}
