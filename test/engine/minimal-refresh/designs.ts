import fc from "fast-check";

/** A resource, a data source, a local, or a module that holds a resource. */
export interface Block {
  readonly kind: "resource" | "data" | "local" | "module";
  readonly repeat: "once" | "count" | "for_each";
  readonly links: readonly Link[];
}

/** A reference to an earlier block: to one instance by a constant, to the one with the same key, or to all. */
interface Link {
  readonly to: number;
  readonly by: "first" | "same" | "all";
  readonly use: "value" | "name" | "depends_on" | "trigger";
  readonly attribute: "id" | "value" | "status";
}

const link = fc.record({
  to: fc.nat(),
  by: fc.constantFrom("first", "same", "same", "all"),
  use: fc.constantFrom("value", "value", "value", "name", "depends_on", "trigger"),
  attribute: fc.constantFrom("id", "value", "status"),
});

export const designs: fc.Arbitrary<Block[]> = fc
  .array(
    fc.record({
      kind: fc.constantFrom("resource", "resource", "resource", "module", "module", "data", "local"),
      repeat: fc.constantFrom("once", "count", "for_each"),
      links: fc.array(link, { maxLength: 2 }),
    }),
    { minLength: 3, maxLength: 8 },
  )
  .map((blocks) =>
    blocks.map((block, index) => ({
      ...block,
      repeat: block.kind === "local" && block.repeat === "count" ? "for_each" : block.repeat,
      links: index ? block.links.map((it) => fitted(block, { ...it, to: it.to % index }, blocks)) : [],
    })),
  );

function fitted({ kind }: Block, link: Link, blocks: readonly Block[]): Link {
  const target = blocks[link.to].kind;
  const mayOrder = kind === "resource" && (target === "resource" || (target === "module" && link.use !== "trigger"));
  if (link.use === "value" || link.use === "name") return link;
  return mayOrder
    ? { ...link, by: link.use === "depends_on" && link.by === "same" ? "all" : link.by }
    : { ...link, use: "value" };
}

const positionsOf = ({ repeat }: Block): number[] => (repeat === "once" ? [0] : [0, 1]);
const keyText = ({ repeat }: Block, position: number): string =>
  ({ once: "", count: `[${position}]`, for_each: `["${"ab"[position]}"]` })[repeat];

const nameOf = ({ kind }: Block, index: number): string =>
  `${{ resource: "g_thing", data: "data.g_echo", local: "local", module: "module" }[kind]}.b${index}`;

/** The position of an instance, as an expression in its block. */
const ownPosition = ({ repeat }: Block): string =>
  ({ once: "0", count: "count.index", for_each: "each.value" })[repeat];

function referenceText(blocks: readonly Block[], from: Block, link: Link, position?: number): string {
  const target = blocks[link.to];
  const name = nameOf(target, link.to);
  const attribute = link.use === "value" || link.use === "name" ? `.${link.attribute}` : "";
  if (target.repeat === "once") return name + attribute;
  if (link.by === "first") return name + keyText(target, 0) + attribute;
  if (link.by === "all") return attribute ? `join(",", [for it in ${name} : it${attribute}])` : name;
  if (position !== undefined || from.repeat === "once") return name + keyText(target, position ?? 0) + attribute;
  if (target.repeat === from.repeat)
    return `${name}[${from.repeat === "count" ? "count.index" : "each.key"}]${attribute}`;
  if (!attribute) return name;
  const key = target.repeat === "count" ? ownPosition(from) : `["a", "b"][${ownPosition(from)}]`;
  return `${name}[${key}]${attribute}`;
}

function blockText(blocks: readonly Block[], block: Block, index: number): string {
  const texts = (uses: readonly string[], position?: number): string =>
    block.links.flatMap((it) => (uses.includes(it.use) ? referenceText(blocks, block, it, position) : [])).join(", ");
  if (block.kind === "local") {
    const member = (position: number): string =>
      `{ ${["id", "value", "status"].map((name) => `${name} = join("/", [${texts(["value", "name"], position)}])`).join(", ")} }`;
    return `locals {\n b${index} = ${block.repeat === "once" ? member(0) : `{ a = ${member(0)}, b = ${member(1)} }`}\n}`;
  }
  const own = `"b${index}-\${${ownPosition(block)}}"`;
  const lines = [
    { once: "", count: "count = 2", for_each: "for_each = { a = 0, b = 1 }" }[block.repeat],
    `name = join("/", [${own}, ${texts(["name"])}])`,
    `value = join("/", [lookup(var.edits, ${own}, ""), ${texts(["value"])}])`,
  ].join("\n");
  if (block.kind === "module") return `module "b${index}" {\nsource = "./part"\n${lines}\n}`;
  if (block.kind === "data") return `data "g_echo" "b${index}" {\n${lines}\n}`;
  const order = `depends_on = [${texts(["depends_on"])}]\nlifecycle {\nreplace_triggered_by = [${texts(["trigger"])}]\n}`;
  return `resource "g_thing" "b${index}" {\n${lines}\n${order}\n}`;
}

const REQUIREMENT = 'terraform {\n required_providers {\n g = { source = "example/g" }\n }\n}';

export const filesOf = (blocks: readonly Block[]): Record<string, string> => ({
  "main.tf": [
    REQUIREMENT,
    'variable "edits" {\n type = map(string)\n}',
    ...blocks.map((block, index) => blockText(blocks, block, index)),
  ].join("\n"),
  "part/main.tf": [
    REQUIREMENT,
    'variable "name" {}\nvariable "value" {}\nresource "g_thing" "it" {\nname = var.name\nvalue = var.value\n}',
    ...["id", "value", "status"].map((name) => `output "${name}" { value = g_thing.it.${name} }`),
  ].join("\n"),
});

/** The positions that a link takes its value from. A data source waits for every instance of a resource that it names. */
function linkedPositions(from: Block, target: Block, { by, use }: Link, position: number): number[] {
  const isUnkeyed = use === "trigger" && by === "same" && from.repeat !== "once" && from.repeat !== target.repeat;
  if (by === "all" || isUnkeyed || (from.kind === "data" && target.kind === "resource")) return positionsOf(target);
  return [by === "same" && target.repeat !== "once" ? position : 0];
}

/** For each instance, by its address: its name in `var.edits`, and the addresses that it refers to. */
export function instancesOf(blocks: readonly Block[]): Map<string, { name: string; needs: string[] }> {
  const addressOf = (index: number, position: number): string =>
    nameOf(blocks[index], index) +
    keyText(blocks[index], position) +
    (blocks[index].kind === "module" ? ".g_thing.it" : "");
  const entries = blocks.flatMap((block, index) =>
    positionsOf(block).map((position) => {
      const needs = block.links.flatMap((it) =>
        linkedPositions(block, blocks[it.to], it, position).map((other) => addressOf(it.to, other)),
      );
      return [addressOf(index, position), { name: `b${index}-${position}`, needs }] as const;
    }),
  );
  return new Map(entries);
}
