import { fail } from "../../syntax/diagnostic.js";
import { asKeyword, asNative } from "../../syntax/static.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { Block, BodyShape, Expression } from "../../syntax/tree.js";
import { formatResourceName } from "../address-text.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import { ACTION_EVENTS, type ActionEvent, type ActionTrigger, type Resource, type TriggeredAction } from "../module.js";
import { declaredAt, Fields } from "./fields.js";

const TRIGGER_SHAPE: BodyShape = {
  attributes: ["events", "actions", "condition", "on_failure"],
  required: ["events", "actions"],
};

export function readActionTrigger(block: Block, problems: DiagnosticCollector): ActionTrigger {
  const fields = new Fields(block.body.content(TRIGGER_SHAPE), problems);
  for (const name of ["events", "actions"]) {
    const list = fields.expression(name);
    if (list?.kind === "tuple" && list.items.length === 0)
      problems.error(`No ${name} specified`, "Name at least one, or remove the action_trigger block.", list.range);
  }
  const seen = new Set<ActionEvent>();
  return {
    events: fields.list("events", (item) => readEvent(item, seen)),
    actions: fields.list("actions", readTriggeredAction),
    condition: fields.expression("condition"),
    onFailure: fields.keyword("on_failure", ["halt", "continue", "taint"]) ?? "halt",
    ...declaredAt(block),
  };
}

function readEvent(item: Expression, seen: Set<ActionEvent>): ActionEvent {
  const event = ACTION_EVENTS.find((known) => known === asKeyword(item));
  if (!event) fail("Invalid event", `An event is one of the bare words ${ACTION_EVENTS.join(", ")}.`, item.range);
  if (seen.has(event)) fail(`Duplicate "${event}" event`, "The list has it already. Remove one.", item.range);
  seen.add(event);
  return event;
}

function readTriggeredAction(item: Expression): TriggeredAction {
  const { range } = item;
  const written = asNative(item);
  const named = written.kind === "index" ? written.collection : written;
  const [type, name, index, extra] = named.kind === "traversal" && named.root === "action" ? named.steps : [];
  const hasOneKey = !extra && (!index || (index.kind === "index" && written === named));
  if (type?.kind !== "attribute" || name?.kind !== "attribute" || !hasOneKey)
    fail(
      "Invalid action reference",
      "Write action.TYPE.NAME, with any key after it, for an action of this module.",
      range,
    );
  const constant =
    index?.kind === "index" ? ({ kind: "literal", value: index.key, range: index.range } as const) : undefined;
  return {
    action: formatResourceName({ mode: "action", type: type.name, name: name.name }),
    key: written.kind === "index" ? written.key : constant,
    range,
  };
}

/** Reports each trigger that names an action which its module lacks. */
export function checkTriggers(resources: ReadonlyMap<string, Resource>, problems: DiagnosticCollector): void {
  for (const { actionTriggers } of resources.values()) {
    for (const { action, range } of actionTriggers.flatMap(({ actions }) => actions)) {
      if (resources.has(action)) continue;
      const advice = didYouMean(action, resources.keys()) || " Declare it, or correct the reference.";
      problems.error("Reference to undeclared action", `This module declares no ${action}.${advice}`, range);
    }
  }
}
