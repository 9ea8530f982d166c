// The plugin protocol has no field that says "too many calls", so the words of the error must tell.

import type { Diagnostic } from "../syntax/diagnostic.js";
import { phrases } from "./phrases.js";

/** The codes that vendors document. Their case counts, which keeps them apart from most names of users. */
const CODES = phrases("", [
  // AWS: the SDKs' codes for throttling. LimitExceededException also stands for a full quota, so its words must tell.
  /Throttling(?=:)|ThrottlingException|ThrottledException|RequestThrottled(?:Exception)?|EC2ThrottledException/,
  /TooManyRequestsException|RequestLimitExceeded|BandwidthLimitExceeded|ProvisionedThroughputExceededException/,
  /SlowDown|PriorRequestNotComplete/,
  // Google
  /rateLimitExceeded|userRateLimitExceeded|RATE_LIMIT_EXCEEDED/,
  // Azure
  /TooManyRequests|(?:Subscription|Tenant)RequestsThrottled|ServerBusy/,
  // gRPC, which gives the same status to a message that is too large.
  /(?:RESOURCE_EXHAUSTED|ResourceExhausted)(?!.*larger than)/,
]);

const WORDS = phrases("i", [
  // HTTP
  /(?:status(?: ?code)?|code|error|response|HTTP(?:\/[\d.]+)?)"?[ :=(]{1,3}"?429|too many requests/,
  // GitHub may answer with 403, so only its message tells. Many smaller services use the same words.
  /rate[ -]limit (?:of \d+ )?(?:was |has been |still )?(?:exceeded|reached)|secondary rate limit|rate[ -]limited/,
  // AWS: the message that comes with the codes, and the Go SDK's once it has used up its tries.
  /rate exceeded|retry quota exceeded/,
  /(?:request|call)s? (?:was |were |is being |has been )?throttled/,
]);

/** Whether an error says that the service has had too many calls. A wrong yes costs some time, and nothing else. */
export const tellsOfThrottling = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ severity, summary, detail = "" }) => {
    const text = `${summary}\n${detail}`;
    return severity === "error" && (CODES.test(text) || WORDS.test(text));
  });
