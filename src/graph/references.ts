import { formatResourceName, modulePrefix } from "../config/address-text.js";
import type { ModuleNode, Resource } from "../config/module.js";
import { parseReference, type Reference } from "../config/reference.js";
import { traversalsIn } from "../eval/references.js";
import type { BlockSchema } from "../providers/schema.js";
import { checkSteps } from "../providers/schema-paths.js";
import { type Diagnostic, diagnosticsOf, fail } from "../syntax/diagnostic.js";
import { didYouMean } from "../syntax/suggest.js";
import type { Expression, Step, Traversal } from "../syntax/tree.js";
import { toSafeInteger } from "../values/number.js";
import { contentsId, type Need, namedId } from "./declaration.js";
import { callsIndexedByOwnKey } from "./keyed-edges.js";

export type SchemaLookup = (module: ModuleNode, resource: Resource) => BlockSchema | undefined;

/** A caller can silence the deprecations that arise inside a module, since it cannot mend them. */
export const warnsOfDeprecation = ({ call, parent }: ModuleNode): boolean =>
  !parent || (!call?.ignoreNestedDeprecations && warnsOfDeprecation(parent));

const OUT_OF_SCOPE = "Data source is out of scope";

/** Gathers what one declaration refers to, and the mistakes in those references. */
export class NeedCollector {
  readonly needs: Need[] = [];
  readonly diagnostics: Diagnostic[] = [];

  constructor(
    private readonly schemaOf: SchemaLookup,
    /** The check block that the declaration belongs to. */
    private readonly check?: string,
  ) {}

  /** `ignored` is a declaration that these traversals may name without waiting for it. */
  add(module: ModuleNode, kind: Need["kind"], traversals: readonly Traversal[], ignored?: string): void {
    for (const traversal of traversals) {
      try {
        const id = this.#resolve(module, traversal, kind);
        if (id === undefined || id === ignored) continue;
        const steps = traversal.steps.slice(traversal.root === "data" || traversal.root === "list" ? 2 : 1);
        const attribute = steps.find((step) => step.kind === "attribute")?.name;
        this.needs.push({ id, kind, range: traversal.range, steps, attribute, key: keyIn(steps[0]) });
      } catch (caught) {
        this.diagnostics.push(...diagnosticsOf(caught));
      }
    }
  }

  /** For an argument of a module call, which is written in the calling module. */
  addArgument(caller: ModuleNode, expression: Expression): void {
    for (const traversal of traversalsIn(expression)) {
      const count = this.needs.length;
      this.add(caller, "value", [traversal]);
      const need = this.needs[count];
      if (need && traversal.root === "module" && callsIndexedByOwnKey(expression).has(traversal))
        this.needs[count] = { ...need, isByOwnKey: true };
    }
  }

  /** For a reference that may never be evaluated. A mistake only warns here, and fails if evaluation comes to it. */
  addTentative(module: ModuleNode, traversal: Traversal): void {
    const count = this.diagnostics.length;
    this.add(module, "value", [traversal]);
    const mistakes = this.diagnostics.splice(count);
    if (mistakes.length === 0) return;
    // Evaluation finds a wrong attribute only once the block has its value, so it must still wait for that.
    const stepsOfName = ["data", "ephemeral", "list", "resource"].includes(traversal.root) ? 2 : 1;
    this.add(module, "value", [{ ...traversal, steps: traversal.steps.slice(0, stepsOfName) }]);
    // Evaluation knows nothing of the scope of a check, so that mistake stays an error.
    const isOutOfScope = this.diagnostics.splice(count).some(({ summary }) => summary === OUT_OF_SCOPE);
    for (const mistake of mistakes) this.diagnostics.push(isOutOfScope ? mistake : { ...mistake, severity: "warning" });
  }

  #resolve(node: ModuleNode, traversal: Traversal, kind: Need["kind"]): string | undefined {
    const reference = parseReference(traversal);
    switch (reference.kind) {
      case "variable":
        declared(node.module.variables, reference.name, "input variable", traversal);
        return namedId("variable", node, reference.name);
      case "local":
        declared(node.module.locals, reference.name, "local value", traversal);
        return namedId("local", node, reference.name);
      case "module":
        return this.#resolveModule(node, reference, traversal);
      case "resource": {
        const name = formatResourceName(reference.resource);
        const resource = declared(node.module.resources, name, "resource", traversal);
        this.#checkResource(node, resource, traversal, reference.consumed, kind);
        return modulePrefix(node.path) + name;
      }
      case "self":
      case "count":
      case "each":
      case "path":
      case "terraform":
        return undefined;
    }
  }

  #resolveModule(node: ModuleNode, reference: Extract<Reference, { kind: "module" }>, traversal: Traversal): string {
    const child = declared(node.children, reference.name, "module call", traversal);
    const repeated = Boolean(child.call?.count ?? child.call?.forEach);
    // After a repeated call, `.name` is an instance's key and not an output.
    const namesKey = repeated && traversal.steps[reference.consumed]?.kind === "attribute";
    if (reference.output === undefined || namesKey) return contentsId(child.path);
    const output = child.module.outputs.get(reference.output);
    // try() may guard an output that the module lacks, so that mistake is left to evaluation.
    if (!output) return contentsId(child.path);
    return namedId("output", child, output.name);
  }

  #checkResource(
    node: ModuleNode,
    resource: Resource,
    traversal: Traversal,
    consumed: number,
    kind: Need["kind"],
  ): void {
    const name = formatResourceName(resource);
    if (resource.check !== undefined && resource.check !== this.check) {
      fail(OUT_OF_SCOPE, `Only check "${resource.check}" may refer to ${name}.`, traversal.range);
    }
    const steps = traversal.steps.slice(consumed);
    const [first] = steps;
    if (first?.kind === "attribute" && resource.count) {
      const detail = `${name} has count, so name one instance, as in ${name}[0].${first.name}, or all, as in ${name}[*].${first.name}.`;
      fail("Missing instance key", detail, traversal.range);
    }
    const schema = this.schemaOf(node, resource);
    if (first?.kind === "attribute" && resource.forEach && schema?.attributes.has(first.name)) {
      const detail = `${name} has for_each, so name one instance, as in ${name}["key"].${first.name}.`;
      fail("Missing instance key", detail, traversal.range);
    }
    const repeated = Boolean(resource.count ?? resource.forEach);
    const inside = repeated ? steps.slice(1) : steps;
    if (kind === "order" && inside.some((step) => step.kind === "attribute")) {
      fail("Invalid depends_on reference", `Name the whole of ${name}, not one of its attributes.`, traversal.range);
    }
    if (!repeated && first?.kind === "index") {
      fail("Unexpected instance key", `${name} has neither count nor for_each, so remove the index.`, traversal.range);
    }
    if (schema && inside.length) checkSteps(schema, inside);
  }
}

/** The key in a step that indexes by a constant, as text. */
export function keyIn(step: Step | undefined): string | undefined {
  if (step?.kind !== "index") return undefined;
  const { key } = step;
  if (key.kind === "number") return toSafeInteger(key.value)?.toString();
  return key.kind === "string" ? key.value : undefined;
}

/** A search for a close name reads them all, so thousands of mistakes would cost their square. */
const MOST_NAMES_COMPARED = 1_000_000;
const namesCompared = new WeakMap<object, number>();

function declared<Entry>(entries: ReadonlyMap<string, Entry>, name: string, what: string, at: Traversal): Entry {
  const entry = entries.get(name);
  if (entry) return entry;
  const compared = namesCompared.get(entries) ?? 0;
  namesCompared.set(entries, compared + entries.size);
  const candidates = compared < MOST_NAMES_COMPARED ? entries.keys() : [];
  const advice = didYouMean(name, candidates) || " Declare it, or correct the reference.";
  return fail(`Reference to undeclared ${what}`, `This module declares no ${what} "${name}".${advice}`, at.range);
}
