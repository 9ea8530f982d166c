import type { Condition } from "../config/module.js";
import {
  type Declaration,
  type DeclarationOf,
  type Declarations,
  isResource,
  type Need,
  validationOf,
} from "./declaration.js";
import { reachable } from "./digraph.js";

const needsOf = (declarations: Declarations, id: string): string[] =>
  declarations.get(id)?.needs.map((need) => need.id) ?? [];

/** Makes each variable, and so whatever uses it, depend on the resources that its rules read through named values. */
export function dependOnWhatRulesRead(declarations: Map<string, Declaration>): void {
  for (const variable of declarations.values()) {
    const rules = validationOf(declarations, variable.id);
    if (!rules) continue;
    const read = reachable(
      rules.needs.filter(({ kind }) => kind === "condition").map(({ id }) => id),
      (id) =>
        id === variable.id || isResource(declarations.get(id))
          ? []
          : [...needsOf(declarations, id), ...(validationOf(declarations, id)?.needs.map((need) => need.id) ?? [])],
    );
    // A rule may read what is derived from its own variable, which cannot come first.
    const isDerived = (id: string): boolean => reachable([id], (it) => needsOf(declarations, it)).has(variable.id);
    const needs = [...read]
      .filter((id) => isResource(declarations.get(id)) && !isDerived(id))
      .map((id): Need => ({ id, kind: "condition" }));
    if (needs.length) declarations.set(variable.id, { ...variable, needs: [...variable.needs, ...needs] });
  }
}

const isWrittenIn = ({ condition, message }: Condition, { range }: Need): boolean =>
  [condition.range, message.range].some(
    ({ file, start, end }) => range?.file === file && range.start >= start && range.start < end,
  );

/**
 * The rules of a variable that a destroy can check, if it has any. A destroy works out no keys, so it cannot tell
 * whether a repeated block has lost an instance, and leaves out the rules that read one.
 */
export function rulesForDestroy(declarations: Declarations, id: string): DeclarationOf<"validation"> | undefined {
  const rules = validationOf(declarations, id);
  if (!rules) return undefined;
  const isRepeated = (declaration: Declaration | undefined): boolean =>
    isResource(declaration, "managed") && Boolean(declaration.resource.count ?? declaration.resource.forEach);
  const valuesBehind = (it: string): string[] => {
    const declaration = declarations.get(it);
    if (!declaration || isResource(declaration, "managed") || declaration.kind === "provider") return [];
    return declaration.needs.filter(({ kind }) => kind === "value" || kind === "structure").map((need) => need.id);
  };
  const validations = rules.variable.validations.filter((rule) => {
    const named = rules.needs.filter((need) => isWrittenIn(rule, need)).map((need) => need.id);
    return ![...reachable([id, ...named], valuesBehind)].some((it) => isRepeated(declarations.get(it)));
  });
  if (!validations.length) return undefined;
  const needs = rules.needs.filter(
    (need) => need.kind !== "condition" || validations.some((rule) => isWrittenIn(rule, need)),
  );
  return { ...rules, variable: { ...rules.variable, validations }, needs };
}
