import type { LookupRule } from "../../config/module.js";
import { traversalsIn } from "../../eval/references.js";
import type { Schemas } from "../../plan/object-value.js";
import { layoutOf } from "../../providers/body-layout.js";
import { bodyTraversals } from "../../providers/body-references.js";
import type { BlockSchema, ProviderSchema } from "../../providers/schema.js";
import { checkSteps } from "../../providers/schema-paths.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, fail } from "../../syntax/diagnostic.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { Body, Expression, Traversal } from "../../syntax/tree.js";

const traversalsOf = (expression: Expression | undefined): Traversal[] => (expression ? traversalsIn(expression) : []);

/** The engine fills a list's arguments from the plan, so a rule need not write even the required ones. */
export function withNothingRequired(block: BlockSchema): BlockSchema {
  const attributes = [...block.attributes].map(
    ([name, it]) => [name, { ...it, required: false, optional: true }] as const,
  );
  return { ...block, attributes: new Map(attributes) };
}

/** All that a rule refers to before it has found anything. */
export function queryTraversals({ type, when, data, source }: LookupRule, schema: ProviderSchema): Traversal[] {
  const ofSource =
    source?.way === "list"
      ? bodyTraversals(source.body, schema.lists?.get(type)?.block)
      : traversalsOf(source?.expression);
  const ofData = data.flatMap(({ type, body }) => bodyTraversals(body, schema.data.get(type)?.block));
  return [...traversalsOf(when), ...ofData, ...ofSource];
}

function checkBody(body: Body, block: BlockSchema): void {
  const { diagnostics } = layoutOf(body, block);
  if (diagnostics.length > 0) throw new DiagnosticError(diagnostics);
}

function checkRule(rule: LookupRule, schema: ProviderSchema, block: BlockSchema): void {
  const dataBlocks = new Map<string, BlockSchema>();
  for (const { type, name, body, range } of rule.data) {
    const data =
      schema.data.get(type)?.block ??
      fail(
        "Unknown data source",
        `The provider has no data source "${type}".${didYouMean(type, schema.data.keys())}`,
        range,
      );
    checkBody(body, data);
    dataBlocks.set(`${type}.${name}`, data);
  }
  if (rule.source?.way === "list") {
    const list =
      schema.lists?.get(rule.type)?.block ??
      fail("No list resource", `The provider cannot list ${rule.type}. Use "import_ids".`, rule.source.body.range);
    checkBody(rule.source.body, withNothingRequired(list));
  }
  const check = ({ root, steps, range }: Traversal, names: readonly string[]): void => {
    if (!names.includes(root))
      fail("Invalid reference", `Here a rule may refer only to ${names.join(" and ")}.`, range);
    const name = steps
      .slice(0, 2)
      .map((step) => (step.kind === "attribute" ? step.name : ""))
      .join(".");
    if (root !== "data") checkSteps(block, steps);
    else
      checkSteps(
        dataBlocks.get(name) ?? fail("Invalid reference", `The rule has no data block ${name}.`, range),
        steps.slice(2),
      );
  };
  for (const traversal of traversalsOf(rule.when)) check(traversal, ["planned"]);
  for (const traversal of queryTraversals(rule, schema)) check(traversal, ["planned", "data"]);
  for (const traversal of [rule.match, rule.replace, rule.ready].flatMap(traversalsOf))
    check(traversal, ["planned", "found", "data"]);
}

/** Holds each rule to the schema of the provider that has its type. */
export function checkLookupRules(rules: readonly LookupRule[], schemas: Schemas): Diagnostic[] {
  return rules.flatMap((rule) => {
    const { type, range } = rule;
    try {
      const schema = [...schemas.values()].find(({ managed }) => managed.get(type));
      const block = schema?.managed.get(type)?.block;
      if (!schema || !block) {
        const known = [...schemas.values()].flatMap(({ managed }) => [...managed.keys()]);
        fail(
          "Unknown resource type",
          `No provider in use has a resource type "${type}".${didYouMean(type, known)}`,
          range,
        );
      }
      checkRule(rule, schema, block);
      return [];
    } catch (caught) {
      return diagnosticsOf(caught);
    }
  });
}
