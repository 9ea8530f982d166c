import { error } from "../../syntax/diagnostic.js";
import type { Value } from "../../values/value.js";
import { blockSchema } from "../block-schema.js";
import type { ListReply } from "../provider.js";
import type { BlockSchema, ResourceSchema } from "../schema.js";
import type { AttributeDeclarations, ResourceDefinition, Sought } from "./definition.js";
import { plainObject } from "./resource.js";

type AnyResource = ResourceDefinition<AttributeDeclarations, unknown>;

/** The list resource that serves `find`. Its arguments are the resource's, so the engine fills them from the plan. */
export function listSchemaOf({ attributes }: BlockSchema): ResourceSchema {
  const listed = [...attributes].filter(
    ([, { required, optional, sensitive }]) => (required || optional) && !sensitive,
  );
  return { version: 0, block: blockSchema(listed.map(([name, each]) => [name, { ...each, computed: false }])) };
}

/** A list's configuration as `find` takes it, with null for every attribute that the list does not have. */
export const soughtObject = ({ attributes }: BlockSchema, configuration: Value): Sought<AttributeDeclarations> => ({
  ...Object.fromEntries([...attributes.keys()].map((name) => [name, null])),
  ...plainObject(configuration),
});

/** What `find` gave, as a reply. Anything but ids is an error, since no objects would mean that none was made. */
export function foundObjects(ids: unknown, limit: number): ListReply {
  if (Array.isArray(ids) && ids.every((id) => typeof id === "string" && id !== "")) {
    return { objects: [...new Set<string>(ids)].slice(0, limit).map((id) => ({ key: { id } })) };
  }
  const detail = 'The provider\'s "find" must give an array of import ids, each a string that is not empty.';
  return { objects: [], diagnostics: [error("Invalid provider result", detail)] };
}

/** The `lookup` block that says what a definition's `unique` and `idempotent` say, if they say anything. */
export function lookupRuleOf(type: string, { unique, idempotent }: AnyResource): string[] {
  const lines = [...(unique ? ["list {}", "unique = true"] : []), ...(idempotent ? ["repeat = true"] : [])];
  return lines.length > 0 ? [`lookup ${JSON.stringify(type)} {\n  ${lines.join("\n  ")}\n}\n`] : [];
}
