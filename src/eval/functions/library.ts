import { unknownValue } from "../../values/construct.js";
import type { FunctionDefinition } from "../scope.js";
import { aggregateFunctions } from "./aggregates.js";
import { conversionFunctions, typeFunction } from "./conversion.js";
import { cryptographyFunctions } from "./cryptography.js";
import { encodingFunctions } from "./encoding.js";
import { fallbackFunctions } from "./fallbacks.js";
import { fileFunctions, pathFunctions } from "./filesystem.js";
import { formatFunctions } from "./format.js";
import { jsonFunctions } from "./json.js";
import { listFunctions } from "./lists.js";
import { mapFunctions } from "./maps.js";
import { markFunctions } from "./marks.js";
import { networkFunctions } from "./network.js";
import { numberFunctions } from "./numbers.js";
import { regexFunctions } from "./regex.js";
import { setFunctions } from "./sets.js";
import type { FunctionHost } from "./signature.js";
import { stringFunctions } from "./strings.js";
import { templateFunctions } from "./templates.js";
import { timeFunctions } from "./time.js";
import { yamlDecodeFunction } from "./yaml/decode.js";
import { yamlEncodeFunction } from "./yaml/encode.js";

function postponedIfImpure(definition: FunctionDefinition): FunctionDefinition {
  if (!("impure" in definition && definition.impure)) return definition;
  return { ...definition, call: (_values, returnType) => unknownValue(returnType, definition.refinements) };
}

/** Every built-in function, under its own name and in the `core::` namespace. */
export function builtInFunctions(host: FunctionHost): ReadonlyMap<string, FunctionDefinition> {
  const files = fileFunctions(host);
  const families = [
    aggregateFunctions,
    conversionFunctions,
    cryptographyFunctions,
    encodingFunctions,
    fallbackFunctions,
    formatFunctions,
    jsonFunctions,
    listFunctions,
    mapFunctions,
    markFunctions,
    networkFunctions,
    numberFunctions,
    regexFunctions,
    setFunctions,
    stringFunctions,
    { yamldecode: yamlDecodeFunction, yamlencode: yamlEncodeFunction },
    files,
    pathFunctions(host),
    templateFunctions(host, Object.keys(files)),
    timeFunctions(host),
  ];
  const functions = new Map<string, FunctionDefinition>();
  for (const [name, definition] of families.flatMap((family) => Object.entries(family))) {
    const usable = host.pure ? postponedIfImpure(definition) : definition;
    functions.set(name, usable).set(`core::${name}`, usable);
  }
  if (host.console) functions.set("type", typeFunction);
  return functions;
}
