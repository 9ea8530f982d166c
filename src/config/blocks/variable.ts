import { applyConstraint, readTypeConstraint } from "../../eval/type-constraint.js";
import { fail } from "../../syntax/diagnostic.js";
import type { Range } from "../../syntax/source.js";
import type { Block, BodyShape, Expression, Traversal } from "../../syntax/tree.js";
import { describeProblem, ValueError } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { constantValue } from "../constant.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { Variable } from "../module.js";
import { readConditions } from "./condition.js";
import { declaredAt, Fields, nameOf } from "./fields.js";

const SHAPE: BodyShape = {
  attributes: ["description", "default", "type", "sensitive", "ephemeral", "nullable", "const", "deprecated"],
  blocks: { validation: [] },
};

const RESERVED_NAMES = [
  ...["source", "version", "count", "for_each", "depends_on", "providers", "ignore_nested_deprecations"],
  ...["_", "lifecycle", "locals", "provider"],
];

export function readVariable(block: Block, problems: DiagnosticCollector, overrideRange?: Range): Variable {
  const name = nameOf(block, problems);
  if (RESERVED_NAMES.includes(name)) {
    const detail = `"${name}" has a meaning of its own in module blocks. Choose another name.`;
    problems.error("Reserved variable name", detail, block.labelRanges[0]);
  }
  const fields = new Fields(block.body.content(SHAPE), problems);
  const constraint = fields.read("type", readTypeConstraint);
  const nullable = fields.bool("nullable") ?? true;
  const isOwnName = ({ root, steps: [step] }: Traversal): boolean =>
    root === "var" && step?.kind === "attribute" && step.name === name;
  const readDefault = (expression: Expression): Value => {
    const value = constantValue(expression);
    if (value.kind === "null" && !nullable) {
      fail("Invalid default", "A variable with nullable = false cannot default to null.", expression.range);
    }
    // Where the type and the default come from different files, it is the override that made them clash.
    const together = fields.expression("type")?.range.file === expression.range.file;
    return fitToVariable(
      value,
      { name, constraint },
      together ? expression.range : (overrideRange ?? expression.range),
    );
  };
  const variable: Variable = {
    name,
    description: fields.string("description"),
    constraint,
    default: fields.read("default", readDefault),
    defaultExpression: fields.expression("default"),
    typeExpression: fields.expression("type"),
    sensitive: fields.bool("sensitive") ?? false,
    ephemeral: fields.bool("ephemeral") ?? false,
    nullable,
    constant: fields.bool("const") ?? false,
    deprecated: fields.string("deprecated"),
    validations: readConditions(fields, "validation", { description: `var.${name}`, matches: isOwnName }),
    ...declaredAt(block),
  };
  if (variable.constant && (variable.sensitive || variable.ephemeral)) {
    const detail = "A const variable may end up in a module's source, so it can be neither sensitive nor ephemeral.";
    problems.error("Invalid const variable", detail, variable.range);
  }
  return variable;
}

/** Converts a value to the variable's type, or fails with an error that points at `range`. */
export function fitToVariable(value: Value, variable: Pick<Variable, "name" | "constraint">, range: Range): Value {
  try {
    return variable.constraint ? applyConstraint(value, variable.constraint) : value;
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    const detail = `The value does not fit the type of var.${variable.name}: ${describeProblem(caught)}.`;
    return fail("Invalid value for variable", detail, range);
  }
}
