// The plugin protocol does not say whether a failed call reached the cloud, so the words of the error must tell.

import type { Diagnostic } from "../syntax/diagnostic.js";
import { anyOf, phrases } from "./phrases.js";

/** No request was sent. The rest of the line only says why, even where it speaks of a time-out. */
const NEVER_CONNECTED = new RegExp(
  `\\b(?:${anyOf([
    // Go
    /dial (?:tcp|udp|unix)[46]?|proxyconnect tcp|error while dialing|connection refused|no such host/,
    /TLS handshake timeout|request canceled while waiting for connection|x509|tls: failed to verify/,
    // Node and undici
    /connect E[A-Z]+|getaddrinfo|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ConnectTimeoutError|bad port/,
    /before secure TLS connection was established|\w*CERT_\w+|UNABLE_TO_VERIFY_LEAF_SIGNATURE/,
  ])})\\b.*`,
  "gi",
);

const TIMED_OUT = [
  /timed out|deadline (?:has been |was )?exceeded|exceeded max wait time|timeout error/,
  /time-?out (?:while|when|waiting|awaiting|after|during|expired|elapsed|reached|occurred)/,
  /(?:Client\.)?timeout (?:of \S+ )?exceeded(?! (?:the )?(?:max|limit|allowed))/,
  /(?:i\/o|gateway) time-?out|due to (?:a )?timeout/,
  // At the end of a line the word is what happened, unless it is given as the name of an argument.
  /(?<!(?:argument|attribute|field|key|parameter|property)s?: )(?<=^|: )(?:(?:request|read|socket|connection|operation) )?timeout(?=\.?$)/,
];

const CANCELLED = [
  /(?:context|request|operation|call) (?:was |has been )?(?:cancell?ed|aborted)/,
  /code = Canceled|1 CANCELLED/,
];

const BROKEN = [
  /connection (?:was |may have been )?(?:reset|lost|broken|aborted|dropped|closed|terminated|forcibly closed)/,
  /broken pipe|closed network connection|closed (?:the|idle) connection|(?:read|write) tcp[46]?|wsarecv|wsasend/,
  /unexpected EOF|(?<=^|: |, )EOF|transport is closing|stream error: stream ID|RST_STREAM|GOAWAY/,
  /socket hang up|other side closed|premature close|TypeError: terminated/,
  // The AWS SDK could not read a reply. Where the status is that of a refusal, the reply does not matter.
  /(?<!StatusCode: 4\d\d,.*)deserialization failed/,
  // Google's provider lost sight of an operation that the service had accepted.
  /error while retrieving operation/,
];

/** With these statuses a server or a proxy gave up on a request that the service behind it may have carried out. */
const GIVEN_UP = [
  /(?:status(?: ?code)?|code|error|response|HTTP(?:\/[\d.]+)?)"?[ :=]{1,3}"?(?:408|499|502|504|524)/,
  /408 Request Time-?out|bad gateway/,
];

const LOST_IN_WORDS = phrases("im", [...TIMED_OUT, ...CANCELLED, ...BROKEN, ...GIVEN_UP]);

/** The codes and class names of errors. Their case counts, which keeps them apart from most names of users. */
const LOST_IN_CODES = phrases("m", [
  /ECONNRESET|ECONNABORTED|EPIPE|ETIMEDOUT|ESOCKETTIMEDOUT|ABORT_ERR|ERR_CANCELED|ERR_HTTP2_STREAM_\w+/,
  /UND_ERR_(?:SOCKET|ABORTED|\w+_TIMEOUT)|AbortError|\w*Timeout(?:Error|Exception)|\w*TimedOut/,
  /DeadlineExceeded|DEADLINE_EXCEEDED|RequestCanceled|[Gg]atewayTimeout|BadGateway|RequestTimeout(?=:)/,
]);

/** An HTTP client got no response, for a reason that it may or may not go on to give. */
const NO_RESPONSE = phrases("i", [
  /fetch failed|request send failed|send request failed|HTTP response was nil/,
  /Failure sending request: StatusCode=0(?! -- Original Error: (?:autorest\/azure: Service returned|Code=))/,
]);

/** The create had been accepted, and the call that failed only asked how it was getting on. */
const WAS_WAITING = phrases("i", [/waiting (?:for|to)|polling/]);

function tellsOfLostOutcome(text: string): boolean {
  const rest = text.replace(NEVER_CONNECTED, "…");
  if (LOST_IN_WORDS.test(rest) || LOST_IN_CODES.test(rest)) return true;
  return rest === text ? NO_RESPONSE.test(text) : WAS_WAITING.test(rest);
}

/**
 * Whether a create's errors tell of a time-out, a cancelled call or a broken connection, after which the object may
 * exist all the same. A wrong yes costs a look or a question, and a wrong no may cost a duplicate.
 */
export const mayHaveTakenEffect = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(
    ({ severity, summary, detail = "" }) => severity === "error" && tellsOfLostOutcome(`${summary}\n${detail}`),
  );
