import { expect, it } from "vitest";
import { tellsOfThrottling } from "../../src/providers/throttling.js";
import { error, warning } from "../../src/syntax/diagnostic.js";

it.each([
  "operation error EC2: DescribeVpcs, https response error StatusCode: 503, api error RequestLimitExceeded: Request limit exceeded.",
  "operation error IAM: GetRole, exceeded maximum number of attempts, 25, api error Throttling: slow",
  "operation error S3: GetBucketAcl, api error SlowDown: Please reduce your request rate.",
  "LimitExceededException: Rate exceeded for stream events",
  "failed to get rate limit token, retry quota exceeded, 0 available, 5 requested",
  "googleapi: Error 403: Quota exceeded for quota metric 'Queries', rateLimitExceeded",
  "googleapi: Error 429: Quota exceeded",
  'Code="SubscriptionRequestsThrottled" Message="Number of read requests exceeded"',
  "unexpected status 429 with error",
  "rpc error: code = ResourceExhausted desc = quota",
  "GET https://api.example.com/repos/a/b: 403 You have exceeded a secondary rate limit.",
  "403 API rate limit of 5000 still exceeded until tomorrow",
  "429 Too Many Requests",
])("takes this for throttling: %s", (text) => {
  expect(tellsOfThrottling([error("Cannot read", text)])).toBe(true);
  expect(tellsOfThrottling([warning("Cannot read", text)])).toBe(false);
});

it.each([
  "LimitExceededException: Cannot exceed quota for PoliciesPerRole: 10",
  "VpcLimitExceeded: The maximum number of VPCs has been reached.",
  "throttling_rate_limit must be positive",
  "reading bucket (logs-429): AccessDenied",
  "reading queue (jobs-SlowDown-a): AccessDenied",
  "status code: 4290",
  "rpc error: code = ResourceExhausted desc = grpc: received message larger than max",
])("does not take this for throttling: %s", (text) => {
  expect(tellsOfThrottling([error(text, "")])).toBe(false);
});
