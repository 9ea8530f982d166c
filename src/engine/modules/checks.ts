import { modulePrefix } from "../../config/address-text.js";
import type { Condition } from "../../config/module.js";
import { evaluateAs } from "../../eval/evaluate.js";
import { errorAbout, failAbout } from "../../eval/involved-values.js";
import type { Scope } from "../../eval/scope.js";
import type { Declaration, Declarations } from "../../graph/declaration.js";
import type { CheckResult, CheckStatus } from "../../state/state.js";
import { type Diagnostic, diagnosticsOf } from "../../syntax/diagnostic.js";
import { addToGroup } from "../../values/group-by.js";
import { boolType, stringType } from "../../values/type.js";

export interface Verdict {
  readonly status: CheckStatus;
  readonly messages: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

const SEVERITY: readonly CheckStatus[] = ["error", "fail", "unknown"];

const worst = (statuses: readonly CheckStatus[]): CheckStatus =>
  SEVERITY.find((status) => statuses.includes(status)) ?? "pass";

/** Evaluates every condition, so that each failure is reported. */
export function judge(conditions: readonly Condition[], scope: Scope, summary: string, owner?: string): Verdict {
  const statuses: CheckStatus[] = [];
  const messages: string[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const { condition, message } of conditions) {
    try {
      const result = evaluateAs(condition, scope, boolType, "condition");
      if (result.kind === "null")
        failAbout(condition, scope, "Invalid condition", "It must be true or false, but it is null.");
      const text = evaluateAs(message, scope, stringType, "error_message");
      statuses.push(result.kind !== "bool" ? "unknown" : result.value ? "pass" : "fail");
      if (statuses.at(-1) !== "fail") continue;
      const known = text.kind === "string" ? text.value.trim() : "Its error_message has no value yet.";
      const detail = text.marks ? "Its error_message holds a sensitive or ephemeral value, so it is not shown." : known;
      messages.push(detail);
      diagnostics.push({ ...errorAbout(condition, scope, summary, detail), failedCondition: owner });
    } catch (caught) {
      statuses.push("error");
      diagnostics.push(...diagnosticsOf(caught));
    }
  }
  return { status: worst(statuses), messages, diagnostics };
}

function subjectOf(declaration: Declaration): Pick<CheckResult, "kind" | "address"> | undefined {
  const address = declaration.id;
  switch (declaration.kind) {
    case "resource": {
      const { preconditions, postconditions } = declaration.resource;
      return preconditions.length + postconditions.length ? { kind: "resource", address } : undefined;
    }
    case "output":
      return declaration.output.preconditions.length ? { kind: "output", address } : undefined;
    case "validation":
      return { kind: "var", address: `${modulePrefix(declaration.module.path)}var.${declaration.variable.name}` };
    case "check":
      return { kind: "check", address };
    case "variable":
    case "local":
    case "provider":
    case "call":
    case "contents":
      return undefined;
  }
}

export const hasConditions = (declaration: Declaration): boolean => subjectOf(declaration) !== undefined;

/** The results of the conditions that a walk has checked, by declaration and object. */
export class CheckBook {
  readonly #verdicts = new Map<string, Map<string, Verdict[]>>();
  readonly #reached = new Set<string>();

  /** Notes that a declaration was reached in all instances of its module, so that one with no objects passes. */
  noteReached(id: string): void {
    this.#reached.add(id);
  }

  /** Notes an object before its conditions are checked, so that it is unknown if they never are. */
  expect(id: string, object: string): void {
    const objects = this.#objectsOf(id);
    if (!objects.has(object)) objects.set(object, []);
  }

  note(id: string, object: string, verdict: Verdict): void {
    addToGroup(this.#objectsOf(id), object, verdict);
  }

  /** Whether a condition of a declaration was checked, and had no known value. */
  isUndecided(id: string): boolean {
    return [...this.#objectsOf(id).values()].flat().some(({ status }) => status === "unknown");
  }

  /** What has failed so far, in all the objects of a declaration. */
  failuresOf(id: string): Diagnostic[] {
    // The instances of a module end in any order.
    const objects = [...this.#objectsOf(id)].sort(([a], [b]) => (a < b ? -1 : 1));
    return objects.flatMap(([, verdicts]) => verdicts.flatMap(({ diagnostics }) => diagnostics));
  }

  results(declarations: Declarations): CheckResult[] {
    const results: CheckResult[] = [];
    for (const declaration of declarations.values()) {
      const subject = subjectOf(declaration);
      if (!subject) continue;
      const { preconditions = [], postconditions = [] } = declaration.kind === "resource" ? declaration.resource : {};
      const expected = preconditions.length && postconditions.length ? 2 : 1;
      const objects = [...this.#objectsOf(declaration.id)].map(([address, verdicts]) => ({
        address,
        status: worst([...verdicts.map(({ status }) => status), verdicts.length < expected ? "unknown" : "pass"]),
        messages: verdicts.flatMap(({ messages }) => messages),
      }));
      objects.sort(byAddress);
      const unseen = this.#reached.has(declaration.id) ? "pass" : "unknown";
      results.push({ ...subject, status: worst([...objects.map(({ status }) => status), unseen]), objects });
    }
    return results.sort(byAddress);
  }

  #objectsOf(id: string): Map<string, Verdict[]> {
    const objects = this.#verdicts.get(id) ?? new Map<string, Verdict[]>();
    this.#verdicts.set(id, objects);
    return objects;
  }
}

const byAddress = (a: { address: string }, b: { address: string }): number => (a.address < b.address ? -1 : 1);
