// What an expression needs and the journal does not hold.
import type { ModuleAddress } from "../config/address.js";
import { formatBlock } from "../config/address-text.js";
import { parseReference } from "../config/reference.js";
import { callsIn, traversalsIn } from "../eval/references.js";
import { contentsId, type Declaration, type Declarations } from "../graph/declaration.js";
import { usedDirectly } from "../graph/keep-set.js";
import { inputsOf } from "../graph/value-flow.js";
import { attempt } from "../history/attempt.js";
import { formatNode, moduleOfPath } from "../records/node-id.js";
import { type Diagnostic, warning } from "../syntax/diagnostic.js";
import { holdsWithheld } from "../syntax/literal.js";
import type { CallExpression, Expression, Traversal } from "../syntax/tree.js";
import { outputNamedBy } from "./marked-scope.js";

export interface Gap {
  readonly kind: "variable" | "credential" | "ephemeral" | "file" | "host" | "provider" | "impure";
  /** Such as `var.token` or `file()`. */
  readonly name: string;
}

const CALL_GAPS: readonly (readonly [RegExp, Gap["kind"]])[] = [
  [/^(core::)?(file.*|templatefile)$/, "file"],
  [/^provider::/, "provider"],
  [/^(core::)?(uuid|timestamp|bcrypt)$/, "impure"],
  [/^(core::)?(abspath|pathexpand)$/, "host"],
];

/** Why the journal cannot tell what a call gave, if it cannot. */
export const gapOfCall = ({ name }: CallExpression): Gap["kind"] | undefined =>
  CALL_GAPS.find(([pattern]) => pattern.test(name))?.[1];

export const needsProvider = (call: CallExpression): boolean => gapOfCall(call) === "provider";

function idOf(traversal: Traversal, path: readonly string[]): string | undefined {
  const module = moduleOfPath(path);
  const output = outputNamedBy(traversal);
  if (output !== undefined) return formatNode({ kind: "output", module, name: output });
  const reference = attempt(() => parseReference(traversal));
  if (reference?.kind === "variable" || reference?.kind === "local")
    return formatNode({ kind: reference.kind, module, name: reference.name });
  if (reference?.kind === "resource") return formatBlock(path, reference.resource);
  if (reference?.kind !== "module") return undefined;
  const called = [...path, reference.name];
  return reference.output === undefined
    ? contentsId(called)
    : formatNode({ kind: "output", module: moduleOfPath(called), name: reference.output });
}

/** A resource's own arguments are left out, since what came of them is in the state. */
function expressionsOf(declaration: Declaration): Expression[] {
  if (declaration.kind === "call") return [declaration.call.count ?? declaration.call.forEach ?? []].flat();
  const isNamedValue = declaration.kind !== "resource" && declaration.kind !== "provider";
  return isNamedValue ? inputsOf(declaration).map(({ expression }) => expression) : [];
}

/** Whether the journal has only a stand-in for some of what gives a declaration its value. */
const spellsCredential = (declaration: Declaration): boolean =>
  expressionsOf(declaration).some(({ range }) => holdsWithheld(range)) ||
  (declaration.kind === "variable" && holdsWithheld(declaration.variable.extent));

/** The gaps in an expression of a module instance, and in the named values that it reads. */
export function gapsIn(
  expression: Expression,
  instance: ModuleAddress,
  declarations: Declarations,
  withheldVariables: readonly string[],
): Gap[] {
  const path = instance.map(({ name }) => name);
  const read = traversalsIn(expression).flatMap((traversal) => idOf(traversal, path) ?? []);
  const used = [...usedDirectly(declarations, read)].flatMap((id) => declarations.get(id) ?? []);
  const gaps = new Map<string, Gap["kind"]>();
  for (const it of used) {
    if (it.kind === "variable" && !it.module.parent && withheldVariables.includes(it.variable.name))
      gaps.set(it.id, "variable");
    if (it.kind === "resource" && it.resource.mode === "ephemeral") gaps.set(it.id, "ephemeral");
  }
  for (const it of used) if (spellsCredential(it)) gaps.set(it.id, gaps.get(it.id) ?? "credential");
  for (const call of [expression, ...used.flatMap(expressionsOf)].flatMap(callsIn)) {
    const kind = gapOfCall(call);
    if (kind) gaps.set(`${call.name}()`, kind);
  }
  return Array.from(gaps, ([name, kind]) => ({ kind, name }));
}

const REASONS: Record<Gap["kind"], string> = {
  variable: "may be secret, so the journal does not keep its value",
  credential: "spells out a connection's credential, which the journal does not keep",
  ephemeral: "is ephemeral, so the journal does not keep its value",
  file: "reads a file that may have changed since, and the journal does not keep what it read",
  host: "depends on the machine that ran it",
  provider: "needs its provider, which a view of the past does not start",
  impure: "gives another result each time, and the journal does not keep the one that it gave",
};

export const gapText = ({ kind, name }: Gap): string => `${name} ${REASONS[kind]}.`;

/** One warning for these remarks on gaps, or none. */
export const gapsWarning = (remarks: readonly string[]): Diagnostic[] =>
  remarks.length > 0 ? [warning("The journal cannot tell all of this", remarks.join("\n"))] : [];
