import { fail } from "../syntax/diagnostic.js";
import type { Range } from "../syntax/source.js";
import type { Traversal } from "../syntax/tree.js";
import type { ResourceMode, ResourceName } from "./address.js";
import { carrierOf, isTestFile, type TestReference } from "./tests/names.js";

/**
 * What a traversal refers to. `consumed` counts the steps that name it, without an instance key or an output's name.
 */
export type Reference = { readonly range: Range; readonly consumed: number } & (
  | { readonly kind: "variable" | "local" | "path" | "terraform" | "count" | "each"; readonly name: string }
  | { readonly kind: "self" }
  | { readonly kind: "resource"; readonly resource: ResourceName }
  | { readonly kind: "module"; readonly name: string; readonly output?: string }
);

export function parseReference(traversal: Traversal): Reference {
  const { root, steps, range } = traversal;
  if ((root === "var" || root === "run") && isTestFile(range.file))
    return { kind: "variable", name: carrierOf(parseTestReference(traversal)), consumed: 1, range: upTo(traversal, 1) };
  switch (root) {
    case "var":
      return { kind: "variable", name: nameAt(traversal, 0, "var.NAME"), consumed: 1, range: upTo(traversal, 1) };
    case "local":
    case "path":
    case "terraform":
    case "count":
    case "each":
      return { kind: root, name: nameAt(traversal, 0, `${root}.NAME`), consumed: 1, range: upTo(traversal, 1) };
    case "self":
      return { kind: "self", consumed: 0, range };
    case "module": {
      const name = nameAt(traversal, 0, "module.NAME");
      const next = steps[steps[1]?.kind === "index" ? 2 : 1];
      return { kind: "module", name, output: next?.kind === "attribute" ? next.name : undefined, consumed: 1, range };
    }
    case "data":
    case "ephemeral":
    case "list":
      return prefixedResource(traversal, root);
    case "resource":
      return prefixedResource(traversal, "managed");
    case "template":
    case "lazy":
    case "arg":
      return fail("Reserved name", `"${root}" is reserved. For a resource type, write resource.${root}.NAME.`, range);
    case "action":
      return fail(
        "Invalid reference",
        "An action has no value. Only the actions of an action_trigger can name one.",
        range,
      );
    default: {
      const name = nameAt(
        traversal,
        0,
        `${root}.NAME for a resource, var.${root} for a variable or "${root}" for text`,
      );
      const resource: ResourceName = { mode: "managed", type: root, name };
      return { kind: "resource", resource, consumed: 1, range: upTo(traversal, 1) };
    }
  }
}

/** What a traversal names in the variables or the provider blocks of a test file. */
export function parseTestReference(traversal: Traversal): TestReference {
  const { root, range } = traversal;
  if (root === "var" || root === "run") return { kind: root, name: nameAt(traversal, 0, `${root}.NAME`) };
  return fail("Invalid reference", "Here a test file can refer only to var.NAME and to run.NAME.OUTPUT.", range);
}

function prefixedResource(traversal: Traversal, mode: ResourceMode): Reference {
  const form = `${traversal.root}.TYPE.NAME`;
  const resource = { mode, type: nameAt(traversal, 0, form), name: nameAt(traversal, 1, form) };
  return { kind: "resource", resource, consumed: 2, range: upTo(traversal, 2) };
}

function nameAt({ root, steps, range }: Traversal, index: number, form: string): string {
  const step = steps[index];
  if (step?.kind === "attribute") return step.name;
  return fail("Invalid reference", `"${root}" is not a value by itself. Write ${form}.`, range);
}

function upTo({ steps, range }: Traversal, count: number): Range {
  const last = steps[count - 1];
  return last && count < steps.length ? { file: range.file, start: range.start, end: last.range.end } : range;
}
