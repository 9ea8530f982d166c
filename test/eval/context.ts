import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { evaluate } from "../../src/eval/evaluate.js";
import { builtInFunctions } from "../../src/eval/functions/library.js";
import { traversalsIn } from "../../src/eval/references.js";
import type { Scope } from "../../src/eval/scope.js";
import { constantScope } from "../../src/eval/scope.js";
import { DiagnosticError, diagnosticsOf, fail } from "../../src/syntax/diagnostic.js";
import { parseExpression, parseFile } from "../../src/syntax/parse.js";
import { objectValue, stringValue, unknownValue } from "../../src/values/construct.js";
import { stringType } from "../../src/values/type.js";
import type { Value } from "../../src/values/value.js";

export const kitFolder = fileURLToPath(new URL("../kit/expressions/", import.meta.url));
const directory = `${kitFolder}context`;

const functions = builtInFunctions({ directory, home: "/home/user", now: () => 0, planTime: 0, pure: true });
const constants = constantScope(functions);
const known = new Map<string, Value>([
  ["path.module", stringValue(".")],
  ["path.root", stringValue(".")],
  ["path.cwd", stringValue(directory)],
  ["terraform.workspace", stringValue("default")],
]);

/** What the kit's context.tf declares, as it stands during a plan. */
export const scope: Scope = {
  resolve({ root, steps: [step], range }) {
    const value = step?.kind === "attribute" ? known.get(`${root}.${step.name}`) : undefined;
    return value ? { value, consumed: 1 } : fail("Reference to something undeclared", undefined, range);
  },
  findFunction: constants.findFunction,
};

function bodyOf(text: string) {
  const { body, diagnostics } = parseFile({ name: "test.tf", text });
  if (diagnostics.length > 0) throw new DiagnosticError(diagnostics);
  return body.everything();
}

for (const block of bodyOf(readFileSync(`${directory}/context.tf`, "utf8")).blocks) {
  for (const [name, { expression }] of block.body.everything().attributes) {
    const value = evaluate(expression, scope);
    if (block.type === "locals") known.set(`local.${name}`, value);
    else {
      const planned = {
        id: unknownValue(stringType, { notNull: true }),
        input: value,
        output: unknownValue(value.type),
      };
      known.set(block.labels.join("."), objectValue(Object.entries(planned)));
    }
  }
}

/** Evaluates as the value of an output does: in a block, and with every reference checked first. */
export function evaluateOutput(text: string): Value {
  const [output] = bodyOf(`output "e" {\n  sensitive = true\n  value = ${text}\n}\n`).blocks;
  const content = output.body.content({ attributes: ["sensitive", "value"], required: ["value"] });
  if (content.diagnostics.length > 0) throw new DiagnosticError(content.diagnostics);
  const { expression } = content.attributes.get("value");
  for (const traversal of traversalsIn(expression)) scope.resolve(traversal);
  return evaluate(expression, scope);
}

export const parse = (text: string) => parseExpression({ name: "test.tf", text });

export const run = (text: string): Value => evaluate(parse(text), scope);

export function mistakesIn(action: () => unknown) {
  try {
    action();
  } catch (caught) {
    return diagnosticsOf(caught);
  }
  return [];
}
