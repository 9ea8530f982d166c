import { addBlock, type Block, type Design, referencesOf } from "./design.js";
import type { Settings } from "./operator.js";
import type { World } from "./world.js";

/** What the next apply is given. A cause changes it, or the cloud. */
export interface Situation {
  readonly world: World;
  readonly design: Design;
  settings: Settings;
}

/** Does one thing, and says what. Gives undefined where the design has no place for it. */
type Cause = (situation: Situation) => string | undefined;

/** The objects of a block that exist, each with its address. */
function objectsOf({ state, cloud }: World, block: Block) {
  return [...state.objects].flatMap(([address, { attributes }]) => {
    const thing = cloud.things.get(JSON.parse(attributes).id);
    return thing?.name.startsWith(`${block.id}/`) ? [{ address, thing }] : [];
  });
}

/** Picks a block that has objects, and one of these. */
function pickObject({ world, design }: Situation, isFit: (block: Block) => boolean = () => true) {
  const objects = design.blocks
    .filter(isFit)
    .flatMap((block) => objectsOf(world, block).map((it) => ({ block, ...it })));
  return world.random.pick(objects);
}

const isUnused = ({ blocks, gateway }: Design, { id }: Block) =>
  id !== gateway && !blocks.some((other) => [...referencesOf(other), ...other.dependsOn].includes(id));

const editOf =
  (argument: "setting" | "generation", isFit = (_: Design, __: Block) => true): Cause =>
  (situation) => {
    const block = pickObject(situation, (it) => isFit(situation.design, it))?.block;
    if (!block) return undefined;
    block[argument]++;
    return `edit of ${block.id}: ${argument} = ${block[argument]}`;
  };

/** Each does one thing to a world that is as its configuration asks, so all that the next apply does follows from it. */
export const CAUSES: Record<string, Cause> = {
  "an edit that updates": editOf("setting"),
  "an edit that replaces": editOf("generation"),
  "a dependency's replacement": editOf("generation", (design, block) => !isUnused(design, block)),
  "a variable"(situation) {
    if (!pickObject(situation, ({ readsLevel }) => readsLevel)) return undefined;
    const level = Number(situation.settings.variables.level);
    situation.settings = { ...situation.settings, variables: { level: level + 1 } };
    return `var.level: ${level} → ${level + 1}`;
  },
  drift(situation) {
    const { block, thing } = pickObject(situation) ?? {};
    if (!block) return undefined;
    situation.world.cloud.things.set(thing.id, { ...thing, setting: 99 });
    return `drift of ${block.id}: ${thing.setting} → 99`;
  },
  "a vanished object"(situation) {
    const { block, thing } = pickObject(situation, (it) => isUnused(situation.design, it)) ?? {};
    if (!block) return undefined;
    situation.world.cloud.things.delete(thing.id);
    return `loss of ${block.id}`;
  },
  "-replace"(situation) {
    const { block, address } = pickObject(situation) ?? {};
    if (!block) return undefined;
    situation.settings = { ...situation.settings, replace: [address] };
    return `-replace of ${block.id}`;
  },
  "a higher count"(situation) {
    const block = pickObject(situation, ({ repeat }) => repeat !== undefined && "count" in repeat)?.block;
    if (!block?.repeat || !("count" in block.repeat)) return undefined;
    return `edit of ${block.id}: count = ${++block.repeat.count}`;
  },
  "an added block"({ world, design }) {
    addBlock(world.random, design, design.blocks.length, false);
    return `addition of ${design.blocks.at(-1).id}`;
  },
  "a removed block"(situation) {
    const { design } = situation;
    const block = pickObject(situation, (it) => !it.inModule && isUnused(design, it))?.block;
    if (!block) return undefined;
    design.blocks.splice(design.blocks.indexOf(block), 1);
    return `removal of ${block.id}`;
  },
};
