import fc from "fast-check";
import { expect, test } from "vitest";
import { resourceBlock } from "../../src/engine/generating/blocks.js";
import { generatedFile } from "../../src/engine/generating/file.js";
import { OwnSecrets } from "../../src/engine/generating/own-secrets.js";
import { evaluate } from "../../src/eval/evaluate.js";
import { builtInFunctions } from "../../src/eval/functions/library.js";
import { constantScope } from "../../src/eval/scope.js";
import { blockSchema } from "../../src/providers/block-schema.js";
import { formatSource } from "../../src/syntax/format.js";
import { parseFile } from "../../src/syntax/parse.js";
import { fromNative, toNative } from "../../src/values/native.js";
import { dynamicType } from "../../src/values/type.js";

const PIECES = ["$", "%", "{", "}", "${", "%{", "$${", '"', "\\", "\n", "\r", "\t", "\0", "~", "#", "/*", "<<A", " "];
const WORDS = ["for", "null", "true", "if", "a-b", "1", "é", "e\u0301", "\u0301", "\u2028", "\ufeff", "😀", "<"];
const text = fc.oneof(
  fc.array(fc.constantFrom(...PIECES, ...WORDS), { maxLength: 5 }).map((pieces) => pieces.join("")),
  fc.string({ unit: "binary", maxLength: 6 }),
);
const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.boolean(), fc.constant(null), fc.integer(), fc.constantFrom(-0.25, 1e21, 1.5e-7)),
    fc.array(tie("data"), { maxLength: 3 }),
    fc.dictionary(text, tie("data"), { maxKeys: 3 }),
    tie("data").map((inner) => JSON.stringify(inner)),
  ),
}));

const functions = builtInFunctions({ directory: ".", now: Date.now, pure: true });
const scope = { ...constantScope(), findFunction: ({ name }) => functions.get(name) };

function blockFor(name: string, given: unknown): string {
  const block = blockSchema([[name, { type: dynamicType, optional: true }]]);
  const object = fromNative({ [name]: given });
  return resourceBlock({ mode: "managed", type: "a_b", name: "c" }, block, object, new OwnSecrets(block, object));
}

test("a generated file gives back the same values, and is in the standard layout", () => {
  const property = fc.property(data, text, (given, id) => {
    const { text } = generatedFile("a.tf", [{ address: "a_b.c", text: blockFor("value", given), id }]);
    const file = { name: "a.tf", text };
    expect(formatSource(file)).toBe(text);
    const { blocks } = parseFile(file).body.everything();
    expect(blocks).toHaveLength(1);
    const { expression } = blocks[0].body.everything().attributes.get("value");
    expect(toNative(evaluate(expression, scope))).toEqual(toNative(fromNative(given)));
  });
  fc.assert(property, { seed: 17, numRuns: Number(process.env.RUNS ?? 500) });
});

test("a JSON document is a call of jsonencode only if that gives the same text", () => {
  expect(blockFor("value", '{"a":[1]}')).toContain("value = jsonencode({\n    a = [1]\n  })");
  expect(blockFor("value", '{"b":1, "a":2}')).toContain(String.raw`value = "{\"b\":1, \"a\":2}"`);
});

test("a provider's argument with the name of a meta-argument is escaped", () => {
  expect(blockFor("count", 2)).toBe('resource "a_b" "c" {\n  _ {\n    count = 2\n  }\n}');
});
