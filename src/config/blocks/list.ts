import type { Block, BodyShape } from "../../syntax/tree.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { Resource } from "../module.js";
import { declaredAt, Fields, nameOf } from "./fields.js";
import { readLifecycle } from "./lifecycle.js";
import { readProviderReference, readRepetition } from "./meta-arguments.js";

const SHAPE: BodyShape = { attributes: ["provider", "count", "for_each"], required: ["provider"] };

/** Reads a `list` block of a query file. Its body keeps `config`, `limit` and `include_resource`. */
export function readList(block: Block, problems: DiagnosticCollector): Resource | undefined {
  const content = block.body.partialContent(SHAPE);
  const fields = new Fields(content, problems);
  const provider = fields.read("provider", (expression) => readProviderReference(expression, problems));
  return (
    provider && {
      mode: "list",
      type: nameOf(block, problems, 0),
      name: nameOf(block, problems, 1),
      body: content.remainder,
      provider,
      dependsOn: [],
      provisioners: [],
      ...readRepetition(fields),
      ...readLifecycle(undefined, "list", problems),
      ...declaredAt(block),
    }
  );
}
