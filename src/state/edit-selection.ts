import type { Target } from "../config/address.js";
import { compareInstances, formatInstance, targetContains } from "../config/address-text.js";
import { fail } from "../syntax/diagnostic.js";
import { didYouMean } from "../syntax/suggest.js";
import type { ObjectAddress, StoredObject } from "./object.js";
import type { State } from "./state.js";

/** Whether nothing was ever stored. A state whose objects have all been destroyed is not blank. */
export const isBlank = (state: State): boolean => !state.lineage && state.objects.size + state.outputs.size === 0;

/** The objects, deposed ones included, at or below a target. A step without a key stands for all its instances. */
export const objectsUnder = (state: State, target: Target): StoredObject[] =>
  [...state.objects.values()].filter(({ address }) => targetContains(target, address));

/** The addresses of these objects' instances, without repeats, in Terraform's order. */
export function instancesOf(objects: readonly ObjectAddress[]): string[] {
  const addresses = objects.map(({ address }) => address).sort(compareInstances);
  return [...new Set(addresses.map((address) => formatInstance(address)))];
}

export function failMissing(state: State, address: string): never {
  const keyed = [...state.objects.keys()].find((key) => key.startsWith(`${address}[`));
  const hint = keyed ? ` Name one instance, such as ${keyed}.` : didYouMean(address, state.objects.keys());
  return fail(`${address} is not in the state`, `"cairn state list" shows what is.${hint}`);
}
