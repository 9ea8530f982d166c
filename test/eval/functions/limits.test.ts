import { expect, test } from "vitest";
import { call, valueOfCall } from "./setting.js";

test.each([
  ["a huge product", "setproduct(range(1000), range(1000), range(1000))", /at most 5000000 values/],
  ["a huge width", 'format("%9999999999s", "a")', /at most 1000000/],
  ["a huge number", 'parseint(replace(format("%50000s", ""), " ", "9"), 10)', /at most 40000 digits/],
  ["a huge indent", 'indent(1e12, "a")', /at most 1000000/],
  ["a limit under try", 'try(format("%9999999s", "a"), "fallback")', /at most 1000000\. That is a limit/],
  ["a limit under can", `can(jsondecode("${"[".repeat(600)}${"]".repeat(600)}"))`, /at most 512 levels/],
  ["deep YAML", `yamldecode("${"[".repeat(513)}${"]".repeat(513)}")`, /at most 512 levels.*limit/],
  [
    "loops within loops",
    "[for a in range(1000) : [for b in range(1000) : [for c in range(100) : a + b if false]]]",
    /less than 100000000/,
  ],
  ["a loop that builds too much", '[for a in range(200) : format("%1000000s", a)]', /at most 5000000 values/],
  ["a string of strings", 'join(format("%1000000s", ""), range(1000))', /at most 134217728 characters/],
  [
    "a replacement that multiplies",
    'replace(format("%1000s", ""), "/ /", format("%1000000s", ""))',
    /at most 134217728 characters/,
  ],
  ["too many pieces", 'split("", join(format("%1000000s", ""), range(7)))', /at most 5000000 values/],
  [
    "a shared value as text",
    'jsonencode([for s in [format("%1000000s", "")] : [for a in range(200) : s]])',
    /turned into text/,
  ],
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

test("YAML of 150 nested brackets is read", () => {
  expect(call(`flatten(yamldecode("${"[".repeat(150)}1${"]".repeat(150)}"))`)).toEqual([1]);
});

test("a loop is charged neither for what it shares nor for what it throws away", () => {
  expect(call('length([for s in [format("%1000000s", "")] : [for a in range(200) : s]][0])')).toBe(200);
  expect(call('sum([for a in range(200) : length(format("%1000000s", a))])')).toBe(200_000_000);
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
