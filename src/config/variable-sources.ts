import { existsSync, lstatSync, statSync } from "node:fs";
import { posix, resolve } from "node:path";
import { type Diagnostic, diagnosticsOf, fail } from "../syntax/diagnostic.js";
import { parseExpression, parseFile } from "../syntax/parse.js";
import { requireRoom } from "../syntax/refusal.js";
import type { Range, SourceFile } from "../syntax/source.js";
import { placeOf } from "../syntax/source.js";
import { attributesOf } from "../syntax/static.js";
import { didYouMean } from "../syntax/suggest.js";
import type { Environment } from "../system/environment.js";
import { stringValue } from "../values/construct.js";
import { secretsIn, textsIn } from "../values/secret-texts.js";
import { isPrimitiveType } from "../values/type.js";
import type { Value } from "../values/value.js";
import { extentOf } from "../values/value.js";
import { constantValue } from "./constant.js";
import { DiagnosticCollector } from "./diagnostic-collector.js";
import { diskReader, readSourceFile } from "./files.js";
import type { Variable } from "./module.js";

/** A `-var` or a `-var-file`. */
export interface VariableArgument {
  readonly kind: "value" | "file";
  readonly text: string;
}

export interface GivenValue {
  /** Not yet converted to the variable's type. */
  readonly value: Value;
  readonly range?: Range;
  /** From `-var` or `-var-file`, as opposed to the environment or a file that is loaded by its name. */
  readonly explicit: boolean;
  /** A test file declares it secret, although it has no mark. */
  readonly isSecret?: boolean;
}

/** The texts of a given value that are secret, whatever the variable that takes it says. */
export const secretsGiven = ({ value, isSecret }: GivenValue): string[] =>
  isSecret ? textsIn(value) : secretsIn(value);

export interface VariableSources {
  readonly directory: string;
  readonly environment: Environment;
  readonly arguments: readonly VariableArgument[];
  readonly declared: ReadonlyMap<string, Variable>;
  /** A test directory, whose automatic files win over all else, as in Terraform. */
  readonly testFolder?: string;
}

/** What decides how the text of a value is read, and whether a message may quote it. */
type Taker = Pick<Variable, "name" | "constraint" | "sensitive" | "ephemeral"> & { readonly range?: Range };

/** A value that is read only if nothing later replaces it. */
export interface Assignment extends Omit<GivenValue, "value"> {
  readonly name: string;
  readonly origin: "environment" | "file" | "flag";
  read(variable: Taker): Value;
}

const ENVIRONMENT_PREFIX = "TF_VAR_";
export const DEFAULT_FILE = /^terraform\.tfvars(?:\.json)?$/;
export const AUTOMATIC_FILE = /\.auto\.tfvars(?:\.json)?$/;
const UNDECLARED_WARNINGS = 2;

interface Collected {
  readonly values: Map<string, GivenValue>;
  readonly diagnostics: readonly Diagnostic[];
}

export function collectVariables(sources: VariableSources): Collected {
  const problems = new DiagnosticCollector();
  return collect(assignmentsInOrder(sources, problems), sources.declared, problems);
}

/** What the `-var` arguments alone give. */
export function collectFlags(given: readonly VariableArgument[], declared: VariableSources["declared"]): Collected {
  const assignments = given.flatMap(({ kind, text }) => (kind === "value" ? flagAssignment(text) : []));
  return collect(assignments, declared, new DiagnosticCollector());
}

/** About what each unit of a given value's extent takes while the run records it. */
const BYTES_TO_RECORD = 40;

function givenBy(assignment: Assignment, variable: Variable): GivenValue {
  const { range, explicit } = assignment;
  const value = assignment.read(variable);
  requireRoom(BYTES_TO_RECORD * extentOf(value), variable.range);
  return { value, range, explicit };
}

function collect(
  assignments: readonly Assignment[],
  declared: VariableSources["declared"],
  problems: DiagnosticCollector,
): Collected {
  const latest = new Map(assignments.map((assignment) => [assignment.name, assignment]));
  const values = new Map<string, GivenValue>();
  const undeclared: Assignment[] = [];
  for (const assignment of latest.values()) {
    const { name } = assignment;
    const variable = declared.get(name);
    if (variable) problems.attempt(() => values.set(name, givenBy(assignment, variable)));
    else undeclared.push(assignment);
  }
  reportUndeclared(undeclared, declared, problems);
  return { values, diagnostics: problems.diagnostics };
}

/** Later ones win. */
export function assignmentsInOrder(sources: VariableSources, problems: DiagnosticCollector): Assignment[] {
  const { directory, environment, testFolder } = sources;
  const secrets = [...sources.declared.values()].filter(isSecret);
  const fromFile = (file: SourceFile, explicit: boolean): Assignment[] => {
    const own = new DiagnosticCollector();
    const assignments = fileAssignments({ ...file, holdsValues: true }, explicit, own);
    const mayHoldSecret = secrets.some(({ name }) => file.text.includes(name));
    problems.add(mayHoldSecret ? own.diagnostics.map(withoutSnippet) : own.diagnostics);
    return assignments;
  };
  const fromEnvironment = Object.entries(environment).flatMap(([key, text]) =>
    key.startsWith(ENVIRONMENT_PREFIX) && text !== undefined
      ? textAssignment(key.slice(ENVIRONMENT_PREFIX.length), text, "environment")
      : [],
  );
  const fromFolder = (folder: string): Assignment[] =>
    [
      ...defaultFiles(directory, folder, problems).flatMap(
        (name) => problems.attempt(() => readSourceFile(directory, name)) ?? [],
      ),
      ...(problems.attempt(() => diskReader(directory)(folder, AUTOMATIC_FILE)) ?? []),
    ].flatMap((file) => fromFile(file, false));
  const fromRoot = fromFolder(".");
  const fromArguments = sources.arguments.flatMap(
    ({ kind, text }) =>
      problems.attempt(() =>
        kind === "file" ? fromFile(readSourceFile(directory, text), true) : [flagAssignment(text)],
      ) ?? [],
  );
  return [...fromEnvironment, ...fromRoot, ...fromArguments, ...(testFolder ? fromFolder(testFolder) : [])];
}

/** Teams link `terraform.tfvars` to a file that not every checkout has, and Terraform then goes on without it. */
function defaultFiles(directory: string, folder: string, problems: DiagnosticCollector): string[] {
  return ["terraform.tfvars", "terraform.tfvars.json"]
    .map((name) => posix.join(folder, name))
    .filter((name) => {
      const path = resolve(directory, name);
      if (existsSync(path)) return !statSync(path).isDirectory();
      if (lstatSync(path, { throwIfNoEntry: false })) {
        problems.warning(`${name} is not read`, "It is a link that leads nowhere. Mend it or remove it.");
      }
      return false;
    });
}

const isSecret = ({ sensitive, ephemeral }: Taker): boolean => sensitive || ephemeral;

/** In a file that does not parse, nobody can tell which lines belong to a secret. */
function withoutSnippet({ range, ...diagnostic }: Diagnostic): Diagnostic {
  if (!range) return diagnostic;
  const place = `It is at ${placeOf(range)}. The file may hold a secret, so the line is not shown.`;
  return { ...diagnostic, detail: [diagnostic.detail, place].filter(Boolean).join("\n") };
}

function textAssignment(name: string, text: string, origin: Assignment["origin"]): Assignment {
  return { name, origin, explicit: origin === "flag", read: (variable) => parseVariableText(variable, text) };
}

function flagAssignment(text: string): Assignment {
  const equals = text.indexOf("=");
  const name = text.slice(0, equals);
  if (equals < 1 || name.trim() !== name) {
    fail("Invalid -var option", 'Write it as -var NAME=VALUE, with no space around "=". For a file, use -var-file.');
  }
  return textAssignment(name, text.slice(equals + 1), "flag");
}

function fileAssignments(file: SourceFile, explicit: boolean, problems: DiagnosticCollector): Assignment[] {
  const { body, diagnostics } = parseFile(file);
  problems.add(diagnostics);
  const declaration = body.everything().blocks.find(({ type }) => type === "variable");
  if (declaration) {
    const detail = `Variables are declared in .tf files. Here, only give the value: ${declaration.labels[0] ?? "name"} = ...`;
    problems.error("Declaration in a variable file", detail, declaration.headerRange);
    return [];
  }
  return Array.from(attributesOf(body, problems.diagnostics).values(), ({ name, expression }) => ({
    name,
    origin: "file",
    explicit,
    range: expression.range,
    read: (variable) => withoutQuotingSecret(variable, () => constantValue(expression)),
  }));
}

/** Text is taken literally, unless the variable has a type that is not primitive. Throws a DiagnosticError. */
export function parseVariableText(variable: Taker, text: string): Value {
  if (!variable.constraint || isPrimitiveType(variable.constraint.type)) return stringValue(text);
  return withoutQuotingSecret(variable, () =>
    constantValue(parseExpression({ name: `<value for var.${variable.name}>`, text })),
  );
}

/** Runs `read`. For a secret variable, an error is replaced by one that neither quotes the value nor shows its line. */
function withoutQuotingSecret(variable: Taker, read: () => Value): Value {
  if (!isSecret(variable)) return read();
  try {
    return read();
  } catch (caught) {
    const range = diagnosticsOf(caught)[0]?.range;
    const detail = `The value given${range ? ` at ${placeOf(range)}` : ""} is not a constant in HCL syntax; check its quotes and brackets. It is secret, so it is not shown.`;
    return fail(`Invalid value for var.${variable.name}`, detail, variable.range);
  }
}

function reportUndeclared(
  assignments: readonly Assignment[],
  declared: VariableSources["declared"],
  problems: DiagnosticCollector,
): void {
  const summary = "Value for an undeclared variable";
  const describe = ({ name }: Assignment): string =>
    `the root module declares no variable "${name}".${didYouMean(name, declared.keys())}`;
  for (const assignment of assignments.filter(({ origin }) => origin === "flag")) {
    problems.error(summary, `-var sets a value, but ${describe(assignment)}`);
  }
  // Files are often shared between configurations. The warning has no range, since the line may hold a secret.
  const inFiles = assignments.filter(({ origin }) => origin === "file");
  for (const assignment of inFiles.slice(0, UNDECLARED_WARNINGS)) {
    problems.warning(summary, `${assignment.range?.file.name} sets a value, but ${describe(assignment)}`);
  }
  const others = inFiles.slice(UNDECLARED_WARNINGS).map(({ name }) => name);
  if (others.length > 0)
    problems.warning("Values for undeclared variables", `Also not declared: ${others.join(", ")}.`);
}
