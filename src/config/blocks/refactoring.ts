import { fail } from "../../syntax/diagnostic.js";
import type { Range } from "../../syntax/source.js";
import { asNative } from "../../syntax/static.js";
import type { Block, BodyShape, Expression } from "../../syntax/tree.js";
import type { Value } from "../../values/value.js";
import type { Target } from "../address.js";
import { addressOf, appendKey, appendSteps, refuseAddress, type Segment, targetOf } from "../address-parser.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { Import, Moved, Removed } from "../module.js";
import { declaredAt, Fields } from "./fields.js";
import { readProviderReference, staticReference } from "./meta-arguments.js";
import { readProvisioning } from "./provisioner.js";

const MOVED_SHAPE: BodyShape = { attributes: ["from", "to"], required: ["from", "to"] };

const REMOVED_SHAPE: BodyShape = {
  attributes: ["from"],
  required: ["from"],
  blocks: { lifecycle: [], connection: [], provisioner: ["type"] },
};

const IMPORT_SHAPE: BodyShape = { attributes: ["to", "id", "identity", "for_each", "provider"], required: ["to"] };

function readEndpoint(expression: Expression): Target {
  const target = targetOf(staticReference(expression, "aws_instance.web or module.app"));
  const mode = target.resource?.mode;
  if (mode !== "ephemeral" && mode !== "action") return target;
  return refuseAddress(
    "An ephemeral resource or an action is never in the state, so it cannot be named here.",
    expression.range,
  );
}

export function readMoved(block: Block, problems: DiagnosticCollector): Moved | undefined {
  const fields = new Fields(block.body.content(MOVED_SHAPE), problems);
  const from = fields.read("from", readEndpoint);
  const to = fields.read("to", readEndpoint);
  if (!from || !to) return undefined;
  if (from.resource?.mode === to.resource?.mode) return { from, to, ...declaredAt(block) };
  const detail = '"from" and "to" must be of one kind: both modules, both resources or both data sources.';
  return problems.error("Invalid moved block", detail, block.headerRange);
}

function readRemovedAddress(expression: Expression): Target {
  const target = readEndpoint(expression);
  if (target.resource?.mode === "data") {
    refuseAddress("A data source needs no removed block. Just delete its data block.", expression.range);
  }
  if (target.resource?.key !== undefined || target.module.some(({ key }) => key !== undefined)) {
    refuseAddress("A removed block covers all instances, so its address has no keys.", expression.range);
  }
  return target;
}

export function readRemoved(block: Block, problems: DiagnosticCollector): Removed | undefined {
  const fields = new Fields(block.body.content(REMOVED_SHAPE), problems);
  const from = fields.read("from", readRemovedAddress);
  const lifecycle = fields.singleBlock("lifecycle")?.body.content({ attributes: ["destroy"] });
  const destroy = (lifecycle && new Fields(lifecycle, problems).bool("destroy")) ?? true;
  const provisioning = readProvisioning(fields);
  for (const { when, range } of provisioning.provisioners) {
    if (when === "destroy" && (!from || from.resource)) continue;
    const detail = "A removed block can hold a provisioner only for a resource, and only with when = destroy.";
    problems.error("Invalid provisioner in a removed block", detail, range);
  }
  return from && { from, destroy, ...provisioning, ...declaredAt(block) };
}

export function readImport(block: Block, problems: DiagnosticCollector): Import | undefined {
  const fields = new Fields(block.body.content(IMPORT_SHAPE), problems);
  const id = fields.expression("id");
  const identity = fields.expression("identity");
  if (!id === !identity) {
    problems.error("Invalid import block", 'It needs exactly one of "id" and "identity".', block.headerRange);
  }
  const to = fields.read("to", readImportAddress);
  const provider = fields.read("provider", (expression) => readProviderReference(expression, problems));
  if (to && to.module.length > 0) {
    const detail = "A resource in a module takes its provider from that module. Pass it in the module block instead.";
    fields.refuseAttribute("provider", "Invalid import block", detail);
  }
  return to && { to, id, identity, forEach: fields.expression("for_each"), provider, ...declaredAt(block) };
}

function readImportAddress(expression: Expression): Import["to"] {
  const { range } = expression;
  const { module, resource } = addressOf(computedSegments(asNative(expression)), range);
  if (resource?.mode === "managed") return { ...resource, module, range };
  return refuseAddress("Only a managed resource can be imported into.", range);
}

const literalKey = (value: Value, range: Range): Expression => ({ kind: "literal", value, range });

function computedSegments(expression: Expression): Segment<Expression>[] {
  switch (expression.kind) {
    case "traversal":
      return appendSteps([{ name: expression.root }], expression.steps, literalKey);
    case "relative":
      return appendSteps(computedSegments(expression.source), expression.steps, literalKey);
    case "index":
      return appendKey(computedSegments(expression.collection), expression.key, expression.key.range);
    default:
      return fail(
        "Invalid address",
        "Write a resource's address, without quotes. Only its keys may be computed.",
        expression.range,
      );
  }
}
