import { expect, test } from "vitest";
import { call, valueOfCall } from "./setting.js";

test.each([
  ["a huge product", "setproduct(range(1000), range(1000), range(1000))", /at most 5000000 values/],
  ["a huge width", 'format("%9999999999s", "a")', /at most 1000000/],
  ["a huge number", 'parseint(replace(format("%50000s", ""), " ", "9"), 10)', /at most 40000 digits/],
  ["a huge indent", 'indent(1e12, "a")', /at most 1000000/],
  ["a YAML alias inside its anchor", 'yamldecode("&a [*a]")', /its own anchor/],
  ["a character set that is not supported", 'textencodebase64("a", "IBM037")', /EBCDIC/],
  ["a negative subnet number", 'cidrsubnet("10.0.0.0/16", 8, -1)', /must not be negative/],
])("%s is refused", (_, text, message) => expect(() => call(text)).toThrow(message));

test("YAML aliases are shared, not copied, and count towards a value's size", () => {
  const levels = Array.from({ length: 40 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`);
  const lengthOf = (lines) => call("length(yamldecode(text))", { text: ["a0: &a0 x", ...lines].join("\n") });
  expect(lengthOf(levels.slice(0, 23))).toBe(24);
  expect(() => lengthOf(levels)).toThrow(/at most 100000000 others/);
});

test("a pattern that would backtrack without end does not", () => {
  expect(call('regexall("^(a+)+$", text)', { text: `${"a".repeat(5000)}b` })).toEqual([]);
});

test("a large power of two is exact", () => {
  expect(call('cidrhost("fd00::/64", pow(2, 64) - 1)')).toBe("fd00::ffff:ffff:ffff:ffff");
});

test("matchkeys waits for an unknown in the search set", () => {
  expect(valueOfCall('matchkeys(["v"], ["k"], [uuid()])', {}, { pure: true }).kind).toBe("unknown");
});

test("characters are counted rightly all through a long text", () => {
  expect(call("length(text)", { text: "🇵🇹👨‍👩‍👧x\u0301\r\n漢".repeat(4000) })).toBe(20_000);
});
