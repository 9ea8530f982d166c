import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { evaluate } from "../../eval/evaluate.js";
import { constantScope } from "../../eval/scope.js";
import type { Backend } from "../../store/store.js";
import { type Diagnostic, DiagnosticError, fail, hasErrors } from "../../syntax/diagnostic.js";
import { decodeSource } from "../../syntax/encoding.js";
import { parseExpression, parseFile } from "../../syntax/parse.js";
import type { Range } from "../../syntax/source.js";
import { asConstant, attributesOf } from "../../syntax/static.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { Block, Body } from "../../syntax/tree.js";
import { onDisk } from "../../system/faults.js";
import { objectValue, stringValue } from "../../values/construct.js";
import { convert } from "../../values/convert.js";
import { describeProblem, ValueError } from "../../values/path.js";
import type { ObjectType, Type } from "../../values/type.js";
import { isMapping, type Value } from "../../values/value.js";
import type { BackendHost } from "../definition.js";
import { BACKENDS, type BackendType, checkBackendType } from "../registry.js";
import { BackendSettings } from "../settings.js";

/** A backend with all its settings: null for those that are not given. */
export interface BackendChoice {
  readonly type: BackendType;
  readonly settings: Value;
}

type Setting = readonly [name: string, value: Value];

function typeOfSetting(shape: ObjectType, name: string, range?: Range): Type {
  const hint = didYouMean(name, shape.attributes.keys());
  return (
    shape.attributes.get(name) ??
    fail("Unknown backend setting", `This backend has no setting ${JSON.stringify(name)}.${hint}`, range)
  );
}

function checkSetting(shape: ObjectType, name: string, value: Value, range?: Range): Setting {
  const type = typeOfSetting(shape, name, range);
  if (type.kind === "object" && isMapping(value)) {
    for (const member of value.entries.keys()) typeOfSetting(type, member, range);
  }
  try {
    return [name, convert(value, type)];
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    fail("Invalid backend setting", `The value of ${name} does not fit: ${describeProblem(caught)}.`, range);
  }
}

function settingsIn(body: Body, shape: ObjectType): Setting[] {
  const diagnostics: Diagnostic[] = [];
  const attributes = attributesOf(body, diagnostics);
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
  return [...attributes.values()].map(({ name, expression, nameRange }) =>
    checkSetting(shape, name, evaluate(asConstant(expression), constantScope()), nameRange),
  );
}

/** One `-backend-config`: a file's name, or NAME=VALUE. */
function settingsOfOverride(override: string, shape: ObjectType, directory: string): Setting[] {
  const equals = override.indexOf("=");
  if (equals < 0) {
    const bytes = onDisk("The file of -backend-config cannot be read", () =>
      readFileSync(resolve(directory, override)),
    );
    const { body, diagnostics } = parseFile(decodeSource(override, bytes));
    if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
    return settingsIn(body, shape);
  }
  const [name, text] = [override.slice(0, equals).trim(), override.slice(equals + 1)];
  const isPrimitive = ["string", "number", "bool"].includes(typeOfSetting(shape, name).kind);
  const value = isPrimitive
    ? stringValue(text)
    : evaluate(parseExpression({ name: `-backend-config=${name}`, text }), constantScope());
  return [checkSetting(shape, name, value)];
}

const choiceOf = (type: BackendType, settings: readonly Setting[]): BackendChoice => ({
  type,
  settings: convert(objectValue(settings), BACKENDS[type].settings),
});

export function choiceOfBlock(block: Block, directory: string, overrides: readonly string[] = []): BackendChoice {
  const type = checkBackendType(block.labels[0] ?? block.type, block.headerRange);
  const shape = BACKENDS[type].settings;
  const overriding = overrides.filter(Boolean).flatMap((override) => settingsOfOverride(override, shape, directory));
  return choiceOf(type, [...settingsIn(block.body, shape), ...overriding]);
}

/** A null setting counts as absent, even one that only another tool knows. */
export function choiceOfValue(typeName: string, settings: Value): BackendChoice {
  const type = checkBackendType(typeName);
  if (!isMapping(settings) && settings.kind !== "null") {
    fail("Invalid backend settings", "The settings of a backend must be an object.");
  }
  const given = (value: Value): Setting[] =>
    isMapping(value) ? [...value.entries].filter(([, member]) => member.kind !== "null") : [];
  return choiceOf(
    type,
    given(settings).map(([name, value]) =>
      checkSetting(BACKENDS[type].settings, name, isMapping(value) ? objectValue(given(value)) : value),
    ),
  );
}

/** Checks the settings, and connects to nothing yet. With no choice it gives the local backend, as Terraform does. */
export function loadBackend(choice: BackendChoice | undefined, host: BackendHost): Promise<Backend> {
  const type = choice?.type ?? "local";
  return BACKENDS[type].load(new BackendSettings(choice?.settings, host.environment), host, type);
}
