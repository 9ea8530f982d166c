import { DiagnosticError, hasErrors } from "../../syntax/diagnostic.js";
import { stringLiteral } from "../../syntax/escapes.js";
import { formatSource } from "../../syntax/format.js";
import { isIdentifier } from "../../syntax/identifier.js";
import { parseFile } from "../../syntax/parse.js";
import { positionOf } from "../../syntax/source.js";
import { objectValue, stringValue, unknownValue } from "../../values/construct.js";
import { formatNumber } from "../../values/number.js";
import { dynamicType, stringType } from "../../values/type.js";
import { isMapping, isSequence, isWhollyKnown, type MappingValue, type Value } from "../../values/value.js";
import { evaluate } from "../evaluate.js";
import { ArgumentError, constantScope, type ValueFunction } from "../scope.js";
import { unknownEncoding } from "./json.js";
import { toEncode } from "./members.js";
import { anyValue, define, text, wrongType } from "./signature.js";
import { checkVariableNames } from "./templates.js";

const assignments = ({ entries }: MappingValue): string =>
  Array.from(
    entries,
    ([key, member]) => `${isIdentifier(key) ? key : stringLiteral(key)} = ${sourceOf(member)}\n`,
  ).join("");

function sourceOf(value: Value): string {
  if (value.kind === "string") return stringLiteral(value.value);
  if (value.kind === "number") return formatNumber(value.value);
  if (value.kind === "bool") return String(value.value);
  if (isSequence(value)) return `[${value.items.map(sourceOf).join(", ")}]`;
  if (isMapping(value)) return value.entries.size === 0 ? "{}" : `{\n${assignments(value)}}`;
  return "null";
}

const laidOut = (source: string): string => formatSource({ name: "encoded.tfvars", text: source });

const encoded = anyValue("value", { allowUnknown: true, allowDynamic: true });

const encodeExpression = define({
  parameters: [encoded],
  returns: stringType,
  call: ([value]) =>
    isWhollyKnown(value)
      ? stringValue(laidOut(`x = ${sourceOf(toEncode(value))}\n`).slice("x = ".length, -1))
      : unknownEncoding(value),
});

const encodeVariables = define({
  parameters: [encoded],
  returns: stringType,
  call([variables]) {
    if (!isWhollyKnown(variables)) return unknownValue(stringType);
    if (!isMapping(variables)) throw wrongType(0, "a map or an object", variables.type);
    checkVariableNames(variables, 0);
    toEncode(variables);
    return stringValue(laidOut(assignments(variables)));
  },
});

function readVariables(source: string): Value {
  const { body, diagnostics } = parseFile({ name: "decoded.tfvars", text: source });
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
  const { attributes, blocks } = body.everything();
  if (blocks.length > 0) throw new ArgumentError(0, "it may hold only name = value lines, and no blocks");
  return objectValue(Array.from(attributes, ([name, { expression }]) => [name, evaluate(expression, constantScope())]));
}

const decodeVariables = define({
  parameters: [text("src")],
  returns: dynamicType,
  mayBeNull: true,
  call([source]) {
    try {
      return readVariables(source);
    } catch (caught) {
      const [first] = caught instanceof DiagnosticError ? caught.diagnostics : [];
      if (!first?.range) throw caught;
      const { line } = positionOf(first.range.file, first.range.start);
      throw new ArgumentError(0, `line ${line} is not valid in a .tfvars file: ${first.summary}`);
    }
  },
});

/** What `provider::terraform::` offers. */
export const terraformProviderFunctions: ReadonlyMap<string, ValueFunction> = new Map([
  ["decode_tfvars", decodeVariables],
  ["encode_expr", encodeExpression],
  ["encode_tfvars", encodeVariables],
]);
