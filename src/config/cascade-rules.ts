import { traversalsIn } from "../eval/references.js";
import { fail } from "../syntax/diagnostic.js";
import { isIdentifier } from "../syntax/identifier.js";
import { parseQuotedExpression } from "../syntax/parse.js";
import type { Block, BodyShape, Expression } from "../syntax/tree.js";
import type { Path } from "../values/path.js";
import { Fields } from "./blocks/fields.js";
import { pathOf } from "./blocks/lifecycle.js";
import { staticReference } from "./blocks/meta-arguments.js";
import { constantString } from "./constant.js";
import type { DiagnosticCollector } from "./diagnostic-collector.js";
import type { CascadeRule } from "./module.js";

const REQUIRED = ["child", "container", "match"];
const SHAPE: BodyShape = { attributes: [...REQUIRED, "when"], required: REQUIRED };

export function readCascadeRule(block: Block, problems: DiagnosticCollector): CascadeRule | undefined {
  const fields = new Fields(block.body.content(SHAPE), problems);
  const child = fields.read("child", readType);
  const container = fields.read("container", readType);
  const match = fields.read("match", readMatch);
  const when = fields.read("when", readWhen);
  if (!child || !container || !match) return undefined;
  return {
    child: child.type,
    container: container.type,
    match,
    when,
    childRange: child.range,
    containerRange: container.range,
  };
}

function readType(expression: Expression, name: string): { type: string; range: Expression["range"] } {
  const type = constantString(expression, name);
  const { range } = expression;
  if (!isIdentifier(type)) fail(`Invalid "${name}"`, 'It must be a resource type, such as "aws_s3_bucket".', range);
  return { type, range };
}

function readMatch(expression: Expression): CascadeRule["match"] {
  // With nothing to match, every child would count as part of every container.
  if (expression.kind !== "object" || expression.items.length === 0) {
    const detail = 'It maps at least one attribute of the child to one of the container, as in { bucket = "id" }.';
    fail('Invalid "match"', detail, expression.range);
  }
  return expression.items.map(({ key, value }) => ({
    child: key.kind === "traversal" ? pathOf(key) : readPath(key),
    container: readPath(value),
    range: { ...key.range, end: value.range.end },
  }));
}

function readPath(expression: Expression): Path {
  if (expression.kind !== "literal" || expression.value.kind !== "string")
    return fail('Invalid "match"', 'Write each path in quotes, such as "id" or "spec[0].name".', expression.range);
  const parsed = parseQuotedExpression(expression.value.value, expression.range);
  return pathOf(staticReference(parsed, "id or spec[0].name"));
}

function readWhen(expression: Expression): Expression {
  const foreign = traversalsIn(expression).find(({ root }) => root !== "child" && root !== "container");
  if (foreign) fail('Invalid "when"', "It can refer only to child and container.", foreign.range);
  return expression;
}
