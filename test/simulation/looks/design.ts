import type { Random } from "../random.js";

/** Each is a resource type, named for the way in which its creates are settled. */
export const NAMED_WAYS = ["identity", "import_id", "read", "unique_find", "put"] as const;
export const WAYS = [...NAMED_WAYS, "import_ids", "list", "keyed", "keyed_find"] as const;
export type Way = (typeof WAYS)[number];

/** The cloud allows one object of each name, which is also its id. The other types have no names. */
export const isNamed = (way: Way) => NAMED_WAYS.some((it) => it === way);

/** A create that is repeated with its idempotency key gives the first one's object. */
export const isKeyed = (way: Way) => way === "keyed" || way === "keyed_find";

/** How the cloud makes the objects of one type. */
export interface Traits {
  /** The tags come with the first call of a create. Otherwise they come with the second, as the size does. */
  readonly tagsAtOnce?: boolean;
  /** Only the create's reply has the secret. */
  readonly hidesSecret?: boolean;
  /** A third call does something that no diff shows and no update does. */
  readonly needsSealing?: boolean;
  /** The create then waits until the object is ready. */
  readonly isSlow?: boolean;
  /** A new object is missing from every look for up to this long. */
  readonly lateSeconds?: number;
}

export interface Block {
  readonly label: string;
  readonly way: Way;
  /** Those with no names are twins. */
  count: number;
  readonly parent?: Block;
  readonly tags?: Record<string, string>;
  readonly createBeforeDestroy?: boolean;
  /** A change of this replaces its objects. */
  zone: number;
  size: number;
}

export interface Design {
  readonly traits: Partial<Record<Way, Traits>>;
  readonly blocks: readonly Block[];
  /** Like a plugin, the provider is given no idempotency keys. */
  readonly isKeyless?: boolean;
}

function randomTraits(random: Random, way: Way): Traits {
  if (way === "put") return { tagsAtOnce: true };
  const plain = { tagsAtOnce: random.chance(70), hidesSecret: random.chance(15), lateSeconds: random.pick([0, 9]) };
  // The rest needs a rule in text, and these types have only what their definitions say.
  if (way === "unique_find" || isKeyed(way)) return plain;
  return { ...plain, needsSealing: random.chance(25), isSlow: random.chance(20), lateSeconds: random.pick([0, 9, 50]) };
}

/** `way` is that of the first block, and likely that of others, so that they can be taken for each other. */
export function randomDesign(random: Random, way: Way): Design {
  const blocks: Block[] = [];
  for (let left = 2 + random.below(2); left > 0; left--) {
    const label = `b${blocks.length}`;
    const own = blocks.length === 0 || random.chance(50) ? way : random.pick(WAYS);
    const parent = random.chance(60) ? random.pick(blocks) : undefined;
    blocks.push({
      ...{ label, way: own, count: random.pick([1, 1, 2, 3]), parent, zone: 1, size: 1 + random.below(2) },
      tags: random.chance(parent || isNamed(own) ? 50 : 85) ? { team: random.pick([label, label, "all"]) } : undefined,
      createBeforeDestroy: !parent && !isNamed(own) && random.chance(40),
    });
  }
  const traits = Object.fromEntries(blocks.map(({ way }) => [way, randomTraits(random, way)]));
  return { blocks, traits, isKeyless: !blocks.some(({ way }) => isKeyed(way)) && random.chance(70) };
}

export const instancesIn = ({ blocks }: Design) => blocks.reduce((sum, { count }) => sum + count, 0);

function blockText({ label, way, count, parent, tags, createBeforeDestroy, zone, size }: Block): string {
  const lines = [
    `count = ${count}`,
    isNamed(way) && `name = "${label}-\${count.index}"`,
    parent && `parent = sim_${parent.way}.${parent.label}[0].id`,
    tags && `tags = ${JSON.stringify(tags)}`,
    `zone = ${zone}`,
    `size = ${size}`,
    createBeforeDestroy && "lifecycle { create_before_destroy = true }",
  ];
  return `resource "sim_${way}" "${label}" {\n  ${lines.filter(Boolean).join("\n  ")}\n}\n`;
}

export const configurationOf = ({ blocks }: Design) =>
  `terraform {\n  required_providers { sim = { source = "example/sim" } }\n}\n${blocks.map(blockText).join("")}`;
