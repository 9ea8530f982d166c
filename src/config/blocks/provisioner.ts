import { traversalsIn } from "../../eval/references.js";
import type { Block, Body, BodyShape, Traversal } from "../../syntax/tree.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { Provisioner } from "../module.js";
import { declaredAt, Fields } from "./fields.js";

const SHAPE: BodyShape = { attributes: ["when", "on_failure"], blocks: { connection: [], _: [] } };

/** Reads the provisioner and connection blocks of a resource or a removed block. */
export function readProvisioners(parent: Fields): Provisioner[] {
  const provisioners = parent.blocks("provisioner").map((block) => readProvisioner(block, parent.problems));
  // A connection block is checked and then dropped, since local-exec, the only supported provisioner, uses none.
  const connection = parent.singleBlock("connection");
  if (connection && provisioners.some(({ when }) => when === "destroy")) {
    checkDestroyReferences(connection.body, parent.problems);
  }
  return provisioners;
}

function readProvisioner(block: Block, problems: DiagnosticCollector): Provisioner {
  const [type = ""] = block.labels;
  if (type !== "local-exec") {
    const detail = `cairn runs only "local-exec". Replace "${type}" with a local-exec command, such as ssh or scp.`;
    problems.error(`The "${type}" provisioner is not supported`, detail, block.headerRange);
  }
  const content = block.body.partialContent(SHAPE);
  const fields = new Fields(content, problems);
  const body = fields.withEscaped(content.remainder);
  const when = fields.keyword("when", ["create", "destroy"]) ?? "create";
  const onFailure = fields.keyword("on_failure", ["fail", "continue"]) ?? "fail";
  const connection = fields.singleBlock("connection");
  if (when === "destroy") {
    checkDestroyReferences(body, problems);
    if (connection) checkDestroyReferences(connection.body, problems);
  }
  return { type, when, onFailure, body, ...declaredAt(block) };
}

const DESTROY_TIME_ATTRIBUTES: ReadonlyMap<string, string> = new Map([
  ["count", "index"],
  ["each", "key"],
  ["terraform", "workspace"],
]);

function outlivesConfiguration({ root, steps: [step] }: Traversal): boolean {
  if (root === "self" || root === "path") return true;
  return step?.kind === "attribute" && DESTROY_TIME_ATTRIBUTES.get(root) === step.name;
}

function checkDestroyReferences(body: Body, problems: DiagnosticCollector): void {
  for (const { expression } of body.everything().attributes.values()) {
    for (const traversal of problems.attempt(() => traversalsIn(expression)) ?? []) {
      if (outlivesConfiguration(traversal)) continue;
      problems.error(
        "Invalid reference in a destroy provisioner",
        "It may run when all else is gone, so it can use only self, count.index, each.key, path and terraform.workspace. Store the value in the resource and read it through self.",
        traversal.range,
      );
    }
  }
}
