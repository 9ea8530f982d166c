import { fail } from "../../syntax/diagnostic.js";
import { textOf } from "../../syntax/source.js";
import { attributesOf } from "../../syntax/static.js";
import type { Block, BodyShape, Expression } from "../../syntax/tree.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { ModuleCall, ProviderReference } from "../module.js";
import { formatProviderName } from "../provider-resolution.js";
import { declaredAt, Fields, nameOf } from "./fields.js";
import { readDependsOn, readProviderReference, readRepetition } from "./meta-arguments.js";

const SHAPE: BodyShape = {
  attributes: ["source", "version", "count", "for_each", "depends_on", "providers", "ignore_nested_deprecations"],
  required: ["source"],
  blocks: { _: [], lifecycle: [], locals: [], provider: ["type"] },
};

export function readModuleCall(block: Block, problems: DiagnosticCollector): ModuleCall | undefined {
  const name = nameOf(block, problems);
  const content = block.body.partialContent(SHAPE);
  const fields = new Fields(content, problems);
  for (const type of ["lifecycle", "locals", "provider"]) {
    fields.refuseBlocks(type, "Unsupported block type", `A module block cannot hold a ${type} block.`);
  }
  const sourceExpression = fields.expression("source");
  const versionExpression = fields.expression("version");
  return (
    sourceExpression && {
      name,
      source: writtenText(sourceExpression),
      sourceRange: sourceExpression.range,
      sourceExpression,
      version: versionExpression && writtenText(versionExpression),
      versionExpression,
      arguments: attributesOf(fields.withEscaped(content.remainder), problems.diagnostics),
      providers: fields.read("providers", (expression) => readPassedProviders(expression, problems)),
      ignoreNestedDeprecations: fields.bool("ignore_nested_deprecations") ?? false,
      dependsOn: readDependsOn(fields),
      ...readRepetition(fields),
      ...declaredAt(block),
    }
  );
}

function writtenText(expression: Expression): string {
  if (expression.kind === "jsonString") return expression.text;
  if (expression.kind === "literal" && expression.value.kind === "string") return expression.value.value;
  return textOf(expression.range);
}

export function readPassedProviders(expression: Expression, problems: DiagnosticCollector): ModuleCall["providers"] {
  if (expression.kind !== "object") {
    fail('Invalid "providers"', "It must be a map written out, such as { aws = aws.west }.", expression.range);
  }
  const passed = expression.items.map(({ key, value }) => ({
    inChild: readProviderReference(key, problems),
    inParent: readProviderReference(value, problems),
  }));
  const seen = new Map<string, ProviderReference>();
  for (const { inChild } of passed) problems.declare(seen, "passed provider", formatProviderName(inChild), inChild);
  return passed;
}
