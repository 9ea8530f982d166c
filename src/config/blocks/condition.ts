import { traversalsIn } from "../../eval/references.js";
import type { Traversal } from "../../syntax/tree.js";
import type { Condition } from "../module.js";
import { declaredAt, Fields } from "./fields.js";

const NAMES = ["condition", "error_message"];

interface Subject {
  readonly description: string;
  matches(traversal: Traversal): boolean;
}

const ANYTHING: Subject = { description: "a variable, a resource or another named value", matches: () => true };

/** Reads the blocks of one type. A condition that never mentions its subject checks nothing, and is refused. */
export function readConditions(parent: Fields, type: string, subject = ANYTHING): Condition[] {
  const { problems } = parent;
  return parent.blocks(type).flatMap((block) => {
    const fields = new Fields(block.body.content({ attributes: NAMES, required: NAMES }), problems);
    const condition = fields.expression("condition");
    const message = fields.expression("error_message");
    if (!condition || !message) return [];
    if (problems.attempt(() => traversalsIn(condition).some(subject.matches)) === false) {
      const detail = `The condition must refer to ${subject.description}, or it checks nothing.`;
      problems.error(`Invalid ${type} condition`, detail, condition.range);
    }
    return { condition, message, ...declaredAt(block) };
  });
}
