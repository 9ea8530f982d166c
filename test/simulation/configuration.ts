import { type Block, type Design, referencesOf } from "./design.js";

const HEADER = `terraform {\n  required_providers {\n    sim = { source = "example/sim" }\n  }\n}`;

/** An argument whose value is undefined is left out. */
function section(heading: string, members: Record<string, unknown>, ...nested: string[]): string {
  const lines = Object.entries(members).flatMap(([name, value]) => (value === undefined ? [] : `${name} = ${value}`));
  return `${heading} {\n${[...lines, ...nested].map((line) => `  ${line}\n`).join("")}}`;
}

const list = (items: readonly string[]) => (items.length ? `[${items.join(", ")}]` : undefined);

const nameOf = ({ type, labels }: Block) => `${type === "data" ? "data.sim_thing" : type}.${labels.at(-1)}`;

const moves = (prefix: string, labels: readonly string[]) =>
  labels
    .slice(1)
    .map((label, index) => section("moved", { from: `${prefix}.${labels[index]}`, to: `${prefix}.${label}` }));

/** Every instance of a block or module call, as a list. */
const instances = (name: string, repeat: Block["repeat"]) =>
  !repeat ? `[${name}]` : "count" in repeat ? name : `values(${name})`;

/** The text of one of the two modules. They hand each other objects through variables and outputs. */
class ModuleText {
  constructor(
    private readonly design: Design,
    private readonly isChild: boolean,
  ) {}

  get blocks() {
    return this.design.blocks.filter(({ inModule }) => inModule === this.isChild);
  }

  find(id: string) {
    return this.design.blocks.find((block) => block.id === id);
  }

  /** A list of a block's objects. */
  objectsOf(id: string): string {
    const block = this.find(id);
    if (block.inModule === this.isChild) return instances(nameOf(block), block.repeat);
    if (this.isChild) return `var.${id}`;
    const { labels, repeat } = this.design.module;
    return `flatten(${instances(`module.${labels.at(-1)}`, repeat)}[*].${id})`;
  }

  idsOf(ids: readonly string[]) {
    const lists = ids.map((id) => `${this.objectsOf(id)}[*].${this.find(id).type === "data" ? "found" : "id"}`);
    return ids.length ? `flatten(${list(lists)})` : undefined;
  }

  /** A single instance is named like instance 0, since adding a count moves it there. */
  repetition(repeat: Block["repeat"]) {
    if (!repeat) return { key: "0" };
    if ("count" in repeat) return { key: "${count.index}", count: repeat.count };
    const keys = "keys" in repeat ? JSON.stringify(repeat.keys) : `flatten(${this.objectsOf(repeat.keysOf)}[*].keys)`;
    return { key: "${each.key}", for_each: `toset(${keys})` };
  }

  block(block: Block): string[] {
    const { type, labels, container } = block;
    const { key, ...repetition } = this.repetition(block.repeat);
    const common = {
      ...repetition,
      provider: block.behindGateway ? "sim.inner" : undefined,
      depends_on: list(block.dependsOn.map((id) => nameOf(this.find(id)))),
      needs: this.idsOf(block.needs),
    };
    if (type === "data") return [section(`data "sim_thing" "${labels.at(-1)}"`, common)];
    const members = {
      ...common,
      name: `"${block.id}/${this.isChild ? "${var.key}/" : ""}${key}"`,
      generation: block.generation,
      setting: block.readsLevel ? `${block.setting} + var.level` : block.setting,
      uses: this.idsOf(block.uses),
      container:
        container && `element(concat(${this.idsOf([container])}, [""]), ${"count" in repetition ? "count.index" : 0})`,
    };
    const lifecycle = block.createBeforeDestroy ? ["lifecycle { create_before_destroy = true }"] : [];
    return [section(`resource "${type}" "${labels.at(-1)}"`, members, ...lifecycle), ...moves(type, labels)];
  }

  text(others: readonly string[]) {
    return `${[HEADER, ...this.blocks.flatMap((block) => this.block(block)), ...others].join("\n")}\n`;
  }
}

/** A design's files, by name. */
export function configurationOf(design: Design): Record<string, string> {
  const [root, child] = [new ModuleText(design, false), new ModuleText(design, true)];
  const inputs = [...new Set(child.blocks.flatMap(referencesOf))].filter((id) => !root.find(id).inModule);
  const { labels, repeat } = design.module;
  const { key, ...repetition } = root.repetition(repeat);
  const hasLevel = design.blocks.some(({ readsLevel }) => readsLevel !== undefined);
  const level = hasLevel ? [section('variable "level"', { default: 0 })] : [];
  const call = section(`module "${labels.at(-1)}"`, {
    source: '"./child"',
    ...repetition,
    key: repeat ? `"${key}"` : '"only"',
    level: hasLevel ? "var.level" : undefined,
    ...Object.fromEntries(inputs.map((id) => [id, root.objectsOf(id)])),
  });
  const via = design.gateway && `${nameOf(root.find(design.gateway))}.id`;
  return {
    "main.tf": root.text([
      ...(child.blocks.length ? [call, ...moves("module", labels)] : []),
      ...(via ? [section('provider "sim"', { alias: '"inner"', via })] : []),
      ...level,
    ]),
    "child/main.tf": child.text([
      ...["key", ...inputs].map((name) => `variable "${name}" {}`),
      ...child.blocks.map(({ id }) => section(`output "${id}"`, { value: child.objectsOf(id) })),
      ...level,
    ]),
  };
}
