import { isDeepStrictEqual } from "node:util";
import type { Doubt } from "../../../src/state/object.js";
import type { Random } from "../random.js";
import { isNamed, type Way } from "./design.js";
import type { Arguments } from "./estate.js";

export const wayOf = ({ address }: Pick<Doubt, "address">) => address.type.replace("sim_", "") as Way;

/** How somebody else's object differs from a planned one. */
const DIFFERENCES: Partial<Arguments>[] = [
  {},
  {},
  { zone: 9 },
  { size: 9 },
  { tags: { team: "theirs" } },
  { tags: { owner: "them" } },
  { tags: null },
  { tags: null, size: 9 },
  { parent: "theirs" },
  { parent: null, tags: null },
];

export const lookAlike = (random: Random, planned: Arguments): Arguments => ({
  ...planned,
  ...random.pick(DIFFERENCES),
});

/** Whether the evidence may give a new object to a create, worked out without the engine. */
export function passesFor(way: Way, found: Arguments, doubt: Doubt): boolean {
  if (doubt.action !== "create" || wayOf(doubt) !== way || !doubt.firstLook?.seen) return false;
  const planned: Arguments = JSON.parse(doubt.planned);
  const has = (name: keyof Arguments) => isDeepStrictEqual(found[name], planned[name]);
  if (!has("name") || !has("zone") || !has("parent") || (found.tags && !has("tags"))) return false;
  return isNamed(way) || found.tags !== null || (planned.parent !== null && has("size"));
}
