import type { Diagnostic } from "../syntax/diagnostic.js";
import { boolType, dynamicType, numberType, stringType } from "../values/type.js";
import type { Value } from "../values/value.js";
import { blockSchema, emptyValue, sortedObjectType } from "./block-schema.js";
import type { BlockSchema, Catalogue, ResourceSchema } from "./schema.js";
import { attributeOf } from "./shape.js";

function listBlock(filter: BlockSchema, listed: ResourceSchema | undefined): BlockSchema {
  const element = sortedObjectType([
    ["display_name", stringType],
    ["identity", listed?.identity?.type ?? dynamicType],
    ["state", listed?.block.type ?? dynamicType],
  ]);
  const isNeeded =
    [...filter.attributes.values()].some(({ required }) => required) ||
    [...filter.blocks.values()].some(({ minimumItems }) => minimumItems);
  return blockSchema(
    [
      ["data", { type: { kind: "list", element }, computed: true }],
      ["include_resource", { type: boolType, optional: true }],
      ["limit", { type: numberType, optional: true }],
    ],
    [["config", { nesting: "single", block: filter, minimumItems: Number(isNeeded) }]],
  );
}

/** The schemas of `list` blocks. Each has what its provider takes as `config`, and its results as `data`. */
export function listBlocks(
  lists: Catalogue<ResourceSchema>,
  managed: Catalogue<ResourceSchema>,
): Catalogue<ResourceSchema> {
  const made = new Map<string, ResourceSchema>();
  return {
    keys: () => lists.keys(),
    get(type) {
      const list = lists.get(type);
      if (list && !made.has(type)) made.set(type, { version: 0, block: listBlock(list.block, managed.get(type)) });
      return made.get(type);
    },
  };
}

/** What a provider is given for the `config` of a `list` block, which may have none. */
export function filterIn(schema: BlockSchema, block: Value): Value {
  const given = attributeOf(block, "config");
  const filter = schema.blocks.get("config")?.block;
  return given.kind === "null" && filter ? emptyValue(filter) : given;
}

/** A provider's paths start inside `config`. */
export const aboutFilter = (diagnostics: readonly Diagnostic[] | undefined): Diagnostic[] | undefined =>
  diagnostics?.map((it) => (it.path?.length ? { ...it, path: [{ attribute: "config" }, ...it.path] } : it));
