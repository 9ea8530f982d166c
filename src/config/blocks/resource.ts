import type { Block, BodyShape } from "../../syntax/tree.js";
import type { ResourceMode } from "../address.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { Check, Resource } from "../module.js";
import { readConditions } from "./condition.js";
import { declaredAt, Fields, nameOf } from "./fields.js";
import { readLifecycle } from "./lifecycle.js";
import { impliedProvider, readDependsOn, readProviderReference, readRepetition } from "./meta-arguments.js";
import { readProvisioning } from "./provisioner.js";

const SHAPE: BodyShape = {
  attributes: ["count", "for_each", "provider", "depends_on"],
  blocks: { lifecycle: [], locals: [], _: [] },
};

const MANAGED_SHAPE: BodyShape = { ...SHAPE, blocks: { ...SHAPE.blocks, connection: [], provisioner: ["type"] } };

/** Reads a resource, data or ephemeral block. */
export function readResource(block: Block, problems: DiagnosticCollector, check?: string): Resource {
  const mode = block.type === "resource" ? "managed" : (block.type as ResourceMode);
  const type = nameOf(block, problems, 0);
  const name = nameOf(block, problems, 1);
  const content = block.body.partialContent(mode === "managed" ? MANAGED_SHAPE : SHAPE);
  const fields = new Fields(content, problems);
  fields.refuseBlocks("locals", "Misplaced locals block", "Local values are declared at the top level of a file.");
  if (check !== undefined) {
    const summary = "Invalid data block in a check";
    for (const argument of ["count", "for_each"]) fields.refuseAttribute(argument, summary, "It cannot be repeated.");
    fields.refuseBlocks("lifecycle", summary, "It cannot have a lifecycle block. Put conditions in assert blocks.");
  }
  const provider = fields.read("provider", (expression) => readProviderReference(expression, problems));
  return {
    mode,
    type,
    name,
    body: fields.withEscaped(content.remainder),
    provider: provider ?? impliedProvider(type, block.headerRange),
    dependsOn: readDependsOn(fields),
    ...readProvisioning(fields),
    check,
    ...readRepetition(fields),
    ...readLifecycle(fields.singleBlock("lifecycle"), mode, problems),
    ...declaredAt(block),
  };
}

const ACTION_SHAPE: BodyShape = { attributes: ["count", "for_each", "provider"], blocks: { config: [] } };

export function readAction(block: Block, problems: DiagnosticCollector): Resource {
  const type = nameOf(block, problems, 0);
  const name = nameOf(block, problems, 1);
  const fields = new Fields(block.body.content(ACTION_SHAPE), problems);
  const provider = fields.read("provider", (expression) => readProviderReference(expression, problems));
  return {
    mode: "action",
    type,
    name,
    // What the shape leaves is empty, and has the block's place for a missing argument to point at.
    body: fields.singleBlock("config")?.body ?? block.body.partialContent(ACTION_SHAPE).remainder,
    provider: provider ?? impliedProvider(type, block.headerRange),
    dependsOn: [],
    provisioners: [],
    ...readRepetition(fields),
    ...readLifecycle(undefined, "action", problems),
    ...declaredAt(block),
  };
}

const CHECK_SHAPE: BodyShape = { attributes: [], blocks: { data: ["type", "name"], assert: [] } };

export function readCheck(block: Block, problems: DiagnosticCollector): { check: Check; data?: Resource } {
  const name = nameOf(block, problems);
  const fields = new Fields(block.body.content(CHECK_SHAPE), problems);
  if (fields.blocks("assert").length === 0) {
    problems.error("Check without an assertion", "A check block needs at least one assert block.", block.headerRange);
  }
  const data = fields.singleBlock("data");
  return {
    check: { name, assertions: readConditions(fields, "assert"), ...declaredAt(block) },
    data: data && readResource(data, problems, name),
  };
}
