import type { ModuleNode } from "../config/module.js";
import { providerBlockAt } from "../config/provider-resolution.js";
import type { Body, Expression, Step, Traversal } from "../syntax/tree.js";
import { toSafeInteger } from "../values/number.js";
import { type Path, type PathStep, stepKey } from "../values/path.js";
import { callId, type Declaration, type Declarations } from "./declaration.js";

/** An expression that gives a declaration's value, or the part of it at a path. */
export interface Input {
  readonly path: Path;
  readonly expression: Expression;
}

/** A nested block counts as a whole, since its position may depend on values. */
function inputsIn(body: Body | undefined, block?: Path): Input[] {
  const { attributes, blocks = [] } = body?.everything() ?? {};
  return [
    ...[...(attributes?.values() ?? [])].map(({ name, expression }) => ({
      path: block ?? [{ attribute: name }],
      expression,
    })),
    ...blocks.flatMap(({ type, labels: [label = type], body: inner }) =>
      inputsIn(inner, block ?? [{ attribute: type === "dynamic" ? label : type }]),
    ),
  ];
}

export const rootOf = (node: ModuleNode): ModuleNode => (node.parent ? rootOf(node.parent) : node);

export function inputsOf(declaration: Declaration): Input[] {
  const whole = (expression: Expression | undefined): Input[] => (expression ? [{ path: [], expression }] : []);
  switch (declaration.kind) {
    case "variable":
      return whole(declaration.module.call?.arguments.get(declaration.variable.name)?.expression);
    case "local":
      return whole(declaration.local.expression);
    case "output":
      return whole(declaration.output.expression);
    case "resource":
      return inputsIn(declaration.resource.body);
    case "provider":
      return inputsIn(providerBlockAt(rootOf(declaration.module), declaration.address)?.body);
    case "validation":
    case "check":
    case "call":
    case "contents":
      return [];
  }
}

export function isDeclaredSecret(declaration: Declaration): boolean {
  switch (declaration.kind) {
    case "local": {
      const { expression } = declaration.local;
      return expression.kind === "call" && /^(core::)?sensitive$/.test(expression.name);
    }
    case "variable":
      return declaration.variable.sensitive || declaration.variable.ephemeral;
    case "output":
      return declaration.output.sensitive || declaration.output.ephemeral;
    case "resource":
    case "provider":
    case "validation":
    case "check":
    case "call":
    case "contents":
      return false;
  }
}

/** `path` relative to `place`: `a.b.c` within `a` is `b.c`. It is empty if `path` is or encloses `place`, and absent if they part. */
export function pathWithin(path: Path, place: Path): Path | undefined {
  const agree = place.every((step, index) => !path[index] || String(stepKey(path[index])) === String(stepKey(step)));
  return agree ? path.slice(place.length) : undefined;
}

/** The members of an object that is written out with plain keys. */
export function membersWritten(expression: Expression): Input[] | undefined {
  if (expression.kind !== "object") return undefined;
  const members = expression.items.flatMap(({ key, value }) => {
    const name =
      key.kind === "jsonString" ? key.text : key.kind === "literal" && key.value.kind === "string" && key.value.value;
    return name === false ? [] : [{ path: [{ key: name }], expression: value }];
  });
  return members.length === expression.items.length ? members : undefined;
}

/** The smallest part of an input that gives what lies at a path, if it has a part in that. */
export function partAt({ path: place, expression }: Input, path: Path): Expression | undefined {
  const rest = pathWithin(path, place);
  const members = rest?.length ? membersWritten(expression) : undefined;
  if (!rest || !members) return rest && expression;
  // Inside a nested block, a path has steps that the input's place lacks.
  return (
    members.map((member) => partAt(member, rest)).findLast(Boolean) ??
    (typeof stepKey(rest[0] as PathStep) === "number" ? expression : undefined)
  );
}

function pathOf(steps: readonly Step[]): Path {
  return steps.map((step) => {
    if (step.kind === "attribute") return { attribute: step.name };
    const { key } = step;
    if (key.kind === "number") return { key: toSafeInteger(key.value) ?? "" };
    return { key: key.kind === "string" ? key.value : "" };
  });
}

/** What a reference reads: a part of a declaration's value, or these parts of the `for_each` of a declaration. */
export type ValueSource =
  | { readonly kind: "value"; readonly declaration: Declaration; readonly path: Path }
  | { readonly kind: "each"; readonly declaration: Declaration; readonly parts: readonly Expression[] };

function eachSource(
  declarations: Declarations,
  reader: Declaration,
  [name, ...steps]: readonly Step[],
): ValueSource | undefined {
  const declaration = reader.kind === "variable" ? declarations.get(callId(reader.module.path)) : reader;
  const { forEach } =
    declaration?.kind === "call" ? declaration.call : declaration?.kind === "resource" ? declaration.resource : {};
  if (!declaration || !forEach || name?.kind !== "attribute" || name.name !== "value") return undefined;
  const members = membersWritten(forEach);
  const parts = members?.flatMap(({ expression }) => partAt({ path: [], expression }, pathOf(steps)) ?? []);
  return { kind: "each", declaration, parts: parts ?? [forEach] };
}

/** A reference to a resource counts only where it names an attribute. */
export function sourceOf(
  declarations: Declarations,
  reader: Declaration,
  { root, steps, range }: Traversal,
): ValueSource | undefined {
  if (root === "each") return eachSource(declarations, reader, steps);
  const need = reader.needs.find((it) => it.range?.start === range.start && it.range.file.name === range.file.name);
  const declaration = need && declarations.get(need.id);
  if (!declaration || (declaration.kind === "resource" && need.attribute === undefined)) return undefined;
  const after = steps.slice(root === "data" || root === "list" ? 2 : 1);
  const attribute = after.findIndex(({ kind }) => kind === "attribute");
  const start = declaration.kind === "resource" ? attribute : declaration.kind === "output" ? attribute + 1 : 0;
  return { kind: "value", declaration, path: declaration.kind === "contents" ? [] : pathOf(after.slice(start)) };
}
