import { readTypeConstraint } from "../../eval/type-constraint.js";
import type { Block, BodyShape } from "../../syntax/tree.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { Output } from "../module.js";
import { readConditions } from "./condition.js";
import { declaredAt, Fields, nameOf } from "./fields.js";
import { readDependsOn } from "./meta-arguments.js";

const SHAPE: BodyShape = {
  attributes: ["value", "description", "type", "sensitive", "ephemeral", "deprecated", "depends_on"],
  required: ["value"],
  blocks: { precondition: [], postcondition: [] },
};

export function readOutput(block: Block, problems: DiagnosticCollector): Output | undefined {
  const name = nameOf(block, problems);
  const fields = new Fields(block.body.content(SHAPE), problems);
  fields.refuseBlocks("postcondition", "Postcondition in an output", "An output can have only preconditions.");
  const expression = fields.expression("value");
  return (
    expression && {
      name,
      description: fields.string("description"),
      expression,
      constraint: fields.read("type", readTypeConstraint),
      sensitive: fields.bool("sensitive") ?? false,
      ephemeral: fields.bool("ephemeral") ?? false,
      deprecated: fields.string("deprecated"),
      deprecatedRange: fields.attribute("deprecated")?.range,
      dependsOn: readDependsOn(fields),
      preconditions: readConditions(fields, "precondition"),
      ...declaredAt(block),
    }
  );
}
