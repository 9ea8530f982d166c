// The text of generated blocks. Every value in it has passed the object's own secrets.
import type { ResourceName } from "../../config/address.js";
import { formatResourceName } from "../../config/address-text.js";
import type { ImportKey } from "../../providers/provider.js";
import type { AttributeSchema, BlockSchema, NestedBlockSchema } from "../../providers/schema.js";
import { attributeOf, isSingular, keyedMembers, type ObjectShape } from "../../providers/shape.js";
import { layOut } from "../../syntax/layout.js";
import { stringValue } from "../../values/construct.js";
import { withMarks } from "../../values/marks.js";
import { compareKeys } from "../../values/text.js";
import { deepMarks, type Value } from "../../values/value.js";
import { argumentLiteral, keyLiteral, literal, textLiteral } from "./literal.js";
import type { OwnSecrets } from "./own-secrets.js";

const WITHHELD = "null # sensitive";

/** The names to which a resource block gives a meaning of its own. A provider's go in the block `_`. */
const RESERVED = new Set([
  "count",
  "for_each",
  "provider",
  "depends_on",
  "lifecycle",
  "connection",
  "provisioner",
  "locals",
]);

export interface Destination extends ResourceName {
  /** The `provider` argument, if the blocks are to have one. */
  readonly provider?: string;
}

const byName = <Entry>(entries: ReadonlyMap<string, Entry> = new Map()): [string, Entry][] =>
  [...entries].sort(([a], [b]) => compareKeys(a, b));

const laidOut = (lines: readonly string[]): string => layOut(`${lines.join("\n")}\n`).trimEnd();

function isWritten({ required, optional, computed, deprecated }: AttributeSchema, value: Value): boolean {
  return Boolean(required || (optional && !deprecated && !(computed && value.kind === "null")));
}

function attributeText(attribute: AttributeSchema, value: Value, secrets: OwnSecrets): string {
  const { nested, sensitive, writeOnly } = attribute;
  if (sensitive || value.marks) return WITHHELD;
  if (writeOnly || value.kind === "null") return "null";
  if (!nested) return deepMarks(value) || secrets.areIn(value) ? WITHHELD : argumentLiteral(value);
  const objectText = (object: Value): string =>
    object.kind === "null" ? "null" : ["{", ...bodyLines(nested, object, secrets, keyLiteral), "}"].join("\n");
  if (isSingular(nested.nesting)) return objectText(value);
  const members = keyedMembers(value);
  if (nested.nesting !== "map") return ["[", ...members.map(([, object]) => `${objectText(object)},`), "]"].join("\n");
  if (members.some(([key]) => secrets.areInText(String(key)))) return WITHHELD;
  return ["{", ...members.map(([key, object]) => `${keyLiteral(String(key))} = ${objectText(object)}`), "}"].join("\n");
}

function blockLines(name: string, nested: NestedBlockSchema, value: Value, secrets: OwnSecrets): string[] {
  const { nesting, block, minimumItems } = nested;
  if (value.kind === "null" || (block.deprecated && !minimumItems)) return [];
  return (isSingular(nesting) ? [[0, value] as const] : keyedMembers(value)).flatMap(([key, object]) => {
    if (typeof key === "string" && (value.marks || secrets.areInText(key)))
      return `# The label of a ${name} block is sensitive.`;
    const label = typeof key === "string" ? ` ${textLiteral(key)}` : "";
    return [`${name}${label} {`, ...bodyLines(block, withMarks(object, value.marks), secrets), "}"];
  });
}

function bodyLines(shape: ObjectShape, object: Value, secrets: OwnSecrets, spell = (name: string) => name): string[] {
  const member = (name: string): Value => withMarks(attributeOf(object, name), object.marks);
  return [
    ...byName(shape.attributes).flatMap(([name, attribute]) => {
      const value = member(name);
      return isWritten(attribute, value) ? `${spell(name)} = ${attributeText(attribute, value, secrets)}` : [];
    }),
    ...byName(shape.blocks).flatMap(([name, nested]) => blockLines(name, nested, member(name), secrets)),
  ];
}

/** The `resource` block whose arguments are `configuration`, apart from the secrets and what is marked in it. */
export function resourceBlock(to: Destination, block: BlockSchema, configuration: Value, secrets: OwnSecrets): string {
  const linesOf = (areReserved: boolean): string[] => {
    const chosen = <Entry>(entries: ReadonlyMap<string, Entry>) =>
      new Map([...entries].filter(([name]) => RESERVED.has(name) === areReserved));
    return bodyLines({ attributes: chosen(block.attributes), blocks: chosen(block.blocks) }, configuration, secrets);
  };
  const escaped = linesOf(true);
  return laidOut([
    `resource ${textLiteral(to.type)} ${textLiteral(to.name)} {`,
    ...(to.provider ? [`provider = ${to.provider}`] : []),
    ...linesOf(false),
    ...(escaped.length > 0 ? ["_ {", ...escaped, "}"] : []),
    "}",
  ]);
}

export function importBlock(to: Destination, key: ImportKey, secrets: OwnSecrets): string {
  const line = (name: string, value: Value): string =>
    `${keyLiteral(name)} = ${secrets.areIn(value) ? WITHHELD : literal(value)}`;
  return laidOut([
    "import {",
    `to = ${formatResourceName(to)}`,
    ...(to.provider ? [`provider = ${to.provider}`] : []),
    ...("id" in key
      ? [line("id", stringValue(key.id))]
      : ["identity = {", ...keyedMembers(key.identity).map(([name, part]) => line(String(name), part)), "}"]),
    "}",
  ]);
}
