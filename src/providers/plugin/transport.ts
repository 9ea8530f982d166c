/** One connection to a plugin. */
export interface GrpcTransport {
  /** One request and its reply. Rejects with a CallRefused or a ConnectionLost. */
  call(path: string, request: Uint8Array): Promise<Uint8Array>;
  /** One request and its replies, until they end or `wantsMore` says no. Rejects as `call` does. */
  stream(path: string, request: Uint8Array, wantsMore: (message: Uint8Array) => boolean): Promise<void>;
  /** Opens a stream from the plugin. `onLost` is called if it ends with no status. */
  subscribe(path: string, onMessage: (message: Uint8Array) => void, onLost: () => void): void;
  /** False once either side has begun to close it. */
  takesCalls(): boolean;
  close(): void;
}

export const UNIMPLEMENTED = 12;

/** The call ended with a gRPC status other than OK. */
export class CallRefused extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly sent = true,
  ) {
    super(message);
  }
}

/** The call ended with no status at all. `sent` is false where the plugin certainly did not process it. */
export class ConnectionLost extends Error {
  constructor(
    message: string,
    readonly sent: boolean,
  ) {
    super(message);
  }
}
