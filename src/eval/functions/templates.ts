import { DiagnosticError, fail } from "../../syntax/diagnostic.js";
import { isIdentifier } from "../../syntax/identifier.js";
import { parseTemplate } from "../../syntax/parse.js";
import { positionOf } from "../../syntax/source.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { Expression, Traversal } from "../../syntax/tree.js";
import { convert } from "../../values/convert.js";
import { pastLimit } from "../../values/meter.js";
import { ValueError } from "../../values/path.js";
import { quoteString } from "../../values/text.js";
import { dynamicType, stringType } from "../../values/type.js";
import { isMapping, type MappingValue, type Value } from "../../values/value.js";
import { evaluate, evaluateCallAs } from "../evaluate.js";
import { traversalsIn } from "../references.js";
import { noteUnrepeatable } from "../reuse.js";
import { ArgumentError, type ExpressionFunction, type Scope } from "../scope.js";
import { readingFiles, readText } from "./filesystem.js";
import { remembering } from "./lazy.js";
import type { FunctionHost } from "./signature.js";
import { anyValue, define, type FunctionFamily, text, wrongType } from "./signature.js";

interface Template {
  readonly expression: Expression;
  readonly references: readonly Traversal[];
}

const parse = remembering((text: string): Template => {
  const expression = parseTemplate({ name: "template", text });
  return { expression, references: traversalsIn(expression) };
});

const TEMPLATE_FUNCTIONS = ["templatefile", "templatestring"];

function templateScope(variables: ReadonlyMap<string, Value>, outer: Scope, barred: readonly string[]): Scope {
  return {
    // All that render the same text share its tree, and may wait for different things, so it has no view of the files.
    keptWork: outer.keptWork,
    resolve({ root, range }) {
      const value = variables.get(root);
      if (value) return { value, consumed: 0 };
      const advice = didYouMean(root, variables.keys()) || " Add it to the second argument.";
      fail("Unknown template variable", `The template was given no variable "${root}".${advice}`, range);
    },
    findFunction(call) {
      // Another module may mean another provider by the same name.
      if (call.name.startsWith("provider::")) noteUnrepeatable();
      if (!barred.includes(call.name.replace(/^core::/, ""))) return outer.findFunction(call);
      const detail = `This template cannot call ${call.name}. Call it outside, and pass the result as a variable.`;
      fail("Function not allowed in a template", detail, call.nameRange);
    },
  };
}

/** A mistake in a template is reported at the call, with its place in the template. */
function explain({ diagnostics }: DiagnosticError): ValueError {
  // Any other limit has been noted where it was passed.
  if (diagnostics.some(({ isLimit }) => isLimit)) return pastLimit("syntaxDepth");
  const problems = diagnostics.map(({ summary, detail = "", range }) => {
    const place = range && positionOf(range.file, range.start);
    return `${place ? `at line ${place.line}, column ${place.column} of` : "in"} the template: ${summary}. ${detail}`;
  });
  return new ValueError(problems.join("\n").trimEnd());
}

export function checkVariableNames({ entries }: MappingValue, index: number): void {
  const invalid = [...entries.keys()].find((name) => !isIdentifier(name));
  if (invalid === undefined) return;
  const rule = "a name starts with a letter, and holds only letters, digits, _ and -";
  throw new ArgumentError(index, `${quoteString(invalid)} cannot name a variable: ${rule}`);
}

function render(source: string, variables: Value, outer: Scope, barred: readonly string[]): Value {
  if (!isMapping(variables)) throw wrongType(1, "a map or an object", variables.type);
  checkVariableNames(variables, 1);
  const scope = templateScope(variables.entries, outer, barred);
  try {
    const { expression, references } = parse(source);
    // A missing variable is a mistake even in a branch that is not taken, or under try.
    for (const reference of references) scope.resolve(reference);
    const result = evaluate(expression, scope);
    if (result.kind === "null") throw new ValueError("the template gave null");
    return result;
  } catch (caught) {
    throw caught instanceof DiagnosticError ? explain(caught) : caught;
  }
}

function isReference(expression: Expression): boolean {
  if (expression.kind === "relative") return isReference(expression.source);
  return expression.kind === "index" ? isReference(expression.collection) : expression.kind === "traversal";
}

function templateString(barred: readonly string[]): ExpressionFunction {
  const definition = define({
    parameters: [anyValue("template", { allowDynamic: true }), anyValue("vars")],
    returns: stringType,
    call([template, variables], _type, scope) {
      if (template.kind !== "string") throw wrongType(0, "a string", template.type);
      return convert(render(template.value, variables, scope, barred), stringType);
    },
  });
  return {
    signature: { parameters: [text("template"), anyValue("vars")], returns: stringType },
    evaluateCall(call, scope) {
      const [template] = call.arguments;
      if (template && (!isReference(template) || (call.expandFinal && call.arguments.length === 1))) {
        const detail =
          "templatestring takes a reference to a template that is kept elsewhere, such as local.greeting. " +
          "A quoted string is a template already, and templatefile renders a file.";
        fail("Invalid function argument", detail, template.range);
      }
      return evaluateCallAs(call, definition, scope);
    },
  };
}

/** A template from a string may come from anywhere, so it may not call the `fileFunctionNames`. */
export const templateFunctions = (host: FunctionHost, fileFunctionNames: readonly string[]): FunctionFamily => ({
  templatefile: readingFiles(
    define({
      parameters: [text("path"), anyValue("vars")],
      returns: dynamicType,
      mayBeNull: true,
      call: ([path, variables], _type, scope) => render(readText(host, path), variables, scope, TEMPLATE_FUNCTIONS),
    }),
  ),
  templatestring: templateString([...TEMPLATE_FUNCTIONS, ...fileFunctionNames]),
});
