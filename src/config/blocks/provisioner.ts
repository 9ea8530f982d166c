import { traversalsIn } from "../../eval/references.js";
import { overrideBody } from "../../syntax/merged-body.js";
import type { Block, Body, BodyShape, Traversal } from "../../syntax/tree.js";
import { connectionsOf } from "../credentials.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { Provisioner, Provisioning } from "../module.js";
import { declaredAt, Fields } from "./fields.js";

const SHAPE: BodyShape = { attributes: ["when", "on_failure"], blocks: { connection: [], _: [] } };

const TYPES: readonly Provisioner["type"][] = ["local-exec", "remote-exec", "file"];

/** Reads the provisioner and connection blocks of a resource or a removed block. */
export function readProvisioning(parent: Fields): Provisioning {
  const connection = parent.singleBlock("connection")?.body;
  const provisioners = parent
    .blocks("provisioner")
    .flatMap((block) => readProvisioner(block, connection, parent.problems) ?? []);
  if (connection && provisioners.some(({ when }) => when === "destroy"))
    checkDestroyReferences(connection, parent.problems);
  return { provisioners, connection };
}

function readProvisioner(
  block: Block,
  shared: Body | undefined,
  problems: DiagnosticCollector,
): Provisioner | undefined {
  const [label] = block.labels;
  const type = TYPES.find((it) => it === label);
  if (!type) {
    const detail = `cairn runs "local-exec", "remote-exec" and "file". Have one of them run what "${label}" would.`;
    return problems.error(`The "${label}" provisioner is not supported`, detail, block.headerRange);
  }
  const content = block.body.partialContent(SHAPE);
  const fields = new Fields(content, problems);
  const body = fields.withEscaped(content.remainder);
  const when = fields.keyword("when", ["create", "destroy"]) ?? "create";
  const onFailure = fields.keyword("on_failure", ["fail", "continue"]) ?? "fail";
  const own = fields.singleBlock("connection")?.body;
  if (when === "destroy") {
    checkDestroyReferences(body, problems);
    if (own) checkDestroyReferences(own, problems);
  }
  const connection = shared && own ? overrideBody(shared, own) : (own ?? shared);
  return { type, when, onFailure, body, connection, ...declaredAt(block) };
}

/** The bodies whose expressions are evaluated after a block's write. */
export const provisioningBodies = (block: Provisioning): Body[] => [
  ...block.provisioners.map(({ body }) => body),
  ...connectionsOf(block),
];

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
