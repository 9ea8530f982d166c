import type { Random } from "./random.js";

/** One block of a generated configuration. It names other blocks by `id`, and only earlier ones. */
export interface Block {
  /** Stays the same through renamings, and begins the names of its objects. */
  readonly id: string;
  readonly type: "sim_thing" | "sim_named" | "sim_batched" | "data";
  readonly inModule: boolean;
  /** Whether it uses the provider that is configured from the design's gateway. */
  readonly behindGateway: boolean;
  /** Its names in the configuration, the current one last. */
  labels: string[];
  /** `keysOf` names a block whose objects give the keys, which are unknown until those are created. */
  repeat?: { count: number } | { keys: string[] } | { keysOf: string };
  createBeforeDestroy: boolean;
  /** A change of these three replaces its objects. */
  generation: number;
  needs: string[];
  container?: string;
  /** A change of these two updates them. Only a block with `createBeforeDestroy` can be replaced under such a user. */
  setting: number;
  uses: string[];
  dependsOn: string[];
  /** Whether the root variable `level` is added to its setting. */
  readsLevel?: boolean;
}

export interface Design {
  /** Those in the module stand together. */
  blocks: Block[];
  module: { labels: string[]; repeat?: { count: number } | { keys: string[] } };
  gateway?: string;
  blocksMade: number;
}

const KEYS = ["a", "b", "c"];

export const keysSource = ({ repeat }: Block) => (repeat && "keysOf" in repeat ? repeat.keysOf : undefined);

export const referencesOf = (block: Block) =>
  [...block.needs, ...block.uses, block.container, keysSource(block)].filter((id) => id !== undefined);

/** The ids of all that a block depends on, worked out without the engine. */
export function ancestorsOf(design: Design, id: string, found = new Set<string>()): Set<string> {
  const block = design.blocks.find((it) => it.id === id);
  if (!block) return found;
  const hasNoInstance = block.repeat && "count" in block.repeat && block.repeat.count === 0;
  for (const other of [
    ...(hasNoInstance ? [] : referencesOf(block)),
    ...block.dependsOn,
    ...(block.behindGateway ? [design.gateway] : []),
  ]) {
    if (!found.has(other)) ancestorsOf(design, other, found.add(other));
  }
  return found;
}

export function randomRepeat(random: Random): Design["module"]["repeat"] {
  if (random.chance(55)) return undefined;
  return random.chance(50) ? { keys: random.some(KEYS, 60) } : { count: random.below(4) };
}

/** Chooses anew what a block refers to, among the blocks before it. */
export function rewire(random: Random, block: Block, earlier: readonly Block[]): void {
  const ids = (blocks: readonly Block[]) => blocks.map(({ id }) => id);
  const percent = Math.min(50, Math.round(120 / (earlier.length + 1)));
  block.needs = ids(random.some(earlier, percent));
  block.dependsOn = ids(random.some(earlier, 10).filter(({ inModule }) => inModule === block.inModule));
  if (block.type === "data") return;
  block.uses = ids(random.some(earlier, 50).filter((it) => it.createBeforeDestroy));
  block.container = random.chance(30)
    ? random.pick(ids(earlier.filter(({ type }) => type === "sim_thing")))
    : undefined;
}

export function addBlock(random: Random, design: Design, position: number, inModule: boolean): void {
  const earlier = design.blocks.slice(0, position);
  const id = `b${design.blocksMade++}`;
  const type = random.pick(["sim_thing", "sim_thing", "sim_thing", "sim_named", "sim_batched", "data"] as const);
  // Old objects could not be deleted first under a user that waits for a later round.
  const source = random.pick(earlier.filter((it) => it.createBeforeDestroy));
  const block: Block = {
    id,
    type,
    inModule,
    behindGateway: !inModule && earlier.some((it) => it.id === design.gateway) && random.chance(50),
    labels: [id],
    repeat: source && random.chance(25) ? { keysOf: source.id } : randomRepeat(random),
    createBeforeDestroy: type !== "data" && random.chance(25),
    generation: 0,
    needs: [],
    setting: 0,
    uses: [],
    dependsOn: [],
  };
  rewire(random, block, earlier);
  design.blocks.splice(position, 0, block);
}

export function randomDesign(random: Random): Design {
  const design: Design = { blocks: [], module: { labels: ["m"], repeat: randomRepeat(random) }, blocksMade: 0 };
  const size = 2 + random.below(5);
  const moduleStart = random.below(size * 2);
  const moduleEnd = moduleStart + 1 + random.below(3);
  for (let position = 0; position < size; position++) {
    addBlock(random, design, position, position >= moduleStart && position < moduleEnd);
    const block = design.blocks[position];
    if (design.gateway || block.inModule || block.repeat || block.type === "data" || !random.chance(25)) continue;
    // Without it nothing behind it could be reached, not even to be deleted.
    block.createBeforeDestroy = true;
    design.gateway = block.id;
  }
  return design;
}
