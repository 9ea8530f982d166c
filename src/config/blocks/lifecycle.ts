import { fail } from "../../syntax/diagnostic.js";
import { asConstant, asKeyword, asNative } from "../../syntax/static.js";
import type { Block, BodyShape, Expression, Step, Traversal } from "../../syntax/tree.js";
import { toSafeInteger } from "../../values/number.js";
import type { Path, PathStep } from "../../values/path.js";
import type { ResourceMode } from "../address.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { Resource } from "../module.js";
import { parseReference } from "../reference.js";
import { readActionTrigger } from "./action-trigger.js";
import { readConditions } from "./condition.js";
import { Fields, unquoted } from "./fields.js";
import { staticReference } from "./meta-arguments.js";

const SHAPE: BodyShape = {
  attributes: [
    "create_before_destroy",
    "prevent_destroy",
    "destroy",
    "ignore_changes",
    "replace_triggered_by",
    "destroyed_with",
  ],
  blocks: { precondition: [], postcondition: [], action_trigger: [] },
};

const DEFAULT_LIFECYCLE = {
  createBeforeDestroy: false,
  preventDestroy: false,
  destroy: true,
  ignoreChanges: [],
  replaceTriggeredBy: [],
  destroyedWith: [],
  preconditions: [],
  postconditions: [],
  actionTriggers: [],
} as const;

type Lifecycle = Pick<Resource, keyof typeof DEFAULT_LIFECYCLE>;

export function readLifecycle(block: Block | undefined, mode: ResourceMode, problems: DiagnosticCollector): Lifecycle {
  if (!block) return DEFAULT_LIFECYCLE;
  const fields = new Fields(block.body.content(SHAPE), problems);
  if (mode !== "managed")
    fields.refuseBlocks(
      "action_trigger",
      "Invalid lifecycle block",
      `Only a resource block triggers actions, not a ${mode} block.`,
    );
  for (const name of mode === "managed" ? [] : SHAPE.attributes) {
    fields.refuseAttribute(name, "Invalid lifecycle argument", `"${name}" is for resource blocks, not ${mode} blocks.`);
  }
  return {
    createBeforeDestroy: fields.bool("create_before_destroy") ?? false,
    preventDestroy: fields.bool("prevent_destroy") ?? false,
    destroy: fields.bool("destroy") ?? true,
    ignoreChanges: readIgnoreChanges(fields),
    replaceTriggeredBy: fields.list("replace_triggered_by", readTrigger),
    destroyedWith: fields.list("destroyed_with", readContainer),
    preconditions: readConditions(fields, "precondition"),
    postconditions: readConditions(fields, "postcondition"),
    actionTriggers: fields.blocks("action_trigger").map((trigger) => readActionTrigger(trigger, problems)),
  };
}

function readIgnoreChanges(fields: Fields): Resource["ignoreChanges"] {
  const expression = fields.expression("ignore_changes");
  if (expression && asKeyword(expression) === "all") return "all";
  return fields.list("ignore_changes", (item) => {
    const constant = asConstant(item);
    if (constant.kind === "literal" && constant.value.kind === "string" && constant.value.value === "*") {
      fail("Invalid ignore_changes", "To ignore every attribute, write ignore_changes = all.", item.range);
    }
    return { path: pathOf(staticReference(unquoted(item, fields.problems), 'tags["owner"]')), range: item.range };
  });
}

/** A traversal whose root is an attribute of some object. */
export const pathOf = ({ root, steps }: Traversal): Path => [{ attribute: root }, ...steps.map(pathStepOf)];

function pathStepOf(step: Step): PathStep {
  if (step.kind === "attribute") return { attribute: step.name };
  if (step.key.kind === "string") return { key: step.key.value };
  const position = step.key.kind === "number" ? toSafeInteger(step.key.value) : undefined;
  return { key: position ?? fail("Invalid index", "An index is a whole number or a string.", step.range) };
}

/** Checks that an expression only steps into one resource, with keys that depend on nothing but its own instance. */
function resourceAccess(
  expression: Expression,
  argument: string,
): { mode: ResourceMode; stepsAfterName: Step["kind"][] } {
  const refuse = ({ range }: Expression): never =>
    fail(
      `Invalid ${argument}`,
      "Each item refers to one resource. A key is a constant, count.index or each.key.",
      range,
    );
  if (expression.kind === "traversal") {
    const reference = parseReference(expression);
    if (reference.kind !== "resource") return refuse(expression);
    const stepsAfterName = expression.steps.slice(reference.consumed).map(({ kind }) => kind);
    return { mode: reference.resource.mode, stepsAfterName };
  }
  if (expression.kind !== "relative" && expression.kind !== "index") return refuse(expression);
  const inner = resourceAccess(expression.kind === "index" ? expression.collection : expression.source, argument);
  if (expression.kind === "relative") {
    return { ...inner, stepsAfterName: [...inner.stepsAfterName, ...expression.steps.map(({ kind }) => kind)] };
  }
  const key = expression.key.kind === "traversal" ? parseReference(expression.key) : undefined;
  const isCountIndex = key?.kind === "count" && key.name === "index";
  if (!isCountIndex && !(key?.kind === "each" && key.name === "key")) refuse(expression.key);
  return { ...inner, stepsAfterName: [...inner.stepsAfterName, "index"] };
}

function readTrigger(item: Expression): Expression {
  const expression = asNative(item);
  resourceAccess(expression, "replace_triggered_by");
  return expression;
}

function readContainer(item: Expression): Expression {
  const expression = asNative(item);
  const { mode, stepsAfterName } = resourceAccess(expression, "destroyed_with");
  if (mode !== "managed" || stepsAfterName.length > 1 || stepsAfterName[0] === "attribute") {
    const detail = "Name a managed resource or one of its instances, without any attribute.";
    fail("Invalid destroyed_with", detail, item.range);
  }
  return expression;
}
