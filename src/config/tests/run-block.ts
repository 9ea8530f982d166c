import { fail } from "../../syntax/diagnostic.js";
import type { Range } from "../../syntax/source.js";
import { attributesOf } from "../../syntax/static.js";
import type { Attribute, Block, BodyShape, Expression, Traversal } from "../../syntax/tree.js";
import { targetOf } from "../address-parser.js";
import { formatTarget } from "../address-text.js";
import { readConditions } from "../blocks/condition.js";
import { declaredAt, Fields, nameOf, unquoted } from "../blocks/fields.js";
import { staticReference } from "../blocks/meta-arguments.js";
import { readPassedProviders } from "../blocks/module-call.js";
import { readVersionConstraint } from "../blocks/provider.js";
import { constantString } from "../constant.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { Condition, DeclaredAt, ModuleCall, Override } from "../module.js";
import { formatModuleSource, parseModuleSource } from "../module-source.js";
import { decodeOverrides, OVERRIDE_BLOCKS } from "./mocks.js";

/** An entry of `expect_failures`. */
export interface ExpectedFailure {
  /** Such as `var.size`, `check.health` or `aws_instance.web[0]`. */
  readonly address: string;
  readonly range: Range;
}

export interface RunPlanOptions {
  readonly mode: "normal" | "refresh-only";
  readonly refresh: boolean;
  readonly replace: readonly string[];
  readonly targets: readonly string[];
}

export interface RunBlock extends DeclaredAt {
  readonly name: string;
  readonly command: "plan" | "apply";
  readonly planOptions: RunPlanOptions;
  readonly variables: ReadonlyMap<string, Attribute>;
  /** The module that it runs in place of the one under test. */
  readonly module?: ModuleCall;
  readonly providers: NonNullable<ModuleCall["providers"]>;
  readonly assertions: readonly Condition[];
  readonly expectedFailures: readonly ExpectedFailure[];
  readonly overrides: readonly Override[];
  /** The runs of one file that have the same key share a state. */
  readonly stateKey: string;
  readonly isParallel: boolean;
}

const SHAPE: BodyShape = {
  attributes: ["command", "providers", "expect_failures", "state_key", "parallel", "skip_cleanup"],
  blocks: { plan_options: [], variables: [], module: [], assert: [], backend: ["type"], ...OVERRIDE_BLOCKS },
};

export const ONLY_EXPERIMENTAL = "Only Terraform's experimental builds have it. Remove it.";

export function readRunBlock(block: Block, isFileParallel: boolean, problems: DiagnosticCollector): RunBlock {
  const content = block.body.content(SHAPE);
  const fields = new Fields(content, problems);
  fields.refuseAttribute("skip_cleanup", "skip_cleanup is not supported", ONLY_EXPERIMENTAL);
  fields.refuseBlocks("backend", "A run's backend block is not supported", ONLY_EXPERIMENTAL);
  const name = nameOf(block, problems);
  const moduleBlock = fields.singleBlock("module");
  const module = moduleBlock && readModule(moduleBlock, name, problems);
  return {
    name,
    command: fields.keyword("command", ["plan", "apply"]) ?? "apply",
    planOptions: readPlanOptions(fields.singleBlock("plan_options"), problems),
    variables: readVariables(fields),
    module,
    providers: fields.read("providers", (expression) => readPassedProviders(expression, problems)) ?? [],
    assertions: readConditions(fields, "assert"),
    expectedFailures: fields.list("expect_failures", (item) => readExpectedFailure(unquoted(item, problems))),
    overrides: decodeOverrides(content.blocks, problems),
    stateKey: fields.string("state_key") ?? (module ? formatModuleSource(parseModuleSource(module.source)) : ""),
    isParallel: fields.bool("parallel") ?? isFileParallel,
    ...declaredAt(block),
  };
}

/** The `variables` block of a file or a run. */
export function readVariables(fields: Fields): ReadonlyMap<string, Attribute> {
  const block = fields.singleBlock("variables");
  return block ? attributesOf(block.body, fields.problems.diagnostics) : new Map();
}

const readAddress = (expression: Expression): string =>
  formatTarget(targetOf(staticReference(expression, "aws_instance.web")));

function readPlanOptions(block: Block | undefined, problems: DiagnosticCollector): RunPlanOptions {
  if (!block) return { mode: "normal", refresh: true, replace: [], targets: [] };
  const fields = new Fields(block.body.content({ attributes: ["mode", "refresh", "replace", "target"] }), problems);
  const mode = fields.keyword("mode", ["normal", "refresh-only"]) ?? "normal";
  const refresh = fields.bool("refresh") ?? true;
  if (mode === "refresh-only" && !refresh)
    fields.refuseAttribute(
      "refresh",
      "Conflicting plan options",
      "A refresh-only run must refresh. Remove one of the two.",
    );
  const addresses = (name: string): string[] => fields.list(name, (item) => readAddress(unquoted(item, problems)));
  return { mode, refresh, replace: addresses("replace"), targets: addresses("target") };
}

function readSource(expression: Expression): string {
  const source = constantString(expression, "source");
  if (parseModuleSource(source, expression.range).kind !== "remote") return source;
  const detail = "A run takes a local or a registry module. Call any other from a local module, and run that.";
  return fail("Unsupported module source", detail, expression.range);
}

function readModule(block: Block, name: string, problems: DiagnosticCollector): ModuleCall | undefined {
  const fields = new Fields(block.body.content({ attributes: ["source", "version"], required: ["source"] }), problems);
  const [source, sourceExpression] = [fields.read("source", readSource), fields.expression("source")];
  if (source === undefined || !sourceExpression) return undefined;
  if (parseModuleSource(source).kind === "local")
    fields.refuseAttribute("version", "Version of a local module", "Only a registry module has versions. Remove this.");
  return {
    name,
    source,
    sourceRange: sourceExpression.range,
    sourceExpression,
    version: fields.read("version", readVersionConstraint),
    versionExpression: fields.expression("version"),
    ignoreNestedDeprecations: false,
    arguments: new Map(),
    dependsOn: [],
    ...declaredAt(block),
  };
}

const NAMED_CHECKABLES = ["var", "output", "check"];
const RESOURCE_PREFIXES = ["resource", "data", "ephemeral"];
const NOT_CHECKABLE = ["local", "module", "run", "path", "terraform", "self", "each", "count"];

function checkableAddress(traversal: Traversal): string {
  const { root, steps, range } = traversal;
  const [step] = steps;
  if (NAMED_CHECKABLES.includes(root) && step?.kind === "attribute") return `${root}.${step.name}`;
  if (![...NAMED_CHECKABLES, ...NOT_CHECKABLE].includes(root)) {
    const named = RESOURCE_PREFIXES.includes(root) ? 2 : 1;
    const length = steps[named]?.kind === "index" ? named + 1 : named;
    return formatTarget(targetOf({ ...traversal, steps: steps.slice(0, length) }));
  }
  const detail =
    "It takes a variable, an output, a check block, a resource or a data source of the module that the run runs.";
  return fail('Invalid "expect_failures"', detail, range);
}

const readExpectedFailure = (expression: Expression): ExpectedFailure => ({
  address: checkableAddress(staticReference(expression, "var.size")),
  range: expression.range,
});
