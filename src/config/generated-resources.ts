import { NativeBody } from "../syntax/native-body.js";
import { formatResourceName } from "./address-text.js";
import { readResource } from "./blocks/resource.js";
import { DiagnosticCollector } from "./diagnostic-collector.js";
import type { Import, Module, Resource } from "./module.js";

/** Only a single resource of the root module can be given a block. */
export const canGenerateFor = ({ to, forEach }: Import): boolean => to.module.length === 0 && !to.key && !forEach;

export const importsToGenerate = ({ imports, resources }: Module): Import[] =>
  imports.filter((block) => canGenerateFor(block) && !resources.has(formatResourceName(block.to)));

/** Stands for the block that a plan will generate once it has read the imported object. */
export function resourceToGenerate({ to, provider, range }: Import): Resource {
  const body = new NativeBody(new Map(), [], range);
  const labels = { labels: [to.type, to.name], labelRanges: [to.range, to.range] };
  const block = { type: "resource", ...labels, body, range, headerRange: range };
  const resource = readResource(block, new DiagnosticCollector());
  return { ...resource, provider: provider ?? resource.provider };
}
