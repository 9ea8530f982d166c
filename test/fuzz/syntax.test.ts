import fc from "fast-check";
import { expect } from "vitest";
import { diagnosticToJson, renderDiagnostics } from "../../src/cli/render/diagnostic.js";
import { createStyle } from "../../src/cli/render/style.js";
import { decodeModule } from "../../src/config/module-decoder.js";
import { parseRuleFile } from "../../src/config/rule-file.js";
import { evaluate } from "../../src/eval/evaluate.js";
import { type Diagnostic, DiagnosticError } from "../../src/syntax/diagnostic.js";
import { formatSource } from "../../src/syntax/format.js";
import { parseFile, parseTemplate } from "../../src/syntax/parse.js";
import { mistakesIn, scope } from "../eval/context.js";
import { fuzz, unlessRefused } from "./fuzz.js";
import { mutatedJson, mutatedText } from "./mutation.js";
import {
  expressions,
  filesOfCases,
  filesOfKit,
  fixture,
  HCL_FRAGMENTS,
  isHarmless,
  JSON_FRAGMENTS,
} from "./samples.js";

/** Each points into its file, and can be shown without a character that a terminal would obey. */
function expectShowable(diagnostics: readonly Diagnostic[]) {
  for (const { range } of diagnostics) {
    if (range) expect(range.start >= 0 && range.start <= range.end && range.end <= range.file.text.length).toBe(true);
  }
  diagnostics.forEach(diagnosticToJson);
  expect(renderDiagnostics(diagnostics, createStyle(false))).not.toMatch(/[^\P{Cc}\t\n]/u);
}

const nativeFiles = mutatedText(
  [...filesOfCases(/\.(tf|next|hcl)$/), ...filesOfKit(".tf"), fixture("syntax/fixtures/untidy.hcl")],
  HCL_FRAGMENTS,
);

fuzz("native syntax", nativeFiles, (text) => {
  expectShowable(decodeModule(".", [{ name: "main.tf", text }]).diagnostics);
  expectShowable(parseRuleFile({ name: "rules.cairn.hcl", text }).diagnostics);
});

const jsonSamples = [...filesOfCases(/\.tf\.json$/), fixture("fuzz/fixtures/every-block.tf.json")];
const jsonFiles = fc.oneof(mutatedJson(jsonSamples), mutatedText(jsonSamples, [...JSON_FRAGMENTS, ...HCL_FRAGMENTS]));

fuzz("JSON syntax", jsonFiles, (text) =>
  expectShowable(decodeModule(".", [{ name: "main.tf.json", text }]).diagnostics),
);

const templateSamples = [
  ...filesOfKit(".tftpl").filter(isHarmless),
  ...expressions.filter((text) => /[$%]\{/.test(text)),
];

fuzz("templates", mutatedText(templateSamples, HCL_FRAGMENTS), (text) =>
  expectShowable(mistakesIn(() => evaluate(parseTemplate({ name: "a.tftpl", text }), scope))),
);

const assignments = mutatedText(expressions, HCL_FRAGMENTS).map((text) => `a = ${text}\n`);

/** The values of a file's own arguments, or that they have none. */
const meaningOf = (text: string) =>
  [...parseFile({ name: "main.tf", text }).body.everything().attributes.values()].map(({ expression }) =>
    unlessRefused(DiagnosticError, () => evaluate(expression, scope)),
  );

fuzz("fmt", fc.oneof(nativeFiles, assignments), (text) => {
  const formatted = unlessRefused(DiagnosticError, () => formatSource({ name: "main.tf", text }));
  // As terraform fmt does, it joins "0 .1", an index into a number that could never be evaluated.
  if (formatted === undefined || /\d\s+\.|\d\.\s+\d/.test(text)) return;
  expect(parseFile({ name: "main.tf", text: formatted }).diagnostics).toEqual([]);
  if (isHarmless(text)) expect(meaningOf(formatted)).toEqual(meaningOf(text));
});
