import { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { reportMovement } from "./patience.js";

const PIECE_BYTES = 64 * 1024;

function* piecesOf(body: Uint8Array, signal: object): Generator<Uint8Array> {
  for (let start = 0; start < body.length; start += PIECE_BYTES) {
    yield body.subarray(start, start + PIECE_BYTES);
    reportMovement(signal);
  }
}

/** Tells `Patience` of each piece of an HTTP request or answer that travels. A request must name its content's length. */
export const reportingMovement: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (options, handler) => {
  const { signal, body } = options as Dispatcher.RequestOptions;
  if (!signal) return dispatch(options, handler);
  // The time-out for an answer's headers would run while a large upload is still under way.
  const inPieces = body instanceof Uint8Array &&
    body.length > PIECE_BYTES && {
      body: Readable.from(piecesOf(body, signal), { highWaterMark: 1 }),
      headersTimeout: 0,
    };
  return dispatch(
    { ...options, ...inPieces },
    {
      onRequestStart: (...parts) => handler.onRequestStart?.(...parts),
      onResponseStart(...parts) {
        reportMovement(signal);
        handler.onResponseStart?.(...parts);
      },
      onResponseData(...parts) {
        reportMovement(signal);
        handler.onResponseData?.(...parts);
      },
      onResponseEnd: (...parts) => handler.onResponseEnd?.(...parts),
      onResponseError: (...parts) => handler.onResponseError?.(...parts),
    },
  );
};
