import { expect, test } from "vitest";
import { evaluate } from "../../../src/eval/evaluate.js";
import { terraformProviderFunctions } from "../../../src/eval/functions/terraform-provider.js";
import { constantScope } from "../../../src/eval/scope.js";
import { parseExpression } from "../../../src/syntax/parse.js";
import { toNative } from "../../../src/values/native.js";

const call = (text) =>
  toNative(evaluate(parseExpression({ name: "test.tf", text }), constantScope(terraformProviderFunctions)));

test.each([
  ["encode_expr([{ a = 1, bbb = null }, {}, -1.5])", "[{\n  a   = 1\n  bbb = null\n}, {}, -1.5]"],
  ['encode_expr("$${a} %%{b} \\n\\u0001é")', '"$${a} %%{b} \\n\\u0001é"'],
  ['encode_expr({ "1" = 4, "null" = 3 })', '{\n  "1"  = 4\n  null = 3\n}'],
  ["encode_tfvars({ a = 1, b = { x = 1 }, cc = [1], ddd = {} })", "a = 1\nb = {\n  x = 1\n}\ncc  = [1]\nddd = {}\n"],
  ["encode_tfvars({})", ""],
  ['decode_tfvars("a = 1 + 1\\nb = { c = [null] }")', { a: 2, b: { c: [null] } }],
])("%s", (text, expected) => expect(call(text)).toEqual(expected));

test.each([
  ["encode_expr(null)", /null/],
  ['encode_tfvars({ "a b" = 1 })', /"a b" cannot name a variable/],
  ["encode_tfvars([1])", /a map or an object/],
  ['decode_tfvars("a = 1\\nb = a")', /line 2/],
  ['decode_tfvars("a {}")', /no blocks/],
])("%s fails", (text, message) => expect(() => call(text)).toThrow(message));
