import type { Random } from "./random.js";

/** The module's input, or an earlier item: all its instances, the first, or the one with the user's own key. */
type Use = "input" | { readonly item: Item; readonly instances: "all" | "first" | "own" };

/** A resource block, or a call if it has a body. */
interface Item {
  readonly id: string;
  readonly repeat?: "count" | "for_each";
  readonly uses: readonly Use[];
  readonly dependsOn: readonly Item[];
  readonly createsFirst: boolean;
  readonly body?: Tree;
}

export interface Tree {
  readonly items: readonly Item[];
  readonly output: readonly Use[];
}

/** What changes between two applies of a tree. */
export interface Version {
  /** How many instances each repeated item has. */
  readonly width: 1 | 2;
  readonly replaced: readonly string[];
}

export function randomTree(random: Random, id = "n", depth = 0): Tree {
  const items: Item[] = [];
  const usesFor = (repeat?: Item["repeat"]): Use[] => [
    ...(depth > 0 && random.chance(60) ? (["input"] as const) : []),
    ...random.some(items, 55).map((item) => {
      const isPaired = repeat && item.body && item.repeat === repeat && random.chance(75);
      return { item, instances: isPaired ? "own" : item.repeat && random.chance(50) ? "first" : "all" } as const;
    }),
  ];
  const usualRepeat = random.pick(["count", "for_each"] as const);
  for (let left = (depth ? 1 : 2) + random.below(3); left > 0; left--) {
    const own = `${id}${items.length}`;
    const isCall = random.chance([70, 35, 0][depth]);
    const repeat = random.chance(isCall ? 80 : 20) ? usualRepeat : undefined;
    items.push({
      id: own,
      repeat,
      uses: usesFor(isCall ? repeat : undefined),
      dependsOn: random.some(items, 15),
      createsFirst: !isCall && random.chance(15),
      body: isCall ? randomTree(random, own, depth + 1) : undefined,
    });
  }
  return { items, output: usesFor() };
}

export const blocksIn = ({ items }: Tree): string[] => items.flatMap(({ id, body }) => (body ? blocksIn(body) : id));

const nameOf = ({ id, body }: Item) => `${body ? "module" : "sim_thing"}.${id}`;
const keyOf = ({ repeat }: Item) => (repeat === "count" ? "count.index" : "each.key");
const firstOf = (item: Item) => `${nameOf(item)}${!item.repeat ? "" : item.repeat === "count" ? "[0]" : '["0"]'}`;

function idsOf(uses: readonly Use[]): string {
  const parts = uses.map((use) => {
    if (use === "input") return "var.input";
    const { item, instances } = use;
    if (instances === "own") return `${nameOf(item)}[${keyOf(item)}].id`;
    return instances === "all" && item.repeat ? `[for it in ${nameOf(item)} : it.id]` : `${firstOf(item)}.id`;
  });
  return `flatten([${parts.join(", ")}])`;
}

/** A tree's files, by name. An object is named by its path, as in `/n0.1/n01.0`. */
export function filesOf({ items, output }: Tree, version: Version, folder = ""): Record<string, string> {
  const blocks = items.flatMap((item) => {
    const { id, repeat, uses, dependsOn, createsFirst, body } = item;
    const path = `"\${var.path}/${id}.${repeat ? `\${${keyOf(item)}}` : 0}"`;
    return [
      body ? `module "${id}" {\nsource = "./${id}"` : `resource "sim_thing" "${id}" {`,
      repeat === "count" ? `count = ${version.width}` : "",
      repeat === "for_each" ? `for_each = toset(${JSON.stringify(["0", "1"].slice(0, version.width))})` : "",
      `depends_on = [${dependsOn.map((other) => (other.body ? firstOf(other) : nameOf(other)))}]`,
      body ? `path = ${path}\ninput = ${idsOf(uses)}` : `name = ${path}\nneeds = ${idsOf(uses)}`,
      version.replaced.includes(id) ? "generation = 1" : "",
      createsFirst ? "lifecycle { create_before_destroy = true }" : "",
      "}",
    ].filter(Boolean);
  });
  const own = [
    'terraform {\nrequired_providers {\nsim = { source = "example/sim" }\n}\n}',
    'variable "path" { default = "" }\nvariable "input" { default = [] }',
    ...blocks,
    `output "id" { value = ${idsOf(output)} }\n`,
  ];
  const inner = items.map(({ id, body }) => body && filesOf(body, version, `${folder}${id}/`));
  return Object.assign({ [`${folder}main.tf`]: own.join("\n") }, ...inner);
}

/** The objects that something must come after, and those that it may wait for. */
export interface Waits {
  readonly must: readonly string[];
  readonly may: readonly string[];
}

const union = (...all: Waits[]): Waits => ({
  must: [...new Set(all.flatMap(({ must }) => must))],
  may: [...new Set(all.flatMap(({ may }) => may))],
});

/** What each object waits for by the table in docs/scheduling.md, worked out without the engine. */
export function waitsOf(root: Tree): Map<string, Waits> {
  const objects = new Map<string, Waits>();
  const expand = (tree: Tree, path: string, call: Waits, input: Waits) => {
    const found = new Map<Item, { all: Waits; instances: { contents: Waits; output: Waits }[] }>();
    const behind = (uses: readonly Use[], key?: number): Waits[] =>
      uses.map((use) => {
        if (use === "input") return input;
        const { all, instances } = found.get(use.item);
        if (use.instances === "own") return key === undefined ? all : instances[key].contents;
        if (use.item.repeat && use.instances === "all") return all;
        // Without a key of its own, a call's variable stands for all instances, and has the wider wait.
        const { output } = instances[0];
        return key === undefined && use.item.repeat ? { must: output.must, may: all.may } : output;
      });
    for (const item of tree.items) {
      const first = union(call, ...item.dependsOn.map((other) => found.get(other).all));
      const instances = (item.repeat ? [0, 1] : [0]).map((key) => {
        const name = `${path}/${item.id}.${key}`;
        const waits = union(first, ...behind(item.uses, key));
        if (item.body) return expand(item.body, name, first, waits);
        objects.set(name, waits);
        const done = union(waits, { must: [name], may: [name] });
        return { contents: done, output: done };
      });
      const wider = item.body && item.repeat ? behind(item.uses) : [];
      found.set(item, { all: union(...instances.map(({ contents }) => contents), ...wider), instances });
    }
    const output = union(call, ...behind(tree.output, 0));
    return { contents: union(input, output, ...[...found.values()].map(({ all }) => all)), output };
  };
  expand(root, "", union(), union());
  return objects;
}
